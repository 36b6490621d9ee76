package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	"github.com/charmbracelet/x/ansi"
)

// helpSection is a part of a help window: an optional title, columns of keys, and notes below them.
type helpSection struct {
	title   string
	columns [][]key.Binding
	notes   []string
}

// newHelpWindow lists a screen's keys. On a narrow terminal the list grows longer, and nothing in it is cut.
func newHelpWindow(sections []helpSection) *window {
	hints := keyHints(windowKeys.Up, windowKeys.Down, windowKeys.Close)
	return newWindow("Keys", hints, func(width int) (lines []string) {
		for i, section := range sections {
			if i > 0 {
				lines = append(lines, "")
			}
			lines = append(lines, section.lines(width)...)
		}
		return lines
	})
}

// lines puts the columns side by side as far as they fit, and the others below.
func (h helpSection) lines(width int) (lines []string) {
	if h.title != "" {
		for _, line := range flow(h.title, width) {
			lines = append(lines, strong(line))
		}
	}
	var band []string
	for _, bindings := range h.columns {
		column := keyColumn(bindings, width)
		if wider := beside(band, column); widest(wider) <= width {
			band = wider
		} else {
			lines = append(lines, band...)
			band = column
		}
	}
	lines = append(lines, band...)
	for _, note := range h.notes {
		lines = append(lines, flow(note, width)...)
	}
	return lines
}

// keyColumn lists keys, and wraps what each does to fit the width.
func keyColumn(bindings []key.Binding, width int) (lines []string) {
	labelWidth := 0
	for _, binding := range bindings {
		labelWidth = max(labelWidth, ansi.StringWidth(binding.Help().Key)+1)
	}
	for _, binding := range bindings {
		does := flow(binding.Help().Desc, width-labelWidth)
		lines = append(lines, hang(fit(binding.Help().Key, labelWidth), fit("", labelWidth), does)...)
	}
	return lines
}

// beside joins two columns, of which the left may be empty.
func beside(left, right []string) []string {
	const gap = 3
	if len(left) == 0 {
		return right
	}
	joined := slices.Concat(left, make([]string, max(len(right)-len(left), 0)))
	for i, line := range right {
		joined[i] = fit(joined[i], widest(left)+gap) + line
	}
	return joined
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}
