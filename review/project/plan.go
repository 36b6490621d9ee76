package project

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/policyfiles"
	"github.com/orangu/orangu/review/run"
)

// Plan is a change that is ready for review, under the policy of its base. It does not change once it is made.
type Plan struct {
	project   *Project
	scope     review.Scope
	items     []change.Item
	loaded    policyfiles.Loaded
	selection git.Selection
	// undone names the files whose staged or committed changes are reverted in the working tree.
	// They are reviewed as staged or committed.
	undone []string

	// reader sees the files as they are now, and snapshot as they were when the plan was made.
	// Checkers get only the snapshot.
	reader   *git.Reader
	snapshot *git.Snapshot
	// made is when the planning began.
	made time.Time
}

// Plan finds the selected files and what is to be asked about each. The caller must close it.
func (p *Project) Plan(ctx context.Context, selection git.Selection) (*Plan, error) {
	if p.repoErr != nil {
		return nil, p.repoErr
	}
	made := time.Now()
	selection, err := p.repo.Resolve(ctx, selection)
	if err != nil {
		return nil, err
	}
	selection.Private = p.homeInTree
	selected, err := p.repo.Select(ctx, selection)
	if err != nil {
		return nil, err
	}
	// Ignore cancellation here: an interrupt should be reported as cancelled checks, not as unreadable files.
	reader, err := p.repo.NewReader(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	snapshot, err := p.repo.Snapshot(ctx, reader, selected)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	plan := &Plan{
		project: p, scope: selected.Scope, selection: selection, undone: selected.Undone, made: made,
		reader: reader, snapshot: snapshot,
	}
	if plan.loaded, err = plan.loadPolicy(ctx, selected.Entries); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	plan.items = plan.loaded.Policy.Rules().Plan(selected.Entries)
	if err := plan.refuseNothingToCheck(); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	return plan, nil
}

// refuseNothingToCheck returns an error if the chosen categories exclude every reviewable file.
// Otherwise the change would pass without any review.
func (p *Plan) refuseNothingToCheck() error {
	wanted := p.selection.Categories
	isLeftOut := func(item change.Item) bool { return item.Only(wanted).Skip == change.SkipCategory }
	if !slices.ContainsFunc(p.items, isLeftOut) {
		return nil
	}
	for i, item := range p.items {
		if len(item.Only(wanted).Categories) > 0 && p.Read(i).Skip == "" {
			return nil
		}
	}
	return fmt.Errorf("no file of this change is checked under %v, so nothing would be reviewed", wanted)
}

// Close releases the repository.
func (p *Plan) Close() error { return errors.Join(p.snapshot.Close(), p.reader.Close()) }

// Scope says what is reviewed.
func (p *Plan) Scope() review.Scope { return p.scope }

// OfCommit reports whether a commit is reviewed, whose files need not be those of the working tree.
func (p *Plan) OfCommit() bool { return p.selection.Head != "" }

// Items lists the changed files, in the order of the report.
func (p *Plan) Items() []change.Item { return slices.Clone(p.items) }

// InstructionsFor returns the project's review instructions that apply to a file.
func (p *Plan) InstructionsFor(path string) []string {
	return p.loaded.Policy.Rules().InstructionsFor(path)
}

// Change returns the entire change, as a checker gets it. Edits made after the plan was made do not appear in it.
func (p *Plan) Change() check.Change {
	return check.Change{
		Scope: p.scope, Items: p.Items(), Source: p.snapshot, Diffs: change.NewDiffs(p.snapshot),
		Index: p.index, Code: p.code, Paths: p.paths, Commits: p.commits,
		Files: p.snapshot.Head,
		Base:  execute.Version{Files: p.snapshot.Base, Walk: p.snapshot.Walk},
		Head:  execute.Version{Files: p.snapshot.Head, Walk: p.snapshot.Walk},
	}
}

// commits returns the branch's commits.
// It returns none in other modes: for example, the commits before a staged change are not part of that change.
func (p *Plan) commits(ctx context.Context) ([]change.Commit, error) {
	if p.scope.Mode != review.ModeBranch {
		return nil, nil
	}
	return p.project.repo.BranchCommits(ctx, p.scope.Base, p.scope.Head)
}

// Unreviewed is the report of a plan that was never started. With no files, that is a pass.
func (p *Plan) Unreviewed() *review.Report {
	report := run.Job{Change: p.Change()}.Unreviewed()
	report.Version = p.project.options.Version
	return report
}

// Content is a changed file as it was read.
type Content struct {
	// Diff is nil if Skip or Err is set.
	Diff *change.Diff
	Skip change.Skip
	Err  error
	// Digest changes whenever either side of the file does.
	Digest string
}

// Lines is the file's text after the change.
func (c Content) Lines() []string {
	if c.Diff == nil {
		return nil
	}
	return c.Diff.Lines
}

// Read reads one of the plan's files, as it is now. It is safe for concurrent use.
func (p *Plan) Read(index int) Content {
	entry, err := p.entryNow(index)
	var before, after change.Content
	if err == nil {
		before, after, err = p.reader.Load(entry)
	}
	// A person's saved review marks store this digest, so the way it is computed must not change.
	sides := fmt.Appendf(nil, "%d %t %d %s%s", entry.New.Kind, entry.New.Exists(), len(before.Data), before.Data, after.Data)
	content := Content{Err: err, Digest: fmt.Sprintf("%x", sha256.Sum256(sides))}
	if after.Oversize {
		content.Digest += entry.New.ID + p.scope.Head // only its start was read
	}
	if err == nil {
		content.Diff, content.Skip, content.Err = change.Compare(entry, before, after)
	}
	return content
}

// entryNow returns an item's entry, updated if the file has been edited since the plan was made.
// The planned entry may refer to content in git, which would not show the edit.
func (p *Plan) entryNow(index int) (change.Entry, error) {
	// A file system's clock can lag the process's by one of its ticks.
	const clockLag = 50 * time.Millisecond
	entry := p.items[index].Entry
	if p.selection.Head != "" || p.selection.Staged || !entry.New.Exists() {
		return entry, nil
	}
	info, statErr := os.Lstat(filepath.Join(p.project.root, entry.New.Path))
	if statErr == nil && info.Mode().IsRegular() && info.ModTime().After(p.made.Add(-clockLag)) {
		return p.project.repo.FromDisk(context.Background(), entry)
	}
	return entry, nil
}
