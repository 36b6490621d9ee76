package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/project"
)

type autoReviewOptions struct {
	change         changeOptions
	review         project.ReviewOptions
	format         export.Format
	tui, immediate bool
	from           string
}

func (a *app) autoReviewCommand() *cobra.Command {
	var options autoReviewOptions
	cmd := &cobra.Command{
		Use:   "auto-review [FROM..TO] [PATH...]",
		Short: "Have a model review a change",
		Long: `Have a model review this branch against its merge base, with uncommitted work.
Name a range of commits or a pull request to review that instead; the working tree is left alone.
Paths narrow the review; on the default branch they are reviewed in full.

Exit codes: 0 passed, 1 failed, 2 could not run, 3 incomplete.`,
		Example: `  orangu auto-review
  orangu auto-review --staged
  orangu auto-review --base origin/develop src/pay
  orangu auto-review --category security HEAD~3..HEAD
  orangu auto-review --pr 42 --run
  orangu auto-review --endpoint http://127.0.0.1:8080 --json > report.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.change.args = args
			return a.autoReview(cmd.Context(), options)
		},
	}
	options.change.addFlags(cmd)
	addCategoryFlag(cmd, &options.change.selection.Categories)
	addRunFlags(cmd, &options.review.RunOptions)
	addDeepFlag(cmd, &options.review.Deep)
	addSARIFFlag(cmd, &options.review.SARIF)
	addSandboxFlag(cmd, &options.review.Run)
	flags := cmd.Flags()
	flags.BoolVar(&options.tui, "tui", false, "follow, browse and overrule the review on a terminal screen")
	flags.BoolVar(&options.immediate, "immediate", false, "with --tui, start at once")
	flags.StringVar(&options.from, "from", "", "browse `REPORT` on that screen, in place of a new review")
	for _, other := range []string{"sarif", "run", "pr", "category"} {
		cmd.MarkFlagsMutuallyExclusive("from", other)
	}
	addFormatFlags(cmd, &options.format, shownFormats...)
	return cmd
}

func (a *app) autoReview(ctx context.Context, options autoReviewOptions) error {
	// Opening is quick, and finishing it lets an early interrupt yield a report too.
	p, err := a.open(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	selection, proposal, err := options.change.resolve(ctx, p)
	if err != nil {
		return err
	}
	options.review.Title, options.review.Description = proposal.Title, proposal.Description
	if selection.Request != 0 {
		options.review.Dismissals = ci.DismissalsOf(ctx, p, selection.Request)
	}
	if options.tui || options.from != "" {
		return a.browse(ctx, p, selection, options)
	}
	progress := a.follow(&options.review.RunOptions)
	report, err := p.Review(ctx, selection, options.review)
	progress.stop()
	if err != nil {
		return err
	}
	err = a.conclude(report, options.format)
	a.mentionStrongerModelAfter(ctx, report, p.Settings())
	return err
}
