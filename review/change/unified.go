package change

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// unifiedTimeout is short, since a person is waiting to see the diff.
const unifiedTimeout = 50 * time.Millisecond

// Unified returns the hunks of a unified diff from before to after, without the lines that name the files.
// Unlike Compare, it keeps line endings as they are.
func Unified(before, after string) string {
	var diff Diff
	ops := align(before, after, unifiedTimeout)
	diff.setRows(ops, slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	var text strings.Builder
	for _, hunk := range diff.Hunks(diff.All(), math.MaxInt).Runs {
		writeHunk(&text, hunk)
	}
	return text.String()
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

// include adds a row to the side, by its line number. The number is 0 if this side lacks the row.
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
