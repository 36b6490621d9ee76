package tui

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// preview is what the selected completion would add at the cursor. It is "" unless the cursor is at the end of the
// input and the completion goes on from there, which a fuzzy match does not.
func (s *promptScreen) preview() string {
	typed := s.input.Value()
	lastLine := typed[strings.LastIndex(typed, "\n")+1:]
	atEnd := s.input.Line() == s.input.LineCount()-1 && s.input.Column() == utf8.RuneCountInString(lastLine)
	if !atEnd || !s.menu.open() || s.menu.line != typed {
		return ""
	}
	rest, goesOn := strings.CutPrefix(s.menu.items[s.menu.cursor].Line, typed)
	if !goesOn {
		return ""
	}
	return visible(strings.TrimRight(rest, " "))
}

// inputLines draws the input, with the preview in grey. Without colours the preview stands in brackets, since a
// terminal that cannot dim text would show it as if it had been typed.
func (s *promptScreen) inputLines() []string {
	lines := strings.Split(s.input.View(), "\n")
	preview := s.preview()
	if preview == "" {
		return lines
	}
	if s.colourless {
		preview = " [" + preview + "]"
	}
	// The cursor lies on the preview's first character, in the input's last row.
	first, _ := ansi.FirstGraphemeCluster(preview, ansi.GraphemeWidth)
	last := len(lines) - 1
	typed := ansi.Truncate(ansi.Strip(lines[last]), s.input.LineInfo().CharOffset, "")
	lines[last] = typed + s.Theme.paint(muted, inverse(first)+faint(preview[len(first):]))
	return lines
}
