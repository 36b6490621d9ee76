package pdf

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/orangu/orangu/internal/safe"
)

//go:embed fonts/*.ttf
var fontFiles embed.FS

// face is one font. Only faces that are used are embedded in the PDF.
type face struct {
	name string
	// data is the file of a built-in font. It is nil for a font from disk, which redraw rebuilds once the characters in
	// use are known.
	data []byte
	// fonts returns the fonts of a collection, which all cover the same characters. The result may be empty.
	fonts  func() []*sfnt.Font
	buffer sfnt.Buffer
	// advances caches character widths in ems. A negative width means that the face lacks the character.
	advances map[rune]float64
	used     bool
}

// advance is a character's width in ems, or negative if the face lacks it.
func (f *face) advance(r rune) float64 {
	advance, known := f.advances[r]
	if !known {
		advance = f.measure(r)
		f.advances[r] = advance
	}
	return advance
}

func (f *face) measure(r rune) float64 {
	const lacking, scale = -1, 1000
	// The PDF library panics on a character beyond 16 bits. An invisible character also counts as lacking, so that it
	// is spelt out and the reader can see it.
	if r >= 0xFFFF || safe.Hidden(r) || len(f.fonts()) == 0 {
		return lacking
	}
	index, err := f.fonts()[0].GlyphIndex(&f.buffer, r)
	if err != nil || index == 0 {
		return lacking
	}
	width, err := f.fonts()[0].GlyphAdvance(&f.buffer, index, fixed.I(scale), font.HintingNone)
	if err != nil {
		return lacking
	}
	// The width is a 26.6 fixed-point number.
	return float64(width) / 64 / scale
}

// file returns the font as a TrueType file that the PDF library can embed.
func (f *face) file() ([]byte, error) {
	if f.data != nil {
		return f.data, nil
	}
	characters := slices.DeleteFunc(slices.Sorted(maps.Keys(f.advances)), func(r rune) bool { return f.advances[r] < 0 })
	return redraw(forRegion(f.fonts(), characters), characters)
}

type style struct{ bold, italic, mono bool }

// typefaces contains, for each style, the faces to try in turn.
type typefaces struct {
	all     []*face
	byStyle map[style][]*face
}

// weights lists the built-in fonts. Prose uses Red Hat Text. Go's fonts are used for code, and for scripts that Red Hat
// Text lacks, such as Greek and Cyrillic.
var weights = []struct {
	bold            bool
	upright, italic string
	fallback, mono  []byte
}{
	{false, "RedHatText-Regular.ttf", "RedHatText-Italic.ttf", goregular.TTF, gomono.TTF},
	{true, "RedHatText-Bold.ttf", "RedHatText-BoldItalic.ttf", gobold.TTF, gomonobold.TTF},
}

// newTypefaces loads the built-in fonts. others are fallback fonts, each loaded only when a character needs it.
func newTypefaces(others ...func() []*sfnt.Font) (*typefaces, error) {
	t := &typefaces{byStyle: map[style][]*face{}}
	var last []*face
	for _, fonts := range others {
		last = append(last, t.add(nil, sync.OnceValue(fonts)))
	}
	for _, weight := range weights {
		upright, uprightErr := t.loadEmbedded(weight.upright)
		italic, italicErr := t.loadEmbedded(weight.italic)
		fallback, fallbackErr := t.load(weight.fallback)
		mono, monoErr := t.load(weight.mono)
		if err := errors.Join(uprightErr, italicErr, fallbackErr, monoErr); err != nil {
			return nil, err
		}
		code := append([]*face{mono, upright}, last...)
		t.byStyle[style{bold: weight.bold}] = append([]*face{upright, fallback}, last...)
		t.byStyle[style{bold: weight.bold, italic: true}] = append([]*face{italic, fallback}, last...)
		t.byStyle[style{bold: weight.bold, mono: true}] = code
		t.byStyle[style{bold: weight.bold, italic: true, mono: true}] = code
	}
	return t, nil
}

func (t *typefaces) loadEmbedded(name string) (*face, error) {
	data, err := fontFiles.ReadFile("fonts/" + name)
	if err != nil {
		return nil, err
	}
	return t.load(data)
}

func (t *typefaces) load(data []byte) (*face, error) {
	parsed, err := sfnt.Parse(data)
	if err != nil {
		return nil, err
	}
	fonts := []*sfnt.Font{parsed}
	return t.add(data, func() []*sfnt.Font { return fonts }), nil
}

func (t *typefaces) add(data []byte, fonts func() []*sfnt.Font) *face {
	added := &face{name: fmt.Sprint("face", len(t.all)), data: data, fonts: fonts, advances: map[rune]float64{}}
	t.all = append(t.all, added)
	return added
}
