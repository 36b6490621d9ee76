package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/export/tty"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/project"
)

type dismissOptions struct {
	project.DismissOptions
	from       string
	list, undo bool
}

func (a *app) dismissCommand() *cobra.Command {
	var options dismissOptions
	cmd := &cobra.Command{
		Use:   "dismiss ID REASON",
		Short: "Let one finding of the last review through",
		Long: `Let a finding through in this clone, for as long as the function around it is unchanged.
ID is the start of its fingerprint, which the review shows beside it. A pipeline never reads these.
With --baseline it also goes to ` + review.BaselineName + `, which applies to the team once it is merged.`,
		Example: `  orangu dismiss 3f9a1c20 "the caller has checked the length"
  orangu dismiss --baseline 3f9a1c20 "test data, not a real key"
  orangu dismiss --list
  orangu dismiss --undo 3f9a1c20`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.take(args); err != nil {
				return err
			}
			return a.dismiss(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Baseline, "baseline", false, "also write it to the team's baseline")
	flags.StringVar(&options.from, "from", "", "take the finding from `REPORT`, such as a pipeline's")
	flags.BoolVar(&options.list, "list", false, "list what is dismissed in this clone")
	flags.BoolVar(&options.undo, "undo", false, "take back the dismissal of ID")
	cmd.MarkFlagsMutuallyExclusive("list", "undo", "baseline")
	cmd.MarkFlagsMutuallyExclusive("list", "undo", "from")
	return cmd
}

// take reads the arguments. A reason needs no quotes.
func (o *dismissOptions) take(args []string) error {
	switch {
	case o.list && len(args) == 0:
	case o.undo && len(args) == 1:
		o.ID = args[0]
	case !o.list && !o.undo && len(args) > 1:
		o.ID, o.Reason = args[0], strings.Join(args[1:], " ")
	default:
		return errors.New("give a finding's id and a reason, --undo and an id, or --list; see `orangu dismiss --help`")
	}
	return nil
}

func (a *app) dismiss(ctx context.Context, options dismissOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	switch {
	case options.list:
		return a.listDismissals(p)
	case options.undo:
		return a.undismiss(p, options.ID)
	}
	report, err := savedReport(p, options.from, project.LastAutoReview)
	if err != nil {
		return err
	}
	dismissal, err := p.Dismiss(ctx, report, options.DismissOptions)
	if err != nil {
		return err
	}
	a.writeDismissal(dismissal)
	if options.Baseline {
		a.log.note("It is in " + review.BaselineName + " too, and applies to the team once that is on the base branch.")
	}
	a.log.note(export.Verdict(report))
	return nil
}

func (a *app) undismiss(p *project.Project, id string) error {
	undone, err := p.Undismiss(id)
	if err != nil {
		return err
	}
	a.log.note(fmt.Sprintf("%s in %s counts again from the next review. If it is in %s, remove it there too.",
		undone.ID, undone.Path, review.BaselineName))
	return nil
}

func (a *app) listDismissals(p *project.Project) error {
	dismissals, err := p.Dismissals()
	if err == nil && len(dismissals) == 0 {
		a.log.note("Nothing is dismissed in this clone.")
	}
	for _, dismissal := range dismissals {
		a.writeDismissal(dismissal)
	}
	return err
}

func (a *app) writeDismissal(dismissal project.Dismissal) {
	colour := colourOf(a.out)
	fmt.Fprintln(a.out, colour.Line(tty.Bold, dismissal.ID), colour.Line(tty.Cyan, dismissal.Path))
	fmt.Fprintln(a.out, " ", safe.Flat(dismissal.Message))
	fmt.Fprintln(a.out, " ", colour.Line(tty.Dim, "dismissed by "+dismissal.By+": "+dismissal.Reason))
}
