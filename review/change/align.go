package change

import (
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// comparisonTime is about what the diff library takes to compare two lines.
const comparisonTime = 2 * time.Nanosecond

// align returns an op for each line of the diff from before to after. A diff that would take longer than limit
// gets coarser: it is still right, but more lines count as changed.
func align(before, after string, limit time.Duration) []Op {
	if ops, tooRepetitive := alignRepetitive(before, after, limit); tooRepetitive {
		return ops
	}
	var ops []Op
	for _, part := range diff.DoWithTimeout(before, after, limit) {
		op := Keep
		switch part.Type {
		case diffmatchpatch.DiffInsert:
			op = Add
		case diffmatchpatch.DiffDelete:
			op = Remove
		}
		for range strings.Lines(part.Text) {
			ops = append(ops, op)
		}
	}
	return ops
}

// alignRepetitive handles texts on which the diff library would overrun its time limit. The library
// searches for a long common passage without checking the clock, and may rescan all lines at each
// repeat of one line, so a file of identical lines takes quadratic time. For such texts, everything
// between the common prefix and suffix counts as changed.
func alignRepetitive(before, after string, limit time.Duration) (ops []Op, tooRepetitive bool) {
	affordable := int64(limit / comparisonTime)
	if int64(strings.Count(before, "\n"))*int64(strings.Count(after, "\n")) <= affordable {
		return nil, false
	}
	removed, added := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	start, end := 0, 0
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		removed, added = removed[1:], added[1:]
		start++
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
		end++
	}
	if int64(mostRepeats(removed))*int64(len(added)) <= affordable {
		return nil, false
	}
	return slices.Concat(
		slices.Repeat([]Op{Keep}, start),
		slices.Repeat([]Op{Remove}, len(removed)),
		slices.Repeat([]Op{Add}, len(added)),
		slices.Repeat([]Op{Keep}, end),
	), true
}

// mostRepeats returns how often the most common line occurs.
func mostRepeats(lines []string) int {
	counts := make(map[string]int, len(lines))
	most := 0
	for _, line := range lines {
		counts[line]++
		most = max(most, counts[line])
	}
	return most
}

// rowsOf numbers the lines of both sides in the order of their ops.
func rowsOf(ops []Op, before, after []string) []Row {
	rows := make([]Row, len(ops))
	old, updated := 0, 0
	for i, op := range ops {
		switch op {
		case Keep:
			old++
			updated++
			rows[i] = Row{Op: Keep, Old: old, New: updated, Text: after[updated-1]}
		case Add:
			updated++
			rows[i] = Row{Op: Add, New: updated, Text: after[updated-1]}
		case Remove:
			old++
			rows[i] = Row{Op: Remove, Old: old, Text: before[old-1]}
		}
	}
	return rows
}
