package tui

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
	"gopkg.in/ini.v1"

	"github.com/orangu/orangu/review/change"
)

// ink is what a colour is used for.
type ink int

const (
	accent ink = iota
	muted
	added
	removed
	warning
	keyword
	literal
	function
	inks
)

var inkNames = []string{"accent", "muted", "added", "removed", "warning", "keyword", "literal", "function"}

// Each theme lists its colours in the order of the inks.
var builtinThemes = map[string]string{
	"classic":       "#c9833f #8a8a8a #3fa34d #e05252 #d7a11f #b475d6 #4fa8a0 #5b9bd5",
	"modern_dark":   "#4fb3ff #8b949e #56d364 #ff7b72 #e3b341 #d2a8ff #a5d6ff #79c0ff",
	"modern_light":  "#0a5fc2 #66707a #1a7f37 #c4202b #946200 #7d3fd0 #0a4a8a #0550ae",
	"oranguday":     "#c45500 #7d7066 #4a7c1b #b8321e #9a6700 #9c3f83 #1f7a70 #2a63a8",
	"tokyonight":    "#7aa2f7 #737aa2 #9ece6a #f7768e #e0af68 #bb9af7 #73daca #7dcfff",
	"rosepine-moon": "#c4a7e7 #908caa #9ccfd8 #eb6f92 #f6c177 #3e8fb0 #f6c177 #ea9a97",
}

// Theme is a set of colours. Each is darkened or lightened until it can be
// read on the terminal's own background, which is left as it is.
type Theme struct {
	Name                   string
	colours                [inks]colorful.Color
	codes                  [inks]string
	addedTint, removedTint tint
}

// tint has the codes for an added or a removed line: its background, that of its edited words, and its plain text.
// The text has a colour of its own in case the terminal has not reported its background.
type tint struct{ line, words, text string }

const resetForeground, resetBackground = "\x1b[39m", "\x1b[49m"

// ThemeNames lists the built-in themes, and those in the user's folder.
func ThemeNames(dir string) []string {
	names := slices.Sorted(maps.Keys(builtinThemes))
	own, _ := filepath.Glob(filepath.Join(dir, "*.theme")) // the pattern is valid
	for _, path := range own {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".theme"))
	}
	return append(names, "random")
}

// LoadTheme finds a theme by name, or with "" the default.
func LoadTheme(dir, name string) (*Theme, error) {
	names := ThemeNames(dir)
	switch strings.ToLower(name) {
	case "":
		name = "classic"
	case "modern":
		name = "modern_dark"
	case "random":
		name = names[rand.IntN(len(names)-1)] // the last name is "random" itself
	}
	at := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
	if at < 0 {
		return nil, fmt.Errorf("there is no theme %q; choose from %s", name, strings.Join(names, ", "))
	}
	theme := &Theme{Name: names[at]}
	for i, hex := range strings.Fields(cmp.Or(builtinThemes[theme.Name], builtinThemes["classic"])) {
		theme.colours[i], _ = colorful.Hex(hex) // they are valid
	}
	if data, err := os.ReadFile(filepath.Join(dir, theme.Name+".theme")); err == nil {
		if err := theme.read(data); err != nil {
			return nil, fmt.Errorf("%s.theme: %w", theme.Name, err)
		}
	}
	theme.fit(color.Black)
	return theme, nil
}

func (t *Theme) read(data []byte) error {
	options := ini.LoadOptions{InsensitiveKeys: true, IgnoreInlineComment: true}
	file, err := ini.LoadSources(options, []byte(change.Decode(data)))
	if err != nil {
		return err
	}
	known := 0
	for _, section := range file.Sections() {
		for _, key := range section.Keys() {
			if i := slices.Index(inkNames, key.Name()); i >= 0 {
				hex, _, _ := strings.Cut(key.Value(), " ")
				t.colours[i], err = colorful.Hex(hex)
				if err != nil {
					return fmt.Errorf("%s = %q is not a colour such as #ff8800", key.Name(), key.Value())
				}
				known++
			}
		}
	}
	if known == 0 {
		return fmt.Errorf("it sets none of %s", strings.Join(inkNames, ", "))
	}
	return nil
}

// contrast is WCAG's ratio.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		converted, _ := colorful.MakeColor(c)
		_, y, _ := converted.Xyz()
		return y + 0.05
	}
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

func (t *Theme) fit(background color.Color) {
	const leastContrast, lineTint, wordTint = 4.5, 0.16, 0.42
	towards := colorful.Color{}
	if contrast(color.White, background) > contrast(color.Black, background) {
		towards = colorful.Color{R: 1, G: 1, B: 1}
	}
	for i, c := range t.colours {
		for step := 0; step < 30 && contrast(c, background) < leastContrast; step++ {
			c = c.BlendRgb(towards, 0.08)
		}
		t.codes[i] = ansi.Style{}.ForegroundColor(c).String()
	}
	base, _ := colorful.MakeColor(background) // it is opaque
	tintIn := func(with ink) tint {
		return tint{
			line:  ansi.Style{}.BackgroundColor(base.BlendRgb(t.colours[with], lineTint)).String(),
			words: ansi.Style{}.BackgroundColor(base.BlendRgb(t.colours[with], wordTint)).String(),
			text:  ansi.Style{}.ForegroundColor(towards.BlendRgb(base, 0.1)).String(),
		}
	}
	t.addedTint, t.removedTint = tintIn(added), tintIn(removed)
}

// tintOf gives no codes for a line that is kept.
func (t *Theme) tintOf(op change.Op) tint {
	switch op {
	case change.Add:
		return t.addedTint
	case change.Remove:
		return t.removedTint
	default:
		return tint{}
	}
}

// The text given to these must be safe to show already.
func (t *Theme) paint(with ink, text string) string { return t.codes[with] + text + resetForeground }
func strong(text string) string                     { return "\x1b[1m" + text + "\x1b[22m" }
func faint(text string) string                      { return "\x1b[2m" + text + "\x1b[22m" }
func inverse(text string) string                    { return "\x1b[7m" + text + "\x1b[27m" }
