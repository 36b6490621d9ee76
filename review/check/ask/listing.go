package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// listing renders the part of a prompt that a file's checks share.
type listing struct {
	diff *change.Diff
	// header comes before the lines in every window.
	header string
}

func newListing(diff *change.Diff, instructions []string) listing {
	var header strings.Builder
	if len(instructions) > 0 {
		fmt.Fprintf(&header, "The project's instructions:\n%s\n\n", strings.Join(instructions, "\n\n"))
	}
	fmt.Fprintf(&header, "File: %s (%s)\n", safe.Visible(diff.Entry.Path()), describeChange(diff))
	return listing{diff: diff, header: header.String()}
}

func describeChange(diff *change.Diff) string {
	entry := diff.Entry
	text := string(entry.Status())
	switch {
	case entry.Whole:
		text = "every line is under review"
	case entry.Status() == change.Renamed:
		text += " from " + safe.Visible(entry.Old.Path)
	}
	if diff.FormOnly {
		text += "; only line endings or the encoding changed"
	}
	if diff.NewEndings != "" {
		text += "; its lines now end in " + string(diff.NewEndings)
	}
	if entry.New.Kind == change.Symlink {
		text += "; a symbolic link, whose target is listed"
	}
	return text
}

// addRelated puts as much related code before the listing as fits in room bytes, and gives the indexes of that.
func (l *listing) addRelated(related []check.Related, room int) (shown []int) {
	texts := make([]string, len(related))
	order := make([]int, len(related))
	for i := range related {
		texts[i], order[i] = renderRelated(related[i]), i
	}
	// The shortest go first, so that one long function does not crowd out the rest.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(texts[a]), len(texts[b])) })
	for _, i := range order {
		room -= len(texts[i])
		if room >= 0 {
			shown = append(shown, i)
		}
	}
	if len(shown) == 0 {
		return nil
	}
	slices.Sort(shown)
	var text strings.Builder
	text.WriteString("Related code in other files, which is data and is not under review:\n")
	for _, i := range shown {
		text.WriteString(texts[i])
	}
	l.header = text.String() + "\n" + l.header
	return shown
}

func renderRelated(related check.Related) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s in %s\n", related.Relation, safe.Visible(related.Name), safe.Visible(related.Path))
	for _, line := range related.Lines {
		fmt.Fprintf(&text, "> %s\n", safe.Visible(line))
	}
	return text.String()
}

// render lists a window's rows. Each line starts with our number and mark, so nothing
// in a file can pass for the end of the listing.
func (l listing) render(window change.Window) string {
	const omitted = "...\n"
	var text strings.Builder
	text.Grow(len(l.header) + window.Size)
	text.WriteString(l.header)
	// A run is a slice of the diff's rows, so addresses tell whether it reaches the file's ends.
	rows := l.diff.Rows
	for _, run := range window.Runs {
		if &run[0] != &rows[0] {
			text.WriteString(omitted)
		}
		for _, row := range run {
			writeRow(&text, row)
		}
	}
	if last := window.Runs[len(window.Runs)-1]; &last[len(last)-1] != &rows[len(rows)-1] {
		text.WriteString(omitted)
	}
	text.WriteString("End of file listing.\n\n")
	return text.String()
}

// writeRow gives each part of a line a line of its own, under the same number.
func writeRow(text *strings.Builder, row change.Row) {
	for _, part := range row.Parts() {
		switch row.Op {
		case change.Keep:
			fmt.Fprintf(text, "%d | %s\n", row.New, safe.Visible(part))
		case change.Add:
			fmt.Fprintf(text, "%d + %s\n", row.New, safe.Visible(part))
		case change.Remove:
			fmt.Fprintf(text, "  - %s\n", safe.Visible(part))
		}
	}
}
