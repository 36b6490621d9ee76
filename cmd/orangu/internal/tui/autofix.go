package tui

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/desk"
)

// reviewedFile identifies one version of a file. Rerunning the incomplete checks may review a newer version.
type reviewedFile struct{ path, digest string }

// rememberReviewedText saves the reviewed text of each file that has a fix, before the file can change. A Fixer needs
// that text to place fixes correctly after later edits.
func (s *autoScreen) rememberReviewedText() {
	if s.Report == nil {
		return
	}
	hasFix := map[string]bool{}
	for _, found := range export.Findings(s.Report) {
		if found.Replacement != "" {
			hasFix[found.File.Path] = true
		}
		for _, edit := range found.Fix {
			hasFix[edit.Path] = true
		}
	}
	tree := files.Of(s.ctx, s.Project)
	for _, file := range s.Report.Files {
		version := reviewedFile{file.Path, file.Digest}
		if s.fixers[version] != nil || !hasFix[file.Path] {
			continue
		}
		if text, err := tree.Read(file.Path); err == nil {
			s.fixers[version] = desk.NewFixer(file, text)
		}
	}
}

// fixerOf returns the Fixer for a file, or nil if the reviewed text cannot be found. If the file changed before
// rememberReviewedText ran, it looks again, in case the edit was undone.
func (s *autoScreen) fixerOf(file review.File, text string) *desk.Fixer {
	version := reviewedFile{file.Path, file.Digest}
	if s.fixers[version] == nil {
		s.fixers[version] = fix.FixerOf(s.ctx, s.Project, s.Report, file, text)
	}
	return s.fixers[version]
}

// previewFix shows the selected finding's fix, and applies it only once that is confirmed.
func (s *autoScreen) previewFix() {
	item := s.list.item()
	if item == nil || !fix.CanApply(item.path, item.Finding) {
		s.notice = "Choose a finding that has a fix."
		return
	}
	preview := s.previewPatch
	if fix.IsTested(item.Finding) {
		preview = s.previewTestedFix
	}
	if err := preview(*s.file(), item.Finding); err != nil {
		s.refuseFix(err)
	}
}

// previewPatch shows what a fix would do to the file as it is now.
func (s *autoScreen) previewPatch(file review.File, finding review.Finding) error {
	tree := files.Of(s.ctx, s.Project)
	text, err := tree.Read(file.Path)
	if err != nil {
		return err
	}
	fixer := s.fixerOf(file, text)
	if fixer == nil {
		return desk.ErrFileChanged
	}
	patch, err := fixer.Fit(finding, text)
	if err != nil {
		return err
	}
	s.confirm = func() error {
		if err := tree.Replace(file.Path, &text, patch.Text); err != nil {
			return err
		}
		fixer.Record(patch)
		return nil
	}
	s.showFix(file, finding, func(width int) []string { return s.Theme.patchLines(patch.Rows, width) })
	return nil
}

// previewTestedFix shows a fix that may edit several files, and its test if that can be kept.
func (s *autoScreen) previewTestedFix(file review.File, finding review.Finding) error {
	tree := files.Of(s.ctx, s.Project)
	moved, patches, err := s.followEdits(tree, finding.Fix)
	if err != nil {
		return err
	}
	finding.Fix = moved
	apply := func(finding review.Finding) error {
		if err := fix.ApplyTested(tree, finding.Fix); err != nil {
			return err
		}
		for fixer, patch := range patches {
			fixer.Record(patch)
		}
		return nil
	}
	shown := finding
	s.confirm = func() error { return apply(finding) }
	if withTest, err := fix.WithTest(tree, finding); err == nil {
		shown = withTest
		s.confirmWithTest = func() error { return apply(withTest) }
	}
	s.showFix(file, finding, func(width int) []string { return s.Theme.testedFixLines(shown, width) })
	return nil
}

// followEdits moves a tested fix's edits to their current lines. If a file's reviewed text is unknown, its edits keep
// their line numbers, and are later located by the text that they replace.
func (s *autoScreen) followEdits(tree files.Tree, edits []review.Edit) ([]review.Edit, map[*desk.Fixer]desk.Patch, error) {
	byFile := review.ByFile(edits)
	patches := map[*desk.Fixer]desk.Patch{}
	for _, file := range s.Report.Files {
		if len(byFile[file.Path]) == 0 {
			continue
		}
		text, err := tree.Read(file.Path)
		if err != nil {
			return nil, nil, err
		}
		fixer := s.fixerOf(file, text)
		if fixer == nil {
			continue
		}
		patch, err := fixer.Fit(review.Finding{Fix: byFile[file.Path]}, text)
		if err != nil && !errors.Is(err, desk.ErrFixApplied) {
			return nil, nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		if err == nil {
			patches[fixer] = patch
		}
		byFile[file.Path] = patch.Moved
	}
	var moved []review.Edit
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		moved = append(moved, byFile[path]...)
	}
	if len(moved) == 0 {
		return nil, nil, desk.ErrFixApplied
	}
	return moved, patches, nil
}

func (s *autoScreen) showFix(file review.File, finding review.Finding, lines func(width int) []string) {
	keys := []key.Binding{autoKeys.After.ApplyFix}
	if s.confirmWithTest != nil {
		keys = append(keys, autoKeys.After.KeepTest)
	}
	hints := keyHints(append(keys, described(windowKeys.Close, "leaves the file alone"))...)
	s.window = newWindow("Fix "+visible(export.Location(file.Path, finding)), hints, lines)
}

// applyFix runs confirm or confirmWithTest for the selected finding.
func (s *autoScreen) applyFix(apply func() error) {
	s.closeWindow()
	if err := apply(); err != nil {
		s.refuseFix(err)
		return
	}
	if s.Applied != nil {
		s.Applied()
	}
	s.notice = "Applied. The finding remains until a new review clears it."
}

// refuseFix uses a window, since the status bar would cut the reason short.
func (s *autoScreen) refuseFix(reason error) {
	lines := func(width int) []string { return wrapped(reason.Error(), width) }
	s.window = newWindow("The file is left alone", keyHints(windowKeys.Close), lines)
}

// patchLines draws the changed rows of a diff, with a few lines around each.
func (t *Theme) patchLines(rows []change.Row, width int) (lines []string) {
	const contextLines = 2
	isChanged := func(row change.Row) bool { return row.Op != change.Keep }
	line, inHunk := 1, false
	for i, row := range rows {
		near := rows[max(i-contextLines, 0):min(i+contextLines+1, len(rows))]
		isShown := slices.ContainsFunc(near, isChanged)
		if isShown && !inHunk {
			lines = append(lines, t.signedLines(muted, "@@ ", fmt.Sprint("line ", line), width)...)
		}
		inHunk = isShown
		switch {
		case row.Op == change.Add:
			lines = append(lines, t.signedLines(added, "+ ", row.Text, width)...)
		case row.Op == change.Remove:
			lines = append(lines, t.signedLines(removed, "- ", row.Text, width)...)
		case isShown:
			lines = append(lines, t.signedLines(muted, "  ", row.Text, width)...)
		}
		line = max(line, row.Old+1)
	}
	return lines
}

// testedFixLines draws each edit of a tested fix as a diff.
func (t *Theme) testedFixLines(finding review.Finding, width int) (lines []string) {
	add := func(with ink, sign, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, t.signedLines(with, sign, strings.TrimRight(line, "\r\n"), width)...)
		}
	}
	for _, edit := range finding.Fix {
		place := fmt.Sprint(edit.Path, ", line ", edit.Line)
		if edit.Path == finding.Evidence.TestPath {
			place = edit.Path + ", the test, which only " + autoKeys.After.KeepTest.Help().Key + " adds"
		}
		lines = append(lines, t.signedLines(muted, "@@ ", place, width)...)
		add(removed, "- ", edit.Old)
		add(added, "+ ", edit.New)
	}
	return lines
}

// signedLines draws one untrusted line of a diff. A long line is wrapped, never truncated, since the person approves
// the fix from what they see.
func (t *Theme) signedLines(with ink, sign, text string, width int) []string {
	lines := hang(sign, "  ", broken(visible(text), width-len(sign)))
	for i, line := range lines {
		lines[i] = t.paint(with, line)
	}
	return lines
}
