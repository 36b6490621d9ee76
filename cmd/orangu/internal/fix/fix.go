// Package fix mends what a review found.
//
// [Run] is the loop behind `orangu fix`: an agent gets one turn for each file that failed, the project is built and
// tested, and the change is reviewed again. Only that new review clears a finding, so the rest of the package sees
// that it covers at least what the first one did (scope.go), and that no fault has only
// moved out of its sight (hidden.go, module.go, silenced.go). [Apply] puts in one finding's own fix.
package fix

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// MayEdit reports whether anyone is there to approve an edit, or has done so beforehand.
	MayEdit() bool
	// Turn gives a prompt to the agent.
	Turn(ctx context.Context, prompt string) (answer string, err error)
	// Edit is Turn for an agent that cannot run commands.
	Edit(ctx context.Context, prompt string) (answer string, err error)
	// Build gives build.ErrNoToolchain for a project that has nothing to build.
	Build(ctx context.Context) error
	// Test gives build.ErrNoTests for a project that has none.
	Test(ctx context.Context) error
	// Notice tells whoever watches what is going on.
	Notice(text string)
}

// Run has the worker mend the last review's blocking findings, and gives the review that follows.
// Of the options it takes RunOptions and Run.
func Run(
	ctx context.Context, p *project.Project, worker Worker, last *review.Report, options project.ReviewOptions,
) (*review.Report, error) {
	repo, err := p.Repo()
	if err != nil {
		return nil, err
	}
	if err := canBegin(ctx, p, repo, worker, last); err != nil {
		return nil, err
	}
	turn, isSandboxed := worker.Turn, p.Runs(options.Run)
	if isSandboxed {
		// A command of the agent's would run the change's code outside the sandbox.
		turn = worker.Edit
	}
	if err := needSandbox(ctx, p, last, isSandboxed); err != nil {
		return nil, err
	}
	earlier, err := p.Plan(ctx, everyFile(last))
	if err != nil {
		return nil, err
	}
	defer earlier.Close()
	written, removed, err := watchFiles(p.Root(), func() error { return mend(ctx, p, worker, turn, last) })
	if err != nil {
		return nil, err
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
	// The right fix may be to take back all that the branch did to a file.
	selection.Fixed = slices.Concat(written, removed)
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
	options.Command, options.Depths, options.Follows = "fix", sameDepths(last), last
	report, err := plan.Review(ctx, options)
	if err != nil {
		return report, err
	}
	if err := refuseSilenced(last, report); err != nil {
		return nil, err
	}
	if err := refuseEditedTests(last, report, selection.Fixed); err != nil {
		return nil, err
	}
	return report, nil
}

// needSandbox refuses before any edit if the sandbox does not work, or is not asked for although the report used it.
func needSandbox(ctx context.Context, p *project.Project, last *review.Report, isSandboxed bool) error {
	if isSandboxed {
		_, err := p.Sandbox(ctx)
		return err
	}
	if ran := last.ChangeCheck(tests.Name); ran != nil && ran.Outcome == review.Ran {
		return errors.New("that review ran the tests in the sandbox, so the next one must too; add --run")
	}
	return nil
}

func canBegin(ctx context.Context, p *project.Project, repo *git.Repo, worker Worker, last *review.Report) error {
	here, reviewed := repo.Branch(ctx), last.Scope.Branch
	if here != "" && reviewed != "" && here != reviewed {
		return fmt.Errorf("that report is of %s, and this is %s; run `orangu auto-review` first", reviewed, here)
	}
	// A report of a request or a range may be about code that is not here at all.
	isElsewhere := reviewed == "" && last.Scope.Head != "" && !repo.Holds(ctx, "HEAD", last.Scope.Head)
	if isElsewhere && !hasFailedFilesOf(files.Of(ctx, p), last) {
		return fmt.Errorf("that report is of commit %s, which is not checked out; switch to it, "+
			"or run `orangu auto-review` first", export.Short(last.Scope.Head))
	}
	if last.State() == review.Failed && !worker.MayEdit() {
		return errors.New("nobody is here to approve the edits; run it on a terminal, or add --yolo")
	}
	return nil
}

// hasFailedFilesOf reports whether a report has files that failed, and all of them are here as it saw them.
func hasFailedFilesOf(tree files.Tree, report *review.Report) bool {
	failed := report.FilesIn(review.Failed)
	differs := func(file review.File) bool { return !isUnchanged(tree, file) }
	return len(failed) > 0 && !slices.ContainsFunc(failed, differs)
}

// buildAndTest runs the change's own code, which takes the same consent as an edit.
func buildAndTest(ctx context.Context, worker Worker, isSandboxed bool) error {
	if isSandboxed {
		worker.Notice("The new review builds and tests in the sandbox.")
		return nil
	}
	if !worker.MayEdit() {
		worker.Notice("Nothing is built or tested, since nobody is here to approve that.")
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

// mend goes on past a turn that fails. The new review will show what is left.
func mend(
	ctx context.Context, p *project.Project, worker Worker, turn func(context.Context, string) (string, error), last *review.Report,
) error {
	failed := last.FilesIn(review.Failed)
	for _, check := range last.ChangeChecks {
		if slices.ContainsFunc(check.Findings, review.Finding.Blocks) {
			failed = append(failed, review.File{Findings: check.Findings})
		}
	}
	if len(failed) == 0 {
		worker.Notice("The report has no blocking finding, so nothing is edited.")
	}
	standing, err := p.Policy(ctx)
	if err != nil {
		return err
	}
	for _, file := range failed {
		worker.Notice("Fixing " + nameOf(file))
		_, err := turn(ctx, promptFor(file, standing.Rules().InstructionsFor(file.Path)))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.WarnOn(err, "the work on "+nameOf(file)+" was not finished")
	}
	return nil
}

// nameOf allows for the findings that lie in no file.
func nameOf(file review.File) string { return cmp.Or(file.Path, "the change") }

// request takes the file's path.
//
//go:embed request.txt
var request string

func promptFor(file review.File, instructions []string) string {
	var prompt strings.Builder
	fmt.Fprintf(&prompt, request, nameOf(file))
	for _, found := range export.FindingsOf(&file) {
		if found.Blocks() {
			message := strings.Join(strings.Fields(found.Message), " ")
			fmt.Fprintf(&prompt, "- %s (%s): %s\n", export.Location(file.Path, found.Finding), found.Severity, message)
			for _, attachment := range export.Attachments(found.Finding) {
				fmt.Fprintf(&prompt, "  %s:\n    %s\n", attachment.Title, strings.Join(attachment.Lines, "\n    "))
			}
		}
	}
	if len(instructions) > 0 {
		fmt.Fprintf(&prompt, "\nThe project's instructions for its reviews:\n%s\n", strings.Join(instructions, "\n\n"))
	}
	return prompt.String()
}
