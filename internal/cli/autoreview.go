package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
)

type autoReviewOptions struct {
	selection      git.Selection
	review         workspace.ReviewOptions
	format         format
	tui, immediate bool
	from           string
}

func (a *app) autoReviewCommand() *cobra.Command {
	options := autoReviewOptions{review: workspace.ReviewOptions{Command: "auto-review"}}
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
	addReviewFlags(cmd, &options.review)
	cmd.Flags().BoolVar(&options.tui, "tui", false, "follow, browse and overrule the review on a terminal screen")
	cmd.Flags().BoolVar(&options.immediate, "immediate", false, "with --tui, start at once")
	cmd.Flags().StringVar(&options.from, "from", "", "browse `REPORT` on that screen, in place of a new review")
	addFormatFlags(cmd, &options.format, formatText, formatMarkdown, formatJSON)
	return cmd
}

func addSelectionFlags(cmd *cobra.Command, selection *git.Selection) {
	flags := cmd.Flags()
	flags.BoolVar(&selection.All, "all", false, "review tracked files whole, changed or not")
	flags.BoolVar(&selection.Staged, "staged", false, "review the index against HEAD")
	flags.BoolVar(&selection.Untracked, "untracked", false, "also review files that git neither tracks nor ignores")
	flags.BoolVar(&selection.AllowBehind, "allow-behind", false, "review a branch that is behind its base")
	addBaseFlag(cmd, &selection.Base)
	cmd.MarkFlagsMutuallyExclusive("staged", "all")
	cmd.MarkFlagsMutuallyExclusive("staged", "untracked")
}

func addBaseFlag(cmd *cobra.Command, base *string) {
	cmd.Flags().Func("base", "compare with `REF`, and take policy from it (default: the default branch)", func(value string) error {
		if *base = value; value == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

func addReviewFlags(cmd *cobra.Command, options *workspace.ReviewOptions) {
	addAskingFlags(cmd, options)
	cmd.Flags().BoolFunc("deep", "also show the model callers and callees in other files, and have it verify what blocks", func(value string) error {
		options.Deep = func(string) bool { return value != "false" }
		return nil
	})
}

func addAskingFlags(cmd *cobra.Command, options *workspace.ReviewOptions) {
	flags := cmd.Flags()
	flags.BoolVar(&options.NoCache, "no-cache", false, "neither read nor write cached answers")
	flags.StringVar(&options.PromptDir, "save-prompts", "", "keep each request and reply in `DIR`")
}

func (a *app) autoReview(ctx context.Context, options autoReviewOptions) error {
	// Planning is quick, and finishing it lets an early interrupt yield a report too.
	steady := context.WithoutCancel(ctx)
	space, err := a.workspace(steady)
	if err != nil {
		return err
	}
	if options.tui || options.from != "" {
		return a.browse(ctx, space, options)
	}
	plan, err := space.Plan(steady, options.selection)
	if err != nil {
		return err
	}
	defer plan.Close()
	report, err := a.review(ctx, space, plan, options.review)
	if err != nil {
		return err
	}
	if err := a.showReport(report, options.format); err != nil {
		return err
	}
	return verdict(report)
}

// review runs a plan with its progress on standard error.
func (a *app) review(ctx context.Context, space *workspace.Workspace, plan *workspace.Plan, options workspace.ReviewOptions) (*review.Report, error) {
	progress := &reviewProgress{log: a.log}
	defer progress.stop()
	options.Observe = progress.observe
	return space.Review(ctx, plan, options)
}
