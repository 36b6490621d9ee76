package desk

import (
	"slices"

	"github.com/orangu/orangu/review/change"
)

// moves maps the number of each line that an edit has kept to its new number. Line 0 and the line after the last
// represent the start and the end of the file, and are always kept.
type moves map[int]int

// movesBetween diffs two texts from the top and from the bottom, and keeps the lines on which both diffs agree.
// Among identical lines, a single diff may mistake an edited line for its neighbour, and a fix would then change the
// wrong line.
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

// find returns the new index of the count lines that start at index, if they are all kept and still adjacent. With a
// count of 0 it finds the insertion point above index, for which one kept neighbour is enough.
func (m moves) find(index, count int) (moved int, found bool) {
	if first, isKept := m[index+1]; isKept {
		return first - 1, m.areTogether(index+1, index+count)
	}
	above, isKept := m[index]
	return above, isKept && count == 0
}

// isIntact reports whether the count lines at index are unedited or, with a count of 0, whether nothing was inserted there.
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

// rowsBetween returns nil if the texts are equal, or are not text.
func rowsBetween(before, after []string) []change.Row {
	if diff := change.CompareLines(before, after); diff != nil {
		return diff.Rows
	}
	return nil
}

func reversed(lines []string) []string {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}
