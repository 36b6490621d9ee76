// Package tty styles text for a terminal.
//
// It imports nothing of reviews or graphs, so that every package that prints can use it. Whether to use
// colour is the caller's decision, and the zero [Colour] writes none.
package tty

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/internal/safe"
)

// Colour says whether terminal output carries styles.
type Colour bool

// Style is a terminal's code for a text attribute.
type Style string

// The styles of terminal output.
const (
	Normal Style = "0"
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// With combines two styles.
func (s Style) With(other Style) Style { return s + ";" + other }

// Paint styles text that is already safe to show.
func (c Colour) Paint(style Style, text string) string {
	if !c {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line styles untrusted text, such as a file's name, and keeps it on one line.
func (c Colour) Line(style Style, text string) string { return c.Paint(style, safe.Line(text)) }

// Code makes an untrusted line of source safe to show, with each tab as four spaces.
func Code(line string) string { return safe.Line(strings.ReplaceAll(line, "\t", "    ")) }

// Wrap makes untrusted prose safe to show, in lines of at most this width. A width under 20 turns wrapping off.
func Wrap(text string, width int) []string {
	const narrowest = 20
	if width < narrowest {
		return []string{safe.Flat(text)}
	}
	lines := strings.Split(ansi.Wrap(safe.Flat(text), width, ""), "\n")
	for i, line := range lines {
		// Escape again: "::" is harmless within a line, but a CI runner treats it as a command at the start of one.
		lines[i] = safe.Line(strings.TrimRight(line, " "))
	}
	return lines
}
