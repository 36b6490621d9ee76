package pdf

import (
	"cmp"
	"math"
	"strings"

	"github.com/orangu/orangu/export/document"
)

// A4, in millimetres.
const (
	pageWidth, pageHeight = 210.0, 297.0
	margin, bandHeight    = 18.0, 10.0
	contentTop            = bandHeight + 11
	contentBottom         = pageHeight - bandHeight - 9
)

const (
	ink       document.Colour = 0x1F2328
	white     document.Colour = 0xFFFFFF
	linkBlue  document.Colour = 0x1758B3
	ruleGrey  document.Colour = 0xDDD8D2
	codeShade document.Colour = 0xF6F4F1
	markShade document.Colour = 0xFBE9D0
)

// box is in millimetres from the top left corner of the page.
type box struct{ x, y, width, height float64 }

// overlapping makes a strip a little too tall, or a hairline would show between it and the next.
func (b box) overlapping() box {
	b.height += 0.1
	return b
}

type fill struct {
	box
	colour document.Colour
}

// run is text in one face and colour.
type run struct {
	text              string
	x, baseline, size float64
	face              *face
	colour            document.Colour
}

// link leads to a URL or, if address is empty, to a section.
type link struct {
	box
	address string
	section int
}

// page is what has been laid out on one sheet. Its fills are drawn first, and its runs over them.
type page struct {
	fills []fill
	runs  []run
	links []link
}

func (p *page) fill(area box, colour document.Colour) { p.fills = append(p.fills, fill{area, colour}) }

// writeAligned sets a line of glyphs at the left, the centre or the right of a box.
func (p *page) writeAligned(line []glyph, at box, size float64, align document.Align) {
	switch align {
	case document.Centre:
		at.x += (at.width - widthOf(line)) / 2
	case document.Right:
		at.x += at.width - widthOf(line)
	}
	p.write(line, at, size)
}

// write sets a line of glyphs in the middle of the box's height, from its left edge.
func (p *page) write(line []glyph, at box, size float64) {
	baseline := at.y + at.height/2 + size*mmPerPoint*0.35
	x := at.x
	for len(line) > 0 {
		glyphs := firstRun(line)
		first, width := glyphs[0], widthOf(glyphs)
		usual := ink
		if address := document.WebLink(first.span.Link); address != "" {
			p.links = append(p.links, link{box: box{x, at.y, width, at.height}, address: address})
			usual = linkBlue
		}
		if first.isIcon() {
			p.icon(first, x, baseline, size)
		} else {
			p.add(run{textOf(glyphs), x, baseline, size, first.face, cmp.Or(first.span.Colour, usual)})
		}
		x += width
		line = line[len(glyphs):]
	}
}

// firstRun returns the start of line that can be drawn at once: one icon, or the characters that share a face and a span.
func firstRun(line []glyph) []glyph {
	first := line[0]
	length := 1
	for !first.isIcon() && length < len(line) && line[length].face == first.face && line[length].span == first.span {
		length++
	}
	return line[:length]
}

func textOf(glyphs []glyph) string {
	var text strings.Builder
	for _, g := range glyphs {
		text.WriteRune(g.r)
	}
	return text.String()
}

func (p *page) add(r run) {
	if strings.TrimSpace(r.text) == "" {
		return
	}
	p.runs = append(p.runs, r)
	r.face.used = true
}

// icon draws a tick or a cross out of thin vertical slices, since no embedded font has a tick.
func (p *page) icon(g glyph, x, baseline, size float64) {
	const slices = 20
	em := size * mmPerPoint
	if g.span.Icon == document.Query {
		p.add(run{"?", x + em/4, baseline, size * 1.1, g.face, document.Amber})
		return
	}
	// along and height run from 0 to 1 across and up the icon.
	slice := func(along, height float64, colour document.Colour) {
		p.fill(box{x + em*(0.1+0.7*along), baseline - em*(0.14+0.75*height), em * 0.06, em * 0.2}, colour)
	}
	for i := range slices {
		along := (float64(i) + 0.5) / slices
		if g.span.Icon == document.Cross {
			slice(along, along*0.85, document.Red)
			slice(along, (1-along)*0.85, document.Red)
		} else {
			slice(along, math.Abs(along-0.35)*1.4, document.Green)
		}
	}
}
