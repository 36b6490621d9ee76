package fix

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const byteOrderMark = "\uFEFF"

var errChanged = errors.New("the file has changed since it was reviewed, or is not UTF-8; review it again")

// CanApply reports whether a finding has a replacement, or a fix that stays within its file.
// Only that file is known to be as it was reviewed.
func CanApply(path string, finding review.Finding) bool {
	isElsewhere := func(edit review.Edit) bool { return edit.Path != path }
	return finding.Replacement != "" || len(finding.Fix) > 0 && !slices.ContainsFunc(finding.Fix, isElsewhere)
}

// Apply puts a finding's replacement or fix into its file, if that is still as it was reviewed.
// The file keeps its line endings and its byte order mark.
func Apply(tree files.Tree, file review.File, finding review.Finding) error {
	if !CanApply(file.Path, finding) {
		return errors.New("the finding has no fix for this file")
	}
	was, err := tree.Read(file.Path)
	if err != nil {
		return err
	}
	text, hadMark := strings.CutPrefix(was, byteOrderMark)
	lines := slices.Collect(strings.Lines(text))
	if change.DigestOf(lines) != file.Digest {
		return errChanged
	}
	edits, err := editsOf(finding, lines)
	if err != nil {
		return err
	}
	// The last edit goes first, so that the lines of the others keep their numbers.
	untouched := len(lines)
	for _, edit := range slices.Backward(edits) {
		if edit.Line < 1 || edit.EndLine() > untouched {
			return errors.New("the fix does not fit the file")
		}
		replacement := files.WithEndingsOf(was, strings.TrimPrefix(edit.New, byteOrderMark))
		lines, untouched = slices.Replace(lines, edit.Line-1, edit.EndLine(), replacement), edit.Line-1
	}
	text = strings.Join(lines, "")
	if hadMark {
		text = byteOrderMark + text
	}
	return tree.Replace(file.Path, &was, text)
}

// editsOf gives a finding's replacement as an edit, or else its fix, in the order of the lines.
func editsOf(finding review.Finding, lines []string) ([]review.Edit, error) {
	if finding.Replacement == "" {
		return slices.SortedStableFunc(slices.Values(finding.Fix), func(a, b review.Edit) int { return cmp.Compare(a.Line, b.Line) }), nil
	}
	if finding.Line < 1 || finding.Line > finding.EndLine || finding.EndLine > len(lines) {
		return nil, errChanged
	}
	old := strings.Join(lines[finding.Line-1:finding.EndLine], "")
	last := lines[finding.EndLine-1]
	ending := last[len(strings.TrimRight(last, "\r\n")):]
	return []review.Edit{{Line: finding.Line, Old: old, New: strings.TrimRight(finding.Replacement, "\r\n") + ending}}, nil
}
