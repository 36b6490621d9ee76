package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/files"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// Tree is the workspace's files, as a model may see and change them.
func (w *Workspace) Tree(ctx context.Context) files.Tree {
	tree := files.Tree{Dir: w.Root, Private: []string{string(w.Home)}}
	if w.options.ConfigFile != "" && w.policyFile == "" {
		named, _ := filepath.Abs(w.options.ConfigFile) // Open has found the current folder
		tree.Private = append(tree.Private, named)
	}
	if w.repoErr == nil {
		tree.Guarded = w.repo.ControlPaths(ctx)
	}
	return tree
}

// Files lists the workspace's files that are not ignored.
func (w *Workspace) Files(ctx context.Context) ([]string, error) {
	list := graph.Folder{Root: w.Root}.Walk
	if w.repoErr == nil {
		list = w.repo.Unignored
	}
	paths, err := list(ctx)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// ApplyFix puts a finding's replacement into its file, if that is still as it was reviewed.
func (w *Workspace) ApplyFix(ctx context.Context, file review.File, finding review.Finding) error {
	tree := w.Tree(ctx)
	was, err := tree.Read(file.Path)
	if err != nil {
		return err
	}
	text, hadMark := strings.CutPrefix(was, "\uFEFF")
	lines := slices.Collect(strings.Lines(text))
	if change.DigestOf(lines) != file.Digest || finding.Line < 1 || finding.EndLine < finding.Line || finding.EndLine > len(lines) {
		return errors.New("the file has changed since it was reviewed, or is not UTF-8; review it again")
	}
	last := lines[finding.EndLine-1]
	fix := files.WithEndingsOf(was, strings.TrimRight(finding.Replacement, "\r\n")) + last[len(strings.TrimRight(last, "\r\n")):]
	if text = strings.Join(slices.Replace(lines, finding.Line-1, finding.EndLine, fix), ""); hadMark {
		text = "\uFEFF" + text
	}
	return tree.Replace(file.Path, &was, text)
}

// ReviewAgain asks only about the report's incomplete checks. The caller folds
// the result in with Fold.
func (w *Workspace) ReviewAgain(ctx context.Context, plan *Plan, open [][]change.Category, options ReviewOptions) (*review.Report, error) {
	narrowed := *plan
	narrowed.Items = slices.Clone(plan.Items)
	for i := range narrowed.Items {
		narrowed.Items[i].Categories = open[i]
	}
	options.Partial = true
	return w.Review(ctx, &narrowed, options)
}

// OpenChecks lists, for each file, the categories that have no whole answer.
func OpenChecks(report *review.Report) (open [][]change.Category, count int) {
	open = make([][]change.Category, len(report.Files))
	for i, file := range report.Files {
		for _, check := range file.Checks {
			if !check.Whole() {
				open[i], count = append(open[i], check.Category), count+1
			}
		}
	}
	return open, count
}

// Fold takes the result of ReviewAgain into the report. A file that has changed
// meanwhile keeps its gaps, since its other checks saw other code.
func Fold(report, again *review.Report) {
	for i, fresh := range again.Files {
		if file := &report.Files[i]; file.Digest == "" || file.Digest == fresh.Digest {
			file.Replace(fresh)
			file.Digest = fresh.Digest
		}
	}
	report.Usage, report.Seconds = report.Usage.Plus(again.Usage), report.Seconds+again.Seconds
}
