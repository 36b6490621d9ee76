package fix

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/project"
)

// CanApply reports whether a finding has a replacement, a tested fix, or an untested fix that edits only the file at
// path. An untested fix is placed by the reviewed text of that one file. A tested fix may edit any file, since each of
// its edits quotes the lines that it replaces.
func CanApply(path string, finding review.Finding) bool {
	isElsewhere := func(edit review.Edit) bool { return edit.Path != path }
	return finding.Replacement != "" || IsTested(finding) || len(finding.Fix) > 0 && !slices.ContainsFunc(finding.Fix, isElsewhere)
}

// IsTested reports whether a finding comes with a failing test, and a fix that passes it.
func IsTested(finding review.Finding) bool {
	return finding.Evidence.IsReproduced() && len(finding.Fix) > 0
}

// WithTest returns a tested finding with one more edit, which adds its test to the project. It adds no edit if an
// earlier fix has written the same test.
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

// FixerOf returns a Fixer for a file of a report, whose present text is given. If the file has changed, the reviewed
// text is taken from the reviewed commit. FixerOf returns nil if that differs too.
func FixerOf(ctx context.Context, p *project.Project, report *review.Report, file review.File, text string) *desk.Fixer {
	if fixer := desk.NewFixer(file, text); fixer != nil {
		return fixer
	}
	repo, err := p.Repo()
	if err != nil {
		return nil
	}
	committed, err := repo.Show(ctx, report.Scope.Head, file.Path)
	if err != nil {
		return nil
	}
	return desk.NewFixer(file, committed)
}

// ApplyTested makes the edits of a tested fix. It writes nothing unless every edit fits.
func ApplyTested(tree files.Tree, edits []review.Edit) error {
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

// Patches maps a path to a function that returns the file's new text. The function gets "" for a file that does not
// exist.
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
