package tui

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// These stand before a path in the checklist, and usually after it.
const boxWidth, countsWidth = len("> [x] "), len(" x1 +100 -10")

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
	// sizes holds those of the files that have been in view. One that is being read has the zero size.
	sizes map[int]fileSize
}

// fileSize counts a file's changed lines, and the findings of an earlier review in it.
type fileSize struct{ added, removed, findings int }

func sizeOf(diff *change.Diff) fileSize {
	if diff == nil {
		return fileSize{}
	}
	added := len(diff.Added())
	return fileSize{added: added, removed: diff.Edits() - added}
}

// sizesRead brings sizes that were read in the background.
type sizesRead map[int]fileSize

// readSizes reads the files that have come into view, so that a change of any size opens at once.
func (c *checklist) readSizes(height int, read func(index int) fileSize) tea.Cmd {
	var wanted []int
	for index := c.top; index < min(c.top+height, len(c.paths)); index++ {
		if _, isKnown := c.sizes[index]; !isKnown {
			c.sizes[index] = fileSize{}
			wanted = append(wanted, index)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return func() tea.Msg {
		sizes := sizesRead{}
		for _, index := range wanted {
			sizes[index] = read(index)
		}
		return sizes
	}
}

// fileEntry is what a screen says of a file in the list.
type fileEntry struct {
	box                string
	findings, comments int
}

func newChecklist(paths []string) checklist {
	list := checklist{longest: len("Files (0)"), sizes: map[int]fileSize{}}
	for _, path := range paths {
		path = visible(path)
		list.paths = append(list.paths, path)
		list.longest = max(list.longest, ansi.StringWidth(path))
	}
	return list
}

// widths gives the list as little as it needs, and at most a third.
func (c *checklist) widths(total int) (left, right int) {
	right = min(c.longest+boxWidth+countsWidth, total/3)
	return total - right - 1, right
}

// entry draws one file. A long path loses its start, since its end says more. Where too little of it would be left,
// the counts of lines give way.
func (c *checklist) entry(theme *Theme, index int, file fileEntry, width int) string {
	const leastPath = 12
	count := func(with ink, mark string, number int) string {
		if number == 0 {
			return ""
		}
		return " " + theme.paint(with, fmt.Sprint(mark, number))
	}
	path, size := c.paths[index], c.sizes[index]
	counts := count(keyword, "▲", file.findings) + count(warning, "◆", file.comments)
	lines := count(added, "+", size.added) + count(removed, "-", size.removed)
	if width-boxWidth-ansi.StringWidth(counts+lines) >= min(ansi.StringWidth(path), leastPath) {
		counts += lines
	}
	room := max(width-boxWidth-ansi.StringWidth(counts), 1)
	if over := ansi.StringWidth(path) - room; over > 0 {
		path = ansi.TruncateLeft(path, over+1, "…")
	}
	if index == c.cursor {
		return "› " + file.box + " " + fit(inverse(path), room) + counts
	}
	return "  " + file.box + " " + fit(path, room) + counts
}

// paneHeight is what the header, the status bar and the command line leave.
func (s *screen) paneHeight() int { return s.height - 3 }

// header is a screen's title and its hints. The hint for the help comes last and is always shown, since it leads to
// all the others: those give way first, and then the title.
func (s *screen) header(title string, hints []key.Binding, width int) string {
	title = " " + title
	withHelp := func() string { return "  " + headerHints(append(slices.Clip(hints), commonKeys.Help)...) }
	for len(hints) > 0 && ansi.StringWidth(title+withHelp()) > width {
		hints = hints[:len(hints)-1]
	}
	title = ansi.Truncate(title, max(width-ansi.StringWidth(withHelp()), 0), "…")
	return strong(s.Theme.paint(accent, title)) + s.Theme.paint(muted, withHelp())
}

// panes draws the header, and the left pane beside the files. It draws only what is in view.
func (s *screen) panes(header string, left []string, files *checklist, describe func(index int) fileEntry) []string {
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
			entry = files.entry(s.Theme, index, describe(index), rightWidth)
		}
		lines = append(lines, fit(line, leftWidth)+rule+fit(entry, rightWidth))
	}
	return lines
}
