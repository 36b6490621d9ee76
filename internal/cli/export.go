package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
)

func (a *app) exportCommand() *cobra.Command {
	var (
		as        format
		from, out string
	)
	cmd := &cobra.Command{Use: "export", Short: "Write a report in another format"}
	target := &cobra.Command{
		Use: "auto-review", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := a.savedReport(cmd.Context(), from, workspace.LastAutoReview)
			if err != nil {
				return err
			}
			return a.writeResult(out, func(w io.Writer) error { return a.writeReport(w, report, as) })
		},
	}
	target.Flags().StringVar(&from, "from", "", "read `REPORT` in place of the last one")
	target.Flags().StringVarP(&out, "output", "o", "", "write to `FILE`")
	addFormatFlags(target, &as, formatMarkdown, formatJSON, formatText, formatSARIF, formatCodeQuality, formatJUnit, formatBaseline)
	cmd.AddCommand(target)
	return cmd
}

// savedReport reads the named file or, with none, the newest report in the slots.
func (a *app) savedReport(ctx context.Context, from string, slots ...workspace.Slot) (*review.Report, error) {
	if from != "" {
		return workspace.ReadReport(from)
	}
	space, err := a.workspace(ctx)
	if err != nil {
		return nil, err
	}
	return space.Last(slots...)
}
