package pdf

import (
	"cmp"
	"math"
	"strings"

	"github.com/johnfercher/go-tree/node"
	"github.com/johnfercher/maroto/v2/pkg/consts/align"
	"github.com/johnfercher/maroto/v2/pkg/consts/linestyle"
	"github.com/johnfercher/maroto/v2/pkg/consts/orientation"
	"github.com/johnfercher/maroto/v2/pkg/core"
	"github.com/johnfercher/maroto/v2/pkg/core/entity"
	"github.com/johnfercher/maroto/v2/pkg/props"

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

type box struct{ x, y, width, height float64 }

type fill struct {
	box
	colour document.Colour
}

type run struct {
	text              string
	x, baseline, size float64
	face              *face
	colour            document.Colour
}

// link leads to an address or, with none, to a section.
type link struct {
	box
	address string
	section int
}

// page is a maroto component that draws what has been laid out already. Its own
// text component would lose what is taller than a page, and cannot mix styles.
type page struct {
	fills []fill
	runs  []run
	links []link
}

func (p *page) fill(area box, colour document.Colour) { p.fills = append(p.fills, fill{area, colour}) }

// write sets a line of glyphs in the middle of the box's height, from its left edge.
func (p *page) write(line []glyph, at box, size float64) {
	em := size * mmPerPoint
	baseline := at.y + at.height/2 + em*0.35
	for x := at.x; len(line) > 0; {
		first, length := line[0], 1
		for length < len(line) && line[length].face == first.face && line[length].span == first.span && first.r != 0 {
			length++
		}
		var text strings.Builder
		for _, g := range line[:length] {
			text.WriteRune(g.r)
		}
		width, colour := widthOf(line[:length]), cmp.Or(first.span.Colour, ink)
		if address := document.WebLink(first.span.Link); address != "" {
			p.links, colour = append(p.links, link{box: box{x, at.y, width, at.height}, address: address}), cmp.Or(first.span.Colour, linkBlue)
		}
		if first.r == 0 {
			p.icon(first, x, baseline, size)
		} else if strings.TrimSpace(text.String()) != "" {
			p.runs, first.face.used = append(p.runs, run{text.String(), x, baseline, size, first.face, colour}), true
		}
		x, line = x+width, line[length:]
	}
}

// icon draws its strokes as thin upright slices, since no embedded font has a tick.
func (p *page) icon(g glyph, x, baseline, size float64) {
	const slices = 20
	em := size * mmPerPoint
	if g.span.Icon == document.Query {
		p.runs, g.face.used = append(p.runs, run{"?", x + em/4, baseline, size * 1.1, g.face, document.Amber}), true
		return
	}
	for i := range slices {
		along := (float64(i) + 0.5) / slices
		heights, colour := []float64{math.Abs(along-0.35) * 1.4}, document.Green
		if g.span.Icon == document.Cross {
			heights, colour = []float64{along * 0.85, (1 - along) * 0.85}, document.Red
		}
		for _, height := range heights {
			p.fill(box{x + em*(0.1+0.7*along), baseline - em*(0.14+0.75*height), em * 0.06, em * 0.2}, colour)
		}
	}
}

func rgb(colour document.Colour) *props.Color {
	return &props.Color{Red: int(colour >> 16), Green: int(colour >> 8 & 0xFF), Blue: int(colour & 0xFF)}
}

// Render implements core.Component.
func (p *page) Render(provider core.Provider, _ *entity.Cell) {
	for _, f := range p.fills {
		provider.AddLine(&entity.Cell{X: f.x, Y: f.y, Width: f.width, Height: f.height}, &props.Line{
			Color: rgb(f.colour), Style: linestyle.Solid, Thickness: f.height, Orientation: orientation.Horizontal, OffsetPercent: 50, SizePercent: 100,
		})
	}
	for _, r := range p.runs {
		// The cell is too wide for maroto to wrap the run again.
		provider.AddText(r.text, &entity.Cell{X: r.x, Y: r.baseline - r.size*mmPerPoint, Width: 10 * pageWidth, Height: pageHeight},
			&props.Text{Family: r.face.name, Size: r.size, Align: align.Left, Color: rgb(r.colour)})
	}
	p.fills, p.runs = nil, nil
}

// GetHeight implements core.Component.
func (*page) GetHeight(core.Provider, *entity.Cell) float64 { return pageHeight }

// SetConfig implements core.Component.
func (*page) SetConfig(*entity.Config) {}

// GetStructure implements core.Component.
func (*page) GetStructure() *node.Node[core.Structure] { return node.New(core.Structure{Type: "page"}) }
