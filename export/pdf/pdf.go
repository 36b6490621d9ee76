// Package pdf sets a document on A4 pages, with embedded fonts, contents and bookmarks.
package pdf

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/johnfercher/maroto/v2"
	"github.com/johnfercher/maroto/v2/pkg/components/col"
	"github.com/johnfercher/maroto/v2/pkg/components/row"
	"github.com/johnfercher/maroto/v2/pkg/config"
	"github.com/johnfercher/maroto/v2/pkg/consts/fontstyle"
	"github.com/johnfercher/maroto/v2/pkg/fontrepository"
	"github.com/johnfercher/maroto/v2/pkg/props"

	"github.com/orangu/orangu/export/document"
)

// Printer makes PDFs. Its zero value uses the embedded fonts alone.
type Printer struct {
	// FontFile, when set, is a TrueType font for the scripts that the embedded ones lack.
	FontFile string
}

// Print writes the document as a PDF.
func (p Printer) Print(w io.Writer, d *document.Document) error {
	var extraFont []byte
	if p.FontFile != "" {
		var err error
		if extraFont, err = os.ReadFile(p.FontFile); err != nil {
			return fmt.Errorf("pdf_font: %w", err)
		}
	}
	faces, err := newTypefaces(extraFont)
	if err != nil {
		return err
	}
	l := &layout{typefaces: faces, left: margin}
	l.newPage()
	l.title(d.Title, "")
	l.blocks(d.Front)
	number := l.contents(d.Sections)
	starts := make([]int, len(d.Sections))
	for i, section := range d.Sections {
		// A section with nothing of its own shares the page of the first below it.
		if i == 0 || len(d.Sections[i-1].Blocks) > 0 {
			l.newPage()
		}
		starts[i] = len(l.pages) - 1
		if l.y > contentTop {
			l.heading(document.Heading{Text: document.Text{{Text: section.Title}}})
		} else {
			l.title(section.Title, section.Link)
		}
		l.blocks(section.Blocks)
		number[i](starts[i] + 1)
	}
	l.bands(d)
	drawn, err := l.draw()
	if err != nil {
		return err
	}
	return navigable(w, drawn, d, l.pages, starts)
}

// contents gives, for each section, what fills in its page number once that is known.
func (l *layout) contents(sections []document.Section) (number []func(int)) {
	const numberWidth = 14.0
	if len(sections) == 0 {
		return nil
	}
	l.newPage()
	l.title("Contents", "")
	for i, section := range sections {
		entry, shift := document.Text{{Text: section.Title + "  "}, {Icon: section.Icon}}, 0.0
		if section.Nested {
			shift = indent
		}
		var last box
		for _, line := range wrap(l.shape(entry, bodySize), l.width()-shift-numberWidth, true) {
			last = l.take(lineHeight(bodySize) * 1.3)
			l.page().write(line, box{x: last.x + shift, y: last.y, height: last.height}, bodySize)
			l.page().links = append(l.page().links, link{box: last, section: i})
		}
		on := l.page()
		on.fill(box{last.x + shift, last.y + last.height, last.width - shift, 0.15}, ruleGrey)
		number = append(number, func(n int) {
			digits := l.shape(document.Text{{Text: strconv.Itoa(n)}}, bodySize)
			on.write(digits, box{x: last.x + last.width - widthOf(digits), y: last.y, height: last.height}, bodySize)
		})
	}
	return number
}

func (l *layout) bands(d *document.Document) {
	const numberWidth = 22.0
	fitted := func(text string) []glyph {
		return wrap(l.shape(document.Text{{Text: text, Bold: true, Colour: white}}, tableSize), pageWidth-2*(margin+numberWidth), false)[0]
	}
	header, footer, all := fitted(d.Header), fitted(d.Footer), l.pages
	for i := range all {
		l.pages = all[:i+1]
		top, bottom := box{0, 0, pageWidth, bandHeight}, box{0, pageHeight - bandHeight, pageWidth, bandHeight}
		l.page().fill(top, document.Brand)
		l.page().fill(bottom, document.Brand)
		l.aligned(header, top, tableSize, document.Centre)
		l.aligned(footer, bottom, tableSize, document.Centre)
		bottom.width -= margin
		l.label(document.Span{Text: fmt.Sprintf("%d / %d", i+1, len(all)), Colour: white}, bottom, tableSize, document.Right)
	}
}

func (l *layout) draw() (drawn []byte, err error) {
	// The library panics on a font whose tables it does not expect.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the PDF cannot be drawn; if pdf_font is set, try another font: %v", cause)
		}
	}()
	fonts, first := fontrepository.New(), ""
	for _, face := range l.all {
		if face.used {
			fonts, first = fonts.AddUTF8FontFromBytes(face.name, fontstyle.Normal, face.data), face.name
		}
	}
	loaded, err := fonts.Load()
	if err != nil {
		return nil, err
	}
	book := maroto.New(config.NewBuilder().WithDimensions(pageWidth, pageHeight).WithCompression(true).
		WithLeftMargin(0).WithRightMargin(0).WithTopMargin(0).WithBottomMargin(0).
		WithCustomFonts(loaded).WithDefaultFont(&props.Font{Family: first}).Build())
	for _, page := range l.pages {
		book.AddRows(row.New(pageHeight - 1).Add(col.New().Add(page)))
	}
	generated, err := book.Generate()
	if err != nil {
		return nil, err
	}
	return generated.GetBytes(), nil
}
