package fix

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

var errChanged = errors.New("the file has changed since it was reviewed, or is not UTF-8; review it again")

// CanApply reports whether a finding has a replacement, a tested fix, or another fix that stays within its file.
// Only that file is known to be as it was reviewed, whereas each edit of a tested fix names the lines that it replaces.
func CanApply(path string, finding review.Finding) bool {
	isElsewhere := func(edit review.Edit) bool { return edit.Path != path }
	return finding.Replacement != "" || IsTested(finding) || len(finding.Fix) > 0 && !slices.ContainsFunc(finding.Fix, isElsewhere)
}

// IsTested reports whether a finding comes with a failing test, and a fix that passes it.
func IsTested(finding review.Finding) bool {
	return finding.Evidence.IsReproduced() && len(finding.Fix) > 0
}

// WithTest gives a tested finding whose fix also adds its test to the project, unless an earlier fix has.
func WithTest(tree files.Tree, finding review.Finding) (review.Finding, error) {
	if !IsTested(finding) {
		return finding, errors.New("the finding has no test to keep")
	}
	if secrets.IsMasked(finding.Evidence.TestSource) {
		return finding, errors.New("the test cannot be kept, since something in it looked like a secret and is masked")
	}
	if kept, err := tree.Read(finding.Evidence.TestPath); err == nil && kept == finding.Evidence.TestSource {
		return finding, nil
	}
	test := review.Edit{Path: finding.Evidence.TestPath, Line: 1, New: finding.Evidence.TestSource}
	finding.Fix = append(slices.Clone(finding.Fix), test)
	return finding, nil
}

// Apply puts a finding's replacement or fix into the project. Each file keeps its line endings and its byte order mark.
func Apply(tree files.Tree, file review.File, finding review.Finding) error {
	if !CanApply(file.Path, finding) {
		return errors.New("the finding has no fix for this file")
	}
	if IsTested(finding) {
		return applyTested(tree, finding.Fix)
	}
	was, lines, err := asReviewed(tree, file)
	if err != nil {
		return err
	}
	edits, err := editsOf(finding, lines)
	if err != nil {
		return err
	}
	text, err := review.Patch(was, edits)
	if err != nil {
		return err
	}
	return tree.Replace(file.Path, &was, text)
}

// asReviewed reads a file that must not have changed since its review. The lines keep their endings.
func asReviewed(tree files.Tree, file review.File) (text string, lines []string, err error) {
	text, err = tree.Read(file.Path)
	if err != nil {
		return "", nil, err
	}
	lines = slices.Collect(strings.Lines(strings.TrimPrefix(text, "\uFEFF")))
	if change.DigestOf(lines) != file.Digest {
		return "", nil, errChanged
	}
	return text, lines, nil
}

// applyTested writes nothing unless every edit fits.
func applyTested(tree files.Tree, edits []review.Edit) error {
	var writes []files.Write
	patches := patchesOf(edits)
	for _, path := range slices.Sorted(maps.Keys(patches)) {
		if _, err := tree.Changeable(path); err != nil {
			return err
		}
		write := files.Write{Name: path}
		was, err := tree.Read(path)
		if err == nil {
			write.Was = &was
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if write.Content, err = patches[path](was); err != nil {
			return err
		}
		writes = append(writes, write)
	}
	return tree.ReplaceAll(writes)
}

// Patches holds, by path, what a tested fix makes of each file's text. That is empty for a file which does not exist.
type Patches = map[string]func(text string) (string, error)

func patchesOf(edits []review.Edit) Patches {
	patches := Patches{}
	for path, own := range review.ByFile(edits) {
		patches[path] = func(text string) (string, error) {
			makesFile := func(edit review.Edit) bool { return edit.Old == "" }
			if text != "" && slices.ContainsFunc(own, makesFile) {
				return "", fmt.Errorf("%s exists already", path)
			}
			patched, err := review.Patch(text, own)
			if err != nil {
				return "", fmt.Errorf("%s: %w", path, err)
			}
			return patched, nil
		}
	}
	return patches
}

// editsOf gives a finding's replacement as an edit, or else its fix.
func editsOf(finding review.Finding, lines []string) ([]review.Edit, error) {
	if finding.Replacement == "" {
		// The file is as it was reviewed, so no edit has moved.
		if slices.ContainsFunc(finding.Fix, func(edit review.Edit) bool { return edit.EndLine() > len(lines) }) {
			return nil, review.ErrStaleFix
		}
		return finding.Fix, nil
	}
	if finding.Line < 1 || finding.Line > finding.EndLine || finding.EndLine > len(lines) {
		return nil, errChanged
	}
	old := strings.Join(lines[finding.Line-1:finding.EndLine], "")
	last := lines[finding.EndLine-1]
	ending := last[len(strings.TrimRight(last, "\r\n")):]
	return []review.Edit{{Line: finding.Line, Old: old, New: strings.TrimRight(finding.Replacement, "\r\n") + ending}}, nil
}
