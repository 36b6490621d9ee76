package fix

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// editor makes the edits for one report.
type editor struct {
	project *project.Project
	worker  Worker
	options Options
	// changes reads the change once, when a small model first needs it.
	changes func() changes
	// settled holds the fingerprints of the findings whose own fix has been applied or denied. No model gets those.
	settled map[string]bool
}

// editAll applies the fixes that findings bring along, and then has the model fix the rest.
// It goes on past an edit that fails. The new review will show what is left.
func editAll(ctx context.Context, p *project.Project, worker Worker, last *review.Report, options Options) error {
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
	e := editor{
		project: p, worker: worker, options: options, settled: map[string]bool{},
		changes: sync.OnceValue(func() changes { return changesOf(ctx, p, last) }),
	}
	e.applyTested(ctx, last)
	for _, file := range failed {
		e.applySuggested(ctx, file)
	}
	for _, file := range failed {
		if left := e.unsettled(file); len(left) > 0 && ctx.Err() == nil {
			err := e.askModel(ctx, file, left, standing.Rules().InstructionsFor(file.Path))
			if ctx.Err() == nil {
				p.WarnOn(err, "the work on "+nameOf(file)+" was not finished")
			}
		}
	}
	return ctx.Err()
}

// unsettled gives a file's blocking findings that still need an edit.
func (e editor) unsettled(file review.File) []export.Located {
	return slices.DeleteFunc(export.FindingsOf(&file), func(found export.Located) bool {
		return !found.Blocks() || e.settled[found.Fingerprint] || e.settled[found.Echoes]
	})
}

func (e editor) askModel(ctx context.Context, file review.File, findings []export.Located, instructions []string) error {
	isSmall, err := e.worker.HasSmallModel(ctx)
	if err != nil {
		return err
	}
	if isSmall {
		return e.reviseEach(ctx, findings)
	}
	turn := e.worker.Turn
	if e.project.Runs(e.options.Run) {
		// A command of the agent's would run the change's code outside the sandbox.
		turn = e.worker.Edit
	}
	e.worker.Notice("Fixing " + nameOf(file))
	_, err = turn(ctx, promptFor(file, findings, instructions))
	return err
}

func (e editor) applyTested(ctx context.Context, last *review.Report) {
	for _, found := range export.Findings(last) {
		if !found.Blocks() || !IsTested(found.Finding) || found.Echoes != "" || ctx.Err() != nil {
			continue
		}
		e.worker.Notice("Applying the tested fix for " + found.Location())
		finding := found.Finding
		if e.options.KeepTests {
			var err error
			finding, err = WithTest(files.Of(ctx, e.project), finding)
			e.project.WarnOn(err, "the test is not added")
		}
		e.patch(ctx, patchesOf(finding.Fix), found)
	}
}

// applySuggested applies the untested fixes of one file together, since each counts lines as they were reviewed.
// A fix that overlaps another is left to the model, as are all of them if the file has changed.
func (e editor) applySuggested(ctx context.Context, file review.File) {
	reviewed, lines, err := asReviewed(files.Of(ctx, e.project), file)
	if err != nil || ctx.Err() != nil {
		return
	}
	var accepted []review.Edit
	var fixed []export.Located
	for _, found := range e.unsettled(file) {
		if !CanApply(file.Path, found.Finding) || IsTested(found.Finding) {
			continue
		}
		edits, err := editsOf(found.Finding, lines)
		// Two findings may need the same edit, such as one import.
		edits = slices.DeleteFunc(slices.Clone(edits), func(edit review.Edit) bool { return slices.Contains(accepted, edit) })
		together := slices.Concat(accepted, edits)
		if _, misfit := review.Patch(reviewed, together); err != nil || misfit != nil {
			continue
		}
		e.worker.Notice("Applying the suggested fix for " + found.Location())
		accepted, fixed = together, append(fixed, found)
	}
	if len(fixed) > 0 {
		e.patch(ctx, Patches{file.Path: func(text string) (string, error) { return review.Patch(text, accepted) }}, fixed...)
	}
}

// patch applies the findings' own fixes. If those do not fit, the findings are left to the model.
func (e editor) patch(ctx context.Context, patches Patches, findings ...export.Located) {
	err := e.worker.Patch(ctx, patches)
	if err != nil {
		e.worker.Notice("The fix was not applied: " + reasonOf(err) + ".")
	}
	for _, found := range findings {
		e.settled[found.Fingerprint] = err == nil || errors.Is(err, agent.ErrDenied)
	}
}

// reasonOf words a failed edit for a person. A denial's own text is meant for the model.
func reasonOf(err error) string {
	if errors.Is(err, agent.ErrDenied) {
		return "it was not approved"
	}
	return err.Error()
}

// nameOf allows for the findings that lie in no file.
func nameOf(file review.File) string { return cmp.Or(file.Path, "the change") }

// request takes the file's path.
//
//go:embed request.txt
var request string

func promptFor(file review.File, findings []export.Located, instructions []string) string {
	var prompt strings.Builder
	fmt.Fprintf(&prompt, request, nameOf(file))
	for _, found := range findings {
		message := strings.Join(strings.Fields(found.Message), " ")
		fmt.Fprintf(&prompt, "- %s (%s): %s\n", export.Location(file.Path, found.Finding), found.Severity, message)
		for _, attachment := range export.Attachments(found.Finding) {
			fmt.Fprintf(&prompt, "  %s:\n    %s\n", attachment.Title, strings.Join(attachment.Lines, "\n    "))
		}
	}
	if len(instructions) > 0 {
		fmt.Fprintf(&prompt, "\nThe project's instructions for its reviews:\n%s\n", strings.Join(instructions, "\n\n"))
	}
	return prompt.String()
}
