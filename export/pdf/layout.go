package pdf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/highlight"
)

// Sizes are in points, and spaces in millimetres.
const (
	titleSize, headingSize, bodySize, tableSize, codeSize, smallSize = 22.0, 13.0, 10.0, 9.0, 8.0, 7.0
	blockGap, indent, cellPadding                                    = 2.6, 6.0, 1.6
)

func lineHeight(size float64) float64 { return size * mmPerPoint * 1.42 }

// layout fills pages from the top, line by line, so that no block is too tall.
type layout struct {
	*typefaces
	pages   []*page
	y, left float64
	// quotes holds the x of the bar of each open quote, and bullet what goes before the next line.
	quotes []float64
	bullet []glyph
}

func (l *layout) page() *page    { return l.pages[len(l.pages)-1] }
func (l *layout) width() float64 { return pageWidth - margin - l.left }

func (l *layout) newPage() { l.pages, l.y = append(l.pages, &page{}), contentTop }

// keep starts a page unless this much is left of the present one, and reports whether it did.
func (l *layout) keep(height float64) bool {
	if l.y+height <= contentBottom || l.y == contentTop {
		return false
	}
	l.newPage()
	return true
}

func (l *layout) space(height float64) {
	if l.y > contentTop {
		l.y += height
	}
}

// take gives the next strip of the page.
func (l *layout) take(height float64) box {
	l.keep(height)
	strip := box{l.left, l.y, l.width(), height}
	for _, x := range l.quotes {
		l.page().fill(box{x, l.y, 0.7, height}, ruleGrey)
	}
	l.page().write(l.bullet, box{x: l.left - widthOf(l.bullet) - 1.8, y: l.y, height: height}, bodySize)
	l.y, l.bullet = l.y+height, nil
	return strip
}

func (l *layout) text(text document.Text, size float64) {
	for _, line := range wrap(l.shape(text, size), l.width(), true) {
		strip := l.take(lineHeight(size))
		l.page().write(line, strip, size)
	}
}

func (l *layout) label(span document.Span, at box, size float64, align document.Align) {
	l.aligned(l.shape(document.Text{span}, size), at, size, align)
}

func (l *layout) aligned(line []glyph, at box, size float64, align document.Align) {
	at.x += (at.width - widthOf(line)) * float64(align) / 2
	l.page().write(line, at, size)
}

func restyled(text document.Text, change func(*document.Span)) document.Text {
	text = slices.Clone(text)
	for i := range text {
		change(&text[i])
	}
	return text
}

func (l *layout) title(text, address string) {
	size := titleSize
	if long := 45; len(text) > long {
		size = 15
	}
	l.text(document.Text{{Text: text, Bold: true, Colour: document.Brand, Link: address}}, size)
	l.space(2 * blockGap)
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
		l.space(2 * blockGap)
		strip := l.take(18)
		l.page().fill(strip, block.Colour)
		l.label(document.Span{Text: block.Text, Bold: true, Colour: white}, strip, titleSize, document.Centre)
	case document.List:
		l.list(block)
	case document.Quote:
		l.quotes, l.left = append(l.quotes, l.left), l.left+indent/2
		l.blocks(block.Blocks)
		l.quotes, l.left = l.quotes[:len(l.quotes)-1], l.left-indent/2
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
	const roomForWhatFollows = 24
	l.space(blockGap)
	l.keep(roomForWhatFollows)
	if heading.Minor {
		l.text(restyled(heading.Text, func(span *document.Span) { span.Bold = span.Colour == 0 }), bodySize)
	} else {
		l.text(restyled(heading.Text, func(span *document.Span) { span.Bold, span.Colour = true, cmp.Or(span.Colour, document.Brand) }), headingSize)
	}
	l.space(blockGap / 2)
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
	l.left, l.bullet = l.left-indent, nil
}

var tokenColours = map[highlight.Kind]document.Colour{
	highlight.Keyword:  0xA626A4,
	highlight.Literal:  0x0B6E4F,
	highlight.Comment:  document.Grey,
	highlight.Function: 0x1758B3,
}

// highlighted makes a line of a file stand out, in bold and in the colours of its syntax.
func highlighted(file, line string) document.Text {
	var text document.Text
	for _, token := range highlight.Line(file, line) {
		text = append(text, document.Span{Text: token.Text, Bold: true, Colour: tokenColours[token.Kind]})
	}
	return text
}

func (l *layout) code(code document.Code) {
	const keptTogether = 8
	gutter := 0.0
	if code.Start > 0 {
		gutter = widthOf(l.shape(document.Text{{Text: fmt.Sprint(code.Start+len(code.Lines), "  "), Mono: true}}, codeSize))
	}
	l.keep(lineHeight(codeSize) * float64(min(len(code.Lines), keptTogether)))
	for i, text := range code.Lines {
		if code.Marked[i] && code.File != "" {
			text = highlighted(code.File, text.String())
		}
		glyphs := l.shape(restyled(text, func(span *document.Span) { span.Mono = true }), codeSize)
		for part, line := range wrap(glyphs, l.width()-gutter-2*cellPadding, false) {
			strip := l.take(lineHeight(codeSize))
			if !code.Bare {
				// A little too tall, or a hairline would show between two lines.
				l.page().fill(box{strip.x, strip.y, strip.width, strip.height + 0.1}, map[bool]document.Colour{false: codeShade, true: markShade}[code.Marked[i]])
			}
			if strip.x += cellPadding; code.Start > 0 && part == 0 {
				l.label(document.Span{Text: fmt.Sprint(code.Start+i, "  "), Mono: true, Colour: document.Grey}, box{strip.x, strip.y, gutter, strip.height}, codeSize, document.Right)
			}
			strip.x += gutter
			l.page().write(line, strip, codeSize)
		}
	}
}
