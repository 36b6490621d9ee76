// Package pdf sets a document on A4 pages, with embedded fonts, contents and bookmarks.
//
// Printing takes three steps. The layout measures the text with the fonts' own widths and places it line by line on
// pages, which are only lists of boxes and runs of text. Maroto then draws those pages, and pdfcpu adds the links and
// bookmarks. No text is lost: a block of any height continues on the next page, and a character that no font has is
// spelt out, as :sparkles: for a symbol and as [U+0E01] otherwise.
package pdf

import (
	"fmt"
	"io"

	"golang.org/x/image/font/sfnt"

	"github.com/orangu/orangu/export/document"
)

// Printer makes PDFs. Its zero value uses the embedded fonts alone.
type Printer struct {
	// FontFile, when set, is a TrueType or OpenType font, or a collection, for the scripts that the embedded ones lack.
	FontFile string
	// FontFolders, such as [SystemFolders], are searched for a Chinese, Japanese and Korean font if a character needs one.
	FontFolders []string
}

// Print writes the document as a PDF.
func (p Printer) Print(w io.Writer, d *document.Document) error {
	named, err := p.namedFont()
	if err != nil {
		return err
	}
	faces, err := newTypefaces(func() []*sfnt.Font { return named }, func() []*sfnt.Font { return findCJK(p.FontFolders) })
	if err != nil {
		return err
	}
	pages, starts := layOut(d, faces)
	drawn, err := draw(pages, faces)
	if err != nil {
		return err
	}
	return addNavigation(w, drawn, d.Sections, pages, starts)
}

func (p Printer) namedFont() ([]*sfnt.Font, error) {
	if p.FontFile == "" {
		return nil, nil
	}
	fonts, err := readFonts(p.FontFile)
	if err != nil {
		return nil, fmt.Errorf("pdf_font must name a .ttf, .otf or .ttc file: %w", err)
	}
	return fonts, nil
}
