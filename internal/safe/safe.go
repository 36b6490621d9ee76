// Package safe keeps untrusted text, such as code under review and a model's
// words, from acting on whatever displays it.
//
// [Visible] spells out hidden characters. The other functions build on it, each for one destination: [Line] and [Flat]
// for a terminal or a pipeline's log, and [Markdown], [MarkdownProse] and [Fence] for a forge. [WriteJSON] is for JSON
// that may be printed. [Clip] and [Unstyled] only shorten text, so their results still need escaping.
package safe

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden reports whether r is invisible or controls the display: a control character other than a tab, a bidirectional
// override, a line separator or a Unicode tag character.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r >= 0xE0000 && r <= 0xE007F
}

// Visible spells out hidden characters and bytes that are not UTF-8, so the
// result is one line of valid text.
func Visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Hidden) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && (r == utf8.RuneError || Hidden(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case Hidden(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// CI runners treat these sequences as commands in a job's log.
var logCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

// Line makes text safe to print as one line of a terminal or a pipeline's log.
func Line(text string) string {
	line := logCommands.Replace(Visible(text))
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", `\::`, 1)
	}
	return line
}

// Flat is Line for prose: it folds line breaks and runs of spaces into single spaces.
func Flat(text string) string {
	return Line(strings.Join(strings.Fields(text), " "))
}

// Clip cuts text to at most limit bytes without splitting a character, and then appends "…" if it cut anything.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// styling matches one complete escape sequence.
var styling = regexp.MustCompile(`\x1b(` +
	`\[[0-?]*[ -/]*[@-~]|` + // a control sequence, such as a colour
	`\][^\a\x1b]*(\a|\x1b\\)|` + // a command to the terminal, such as a title or a link
	`[()][0-9A-Z]|` + // a choice of character set
	`[78=>])`) // saving or restoring the cursor, or a keypad mode

// Unstyled removes the complete escape sequences from a line of a program's output. An incomplete sequence is kept, so that
// no text is lost with it. If carriage returns overwrote the line, as a progress bar does, only the last version is kept.
func Unstyled(line string) string {
	line = strings.TrimRight(styling.ReplaceAllString(line, ""), "\r\n")
	return line[strings.LastIndexByte(line, '\r')+1:]
}
