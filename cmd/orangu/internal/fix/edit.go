package fix

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/project"
)

// editor makes the edits for one report.
type editor struct {
	project *project.Project
	worker  Worker
	options Options
	tree    files.Tree
	// changes and fixers are made before the first edit, while the lines are still numbered as in the report.
	// A file has no Fixer if its reviewed text cannot be found.
	changes changes
	fixers  map[string]*desk.Fixer
	// settled has the fingerprints of the findings whose own fix was applied or denied. The model does not get them.
	settled map[string]bool
}

// editAll applies the findings' own fixes, and then has the model fix the rest. It continues after an edit fails, since
// the new review will show what is left.
func editAll(ctx context.Context, p *project.Project, worker Worker, last *review.Report, options Options) error {
	failed := last.FilesIn(review.Failed)
	for _, check := range last.ChangeChecks {
		if slices.ContainsFunc(check.Findings, review.Finding.Blocks) {
			failed = append(failed, review.File{Findings: check.Findings})
		}
	}
	if len(failed) == 0 {
		worker.Notice("The report has no blocking finding, so nothing is edited.")
		return ctx.Err()
	}
	standing, err := p.Policy(ctx)
	if err != nil {
		return err
	}
	e := editor{
		project: p, worker: worker, options: options, settled: map[string]bool{},
		tree: files.Of(ctx, p), changes: changesOf(ctx, p, last), fixers: map[string]*desk.Fixer{},
	}
	for _, file := range failed {
		if text, err := e.tree.Read(file.Path); err == nil {
			e.fixers[file.Path] = FixerOf(ctx, p, last, file, text)
		}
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

// unsettled returns a file's blocking findings that still need an edit.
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
		// A command run by the agent would execute the change's code outside the sandbox.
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
			finding, err = WithTest(e.tree, finding)
			e.project.WarnOn(err, "the test is not added")
		}
		// The Fixers must know these edits, or a suggested fix that needs the same import would add it again.
		fitted := map[string]desk.Patch{}
		for path, edits := range review.ByFile(finding.Fix) {
			if patch, err := e.fit(path, review.Finding{Fix: edits}); err == nil {
				fitted[path] = patch
			}
		}
		if e.patch(ctx, patchesOf(finding.Fix), found) {
			for path, patch := range fitted {
				e.fixers[path].Record(patch)
			}
		}
	}
}

// applySuggested applies the untested fixes of one file, one at a time.
func (e editor) applySuggested(ctx context.Context, file review.File) {
	for _, found := range e.unsettled(file) {
		if e.fixers[file.Path] == nil || !CanApply(file.Path, found.Finding) || IsTested(found.Finding) || ctx.Err() != nil {
			continue
		}
		e.worker.Notice("Applying the suggested fix for " + found.Location())
		var patch desk.Patch
		apply := func(masked string) (_ string, err error) {
			if patch, err = e.fit(file.Path, found.Finding); err != nil {
				return "", err
			}
			return patch.ApplyTo(masked)
		}
		if e.patch(ctx, Patches{file.Path: apply}, found) {
			e.fixers[file.Path].Record(patch)
		}
	}
}

// present returns a file's Fixer and its present text. The text is unmasked, since the Fixer compares it with the
// reviewed text, so it must not reach the model or the screen. Masking keeps the line numbers.
func (e editor) present(path string) (*desk.Fixer, string, error) {
	if e.fixers[path] == nil {
		return nil, "", desk.ErrFileChanged
	}
	text, err := e.tree.Read(path)
	return e.fixers[path], text, err
}

// fit fits a finding's own fix to a file as it is now.
func (e editor) fit(path string, finding review.Finding) (desk.Patch, error) {
	fixer, text, err := e.present(path)
	if err != nil {
		return desk.Patch{}, err
	}
	return fixer.Fit(finding, text)
}

// patch applies a finding's own fix, and reports whether it was written. If it does not fit, the model gets the finding.
func (e editor) patch(ctx context.Context, patches Patches, found export.Located) bool {
	err := e.worker.Patch(ctx, patches)
	if err != nil {
		e.worker.Notice("The fix was not applied: " + reasonOf(err) + ".")
	}
	e.settled[found.Fingerprint] = err == nil || errors.Is(err, agent.ErrDenied) || errors.Is(err, desk.ErrFixApplied)
	return err == nil
}

// reasonOf explains a failed edit to the user. The text of agent.ErrDenied is meant for the model.
func reasonOf(err error) string {
	if errors.Is(err, agent.ErrDenied) {
		return "it was not approved"
	}
	return err.Error()
}

// nameOf returns a file's path, or a name for the group of findings that belong to no file.
func nameOf(file review.File) string { return cmp.Or(file.Path, "the change") }

// request is a format string, whose argument is the file's path.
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
