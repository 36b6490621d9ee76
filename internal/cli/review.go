package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/tui"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
)

func (a *app) reviewCommand() *cobra.Command {
	var (
		selection git.Selection
		as        format
	)
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review a change yourself, in two panes",
		Long: `Approve, reject and comment on each file of this branch. What you do is saved as you go.
Exit codes: 0 every file approved, 1 one rejected, 2 could not run, 3 one not reviewed.`,
		Example: "  orangu review\n  orangu review --staged",
		RunE: func(cmd *cobra.Command, paths []string) error {
			selection.Paths = paths
			return a.personReview(cmd.Context(), selection, as)
		},
	}
	addSelectionFlags(cmd, &selection)
	addFormatFlags(cmd, &as, formatText, formatMarkdown, formatJSON)
	return cmd
}

// bareTerminal draws on standard error, so that the result can go to a file.
func (a *app) bareTerminal(headless string) (tui.Terminal, error) {
	_, typing := terminalOf(a.in)
	out := a.log.w
	if _, ok := terminalOf(os.Stdout); ok && !a.log.live {
		out = os.Stdout
	}
	if _, showing := terminalOf(out); !typing || !showing {
		return tui.Terminal{}, errors.New("this needs a terminal; without one, use `" + headless + "`")
	}
	return tui.Terminal{In: a.in, Out: out, Divert: a.log.divert}, nil
}

func (a *app) terminal(space *workspace.Workspace, headless string) (tui.Terminal, error) {
	terminal, err := a.bareTerminal(headless)
	if err != nil {
		return terminal, err
	}
	terminal.Space = space
	if terminal.Theme, err = tui.LoadTheme(space.Home.Path("themes"), cmp.Or(a.theme, space.Config.Theme)); err != nil {
		a.log.warn(err.Error())
		terminal.Theme, err = tui.LoadTheme("", "")
	}
	return terminal, err
}

func (a *app) personReview(ctx context.Context, selection git.Selection, as format) error {
	space, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	terminal, err := a.terminal(space, "orangu auto-review")
	if err != nil {
		return err
	}
	plan, err := space.Plan(ctx, selection)
	if err != nil {
		return err
	}
	defer plan.Close()
	if len(plan.Items) == 0 {
		return a.showReport(&review.Report{Scope: plan.Scope, Version: programVersion()}, as)
	}
	desk, err := space.OpenDesk(ctx, plan)
	if err != nil {
		return err
	}
	err = tui.Review(ctx, terminal, desk)
	return cmp.Or(err, a.leave(terminal, desk.Finish(), as))
}

func (a *app) browse(ctx context.Context, space *workspace.Workspace, options autoReviewOptions) error {
	terminal, err := a.terminal(space, "orangu auto-review")
	if err != nil {
		return err
	}
	job := tui.AutoReview{Options: options.review, Immediate: options.immediate}
	if options.from != "" {
		if job.Report, err = workspace.ReadReport(options.from); err != nil {
			return err
		}
		if len(job.Report.Files) == 0 {
			return a.showReport(job.Report, options.format)
		}
	} else {
		if job.Plan, err = space.Plan(ctx, options.selection); err != nil {
			return err
		}
		defer job.Plan.Close()
		if len(job.Plan.Items) == 0 {
			return a.showReport(&review.Report{Scope: job.Plan.Scope, Version: programVersion()}, options.format)
		}
	}
	report, err := tui.Browse(ctx, terminal, job)
	if err != nil {
		return err
	}
	if report == nil {
		report = job.Plan.Unreviewed(programVersion())
	}
	return a.leave(terminal, report, options.format)
}

// leave prints the report, and copies its Markdown by a sequence that also works over SSH.
func (a *app) leave(terminal tui.Terminal, report *review.Report, as format) error {
	var markdown strings.Builder
	if err := export.Markdown(&markdown, report); err != nil {
		return err
	}
	fmt.Fprint(terminal.Out, ansi.SetSystemClipboard(markdown.String()))
	if as == formatText {
		return cmp.Or(export.ByCategory(a.out, report, colourOf(a.out)), verdict(report))
	}
	return cmp.Or(a.showReport(report, as), verdict(report))
}
