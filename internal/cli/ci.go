package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/spf13/cobra"

	"github.com/orangu/orangu/ci"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/internal/workspace"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
)

type ciOptions struct {
	delivery
	selection     git.Selection
	review        workspace.ReviewOptions
	shard, shards int
	timeLimit     time.Duration
}

func (a *app) ciCommand() *cobra.Command {
	options := ciOptions{review: workspace.ReviewOptions{Command: "ci"}}
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Gate a pull or merge request in one pipeline step",
		Long: `Find the pipeline's change, review it, write the artifacts and publish the result.
The model or the endpoint must be named.

Exit codes: 0 passed, 1 failed, 2 could not run, 3 incomplete, 4 incomplete only
because the model's server was unreachable or limiting requests.`,
		Example: `  orangu ci --endpoint https://llm.example.com --out orangu-report
  orangu ci --base origin/main --model ./reviewer.gguf --no-publish
  orangu ci --shard 2/4 --out shard-2 --time-limit 50m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.ci(cmd.Context(), options) },
	}
	options.addFlags(cmd)
	addReviewFlags(cmd, &options.review)
	addBaseFlag(cmd, &options.selection.Base)
	cmd.Flags().BoolVar(&options.selection.All, "all", false, "review every file whole")
	cmd.Flags().Func("time-limit", "stop asking after `DURATION`, and report the rest as incomplete", func(value string) (err error) {
		options.timeLimit, err = config.ParseTimeout(value)
		return err
	})
	cmd.Flags().Func("shard", "review part `I/N` and publish nothing; orangu merge joins the parts", func(value string) error {
		_, err := fmt.Sscanf(value+"\n", "%d/%d\n", &options.shard, &options.shards)
		if err != nil || options.shard < 1 || options.shard > options.shards || options.shards > review.MaxShards {
			return fmt.Errorf("it must be like 2/4, counting from 1, with at most %d parts", review.MaxShards)
		}
		return nil
	})
	return cmd
}

func (a *app) ci(ctx context.Context, options ciOptions) error {
	reviewing := ctx
	if options.timeLimit > 0 {
		var cancel context.CancelFunc
		reviewing, cancel = context.WithTimeout(ctx, options.timeLimit)
		defer cancel()
	}
	space, step, err := a.beginStep(ctx, options.delivery)
	if err != nil {
		return err
	}
	// A default could change between releases, and a missing secret must not choose the judge.
	named, err := space.Config.ServerFor(config.RoleReview, a.options.Overrides)
	if err == nil && named.Endpoint == "" && models.IsPath(named.Model) {
		err = space.RefuseTracked(ctx, named.Model)
	}
	if err != nil || named.Endpoint+named.Model == "" {
		return cmp.Or(err, errors.New("ci must be told its reviewer; pass --endpoint URL or --model NAME"))
	}
	plan, err := space.PlanPipeline(ctx, step.pipeline, options.selection)
	if err != nil {
		return err
	}
	defer plan.Close()
	if options.shards > 0 {
		plan.Shard(options.shard, options.shards)
	}
	maps.Copy(plan.Waivers, step.dismissals(reviewing))
	report, err := a.review(reviewing, space, plan, options.review)
	if err != nil {
		return err
	}
	space.Anchor(context.WithoutCancel(ctx), plan.Items, report)
	return step.deliver(ctx, report)
}

func (a *app) mergeCommand() *cobra.Command {
	var options delivery
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the shards' reports into one verdict",
		Long: `Join the reports of orangu ci --shard, write the artifacts and, in a pipeline, publish.
A missing shard's files are incomplete. A repeated or foreign shard is an error.`,
		Example: "  orangu merge shard-*/report.json --out orangu-report",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, paths []string) error { return a.merge(cmd.Context(), paths, options) },
	}
	options.addFlags(cmd)
	return cmd
}

func (a *app) merge(ctx context.Context, paths []string, options delivery) error {
	// Read first, as one of them may lie where the artifacts go.
	reports := make([]*review.Report, len(paths))
	for i, path := range paths {
		var err error
		if reports[i], err = workspace.ReadReport(path); err != nil {
			return err
		}
	}
	merged, err := review.Merge(reports)
	if err != nil {
		return err
	}
	options.keep = true
	space, step, err := a.beginStep(ctx, options)
	for _, path := range paths {
		if err == nil {
			err = space.RefuseTracked(ctx, path)
		}
	}
	if err == nil {
		err = belongsTo(merged, step.pipeline)
	}
	if err != nil {
		return err
	}
	waivers := step.dismissals(ctx)
	for _, check := range merged.Checks() {
		// A full list may have crowded out another finding, which only its shard can ask about.
		if len(check.Findings) < auto.MaxFindings {
			waivers.Apply(check)
		}
	}
	for i := range merged.Files {
		merged.Files[i].MarkEchoes()
	}
	return step.deliver(ctx, merged)
}

func belongsTo(report *review.Report, pipeline ci.Pipeline) error {
	if scope := report.Scope; pipeline.Head != "" && (scope.Head != pipeline.Head || scope.Uncommitted || len(scope.Paths) > 0 || scope.Request != pipeline.Request) {
		return fmt.Errorf("the reports are not those of `orangu ci` for this pipeline's commit %s", pipeline.Head)
	}
	return nil
}
