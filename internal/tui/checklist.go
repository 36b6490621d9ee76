package tui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
)

// boxWidth is what stands before a path in the checklist.
const boxWidth = len("> [x] ")

var stateInks = map[review.State]ink{
	review.Passed:     added,
	review.Failed:     removed,
	review.Incomplete: warning,
	review.Skipped:    muted,
	review.Pending:    muted,
}

// box shows a state by shape and by colour.
func (t *Theme) box(state review.State) string {
	if state == review.Pending {
		return "[ ]"
	}
	return "[" + t.paint(stateInks[state], export.Mark(state)) + "]"
}

// checklist is the right pane of a review: the files, each with a box.
type checklist struct {
	scroll
	// paths are safe to draw.
	paths   []string
	longest int
}

func newChecklist(paths []string) checklist {
	list := checklist{longest: len("Files (0)")}
	for _, path := range paths {
		path = visible(path)
		list.paths = append(list.paths, path)
		list.longest = max(list.longest, ansi.StringWidth(path))
	}
	return list
}

// widths gives the list as little as it needs, and at most a third.
func (c *checklist) widths(total int) (left, right int) {
	right = min(c.longest+boxWidth, total/3)
	return total - right - 1, right
}

// entry draws one file. A long path loses its start, since its end says more.
func (c *checklist) entry(index int, box string, width int) string {
	path := c.paths[index]
	if over := ansi.StringWidth(path) + boxWidth - width; over > 0 {
		path = ansi.TruncateLeft(path, over+1, "…")
	}
	if index == c.cursor {
		return "› " + box + " " + inverse(path)
	}
	return "  " + box + " " + path
}

// paneHeight is what the header, the status bar and the command line leave.
func (s *screen) paneHeight() int { return s.height - 3 }

// header is a screen's title and its hints.
func (s *screen) header(title, hints string) string {
	return strong(s.Theme.paint(accent, " "+title)) + s.Theme.paint(muted, "  "+hints)
}

// panes draws the header, and the left pane beside the files. It draws only what is in view.
func (s *screen) panes(header string, left []string, files *checklist, box func(index int) string) []string {
	leftWidth, rightWidth := files.widths(s.width)
	files.move(0, len(files.paths), s.paneHeight())
	rule := s.Theme.paint(muted, "│")
	count := strong(fmt.Sprintf(" Files (%d)", len(files.paths)))
	lines := []string{fit(header, leftWidth) + rule + fit(count, rightWidth)}
	for row := range s.paneHeight() {
		var line, entry string
		if row < len(left) {
			line = left[row]
		}
		if index := files.top + row; index < len(files.paths) {
			entry = files.entry(index, box(index), rightWidth)
		}
		lines = append(lines, fit(line, leftWidth)+rule+fit(entry, rightWidth))
	}
	return lines
}
