package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/project"
)

// delivery says where a pipeline step's result goes.
type delivery struct {
	out       string
	noPublish bool
	format    export.Format
}

func (d *delivery) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.out, "out", ci.UploadedFolder, "write the artifacts to `DIR`")
	cmd.Flags().BoolVar(&d.noPublish, "no-publish", false, "post no comment and no status")
	addFormatFlags(cmd, &d.format, shownFormats...)
}

func (a *app) ciCommand() *cobra.Command {
	var (
		options ci.ReviewOptions
		to      delivery
	)
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Gate a pull or merge request in one pipeline step",
		Long: `Find the pipeline's change, review it, write the artifacts and publish the result.
The model or the endpoint must be named.

Exit codes: 0 passed, 1 failed, 2 could not run, 3 incomplete, 4 incomplete only
because the model's server was unreachable or overloaded.`,
		Example: `  orangu ci --endpoint https://llm.example.com --out orangu-report
  orangu ci --base origin/main --model ./reviewer.gguf --no-publish
  orangu ci --shard 2/4 --out shard-2 --time-limit 50m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.ci(cmd.Context(), options, to) },
	}
	to.addFlags(cmd)
	addRunFlags(cmd, &options.RunOptions)
	addDeepFlag(cmd, &options.Deep)
	addSARIFFlag(cmd, &options.SARIF)
	addSandboxFlag(cmd, &options.Run)
	addBaseFlag(cmd, &options.Base)
	flags := cmd.Flags()
	flags.BoolVar(&options.All, "all", false, "review every file in full")
	flags.Func("time-limit", "stop asking after `DURATION`, and report the rest as incomplete",
		parsedInto(&options.TimeLimit, config.ParseTimeout))
	flags.Func("shard", "review part `I/N` and publish nothing; orangu merge joins the parts",
		parsedInto(&options.Shard, parseShard))
	return cmd
}

func parseShard(text string) (project.Shard, error) {
	var shard project.Shard
	// The line end makes Sscanf refuse whatever follows the second number.
	_, err := fmt.Sscanf(text+"\n", "%d/%d\n", &shard.Index, &shard.Count)
	if err != nil || shard.Index < 1 || shard.Index > shard.Count || shard.Count > review.MaxShards {
		return shard, fmt.Errorf("it must be like 2/4, counting from 1, with at most %d parts", review.MaxShards)
	}
	return shard, nil
}

func (a *app) ci(ctx context.Context, options ci.ReviewOptions, to delivery) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	options.NoPublish = to.noPublish
	step := ci.NewStep(p, to.out)
	progress := a.follow(&options.RunOptions)
	report, err := step.Review(ctx, options)
	progress.stop()
	if err != nil {
		return err
	}
	return a.deliver(ctx, step, report, to)
}

func (a *app) mergeCommand() *cobra.Command {
	var to delivery
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the shards' reports into one verdict",
		Long: `Join the reports of orangu ci --shard, write the artifacts and, in a pipeline, publish.
A missing shard's files are incomplete. A repeated or foreign shard is an error.`,
		Example: "  orangu merge shard-*/report.json --out orangu-report",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, paths []string) error { return a.merge(cmd.Context(), paths, to) },
	}
	to.addFlags(cmd)
	return cmd
}

func (a *app) merge(ctx context.Context, paths []string, to delivery) error {
	p, err := a.open(ctx)
	if err != nil {
		return err
	}
	step := ci.NewStep(p, to.out)
	report, err := step.Merge(ctx, paths)
	if err != nil {
		return err
	}
	return a.deliver(ctx, step, report, to)
}

func (a *app) recheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recheck [WORKFLOW]",
		Short: "In a workflow, have a pull request reviewed again after a dismissal",
		Long: `For a workflow that a comment starts. If the comment's dismissal does not count, reply with the reason.
If it does, then on GitHub run WORKFLOW again, which is the name of the review's workflow file.
On Gitea, set the step's output "head", so that the job goes on to orangu ci.`,
		Example: "  orangu recheck orangu.yml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var workflow string
			if len(args) > 0 {
				workflow = args[0]
			}
			outcome, err := ci.Recheck(cmd.Context(), workflow)
			if err == nil {
				a.log.note(outcome)
			}
			return err
		},
	}
}

// deliver shows and publishes a step's report, and gives its exit code.
func (a *app) deliver(ctx context.Context, step *ci.Step, report *review.Report, to delivery) error {
	look := lookOf(a.out)
	look.Pipeline = true
	if err := a.showReport(report, to.format, look); err != nil {
		return err
	}
	code := verdictOf(report)
	if report.IsOutage() {
		code = exitOutage
	}
	// The runner reads both streams, and a document on standard output must stay whole.
	commands := a.log.w
	if to.format == export.FormatText {
		commands = a.out
	}
	step.Announce(commands, report, int(code))
	if !to.noPublish {
		step.Publish(ctx, report)
	}
	return code.orNil()
}
