package pdf

import (
	"fmt"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/highlight"
)

func (l *layout) code(code document.Code) {
	const keptTogether = 8
	gutter := 0.0
	if code.Start > 0 {
		gutter = widthOf(l.shape(document.Text{lineNumber(code.Start + len(code.Lines))}, codeSize))
	}
	l.keep(lineHeight(codeSize) * float64(min(len(code.Lines), keptTogether)))
	for i, text := range code.Lines {
		shade := codeShade
		if code.Marked[i] {
			shade = markShade
		}
		if code.Marked[i] && code.File != "" {
			text = highlighted(code.File, text.String())
		}
		glyphs := l.shape(restyled(text, func(span *document.Span) { span.Mono = true }), codeSize)
		for part, line := range wrap(glyphs, l.width()-gutter-2*cellPadding, anywhere) {
			strip := l.take(lineHeight(codeSize))
			if !code.Bare {
				l.page().fill(strip.overlapping(), shade)
			}
			strip.x += cellPadding
			if code.Start > 0 && part == 0 {
				l.label(lineNumber(code.Start+i), box{strip.x, strip.y, gutter, strip.height}, codeSize, document.Right)
			}
			strip.x += gutter
			l.page().write(line, strip, codeSize)
		}
	}
}

func lineNumber(number int) document.Span {
	return document.Span{Text: fmt.Sprint(number, "  "), Mono: true, Colour: document.Grey}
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
