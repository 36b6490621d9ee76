package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/internal/session"
	"github.com/orangu/orangu/internal/tui"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
)

func (a *app) fixCommand() *cobra.Command {
	var (
		options promptOptions
		from    string
		as      format
	)
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "Have the model mend what blocks, then build and review again",
		Long: `Hand the last auto review's blocking findings to the agent, build, and review again.
Only the new review clears a finding, and the exit code is its verdict. A build that fails exits with 2.`,
		Example: "  orangu auto-review || orangu fix\n  orangu fix --yolo --from report.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := a.fix(cmd.Context(), options, from)
			if err == nil {
				err = a.showReport(report, as)
			}
			if err != nil {
				return err
			}
			return verdict(report)
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "take the findings from `REPORT`")
	addYoloFlag(cmd, &options)
	addFormatFlags(cmd, &as, formatText, formatMarkdown, formatJSON)
	return cmd
}

// fix works in the session that is open, on a screen of its own, or unattended.
func (a *app) fix(ctx context.Context, options promptOptions, from string) (fresh *review.Report, err error) {
	space, err := a.workspace(ctx)
	if err != nil {
		return nil, err
	}
	last, err := savedReport(space, from, workspace.LastAutoReview)
	if err != nil {
		return nil, err
	}
	work := func(ctx context.Context, s *session.Session) error {
		again, err := s.Fix(ctx, last)
		if err != nil {
			return err
		}
		plan, err := space.Plan(ctx, again)
		if err != nil {
			return err
		}
		defer plan.Close()
		if err := s.Unseen(ctx, last, plan.Unreviewed("")); err != nil {
			return err
		}
		fresh, err = a.review(ctx, space, plan, workspace.ReviewOptions{Command: "fix", Deep: deepAsIn(last)})
		return err
	}
	if _, noTerminal := a.bareTerminal(""); a.session != nil {
		err = work(ctx, a.session)
	} else if noTerminal == nil && !options.yolo {
		err = a.openPrompt(ctx, options, tui.PromptOptions{Only: work})
	} else {
		var s *session.Session
		if s, err = a.headless(ctx, options, a.log.println); err == nil {
			defer s.Close()
			err = work(ctx, s)
		}
	}
	return fresh, err
}

// deepAsIn keeps a finding from being cleared by a review that sees less than the one that made it.
func deepAsIn(report *review.Report) func(path string) bool {
	deep := map[string]bool{}
	for _, file := range report.Files {
		if slices.ContainsFunc(file.Checks, func(check review.Check) bool { return len(check.Context) > 0 }) {
			deep[file.Path] = true
		}
	}
	return func(path string) bool { return deep[path] }
}
