package pdf

import (
	"slices"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

func TestARedrawnFontHasTheSameShapes(t *testing.T) {
	source, err := sfnt.Parse(goitalic.TTF)
	if err != nil {
		t.Fatal(err)
	}
	characters := []rune(" &BgΩя")
	data, err := redraw(source, characters)
	if err != nil {
		t.Fatal(err)
	}
	redrawn, err := sfnt.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	measures := func(f *sfnt.Font, r rune) []fixed.Int26_6 {
		index, _ := f.GlyphIndex(nil, r) // a missing one has other measures
		bounds, advance, err := f.GlyphBounds(nil, index, fixed.I(unitsPerEm), font.HintingNone)
		if err != nil {
			t.Fatal(err)
		}
		return []fixed.Int26_6{bounds.Min.X, bounds.Min.Y, bounds.Max.X, bounds.Max.Y, advance}
	}
	for _, r := range characters {
		got, want := measures(redrawn, r), measures(source, r)
		if !slices.EqualFunc(got, want, func(a, b fixed.Int26_6) bool { return max(a-b, b-a) <= fixed.I(1) }) {
			t.Errorf("%q measures %v, and did %v", r, got, want)
		}
	}
}
