// Package fix fixes what a review found.
//
// [Run] is the loop behind `orangu fix`. It applies the findings' own fixes, has the model fix the rest (edit.go),
// builds and tests the project, and reviews the change again. A large model gets one agent turn for each file. A small
// model rewrites a short passage for each finding (small.go, passage.go, changes.go, names.go, merge.go).
//
// Only the new review clears a finding. The rest of the package therefore checks that the new review covers at least
// what the first one did (scope.go), and that no fault has merely moved to where a review would miss it (hidden.go,
// module.go, silenced.go). The review screen shares apply.go.
package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/tests"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// maxNamesBytes bounds a list of files in a notice.
const maxNamesBytes = 300

// Worker does the editing, the building and the testing.
type Worker interface {
	// MayEdit reports whether a person is present to approve edits, or has approved them in advance.
	MayEdit() bool
	// Turn gives a prompt to the agent.
	Turn(ctx context.Context, prompt string) (answer string, err error)
	// Edit is Turn for an agent that cannot run commands.
	Edit(ctx context.Context, prompt string) (answer string, err error)
	// Patch rewrites files without a model. It needs the same approval as an edit by the agent.
	Patch(ctx context.Context, patches Patches) error
	// HasSmallModel reports whether the model is too small to work with tools.
	HasSmallModel(ctx context.Context) (bool, error)
	// Revise is Patch for one file whose new text comes from the model.
	Revise(ctx context.Context, path string, revise agent.Revision) error
	// Build returns build.ErrNoToolchain for a project that has nothing to build.
	Build(ctx context.Context) error
	// Test returns build.ErrNoTests for a project that has no tests.
	Test(ctx context.Context) error
	// Notice shows the user a line about the progress of the work.
	Notice(text string)
}

// Options say how to fix, and how to review again.
type Options struct {
	project.RunOptions
	// Run is as in [project.ReviewOptions].
	Run *bool
	// KeepTests adds the test of each tested fix to the project.
	KeepTests bool
}

// Result is the review that follows the edits.
type Result struct {
	*review.Report
	// IsRepeat is set if nothing was edited, and the same findings block as before.
	IsRepeat bool
	// BySmallModel lists the files that a small model has edited. Such an edit can pass the review and still be wrong.
	BySmallModel []string
}

// revisions is a Worker that records which files a small model has edited.
type revisions struct {
	Worker
	paths []string
}

func (r *revisions) Revise(ctx context.Context, path string, revise agent.Revision) error {
	err := r.Worker.Revise(ctx, path, revise)
	if err == nil && !slices.Contains(r.paths, path) {
		r.paths = append(r.paths, path)
	}
	return err
}

// Run has the worker fix the last review's blocking findings, and returns a new review of the result.
func Run(
	ctx context.Context, p *project.Project, worker Worker, last *review.Report, options Options,
) (*Result, error) {
	repo, err := p.Repo()
	if err != nil {
		return nil, err
	}
	if err := canBegin(ctx, p, repo, worker, last); err != nil {
		return nil, err
	}
	isSandboxed := p.Runs(options.Run)
	if err := needSandbox(ctx, p, last, isSandboxed); err != nil {
		return nil, err
	}
	earlier, err := p.Plan(ctx, everyFile(last))
	if err != nil {
		return nil, err
	}
	defer earlier.Close()
	revised := &revisions{Worker: worker}
	written, removed, err := watchFiles(p.Root(), func() error { return editAll(ctx, p, revised, last, options) })
	if err != nil {
		return nil, err
	}
	edited := slices.Concat(written, removed)
	if len(edited) > 0 {
		worker.Notice("Edited " + safe.Clip(strings.Join(edited, ", "), maxNamesBytes) + "; `git diff` shows the edits.")
	} else if last.State() == review.Failed {
		worker.Notice("Nothing was edited.")
	}
	created, err := untrackedAmong(ctx, repo, written)
	if err != nil {
		return nil, err
	}
	if last.Scope.Mode == review.ModeStaged {
		worker.Notice("The new review is of the working tree. The index is as it was, so run `git add` before you commit.")
	}
	if err := buildAndTest(ctx, worker, isSandboxed); err != nil {
		if len(written) > 0 {
			worker.Notice("The edits to " + safe.Clip(strings.Join(written, ", "), maxNamesBytes) + " stay; `git diff` shows them.")
		}
		return nil, err
	}

	selection := sameScope(last, p.Root(), created)
	// The right fix may be to revert all of the branch's changes to a file.
	selection.Fixed = edited
	plan, err := p.Plan(ctx, selection)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	if err := refuseUnseen(files.Of(ctx, p), last, plan.Items()); err != nil {
		return nil, err
	}
	if err := refuseHidden(ctx, p, last, earlier, plan, written); err != nil {
		return nil, err
	}
	options.Command = "fix"
	report, err := plan.Review(ctx, project.ReviewOptions{
		RunOptions: options.RunOptions, Run: options.Run, Depths: sameDepths(last), Follows: last,
	})
	if err != nil {
		return nil, err
	}
	if err := refuseSilenced(last, report); err != nil {
		return nil, err
	}
	if err := refuseEditedTests(last, report, selection.Fixed); err != nil {
		return nil, err
	}
	isSame := report.State() == review.Failed && slices.Equal(blockersOf(last), blockersOf(report))
	return &Result{Report: report, BySmallModel: revised.paths, IsRepeat: len(edited) == 0 && isSame}, nil
}

// blockersOf returns the fingerprints of a report's blocking findings, sorted.
func blockersOf(report *review.Report) (fingerprints []string) {
	for found := range report.Findings() {
		if found.Blocks() {
			fingerprints = append(fingerprints, found.Fingerprint)
		}
	}
	slices.Sort(fingerprints)
	return fingerprints
}

// needSandbox returns an error, before any edit is made, if the sandbox is requested but does not work, or if the last
// review used the sandbox and this run does not.
func needSandbox(ctx context.Context, p *project.Project, last *review.Report, isSandboxed bool) error {
	if isSandboxed {
		_, err := p.Sandbox(ctx)
		return err
	}
	ran := last.ChangeCheck(tests.Name)
	isTested := func(found export.Located) bool { return IsTested(found.Finding) }
	if ran != nil && ran.Outcome == review.Ran || slices.ContainsFunc(export.Findings(last), isTested) {
		return errors.New("that review ran tests in the sandbox, so the next one must too; add --run")
	}
	return nil
}

func canBegin(ctx context.Context, p *project.Project, repo *git.Repo, worker Worker, last *review.Report) error {
	here, reviewed := repo.Branch(ctx), last.Scope.Branch
	if here != "" && reviewed != "" && here != reviewed {
		return fmt.Errorf("that report is of %s, and this is %s; run `orangu auto-review` first", reviewed, here)
	}
	// A report on a pull request or a range of commits may be about code that is not checked out.
	isElsewhere := reviewed == "" && last.Scope.Head != "" && !repo.Holds(ctx, "HEAD", last.Scope.Head)
	if isElsewhere && !hasFailedFilesOf(files.Of(ctx, p), last) {
		return fmt.Errorf("that report is of commit %s, which is not checked out; switch to it, "+
			"or run `orangu auto-review` first", export.Short(last.Scope.Head))
	}
	if last.State() == review.Failed && !worker.MayEdit() {
		return errors.New("no terminal is attached, so the edits cannot be approved; run it in a terminal, or add --yolo")
	}
	return nil
}

// hasFailedFilesOf reports whether a report has failed files, and all of them are in the tree as they were reviewed.
func hasFailedFilesOf(tree files.Tree, report *review.Report) bool {
	failed := report.FilesIn(review.Failed)
	differs := func(file review.File) bool { return !isUnchanged(tree, file) }
	return len(failed) > 0 && !slices.ContainsFunc(failed, differs)
}

// buildAndTest runs the change's own code, so it needs the same approval as an edit.
func buildAndTest(ctx context.Context, worker Worker, isSandboxed bool) error {
	if isSandboxed {
		worker.Notice("The new review builds and tests in the sandbox.")
		return nil
	}
	if !worker.MayEdit() {
		worker.Notice("Nothing is built or tested, since no terminal is attached to approve that.")
		return nil
	}
	err := worker.Build(ctx)
	if errors.Is(err, build.ErrNoToolchain) {
		worker.Notice("There is nothing to build.")
	} else if err != nil {
		return err
	}
	err = worker.Test(ctx)
	if errors.Is(err, build.ErrNoTests) {
		worker.Notice("No tests were found to run; test_command in your orangu.conf can name them.")
		return nil
	}
	return err
}
