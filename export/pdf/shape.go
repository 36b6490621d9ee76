package pdf

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/runenames"

	"github.com/orangu/orangu/export/document"
)

const (
	tabStop    = 4
	mmPerPoint = 25.4 / 72
	// emojiSelector asks for the colour form of the character before it, and has no shape of its own.
	emojiSelector = '\uFE0F'
	// emojiJoiner makes one picture of two symbols.
	emojiJoiner = '\u200D'
	// Symbols below this, such as the degree sign, are never joined.
	firstPictograph = '\u2600'
)

// glyph is one character, or an icon if r is 0, with its width in millimetres.
type glyph struct {
	r     rune
	face  *face
	span  *document.Span
	width float64
}

func (g glyph) isIcon() bool { return g.r == 0 }

// drawnMarks are drawn as icons, because the fonts lack them and console output often contains them.
var drawnMarks = map[rune]document.Icon{
	'✓': document.Tick,
	'✔': document.Tick,
	'✗': document.Cross,
	'✘': document.Cross,
}

// shape measures text. A character that no face has is spelt out, so nothing is lost.
func (t *typefaces) shape(text document.Text, size float64) (glyphs []glyph) {
	em := size * mmPerPoint
	for i := range text {
		span := &text[i]
		faces := t.byStyle[style{bold: span.Bold, italic: span.Italic, mono: span.Mono}]
		// add reports whether any face has the character.
		add := func(r rune) bool {
			for _, f := range faces {
				if advance := f.advance(r); advance >= 0 {
					glyphs = append(glyphs, glyph{r: r, face: f, span: span, width: advance * size * mmPerPoint})
					return true
				}
			}
			return false
		}
		if span.Icon != document.NoIcon {
			glyphs = append(glyphs, glyph{face: faces[0], span: span, width: em})
		}
		var isInEmoji bool
		for _, r := range span.Text {
			modifies := isInEmoji && (r == emojiJoiner || r == emojiSelector || isSkinTone(r))
			isInEmoji = modifies || r >= firstPictograph && unicode.Is(unicode.So, r)
			switch {
			case r == '\n':
				glyphs = append(glyphs, glyph{r: r, face: faces[0], span: span})
			case r == '\r' || r == emojiSelector || modifies:
			case r == '\t':
				for range tabStop - len(glyphs)%tabStop {
					add(' ')
				}
			case drawnMarks[r] != document.NoIcon:
				icon := &document.Span{Icon: drawnMarks[r], Colour: span.Colour}
				glyphs = append(glyphs, glyph{face: faces[0], span: icon, width: em})
			default:
				if added := add(r); !added {
					for _, spelt := range spelling(r) {
						add(spelt)
					}
				}
			}
		}
	}
	return glyphs
}

func isSkinTone(r rune) bool { return r >= 0x1F3FB && r <= 0x1F3FF }

// spelling returns replacement text for a character that no face has. An invisible character is shown by its code
// point, which is what a reviewer needs to see.
func spelling(r rune) string {
	const firstFlagLetter, lastFlagLetter = 0x1F1E6, 0x1F1FF
	name := strings.ToLower(runenames.Name(r))
	switch {
	case r >= firstFlagLetter && r <= lastFlagLetter:
		return string('A' + r - firstFlagLetter)
	case unicode.IsSymbol(r) && name != "":
		return ":" + strings.ReplaceAll(name, " ", "_") + ":"
	}
	return fmt.Sprintf("[U+%04X]", r)
}

// standsAlone reports whether r is from a script that is written without spaces, so that a line may end after it.
func standsAlone(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func widthOf(line []glyph) (width float64) {
	for _, g := range line {
		width += g.width
	}
	return width
}

// breaking says where a line may end.
type breaking int

const (
	// anywhere fills each line, as code needs.
	anywhere breaking = iota
	// atWords breaks after a space, or after a slash in the second half of a line. It splits a word only if the word is
	// longer than a line.
	atWords
)

// wrap splits glyphs into lines of at most this width. It always returns at least one line.
func wrap(glyphs []glyph, width float64, breaks breaking) (lines [][]glyph) {
	for {
		end, next := firstLine(glyphs, width, breaks)
		lines = append(lines, glyphs[:end])
		if end == len(glyphs) {
			return lines
		}
		glyphs = glyphs[next:]
	}
}

// firstLine says where the first line ends and the next begins. A line takes at least one glyph, so that
// wrapping ends however narrow the space is.
func firstLine(glyphs []glyph, width float64, breaks breaking) (end, next int) {
	used, lastBreak := 0.0, 0
	for i, g := range glyphs {
		if g.r == '\n' {
			return i, i + 1
		}
		used += g.width
		// A space between words may extend past the edge, since it is invisible.
		hangs := breaks == atWords && g.r == ' '
		if used > width && i > 0 && !hangs {
			if lastBreak > 0 {
				return lastBreak, lastBreak
			}
			return i, i
		}
		if breaks == atWords && (g.r == ' ' || g.r == '/' && used > width/2 || standsAlone(g.r)) {
			lastBreak = i + 1
		}
	}
	return len(glyphs), len(glyphs)
}
