package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/internal/safe"
)

// frameWidth is what a frame takes of a row: an edge and a blank on each side.
const frameWidth = 4

// flat turns untrusted text into one line that is safe to draw.
func flat(text string) string { return safe.Visible(strings.Join(strings.Fields(text), " ")) }

// visible makes one untrusted line safe to draw.
func visible(line string) string { return safe.Visible(strings.ReplaceAll(line, "\t", "    ")) }

// wrapped makes untrusted text into lines of at most this width.
func wrapped(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		lines = append(lines, strings.Split(ansi.Wrap(visible(line), max(width, 4), ""), "\n")...)
	}
	return lines
}

// fit cuts or pads a line to exactly this width.
func fit(line string, width int) string {
	line = ansi.Truncate(line, width, "…")
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// statusBar draws the notice if there is one, and otherwise the given status text.
func (s *screen) statusBar(text string) string {
	if s.notice != "" {
		return fit(s.Theme.paint(warning, " "+s.notice), s.width)
	}
	return fit(s.Theme.paint(muted, " "+text), s.width)
}

// framed puts a box with a title and a hint around lines.
func (t *Theme) framed(title, hint string, lines []string, width int) []string {
	edge := func(left, text, right string) string {
		text = ansi.Truncate(" "+text+" ", width-frameWidth, "…")
		rest := strings.Repeat("─", max(width-3-ansi.StringWidth(text), 0))
		return t.paint(accent, left+"─"+text+rest+right)
	}
	side := t.paint(accent, "│")
	box := []string{edge("╭", title, "╮")}
	for _, line := range lines {
		box = append(box, side+" "+fit(line, width-frameWidth)+" "+side)
	}
	return append(box, edge("╰", hint, "╯"))
}

// overlay lays a box over the screen's lines, from a row on.
func overlay(lines, box []string, row int) []string {
	copy(lines[clamp(row, 0, len(lines)-len(box)):], box)
	return lines
}
