package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

type autoReviewOptions struct {
	selection      git.Selection
	review         project.ReviewOptions
	format         export.Format
	tui, immediate bool
	from           string
}

func (a *app) autoReviewCommand() *cobra.Command {
	var options autoReviewOptions
	cmd := &cobra.Command{
		Use:   "auto-review [PATH...]",
		Short: "Have a model review a change",
		Long: `Have a model review this branch against its merge base, with uncommitted work.
Paths narrow the review; on the default branch they are read whole.

Exit codes: 0 passed, 1 failed, 2 could not run, 3 incomplete.`,
		Example: `  orangu auto-review
  orangu auto-review --staged
  orangu auto-review --base origin/develop src/pay
  orangu auto-review --endpoint http://127.0.0.1:8080 --json > report.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			options.selection.Paths = paths
			return a.autoReview(cmd.Context(), options)
		},
	}
	addSelectionFlags(cmd, &options.selection)
	addRunFlags(cmd, &options.review.RunOptions)
	addDeepFlag(cmd, &options.review.Deep)
	addSARIFFlag(cmd, &options.review.SARIF)
	flags := cmd.Flags()
	flags.BoolVar(&options.tui, "tui", false, "follow, browse and overrule the review on a terminal screen")
	flags.BoolVar(&options.immediate, "immediate", false, "with --tui, start at once")
	flags.StringVar(&options.from, "from", "", "browse `REPORT` on that screen, in place of a new review")
	cmd.MarkFlagsMutuallyExclusive("from", "sarif")
	addFormatFlags(cmd, &options.format, shownFormats...)
	return cmd
}

func (a *app) autoReview(ctx context.Context, options autoReviewOptions) error {
	// Opening is quick, and finishing it lets an early interrupt yield a report too.
	p, err := a.open(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if options.tui || options.from != "" {
		return a.browse(ctx, p, options)
	}
	progress := a.follow(&options.review.RunOptions)
	report, err := p.Review(ctx, options.selection, options.review)
	progress.stop()
	if err != nil {
		return err
	}
	return a.conclude(report, options.format)
}
