package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/stats"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/project"
)

// statisticsOptions are the flags that `statistics` and `export statistics` share.
type statisticsOptions struct {
	since time.Time
	full  bool
}

func (o *statisticsOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().Func("since", "count only from `WHEN` on: a date, or a span such as 30d, 12w, 6m or 2y", func(text string) (err error) {
		o.since, err = stats.ParseSince(text, time.Now())
		return err
	})
	cmd.Flags().BoolVar(&o.full, "full", false, "list every author, year and month")
}

func (o *statisticsOptions) detail() stats.Detail {
	if o.full {
		return stats.Full
	}
	return stats.Brief
}

func (a *app) statisticsCommand() *cobra.Command {
	var (
		options statisticsOptions
		as      export.Format
	)
	cmd := &cobra.Command{
		Use:   "statistics [total]",
		Short: "Show the repository's activity, and what reviews have cost and found",
		Long: "Show commits, streaks, authors, tokens and reviews. " +
			"With total, show the log of every workspace and no commits.",
		Example:   "  orangu statistics --since 6m\n  orangu statistics total --json",
		ValidArgs: []string{"total"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.statistics(cmd.Context(), len(args) > 0, options, as)
		},
	}
	options.addFlags(cmd)
	addFormatFlags(cmd, &as, textOrJSON...)
	return cmd
}

func (a *app) statistics(ctx context.Context, total bool, options statisticsOptions, as export.Format) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	figures, err := statisticsOf(ctx, p, total, options.since)
	if err != nil {
		return err
	}
	if as == export.FormatJSON {
		return export.JSON(a.out, figures)
	}
	return figures.WriteText(a.out, options.detail())
}

func statisticsOf(ctx context.Context, p *project.Project, total bool, since time.Time) (*stats.Statistics, error) {
	if total {
		return stats.OfAll(activity.LogIn(p.Settings().Home), since)
	}
	return stats.OfProject(ctx, p, since)
}
