package pdf

import (
	"fmt"
	"strconv"

	"github.com/orangu/orangu/export/document"
)

// layOut places the front page, the contents and the sections. starts holds the index of each
// section's first page.
func layOut(d *document.Document, faces *typefaces) (pages []*page, starts []int) {
	l := &layout{typefaces: faces, left: margin}
	l.newPage()
	l.title(d.Title, "")
	l.blocks(d.Front)
	entries := l.contents(d.Sections)
	for i, section := range d.Sections {
		// A section with nothing of its own shares its page with the next.
		if i == 0 || len(d.Sections[i-1].Blocks) > 0 {
			l.newPage()
		}
		starts = append(starts, len(l.pages)-1)
		if l.y > contentTop {
			l.heading(document.Head(section.Title))
		} else {
			l.title(section.Title, section.Link)
		}
		l.blocks(section.Blocks)
	}
	for i, entry := range entries {
		number := l.shape(document.Plain(strconv.Itoa(starts[i]+1)), bodySize)
		entry.page.writeAligned(number, entry.line, bodySize, document.Right)
	}
	l.bands(d.Header, d.Footer)
	return l.pages, starts
}

// contentsEntry is the line that takes a section's page number, once that is known.
type contentsEntry struct {
	page *page
	line box
}

func (l *layout) contents(sections []document.Section) []contentsEntry {
	const numberWidth = 14.0
	if len(sections) == 0 {
		return nil
	}
	l.newPage()
	l.title("Contents", "")
	var entries []contentsEntry
	for i, section := range sections {
		shift := 0.0
		if section.Nested {
			shift = indent
		}
		title := l.shape(document.Text{{Text: section.Title + "  "}, {Icon: section.Icon}}, bodySize)
		var last box
		for _, line := range wrap(title, l.width()-shift-numberWidth, atWords) {
			last = l.take(lineHeight(bodySize) * 1.3)
			l.page().write(line, box{x: last.x + shift, y: last.y, height: last.height}, bodySize)
			l.page().links = append(l.page().links, link{box: last, section: i})
		}
		l.page().fill(box{last.x + shift, last.y + last.height, last.width - shift, 0.15}, ruleGrey)
		entries = append(entries, contentsEntry{page: l.page(), line: last})
	}
	return entries
}

// bands runs the header, the footer and the page number along every page.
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
