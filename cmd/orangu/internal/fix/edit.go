package fix

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// editAll goes on past a turn that fails. The new review will show what is left.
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
	turn := worker.Turn
	if p.Runs(options.Run) {
		// A command of the agent's would run the change's code outside the sandbox.
		turn = worker.Edit
	}
	fixed := applyAllTested(ctx, p, worker, last, options.KeepTests)
	for _, file := range failed {
		left := slices.DeleteFunc(export.FindingsOf(&file), func(found export.Located) bool {
			return !found.Blocks() || fixed[found.Fingerprint] || fixed[found.Echoes]
		})
		if len(left) == 0 {
			continue
		}
		worker.Notice("Fixing " + nameOf(file))
		_, err := turn(ctx, promptFor(file, left, standing.Rules().InstructionsFor(file.Path)))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.WarnOn(err, "the work on "+nameOf(file)+" was not finished")
	}
	return nil
}

// applyAllTested gives the fingerprints of the findings whose tested fix it has applied. The agent gets the others.
func applyAllTested(ctx context.Context, p *project.Project, worker Worker, last *review.Report, keepTests bool) map[string]bool {
	fixed := map[string]bool{}
	for _, found := range export.Findings(last) {
		if !found.Blocks() || !IsTested(found.Finding) || found.Echoes != "" {
			continue
		}
		worker.Notice("Applying the tested fix for " + found.Location())
		finding := found.Finding
		if keepTests {
			var err error
			finding, err = WithTest(files.Of(ctx, p), finding)
			p.WarnOn(err, "the test is not added")
		}
		if err := worker.Patch(ctx, patchesOf(finding.Fix)); err != nil {
			p.WarnOn(err, "the tested fix was not applied")
		} else {
			fixed[found.Fingerprint] = true
		}
	}
	return fixed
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
