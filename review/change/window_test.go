package change_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

// editedAt gives the diff of a file of 200 lines, of which these are replaced.
func editedAt(tb testing.TB, lines ...int) *change.Diff {
	tb.Helper()
	before := numberedLines(200)
	after := slices.Clone(before)
	for _, line := range lines {
		after[line-1] += " edited"
	}
	return compared(tb, modified(regular("a.go")), textOf(before), textOf(after))
}

// wantSoundWindow checks that a window shows the edits that it answers for, and only true stretches of the diff.
func wantSoundWindow(t *rapid.T, diff *change.Diff, window change.Window) {
	t.Helper()
	textBytes, end := 0, -1
	for _, run := range window.Runs {
		start := slices.Index(diff.Rows, run[0])
		if start <= end || !slices.Equal(run, diff.Rows[start:start+len(run)]) {
			t.Fatalf("the run at row %d is no stretch of the diff, or touches the one that ends at %d", start, end)
		}
		end = start + len(run)
		for _, row := range run {
			textBytes += len(row.Text)
		}
	}
	if window.Size < textBytes {
		t.Fatalf("a window of size %d holds %d bytes", window.Size, textBytes)
	}
	edits := slices.DeleteFunc(slices.Clone(diff.Rows), func(row change.Row) bool { return row.Op == change.Keep })
	rows, ranges := slices.Concat(window.Runs...), diff.Shown(window)
	for _, edit := range edits[window.Edits.From:window.Edits.To] {
		holdsIt := func(shown change.LineRange) bool { return shown.Start <= edit.New && edit.New <= shown.End }
		if !slices.Contains(rows, edit) || edit.Op == change.Add && !slices.ContainsFunc(ranges, holdsIt) {
			t.Fatalf("the window answers for %+v, and does not show it", edit)
		}
	}
}

func TestWindowsCoverEveryEditWithinTheBudget(t *testing.T) {
	for name, windowOf := range map[string]func(*change.Diff, change.Span, int) change.Window{
		"Window": (*change.Diff).Window, "Hunks": (*change.Diff).Hunks,
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			_, _, diff := drawChange(t)
			budget := rapid.IntRange(0, 8000).Draw(t, "budget")
			from := rapid.IntRange(0, diff.Edits()-1).Draw(t, "from")
			part := change.Span{From: from, To: rapid.IntRange(from+1, diff.Edits()).Draw(t, "to")}
			for _, rest := range []change.Span{diff.All(), part} {
				for rest.Len() > 0 {
					window := windowOf(diff, rest, budget)
					if window.Edits.From != rest.From || window.Edits.Len() < 1 || window.Edits.To > rest.To {
						t.Fatalf("the window for %+v answers for %+v", rest, window.Edits)
					}
					// Only one line that is too long by itself may pass the budget.
					if window.Size > budget && len(slices.Concat(window.Runs...)) > 1 {
						t.Fatalf("a window of several rows costs %d", window.Size)
					}
					wantSoundWindow(t, diff, window)
					rest.From = window.Edits.To
				}
			}
		}))
	}
}

func TestAWindowIsTheFullFileIfThatFits(t *testing.T) {
	diff := editedAt(t, 100)
	whole := diff.Window(diff.All(), math.MaxInt)
	wantList(t, "with room for all", diff.Shown(diff.Window(diff.All(), whole.Size)), []change.LineRange{{Start: 1, End: 200}})

	shown := diff.Shown(diff.Window(diff.All(), whole.Size-1))
	if len(shown) != 1 || shown[0].Start == 1 || shown[0].Start >= 100-change.ContextRows || shown[0].End-100 != 100-shown[0].Start {
		t.Errorf("with a byte less, want more than a plain diff's context on each side of the edit, but got %v", shown)
	}
}

func TestHunksJoinWhereTheirContextsTouch(t *testing.T) {
	for name, test := range map[string]struct {
		edited []int
		want   []change.LineRange
	}{
		"at both ends": {[]int{1, 200}, []change.LineRange{{Start: 1, End: 4}, {Start: 197, End: 200}}},
		"touching":     {[]int{10, 17}, []change.LineRange{{Start: 7, End: 20}}},
		"a line apart": {[]int{10, 18}, []change.LineRange{{Start: 7, End: 13}, {Start: 15, End: 21}}},
	} {
		diff := editedAt(t, test.edited...)
		wantList(t, name, diff.Shown(diff.Hunks(diff.All(), math.MaxInt)), test.want)
	}
}

func TestLongContextGivesWayToTheEdit(t *testing.T) {
	long := strings.Repeat("x", 1000) + "\n"
	diff := compared(t, modified(regular("a.go")), long+"a\nb\n"+long, long+"a\nnew\nb\n"+long)
	wantList(t, "shown", diff.Shown(diff.Window(diff.All(), 500)), []change.LineRange{{Start: 2, End: 4}})
}

func TestRemovedLinesAreShownByNumberOnlyIfNoLineIsLeft(t *testing.T) {
	gone := compared(t, deleted(regular("a.go")), "a\nb\n", "")
	wantList(t, "a deleted file", gone.Shown(gone.Window(gone.All(), 1000)), []change.LineRange{{Start: 1, End: 2}})

	shortened := compared(t, modified(regular("a.go")), "a\nb\nc\n", "a\nc\n")
	wantList(t, "a removal with its context", shortened.Shown(shortened.Window(shortened.All(), 1000)), []change.LineRange{{Start: 1, End: 2}})
	wantList(t, "a removal alone", shortened.Shown(shortened.Window(shortened.All(), 0)), nil)
}
