package pdf

import (
	"fmt"

	"github.com/johnfercher/go-tree/node"
	"github.com/johnfercher/maroto/v2"
	"github.com/johnfercher/maroto/v2/pkg/components/col"
	"github.com/johnfercher/maroto/v2/pkg/components/row"
	"github.com/johnfercher/maroto/v2/pkg/config"
	"github.com/johnfercher/maroto/v2/pkg/consts/align"
	"github.com/johnfercher/maroto/v2/pkg/consts/fontstyle"
	"github.com/johnfercher/maroto/v2/pkg/consts/linestyle"
	"github.com/johnfercher/maroto/v2/pkg/consts/orientation"
	"github.com/johnfercher/maroto/v2/pkg/core"
	"github.com/johnfercher/maroto/v2/pkg/core/entity"
	"github.com/johnfercher/maroto/v2/pkg/fontrepository"
	"github.com/johnfercher/maroto/v2/pkg/props"

	"github.com/orangu/orangu/export/document"
)

// draw uses maroto to produce a PDF from the laid-out pages, embedding the fonts that they use.
func draw(pages []*page, faces *typefaces) (drawn []byte, err error) {
	// The library panics on a font whose tables it does not expect.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the PDF cannot be drawn; if pdf_font is set, try another font: %v", cause)
		}
	}()
	fonts := fontrepository.New()
	// Every run names its own font, but maroto's default font must also be a loaded one.
	defaultFont := &props.Font{}
	for _, face := range faces.all {
		if !face.used {
			continue
		}
		file, err := face.file()
		if err != nil {
			return nil, fmt.Errorf("a font cannot be embedded; name another with pdf_font: %w", err)
		}
		fonts = fonts.AddUTF8FontFromBytes(face.name, fontstyle.Normal, file)
		defaultFont.Family = face.name
	}
	loaded, err := fonts.Load()
	if err != nil {
		return nil, err
	}
	book := maroto.New(config.NewBuilder().WithDimensions(pageWidth, pageHeight).WithCompression(true).
		WithLeftMargin(0).WithRightMargin(0).WithTopMargin(0).WithBottomMargin(0).
		WithCustomFonts(loaded).WithDefaultFont(defaultFont).Build())
	for _, page := range pages {
		book.AddRows(row.New(pageHeight - 1).Add(col.New().Add(page)))
	}
	generated, err := book.Generate()
	if err != nil {
		return nil, err
	}
	return generated.GetBytes(), nil
}

// Render implements core.Component. Each page is a custom component, because maroto's text component loses text that is
// taller than a page, and cannot mix styles.
func (p *page) Render(provider core.Provider, _ *entity.Cell) {
	for _, f := range p.fills {
		// A filled box is a line as thick as the box is high.
		provider.AddLine(&entity.Cell{X: f.x, Y: f.y, Width: f.width, Height: f.height}, &props.Line{
			Color:         rgb(f.colour),
			Style:         linestyle.Solid,
			Thickness:     f.height,
			Orientation:   orientation.Horizontal,
			OffsetPercent: 50,
			SizePercent:   100,
		})
	}
	for _, r := range p.runs {
		// The cell is made very wide, so that maroto does not wrap the run again.
		cell := &entity.Cell{X: r.x, Y: r.baseline - r.size*mmPerPoint, Width: 10 * pageWidth, Height: pageHeight}
		look := &props.Text{Family: r.face.name, Size: r.size, Align: align.Left, Color: rgb(r.colour)}
		provider.AddText(r.text, cell, look)
	}
	// Free what has been drawn, which saves much memory in a document of thousands of pages.
	p.fills, p.runs = nil, nil
}

// GetHeight implements core.Component.
func (*page) GetHeight(core.Provider, *entity.Cell) float64 { return pageHeight }

// SetConfig implements core.Component.
func (*page) SetConfig(*entity.Config) {}

// GetStructure implements core.Component.
func (*page) GetStructure() *node.Node[core.Structure] { return node.New(core.Structure{Type: "page"}) }

func rgb(colour document.Colour) *props.Color {
	return &props.Color{Red: int(colour >> 16), Green: int(colour >> 8 & 0xFF), Blue: int(colour & 0xFF)}
}
