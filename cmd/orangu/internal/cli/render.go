package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/term"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

// lookOf returns the display options for a stream. Output to a file or a pipe is not wrapped, so that it can be searched.
func lookOf(w io.Writer) export.Options {
	const widestProse = 120
	options := export.Options{Colour: colourOf(w)}
	if fd, isTerminal := terminalOf(w); isTerminal {
		width, _, _ := term.GetSize(fd) // 0 wraps nothing
		options.Width = min(width, widestProse)
	}
	return options
}

// showReport writes a report to standard output. For any format but text, it also prints the verdict on standard error,
// for a person who is watching.
func (a *app) showReport(report *review.Report, as export.Format, options export.Options) error {
	if err := export.Write(a.out, report, as, options); err != nil {
		return fmt.Errorf("the report was not written: %w", err)
	}
	if as != export.FormatText {
		for _, cause := range export.Causes(report) {
			a.log.note(cause.String())
		}
		a.log.note(fmt.Sprintf("%s (%s)", export.Verdict(report), export.Counts(report)))
		if coverage := export.Coverage(report); coverage != "" {
			a.log.note(coverage)
		}
	}
	return nil
}

// conclude shows a report, and returns its verdict as the command's outcome.
func (a *app) conclude(report *review.Report, as export.Format) error {
	if err := a.showReport(report, as, lookOf(a.out)); err != nil {
		return err
	}
	return verdictOf(report).orNil()
}

// savedReport reads the file from or, if from is empty, the newest report in the slots.
func savedReport(p *project.Project, from string, slot project.Slot, others ...project.Slot) (*review.Report, error) {
	if from != "" {
		return project.ReadReport(p.Settings().Abs(from))
	}
	return p.Last(slot, others...)
}

// writeResult writes to a file, or to standard output for "" and "-".
func (a *app) writeResult(p *project.Project, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.out)
	}
	if err := export.WriteFile(p.Settings().Abs(path), write); err != nil {
		return err
	}
	a.log.clearStatus()
	a.log.note("Wrote " + path)
	return nil
}

// title names what a result is about. The branch may be empty.
type title struct{ repository, branch string }

func titleOf(ctx context.Context, p *project.Project) title {
	return title{repository: filepath.Base(p.Root()), branch: p.Branch(ctx)}
}

func (t title) String() string {
	if t.branch == "" {
		return t.repository
	}
	return t.repository + " · " + t.branch
}

// fileName is "repository-branch-suffix".
func (t title) fileName(suffix string) string {
	return fileName(t.repository+"-"+cmp.Or(t.branch, "nobranch"), suffix)
}

var unfitForAName = regexp.MustCompile(`[^\pL\pN._]+`)

// fileName joins stem and suffix into a name that cannot be a path, a hidden file or a flag, whatever stem contains.
func fileName(stem, suffix string) string {
	const longestStem = 150
	stem = unfitForAName.ReplaceAllString(stem, "-")
	stem = strings.ToValidUTF8(stem[:min(len(stem), longestStem)], "")
	return strings.TrimLeft(strings.TrimRight(stem, "-")+"-"+suffix, "-.")
}
