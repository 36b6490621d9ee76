package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/stats"
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/project"
)

func (a *app) statisticsCommand() *cobra.Command {
	var as export.Format
	cmd := &cobra.Command{
		Use:   "statistics [total]",
		Short: "Show the repository's activity, and what reviews have cost and found",
		Long: "Show commits, streaks, authors, tokens and reviews. " +
			"With total, show the log of every workspace and no commits.",
		Example:   "  orangu statistics\n  orangu statistics total --json",
		ValidArgs: []string{"total"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.statistics(cmd.Context(), len(args) > 0, as)
		},
	}
	addFormatFlags(cmd, &as, textOrJSON...)
	return cmd
}

func (a *app) statistics(ctx context.Context, total bool, as export.Format) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	figures, err := statisticsOf(ctx, p, total)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, figures)
	}
	return figures.WriteText(a.out)
}

func statisticsOf(ctx context.Context, p *project.Project, total bool) (*stats.Statistics, error) {
	if total {
		return stats.OfAll(store.Home(p.Settings().Home))
	}
	return stats.OfProject(ctx, p)
}
