package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
)

func (a *app) statisticsCommand() *cobra.Command {
	var as format
	cmd := &cobra.Command{
		Use:       "statistics [total]",
		Short:     "Show the repository's activity, and what reviews have cost and found",
		Long:      "Show commits, streaks, authors, tokens and reviews. With total, show the log of every workspace and no commits.",
		Example:   "  orangu statistics\n  orangu statistics total --json",
		ValidArgs: []string{"total"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE:      func(cmd *cobra.Command, args []string) error { return a.statistics(cmd.Context(), len(args) > 0, as) },
	}
	addFormatFlags(cmd, &as, formatText, formatJSON)
	return cmd
}

func (a *app) statistics(ctx context.Context, total bool, as format) error {
	space, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	figures, err := space.Statistics(ctx, total)
	if err != nil {
		return err
	}
	if as == formatJSON {
		return export.JSON(a.out, figures)
	}
	return figures.WriteText(a.out)
}
