package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

func flat(text string) string { return safe.Visible(strings.Join(strings.Fields(text), " ")) }

// visible makes one untrusted line fit to draw.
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

// scroll is a cursor in a list, and the part of the list that is shown.
type scroll struct{ cursor, top, pan int }

func clamp(value, least, most int) int { return max(min(value, most), least) }

// move moves the cursor, and the view with it.
func (s *scroll) move(by, count, height int) {
	s.cursor = clamp(s.cursor+by, 0, count-1)
	s.top = clamp(clamp(s.top, s.cursor-height+1, s.cursor), 0, count-height)
}

// slide moves the view, and the cursor only if it would leave.
func (s *scroll) slide(by, count, height int) {
	s.top = clamp(s.top+by, 0, count-height)
	s.cursor = clamp(s.cursor, s.top, min(s.top+height, count)-1)
}

// key reports whether the key was one that scrolls.
func (s *scroll) key(name string, count, height int) bool {
	const panStep = 8
	switch name {
	case "up", "down":
		s.move(map[string]int{"up": -1, "down": 1}[name], count, height)
	case "home", "g", "end", "G":
		s.move(map[bool]int{true: -count, false: count}[name == "home" || name == "g"], count, height)
	case "alt+up", "alt+down":
		s.slide(map[string]int{"alt+up": -1, "alt+down": 1}[name], count, height)
	case "pgup", "pgdown", "space":
		by := map[bool]int{true: -height, false: height}[name == "pgup"]
		s.top += by
		s.move(by, count, height)
	case "left", "alt+left", "h":
		s.pan = max(s.pan-panStep, 0)
	case "right", "alt+right", "l":
		s.pan += panStep
	default:
		return false
	}
	return true
}

var stateInks = map[review.State]ink{review.Passed: added, review.Failed: removed, review.Incomplete: warning, review.Skipped: muted, review.Pending: muted}

func (t *Theme) box(state review.State) string {
	if state == review.Pending {
		return "[ ]"
	}
	return "[" + t.paint(stateInks[state], export.Mark(state)) + "]"
}

// checklist is the right pane.
type checklist struct {
	scroll
	paths   []string
	longest int
}

func newChecklist(paths []string) checklist {
	list := checklist{longest: len("Files (0)")}
	for _, path := range paths {
		list.paths = append(list.paths, visible(path))
		list.longest = max(list.longest, ansi.StringWidth(list.paths[len(list.paths)-1]))
	}
	return list
}

const boxWidth = len("> [x] ")

// widths gives the list as little as it needs, and at most a third.
func (c *checklist) widths(total int) (left, right int) {
	right = min(c.longest+boxWidth, total/3)
	return total - right - 1, right
}

// panes draws the header, and the left pane beside the files. It draws only what is in view.
func (s *screen) panes(header string, left []string, files *checklist, box func(index int) string, height int) []string {
	leftWidth, rightWidth := files.widths(s.width)
	files.move(0, len(files.paths), height)
	rule := s.Theme.paint(muted, "│")
	lines := []string{fit(header, leftWidth) + rule + fit(strong(fmt.Sprintf(" Files (%d)", len(files.paths))), rightWidth)}
	for row := range height {
		line, entry := "", ""
		if row < len(left) {
			line = left[row]
		}
		if at := files.top + row; at < len(files.paths) {
			// The end of a path says more than its start.
			path := files.paths[at]
			if over := ansi.StringWidth(path) + boxWidth - rightWidth; over > 0 {
				path = ansi.TruncateLeft(path, over+1, "…")
			}
			if entry = "  " + box(at) + " " + path; at == files.cursor {
				entry = "› " + box(at) + " " + inverse(path)
			}
		}
		lines = append(lines, fit(line, leftWidth)+rule+fit(entry, rightWidth))
	}
	return lines
}

func (s *screen) statusBar(standing string) string {
	if s.notice != "" {
		return fit(s.Theme.paint(warning, " "+s.notice), s.width)
	}
	return fit(s.Theme.paint(muted, " "+standing), s.width)
}

// framed puts a box with a title and a hint around lines.
func (t *Theme) framed(title, hint string, lines []string, width int) []string {
	edge := func(left, text, right string) string {
		text = ansi.Truncate(" "+text+" ", width-4, "…")
		return t.paint(accent, left+"─"+text+strings.Repeat("─", max(width-3-ansi.StringWidth(text), 0))+right)
	}
	side, box := t.paint(accent, "│"), []string{edge("╭", title, "╮")}
	for _, line := range lines {
		box = append(box, side+" "+fit(line, width-4)+" "+side)
	}
	return append(box, edge("╰", hint, "╯"))
}

// overlay lays a box over the screen's lines, from a row on.
func overlay(lines, box []string, row int) []string {
	copy(lines[clamp(row, 0, len(lines)-len(box)):], box)
	return lines
}

// window is a modal pane of text that scrolls.
type window struct {
	scroll
	title, hint string
	// lines gives the text for a width.
	lines func(width int) []string
	// follow keeps the end in view while the text grows.
	follow bool
}

func (w *window) key(name string, s *screen) {
	count, height := len(w.lines(s.width-4)), s.height-4
	w.follow, w.cursor = false, w.top
	w.scroll.key(cmp.Or(map[string]string{"up": "alt+up", "k": "alt+up", "down": "alt+down", "j": "alt+down"}[name], name), count, height)
}

func (w *window) over(lines []string, s *screen) []string {
	if w == nil {
		return lines
	}
	text, height := w.lines(s.width-4), s.height-4
	if w.top = clamp(w.top, 0, len(text)-height); w.follow {
		w.top = max(len(text)-height, 0)
	}
	shown := make([]string, height)
	for i, line := range text[w.top:min(w.top+height, len(text))] {
		shown[i] = ansi.TruncateLeft(line, w.pan, "")
	}
	return overlay(lines, s.Theme.framed(w.title, w.hint, shown, s.width), 1)
}

func helpWindow(text string) *window {
	return &window{title: "Keys", hint: "Esc closes", lines: func(int) []string { return strings.Split(text, "\n") }}
}

func closes(name string) bool { return name == "esc" || name == "x" || name == "q" }
