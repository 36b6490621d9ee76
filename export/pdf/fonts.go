package pdf

import (
	"embed"
	"fmt"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/orangu/orangu/export/document"
	"github.com/orangu/orangu/internal/safe"
)

//go:embed fonts/*.ttf
var fontFiles embed.FS

// face is one font. Only those that are used go into the file.
type face struct {
	name   string
	data   []byte
	font   *sfnt.Font
	buffer sfnt.Buffer
	// advances are in ems, and negative for a character that it lacks.
	advances map[rune]float64
	used     bool
}

func (f *face) advance(r rune) float64 {
	advance, known := f.advances[r]
	if !known {
		advance = -1
		// The PDF library panics on a character beyond 16 bits.
		if index, err := f.font.GlyphIndex(&f.buffer, r); err == nil && index != 0 && r <= 0xFFFF && !safe.Hidden(r) {
			const scale = 1000
			width, _ := f.font.GlyphAdvance(&f.buffer, index, fixed.I(scale), font.HintingNone) // the glyph exists
			advance = float64(width) / 64 / scale
		}
		f.advances[r] = advance
	}
	return advance
}

type style struct{ bold, italic, mono bool }

// typefaces holds, for each style, the faces to try in turn.
type typefaces struct {
	all     []*face
	byStyle map[style][]*face
}

// newTypefaces takes one more font for other scripts, or nil.
func newTypefaces(extra []byte) (*typefaces, error) {
	t := &typefaces{byStyle: map[style][]*face{}}
	var failure error
	load := func(data []byte) *face {
		parsed, err := sfnt.Parse(data)
		if err != nil || string(data[:4]) == "OTTO" {
			failure = fmt.Errorf("pdf_font must be one TrueType font, as most .ttf files are (%w)", err)
		}
		t.all = append(t.all, &face{name: fmt.Sprint("face", len(t.all)), data: data, font: parsed, advances: map[rune]float64{}})
		return t.all[len(t.all)-1]
	}
	redHat := func(form string) *face {
		data, _ := fontFiles.ReadFile("fonts/RedHatText-" + form + ".ttf") // embedded
		return load(data)
	}
	var last []*face
	if extra != nil {
		last = []*face{load(extra)}
	}
	for bold, faces := range map[bool][4]*face{
		false: {redHat("Regular"), redHat("Italic"), load(goregular.TTF), load(gomono.TTF)},
		true:  {redHat("Bold"), redHat("BoldItalic"), load(gobold.TTF), load(gomonobold.TTF)},
	} {
		for italic, first := range map[bool]*face{false: faces[0], true: faces[1]} {
			t.byStyle[style{bold, italic, false}] = append([]*face{first, faces[2]}, last...)
			t.byStyle[style{bold, italic, true}] = append([]*face{faces[3], faces[0]}, last...)
		}
	}
	return t, failure
}

// glyph is one character, or an icon, with its width in millimetres.
type glyph struct {
	r     rune
	face  *face
	span  *document.Span
	width float64
}

const (
	tabStop    = 4
	mmPerPoint = 25.4 / 72
)

// shape measures text. A character that no face has is spelt out, so nothing is lost.
func (t *typefaces) shape(text document.Text, size float64) (glyphs []glyph) {
	for i := range text {
		span := &text[i]
		faces := t.byStyle[style{span.Bold, span.Italic, span.Mono}]
		add := func(r rune) bool {
			for _, f := range faces {
				if advance := f.advance(r); advance >= 0 {
					glyphs = append(glyphs, glyph{r, f, span, advance * size * mmPerPoint})
					return true
				}
			}
			return false
		}
		if span.Icon != document.NoIcon {
			glyphs = append(glyphs, glyph{span: span, face: faces[0], width: size * mmPerPoint})
		}
		for _, r := range span.Text {
			switch {
			case r == '\n':
				glyphs = append(glyphs, glyph{r: r, face: faces[0], span: span})
			case r == '\r' || r == '\uFE0F':
			case r == '\t':
				for range tabStop - len(glyphs)%tabStop {
					add(' ')
				}
			case drawnMarks[r] != document.NoIcon:
				glyphs = append(glyphs, glyph{span: &document.Span{Icon: drawnMarks[r], Colour: span.Colour}, face: faces[0], width: size * mmPerPoint})
			case !add(r):
				for _, spelt := range fmt.Sprintf("[U+%04X]", r) {
					add(spelt)
				}
			}
		}
	}
	return glyphs
}

// The fonts lack these, and a console is full of them.
var drawnMarks = map[rune]document.Icon{'✓': document.Tick, '✔': document.Tick, '✗': document.Cross, '✘': document.Cross}

func widthOf(line []glyph) (width float64) {
	for _, g := range line {
		width += g.width
	}
	return width
}

// wrap breaks between words if it may, and anywhere if it must. There is always a line.
func wrap(glyphs []glyph, width float64, atWords bool) (lines [][]glyph) {
	start, lastBreak, used := 0, 0, 0.0
	for i := 0; i < len(glyphs); i++ {
		g := glyphs[i]
		switch {
		case g.r == '\n':
			lines, start, used = append(lines, glyphs[start:i]), i+1, 0
		case used+g.width > width && i > start && (g.r != ' ' || !atWords):
			if lastBreak > start {
				i = lastBreak
			}
			lines, start, used = append(lines, glyphs[start:i]), i, 0
			i--
		default:
			if used += g.width; atWords && (g.r == ' ' || g.r == '/' && used > width/2) {
				lastBreak = i + 1
			}
		}
	}
	return append(lines, glyphs[start:])
}
