package pdf

import (
	"fmt"
	"strconv"

	"github.com/orangu/orangu/export/document"
)

// With no more sections than this, a reader needs no table of contents. Bookmarks are always there.
const fewSections = 8

// position is a place in the document.
type position struct {
	page int
	y    float64
}

// layOut places the front, the contents and the sections one after another, with no forced page breaks. starts contains
// the position at which each section begins.
func layOut(d *document.Document, faces *typefaces) (pages []*page, starts []position) {
	l := &layout{typefaces: faces, left: margin}
	l.newPage()
	l.text(document.Text{{Text: d.Title, Bold: true, Colour: document.Brand}}, titleSize)
	l.space(blockGap)
	l.blocks(d.Front)
	entries := l.contents(d.Sections)
	for _, section := range d.Sections {
		starts = append(starts, l.section(section))
	}
	for i, entry := range entries {
		number := l.shape(document.Plain(strconv.Itoa(starts[i].page+1)), bodySize)
		entry.page.writeAligned(number, entry.line, bodySize, document.Right)
	}
	l.bands(d.Header, d.Footer)
	return l.pages, starts
}

// section lays out a section and returns where it starts. The title is kept on the same page as the first block.
func (l *layout) section(section document.Section) position {
	size := sectionSize
	if section.Nested {
		size = headingSize
	}
	l.space(3 * blockGap)
	l.keep(lineHeight(size) + 2*blockGap + max(l.heightKeptTogether(section.Blocks[:min(len(section.Blocks), 1)]), roomBelowHeading))
	start := position{len(l.pages) - 1, l.y}
	l.text(document.Text{{Text: section.Title, Bold: true, Colour: document.Brand, Link: section.Link}}, size)
	l.page().fill(l.take(0.3), ruleGrey)
	l.space(blockGap)
	l.blocks(section.Blocks)
	return start
}

// contentsEntry is a line in the table of contents, whose page number is filled in after the sections are laid out.
type contentsEntry struct {
	page *page
	line box
}

func (l *layout) contents(sections []document.Section) []contentsEntry {
	const numberWidth = 14.0
	if len(sections) <= fewSections {
		return nil
	}
	l.section(document.Section{Title: "Contents"})
	var entries []contentsEntry
	for i, section := range sections {
		shift := 0.0
		if section.Nested {
			shift = indent
		}
		title := l.shape(document.Text{{Text: section.Title + "  "}, {Icon: section.Icon}}, bodySize)
		var last box
		for _, line := range wrap(title, l.width()-shift-numberWidth, atWords) {
			last = l.take(lineHeight(bodySize) * 1.15)
			l.page().write(line, box{x: last.x + shift, y: last.y, height: last.height}, bodySize)
			l.page().links = append(l.page().links, link{box: last, section: i})
		}
		l.page().fill(box{last.x + shift, last.y + last.height, last.width - shift, 0.15}, ruleGrey)
		entries = append(entries, contentsEntry{page: l.page(), line: last})
	}
	return entries
}

// bands draws the header, the footer and the page number on every page.
func (l *layout) bands(header, footer string) {
	const numberWidth = 22.0
	firstLine := func(text string) []glyph {
		glyphs := l.shape(document.Text{{Text: text, Bold: true, Colour: white}}, tableSize)
		return wrap(glyphs, pageWidth-2*(margin+numberWidth), anywhere)[0]
	}
	headerLine, footerLine := firstLine(header), firstLine(footer)
	top := box{0, 0, pageWidth, bandHeight}
	bottom := box{0, pageHeight - bandHeight, pageWidth, bandHeight}
	toMargin := box{0, bottom.y, pageWidth - margin, bandHeight}
	for i, page := range l.pages {
		page.fill(top, document.Brand)
		page.fill(bottom, document.Brand)
		page.writeAligned(headerLine, top, tableSize, document.Centre)
		page.writeAligned(footerLine, bottom, tableSize, document.Centre)
		number := document.Text{{Text: fmt.Sprintf("%d / %d", i+1, len(l.pages)), Colour: white}}
		page.writeAligned(l.shape(number, tableSize), toMargin, tableSize, document.Right)
	}
}
