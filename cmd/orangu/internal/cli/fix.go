package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/cmd/orangu/internal/fix"
	"github.com/orangu/orangu/cmd/orangu/internal/session"
	"github.com/orangu/orangu/cmd/orangu/internal/tui"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review/project"
)

type fixOptions struct {
	prompt promptOptions
	from   string
	format export.Format
	fixing fix.Options
}

func (a *app) fixCommand() *cobra.Command {
	var options fixOptions
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "Fix the blocking findings, then build, test and review again",
		Long: `Apply the fixes that the last auto review's blocking findings carry, and have the model fix the others. Then build, test and review again.
Only the new review clears a finding, and the exit code is its verdict. If the build or a test fails, it exits with 2.
With --run the agent can run no command, and the new review builds and tests in the sandbox.`,
		Example: "  orangu auto-review || orangu fix\n  orangu fix --yolo --from report.json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.fix(cmd.Context(), options) },
	}
	cmd.Flags().StringVar(&options.from, "from", "", "take the findings from `REPORT`")
	addSandboxFlag(cmd, &options.fixing.Run)
	cmd.Flags().BoolVar(&options.fixing.KeepTests, "keep-tests", false, "add the test of each reproduced finding to the project")
	addYoloFlag(cmd, &options.prompt)
	addFormatFlags(cmd, &options.format, shownFormats...)
	return cmd
}

func (a *app) fix(ctx context.Context, options fixOptions) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	last, err := savedReport(p, options.from, project.LastAutoReview)
	if err != nil {
		return err
	}
	var fresh *fix.Result
	err = a.inSession(ctx, options.prompt, func(ctx context.Context, s *session.Session) error {
		progress := a.follow(&options.fixing.RunOptions)
		defer progress.stop()
		var err error
		fresh, err = fix.Run(ctx, p, s, last, options.fixing)
		return err
	})
	if err != nil {
		return err
	}
	// The screen can be closed before the work has ended.
	if fresh == nil {
		return context.Canceled
	}
	// A program that reads the output needs a complete report every time.
	if fresh.IsRepeat && options.format == export.FormatText {
		fmt.Fprintln(a.out, "The same findings still block. Fix them by hand, or try a larger model with --model.")
		return verdictOf(fresh.Report)
	}
	verdict := a.conclude(fresh.Report, options.format)
	// This comes last, so that it is read after a verdict of "passed".
	if len(fresh.BySmallModel) > 0 {
		p.Warn("a small model edited " + strings.Join(fresh.BySmallModel, ", ") + ". Its fixes often pass the review " +
			"and are still wrong, so read `git diff` before you commit")
	}
	return verdict
}

// inSession does work in the session that is open, on a screen of its own where a person can approve, or unattended.
func (a *app) inSession(
	ctx context.Context, options promptOptions, work func(context.Context, *session.Session) error,
) error {
	if a.session != nil {
		return work(ctx, a.session)
	}
	if _, noTerminal := a.bareTerminal(""); noTerminal == nil && !options.yolo {
		return a.openPrompt(ctx, options, tui.PromptOptions{Only: work})
	}
	s, err := a.headless(ctx, options, a.log.println)
	if err != nil {
		return err
	}
	defer s.Close()
	return work(ctx, s)
}
