package pdf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orangu/orangu/export/document"
)

// Sizes of type, in points.
const (
	titleSize   = 22.0
	sectionSize = 15.0
	headingSize = 12.0
	bodySize    = 10.0
	tableSize   = 9.0
	codeSize    = 8.0
	smallSize   = 7.0
)

// Spaces, in millimetres.
const (
	blockGap    = 2.6
	indent      = 6.0
	cellPadding = 1.6
	// roomBelowHeading is the space that must be left on a page for a heading, so that a heading never ends a page.
	roomBelowHeading = 24.0
)

func lineHeight(size float64) float64 { return size * mmPerPoint * 1.42 }

// layout fills pages from the top, line by line, so that a block of any height can continue on the next page.
type layout struct {
	*typefaces
	pages []*page
	// y is where the next line goes, and left is the present indent.
	y, left float64
	// quotes has the x position of the vertical bar of each open quote. bullet is the list marker to draw before the
	// next line.
	quotes []float64
	bullet []glyph
	// isTrial is set while blocks are only being measured.
	isTrial bool
}

func (l *layout) page() *page    { return l.pages[len(l.pages)-1] }
func (l *layout) width() float64 { return pageWidth - margin - l.left }

func (l *layout) newPage() {
	l.pages = append(l.pages, &page{})
	l.y = contentTop
}

// keep starts a new page unless height fits on the current one, and reports whether it started one.
func (l *layout) keep(height float64) bool {
	if l.y+height <= contentBottom || l.y == contentTop {
		return false
	}
	l.newPage()
	return true
}

// space leaves a gap, but none at the top of a page.
func (l *layout) space(height float64) {
	if l.y > contentTop {
		l.y += height
	}
}

// take reserves and returns the next strip of the page, and draws any quote bars and bullet beside it.
func (l *layout) take(height float64) box {
	l.keep(height)
	strip := box{l.left, l.y, l.width(), height}
	for _, x := range l.quotes {
		l.page().fill(box{x, l.y, 0.7, height}, ruleGrey)
	}
	l.page().write(l.bullet, box{x: l.left - widthOf(l.bullet) - 1.8, y: l.y, height: height}, bodySize)
	l.bullet = nil
	l.y += height
	return strip
}

func (l *layout) text(text document.Text, size float64) {
	for _, line := range wrap(l.shape(text, size), l.width(), atWords) {
		strip := l.take(lineHeight(size))
		l.page().write(line, strip, size)
	}
}

// label sets one line in a box, without wrapping it.
func (l *layout) label(span document.Span, at box, size float64, align document.Align) {
	l.page().writeAligned(l.shape(document.Text{span}, size), at, size, align)
}

func restyled(text document.Text, change func(*document.Span)) document.Text {
	text = slices.Clone(text)
	for i := range text {
		change(&text[i])
	}
	return text
}

// heightKeptTogether returns the height of the groups among blocks, if they are short enough to move to the next page
// together, and otherwise 0.
func (l *layout) heightKeptTogether(blocks []document.Block) float64 {
	const most = (contentBottom - contentTop) * 0.45
	trial := &layout{typefaces: l.typefaces, left: l.left, isTrial: true}
	trial.newPage()
	for _, block := range blocks {
		// Only groups are kept together, so only they are measured. Any other block may be thousands of pages long.
		if group, ok := block.(document.Group); ok {
			trial.blocks(group.Blocks)
		}
	}
	if height := trial.y - contentTop; len(trial.pages) == 1 && height <= most {
		return height + blockGap
	}
	return 0
}

func (l *layout) blocks(blocks []document.Block) {
	for i, block := range blocks {
		if i > 0 {
			if _, afterHeading := blocks[i-1].(document.Heading); !afterHeading {
				l.space(blockGap)
			}
		}
		l.block(block)
	}
}

func (l *layout) block(block document.Block) {
	switch block := block.(type) {
	case document.Paragraph:
		l.text(block.Text, bodySize)
	case document.Heading:
		l.heading(block)
	case document.Banner:
		strip := l.take(12)
		l.page().fill(strip, block.Colour)
		l.label(document.Span{Text: block.Text, Bold: true, Colour: white}, strip, sectionSize, document.Centre)
	case document.Group:
		if !l.isTrial {
			l.keep(l.heightKeptTogether([]document.Block{block}))
		}
		l.blocks(block.Blocks)
	case document.List:
		l.list(block)
	case document.Quote:
		l.quote(block)
	case document.Code:
		l.code(block)
	case document.Table:
		l.table(block)
	case document.Heatmap:
		l.heatmap(block)
	case document.Bars:
		l.bars(block)
	}
}

func (l *layout) heading(heading document.Heading) {
	l.space(blockGap)
	l.keep(roomBelowHeading)
	if heading.Minor {
		// A coloured span is a side note, and is not made bold.
		l.text(restyled(heading.Text, func(span *document.Span) { span.Bold = span.Colour == 0 }), bodySize)
	} else {
		l.text(restyled(heading.Text, func(span *document.Span) {
			span.Bold = true
			span.Colour = cmp.Or(span.Colour, document.Brand)
		}), headingSize)
	}
	l.space(blockGap / 2)
}

func (l *layout) quote(quote document.Quote) {
	l.quotes = append(l.quotes, l.left)
	l.left += indent / 2
	l.blocks(quote.Blocks)
	l.left -= indent / 2
	l.quotes = l.quotes[:len(l.quotes)-1]
}

func (l *layout) list(list document.List) {
	l.left += indent
	for i, item := range list.Items {
		mark := "•"
		if list.Start > 0 {
			mark = fmt.Sprint(list.Start+i, ".")
		}
		if l.bullet != nil {
			l.take(lineHeight(bodySize)) // an item that begins with a list
		}
		l.bullet = l.shape(document.Text{{Text: mark, Colour: document.Brand}}, bodySize)
		l.blocks(item)
		l.space(blockGap / 3)
	}
	l.left -= indent
	l.bullet = nil
}
