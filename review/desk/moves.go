package desk

import (
	"slices"

	"github.com/orangu/orangu/review/change"
)

// moves maps the number of each line that an edit has kept to its new number. Line 0 and the line after the last stand
// for the start and the end of the file, and are always kept.
type moves map[int]int

// movesBetween diffs two texts from the top and from the bottom, and keeps the lines on which both diffs agree.
// Among equal lines, one diff alone may take an edited line for its neighbour, and a fix would then land on that.
func movesBetween(before, after []string) moves {
	pastBefore, pastAfter := len(before)+1, len(after)+1
	kept := moves{0: 0, pastBefore: pastAfter}
	if slices.Equal(before, after) {
		for line := range pastBefore {
			kept[line] = line
		}
		return kept
	}
	fromBottom := moves{}
	for _, row := range rowsBetween(reversed(before), reversed(after)) {
		if row.Op == change.Keep {
			fromBottom[pastBefore-row.Old] = pastAfter - row.New
		}
	}
	for _, row := range rowsBetween(before, after) {
		if row.Op == change.Keep && fromBottom[row.Old] == row.New {
			kept[row.Old] = row.New
		}
	}
	return kept
}

// find gives the new index of the count lines at an index, if they are all kept and still together.
// With a count of 0 it finds the place above that index, for which one kept neighbour is enough.
func (m moves) find(index, count int) (moved int, found bool) {
	if first, isKept := m[index+1]; isKept {
		return first - 1, m.areTogether(index+1, index+count)
	}
	above, isKept := m[index]
	return above, isKept && count == 0
}

// isIntact reports whether the count lines at an index are unedited or, for 0, whether nothing has been put there.
func (m moves) isIntact(index, count int) bool {
	if count == 0 {
		return m.areTogether(index, index+1)
	}
	return m.areTogether(index+1, index+count)
}

// areTogether reports whether the lines from first to last are kept, with nothing new between them.
func (m moves) areTogether(first, last int) bool {
	for line := first; line <= last; line++ {
		if moved, isKept := m[line]; !isKept || moved != m[first]+line-first {
			return false
		}
	}
	return true
}

// rowsBetween gives no rows for lines that are equal, or that cannot be compared because they are not text.
func rowsBetween(before, after []string) []change.Row {
	// The file's own name could have it read as a notebook or an image.
	side := change.Side{Path: "lines.txt", Kind: change.Regular}
	content := func(lines []string) change.Content { return change.Content{Data: []byte(textOf(lines))} }
	diff, _, err := change.Compare(change.Entry{Old: side, New: side}, content(before), content(after))
	if err != nil || diff == nil {
		return nil
	}
	return diff.Rows
}

func reversed(lines []string) []string {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}
