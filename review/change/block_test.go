package change_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

// diffOfLetters takes each letter for a line.
func diffOfLetters(t rapid.TB, before, after string) *change.Diff {
	t.Helper()
	content := func(letters string) (lines change.Content) {
		for _, letter := range []byte(letters) {
			lines.Data = append(lines.Data, letter, '\n')
		}
		return lines
	}
	side := change.Side{Path: "a.txt", Kind: change.Regular}
	diff, skip, err := change.Compare(change.Entry{Old: side, New: side}, content(before), content(after))
	if diff == nil {
		t.Fatalf("no diff: %q, %v", skip, err)
	}
	return diff
}

func TestBlocksTurnOneSideIntoTheOther(t *testing.T) {
	letters := rapid.StringMatching(`[abc]{0,30}`)
	rapid.Check(t, func(t *rapid.T) {
		before := letters.Draw(t, "before")
		after := letters.Filter(func(after string) bool { return after != before }).Draw(t, "after")
		diff := diffOfLetters(t, before, after)
		lines := slices.Clone(diff.Lines)
		below := len(diff.Rows) + 1
		for _, block := range slices.Backward(diff.Blocks()) {
			if block.Rows.To >= below || block.Rows.Len() != len(block.Removed)+block.Added.Len() {
				t.Fatalf("%+v touches the next block, or its parts do not add up", block)
			}
			below = block.Rows.From
			var removed []string
			for _, row := range block.Removed {
				removed = append(removed, row.Text)
			}
			lines = slices.Replace(lines, block.Added.From, block.Added.To, removed...)
		}
		if got := strings.Join(lines, ""); got != before {
			t.Fatalf("undoing the blocks gives %q", got)
		}
	})
}

func TestTouchedLines(t *testing.T) {
	for _, test := range []struct {
		name, before, after string
		want                []int
	}{
		{"added", "ab", "axyb", []int{2, 3}},
		{"replaced", "abc", "axc", []int{2}},
		{"removed", "abc", "ac", []int{2}},
		{"the end removed", "abc", "ab", []int{2}},
		{"removed on both sides of the last line", "abc", "b", []int{1}},
		{"all removed", "ab", "", nil},
	} {
		if got := diffOfLetters(t, test.before, test.after).Touched(); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
