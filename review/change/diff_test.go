package change_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

func wantRowsRebuild(tb rapid.TB, diff *change.Diff, before, after []string) {
	tb.Helper()
	var old, updated []string
	var addedLines []int
	edits := 0
	for _, row := range diff.Rows {
		want := change.Row{Op: row.Op, Text: row.Text}
		if row.Op != change.Add {
			old = append(old, row.Text)
			want.Old = len(old)
		}
		if row.Op != change.Remove {
			updated = append(updated, row.Text)
			want.New = len(updated)
		}
		if row != want {
			tb.Fatalf("the row %+v should be %+v", row, want)
		}
		if row.Op == change.Add {
			addedLines = append(addedLines, row.New)
		}
		if row.Op != change.Keep {
			edits++
		}
	}
	if !slices.Equal(old, before) || !slices.Equal(diff.Before(), before) {
		tb.Error("the rows do not give back the text before the change")
	}
	if !slices.Equal(updated, after) || !slices.Equal(diff.Lines, after) {
		tb.Error("the rows do not give back the text after the change")
	}
	wantList(tb, "the added lines", diff.Added(), addedLines)
	if diff.Edits() != edits {
		tb.Errorf("%d edits are counted, and the rows have %d", diff.Edits(), edits)
	}
}

func TestRowsRebuildBothSides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after, diff := drawChange(t)
		wantRowsRebuild(t, diff, before, after)
	})
}

// The diff library gives each distinct line a character, and the numbers from 0xD800 on are not all characters.
func TestRowsRebuildAFileOfVeryManyDistinctLines(t *testing.T) {
	before := numberedLines(70_000)
	after := slices.Clone(before)
	after[0], after[0xD800], after[69_999] = "first", "middle", "last"
	diff := compared(t, modified(regular("a.go")), textOf(before), textOf(after))
	wantRowsRebuild(t, diff, before, after)
}

func TestHowAFileIsSavedChangesNoRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after, plain := drawChange(t)
		saved := func(lines []string, label string) string {
			text := textOf(lines)
			if rapid.Bool().Draw(t, label+" has CRLF") {
				text = strings.ReplaceAll(text, "\n", "\r\n")
			}
			if rapid.Bool().Draw(t, label+" has a byte order mark") {
				text = "\uFEFF" + text
			}
			return text
		}
		diff := compared(t, plain.Entry, saved(before, "before"), saved(after, "after"))
		wantList(t, "the rows", diff.Rows, plain.Rows)
	})
}

func TestARemovedLineComesAboveWhatReplacesIt(t *testing.T) {
	diff := compared(t, modified(regular("a.go")), "a\nb\nc\n", "a\nB\nc\nd\n")
	wantList(t, "the rows", diff.Rows, []change.Row{
		{Op: change.Keep, Old: 1, New: 1, Text: "a"},
		{Op: change.Remove, Old: 2, Text: "b"},
		{Op: change.Add, New: 2, Text: "B"},
		{Op: change.Keep, Old: 3, New: 3, Text: "c"},
		{Op: change.Add, New: 4, Text: "d"},
	})
	// Fingerprints of file-level findings are made from this text, and baselines store them.
	if got := diff.Text(); got != "a\nb\nB\nc\nd" {
		t.Errorf("the text is %q", got)
	}
}

func TestAChangeOfEndingsOrEncodingAloneIsStillReviewed(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		formOnly      bool
		endings       change.Endings
		added         []int
	}{
		"to CRLF":             {"a\nb\n", "a\r\nb\r\n", true, change.CRLF, []int{1, 2}},
		"to LF":               {"a\r\nb\r\n", "a\nb\n", true, change.LF, []int{1, 2}},
		"one line's ending":   {"a\nb\n", "a\nb\r\n", true, change.Mixed, []int{2}},
		"the last line feed":  {"a\nb\n", "a\nb", true, "", []int{2}},
		"a byte order mark":   {"a\nb\n", "\uFEFFa\nb\n", true, "", []int{1, 2}},
		"to CRLF and an edit": {"a\nb\n", "a\r\nc\r\n", false, change.CRLF, []int{2}},
		"an edit within CRLF": {"a\r\nb\r\n", "a\r\nc\r\n", false, "", []int{2}},
		"a first line":        {"", "a\r\n", false, "", []int{1}},
	} {
		diff := compared(t, modified(regular("a.sh")), test.before, test.after)
		if diff.FormOnly != test.formOnly || diff.NewEndings != test.endings {
			t.Errorf("%s: form only %t, with the new endings %q", name, diff.FormOnly, diff.NewEndings)
		}
		wantList(t, name, diff.Added(), test.added)
	}
}

func TestWithLinesKeepsTheEditsAndLeavesTheOriginal(t *testing.T) {
	upper := func(lines []string) (shouted []string) {
		for _, line := range lines {
			shouted = append(shouted, strings.ToUpper(line))
		}
		return shouted
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after, diff := drawChange(t)
		other := diff.WithLines(upper(before), upper(after))
		wantRowsRebuild(t, other, upper(before), upper(after))
		wantList(t, "the added lines", other.Added(), diff.Added())
		wantRowsRebuild(t, diff, before, after)
	})
}
