package review

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
)

// ErrStaleFix reports that a file no longer contains the lines that a fix replaces.
var ErrStaleFix = errors.New("the fix does not fit the file as it is now")

// Patch applies edits to the text of one file, preserving its line endings and byte order mark.
// If an edit's old lines have moved, the edit is applied at their new position, provided that they occur only once.
func Patch(text string, edits []Edit) (string, error) {
	const byteOrderMark = "\uFEFF"
	body, hadMark := strings.CutPrefix(text, byteOrderMark)
	lines := slices.Collect(strings.Lines(body))
	edits = slices.Clone(edits)
	for i, edit := range edits {
		edits[i].Line = placeOf(slices.Collect(strings.Lines(strings.TrimPrefix(edit.Old, byteOrderMark))), edit.Line, lines)
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Line, b.Line) })
	// The last edit goes first, so that the lines of the others keep their numbers.
	untouched := len(lines)
	for _, edit := range slices.Backward(edits) {
		if edit.Line < 1 || edit.EndLine() > untouched {
			return "", ErrStaleFix
		}
		replacement := change.WithEndingsOf(body, strings.TrimPrefix(edit.New, byteOrderMark))
		lines, untouched = slices.Replace(lines, edit.Line-1, edit.EndLine(), replacement), edit.Line-1
	}
	if hadMark {
		lines = slices.Insert(lines, 0, byteOrderMark)
	}
	return strings.Join(lines, ""), nil
}

// PatchLines is [Patch] for edits whose lines all end in a newline. A text without a final newline stays without one.
func PatchLines(text string, edits []Edit) (string, error) {
	if strings.HasSuffix(text, "\n") || len(change.LinesOf(text)) == 0 {
		return Patch(text, edits)
	}
	patched, err := Patch(text+change.WithEndingsOf(text, "\n"), edits)
	return strings.TrimSuffix(strings.TrimSuffix(patched, "\n"), "\r"), err
}

// placeOf returns the line number at which old occurs in lines: the expected line if it matches there, or else the only
// match. Otherwise it returns 0.
func placeOf(old []string, expected int, lines []string) int {
	isSame := func(a, b string) bool { return strings.TrimRight(a, "\r\n") == strings.TrimRight(b, "\r\n") }
	var places []int
	for at := 0; at+len(old) <= len(lines); at++ {
		if slices.EqualFunc(lines[at:at+len(old)], old, isSame) {
			places = append(places, at+1)
		}
	}
	switch {
	case slices.Contains(places, expected):
		return expected
	case len(places) == 1:
		return places[0]
	}
	return 0
}

// ByFile groups edits by their path.
func ByFile(edits []Edit) map[string][]Edit {
	byFile := map[string][]Edit{}
	for _, edit := range edits {
		byFile[edit.Path] = append(byFile[edit.Path], edit)
	}
	return byFile
}
