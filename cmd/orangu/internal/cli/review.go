package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/tui"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/desk"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

func (a *app) reviewCommand() *cobra.Command {
	var (
		change changeOptions
		as     export.Format
	)
	cmd := &cobra.Command{
		Use:   "review [FROM..TO] [PATH...]",
		Short: "Review a change yourself, in two panes",
		Long: `Approve, reject and comment on each file of this branch. What you do is saved as you go.
Exit codes: 0 every file approved, 1 one rejected, 2 could not run, 3 one not reviewed.`,
		Example: "  orangu review\n  orangu review --staged\n  orangu review --pr 42; orangu comment 42 --review",
		RunE: func(cmd *cobra.Command, args []string) error {
			change.args = args
			return a.personReview(cmd.Context(), change, as)
		},
	}
	change.addFlags(cmd)
	addFormatFlags(cmd, &as, shownFormats...)
	return cmd
}

// bareTerminal returns a terminal with no project or theme. Without a terminal, its error suggests the alternative
// command. It draws on standard error if it can, so that the result can be redirected to a file.
func (a *app) bareTerminal(alternative string) (tui.Terminal, error) {
	_, typing := terminalOf(a.in)
	out := a.log.w
	if _, ok := terminalOf(os.Stdout); ok && !a.log.live {
		out = os.Stdout
	}
	_, showing := terminalOf(out)
	if !typing || !showing {
		return tui.Terminal{}, errors.New("this needs a terminal; without one, use `" + alternative + "`")
	}
	return tui.Terminal{In: a.in, Out: out, Divert: a.log.divert}, nil
}

// terminal is bareTerminal with the project and its theme. A broken theme causes a warning, and the default is used.
func (a *app) terminal(p *project.Project, alternative string) (tui.Terminal, error) {
	terminal, err := a.bareTerminal(alternative)
	if err != nil {
		return terminal, err
	}
	terminal.Project = p
	settings := p.Settings()
	terminal.Quiet = !settings.Feedback()
	terminal.Theme, err = tui.LoadTheme(filepath.Join(settings.Home, "themes"), cmp.Or(a.theme, settings.File.Theme))
	if err != nil {
		a.log.warn(err.Error())
		terminal.Theme, err = tui.LoadTheme("", "")
	}
	return terminal, err
}

func (a *app) personReview(ctx context.Context, change changeOptions, as export.Format) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	terminal, err := a.terminal(p, "orangu auto-review")
	if err != nil {
		return err
	}
	selection, _, err := change.resolve(ctx, p)
	if err != nil {
		return err
	}
	plan, err := p.Plan(ctx, selection)
	if err != nil || len(plan.Items()) == 0 {
		// Mark the last report as outdated, so that an earlier approval is not mistaken for this review's result.
		p.Begin(project.LastReview)
	}
	if err != nil {
		return err
	}
	defer plan.Close()
	if len(plan.Items()) == 0 {
		return a.conclude(plan.Unreviewed(), as)
	}
	reviewDesk, err := desk.Open(ctx, p, plan)
	if err != nil {
		return err
	}
	// Save and show the person's review even if the screen failed.
	screenErr := tui.Review(ctx, terminal, reviewDesk)
	outcome := a.leave(terminal, reviewDesk.Finish(), as)
	if change.request != 0 {
		a.log.note(fmt.Sprintf("Nothing is posted yet. `orangu comment %d --review` posts this as your review.", change.request))
	}
	return cmp.Or(screenErr, outcome)
}

// browse shows a model's review in the terminal UI: either a new review, or the report that --from names.
func (a *app) browse(ctx context.Context, p *project.Project, selection git.Selection, options autoReviewOptions) error {
	terminal, err := a.terminal(p, "orangu auto-review")
	if err != nil {
		return err
	}
	hasApplied := false
	job := tui.AutoReview{Options: options.review, Immediate: options.immediate, Applied: func() { hasApplied = true }}
	var atFirst *review.Report
	if options.from != "" {
		job.Report, err = project.ReadReport(p.Settings().Abs(options.from))
		if err != nil {
			return err
		}
		atFirst = job.Report
	} else {
		job.Plan, err = p.Plan(ctx, selection)
		if err != nil {
			return err
		}
		defer job.Plan.Close()
		atFirst = job.Plan.Unreviewed()
		// If every file is skipped, there is nothing to choose or wait for. Run the review at once, since rules may
		// still find something.
		if len(atFirst.FilesIn(review.Skipped)) == len(atFirst.Files) {
			if atFirst, err = job.Plan.Review(ctx, options.review); err != nil {
				return err
			}
			job.Report = atFirst
		}
	}
	if len(atFirst.Files) == 0 {
		return a.conclude(atFirst, options.format)
	}
	report, err := tui.Browse(ctx, terminal, job)
	if err != nil {
		return err
	}
	report = cmp.Or(report, atFirst)
	err = a.leave(terminal, report, options.format)
	if hasApplied {
		a.log.note("You applied fixes after this review. Review again to clear their findings.")
	}
	if options.from == "" {
		a.mentionStrongerModelAfter(ctx, report, p.Settings())
	}
	return err
}

// leave prints the report, and copies its Markdown to the clipboard with an escape sequence, which also works over SSH.
func (a *app) leave(terminal tui.Terminal, report *review.Report, as export.Format) error {
	var markdown strings.Builder
	if err := export.Markdown(&markdown, report); err != nil {
		return err
	}
	fmt.Fprint(terminal.Out, ansi.SetSystemClipboard(markdown.String()))
	if as != export.FormatText {
		return a.conclude(report, as)
	}
	if err := export.ByCategory(a.out, report, lookOf(a.out)); err != nil {
		return err
	}
	return verdictOf(report).orNil()
}
