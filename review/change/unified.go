package change

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// unifiedTimeout is short, since a person is waiting to see the diff.
	unifiedTimeout = 50 * time.Millisecond
	// unifiedContext is how many unchanged lines stand on each side of a change.
	unifiedContext = 3
)

// Unified gives the hunks of a unified diff from before to after, without the lines that name the files.
// Unlike Compare, it keeps line endings as they are.
func Unified(before, after string) string {
	ops := align(before, after, unifiedTimeout)
	rows := rowsOf(ops, slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	var text strings.Builder
	for next := 0; next < len(rows); next++ {
		if rows[next].Op == Keep {
			continue
		}
		start, end := max(next-unifiedContext, 0), hunkEnd(rows, next)
		writeHunk(&text, rows[start:end])
		next = end - 1
	}
	return text.String()
}

// hunkEnd gives the index after the hunk that begins with the change at first. Changes whose contexts touch
// share a hunk.
func hunkEnd(rows []Row, first int) int {
	lastChange := first
	for i := first; i < len(rows) && i <= lastChange+2*unifiedContext+1; i++ {
		if rows[i].Op != Keep {
			lastChange = i
		}
	}
	return min(lastChange+1+unifiedContext, len(rows))
}

func writeHunk(text *strings.Builder, rows []Row) {
	var old, updated hunkSide
	for _, row := range rows {
		old.include(row.Old)
		updated.include(row.New)
	}
	fmt.Fprintf(text, "@@ -%s +%s @@\n", old, updated)
	for _, row := range rows {
		text.WriteByte(byte(row.Op))
		text.WriteString(row.Text)
		if !strings.HasSuffix(row.Text, "\n") {
			text.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// hunkSide is the lines that a hunk covers in one of the two files.
type hunkSide struct{ first, count int }

// include takes a row's line number, which is 0 if this side lacks the row.
func (s *hunkSide) include(line int) {
	if line == 0 {
		return
	}
	if s.count == 0 {
		s.first = line
	}
	s.count++
}

func (s hunkSide) String() string {
	if s.count == 1 {
		return fmt.Sprint(s.first)
	}
	return fmt.Sprintf("%d,%d", s.first, s.count)
}
