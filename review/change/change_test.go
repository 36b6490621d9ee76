package change_test

// This file holds what the package's tests share.

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
)

func regular(path string) change.Side { return change.Side{Path: path, Kind: change.Regular} }

func executable(path string) change.Side { return change.Side{Path: path, Kind: change.Executable} }

func symlink(path string) change.Side { return change.Side{Path: path, Kind: change.Symlink} }

func added(side change.Side) change.Entry { return change.Entry{New: side} }

func deleted(side change.Side) change.Entry { return change.Entry{Old: side} }

func modified(side change.Side) change.Entry { return change.Entry{Old: side, New: side} }

func renamed(from, to string) change.Entry { return change.Entry{Old: regular(from), New: regular(to)} }

func holding(text string) change.Content { return change.Content{Data: []byte(text)} }

// textOf ends each line with a line feed.
func textOf(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	return text.String()
}

// numberedLines gives "line 1" to "line N".
func numberedLines(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprint("line ", i+1)
	}
	return lines
}

// compared gives the diff of a change that has to be reviewed.
func compared(tb rapid.TB, entry change.Entry, before, after string) *change.Diff {
	tb.Helper()
	diff, skip, err := change.Compare(entry, holding(before), holding(after))
	if diff == nil {
		tb.Fatalf("%s has no diff: %q, %v", entry.Path(), skip, err)
	}
	return diff
}

// drawChange gives the lines of two texts that differ, and their diff. Either text may be empty.
// The second is the first with a few stretches replaced, so that there is unchanged code between the edits.
func drawChange(t *rapid.T) (before, after []string, diff *change.Diff) {
	line := rapid.SampledFrom([]string{"", "a", "b", "++i", "-- c", "}", "é", strings.Repeat("long ", 40)})
	before = rapid.SliceOfN(line, 0, 120).Draw(t, "before")
	after = slices.Clone(before)
	for range rapid.IntRange(1, 5).Draw(t, "stretches") {
		from := rapid.IntRange(0, len(after)).Draw(t, "from")
		to := rapid.IntRange(from, len(after)).Draw(t, "to")
		after = slices.Replace(after, from, to, rapid.SliceOfN(line, 0, 30).Draw(t, "lines")...)
	}
	if slices.Equal(before, after) {
		after = append(after, "new")
	}
	return before, after, compared(t, modified(regular("a.go")), textOf(before), textOf(after))
}

func wantList[T comparable](tb rapid.TB, what string, got, want []T) {
	tb.Helper()
	if !slices.Equal(got, want) {
		tb.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func glob(tb testing.TB, pattern string) change.Glob {
	tb.Helper()
	parsed, err := change.ParseGlob(pattern)
	if err != nil {
		tb.Fatal(err)
	}
	return parsed
}
