package workspace

import (
	"context"
	"fmt"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/auto"
	"github.com/orangu/orangu/review/config"
)

// ReviewOptions tune one model review.
type ReviewOptions struct {
	// Command names the run in the activity log.
	Command string
	NoCache bool
	// PromptDir, when set, receives each request and reply.
	PromptDir string
	// Partial marks a run that only fills gaps in another, and so is neither summarised nor kept.
	Partial bool
	// Deep, when set, picks the files for a deep review.
	Deep    func(path string) bool
	Observe func(auto.Event)
}

// Review has the configured model review the plan, and keeps the result.
// Trouble with keeping it is a warning, never a reason to lose the report.
func (w *Workspace) Review(ctx context.Context, plan *Plan, options ReviewOptions) (*review.Report, error) {
	model, err := w.OpenModel(config.RoleReview, options.PromptDir)
	if err != nil {
		return nil, err
	}
	defer func() { w.warnOn(model.Close(), "the prompts were not all saved") }()

	// If ctx has ended, the review asks nothing and reports that.
	if err := w.enrich(ctx, plan, options.Deep); err != nil && ctx.Err() == nil {
		return nil, err
	}
	reviewer := w.Reviewer(model, plan.Policy)
	reviewer.Summarise, reviewer.Observe = !options.Partial, options.Observe
	if !options.NoCache {
		cache := w.Home.Cache()
		defer func() { w.warnOn(cache.Close(), "the answers were not all cached") }()
		reviewer.Cache = cache
	}
	report, err := reviewer.Run(ctx, plan.Job)
	if err != nil {
		return nil, err
	}
	report.Version = w.options.Version
	activity := store.ReviewActivity(options.Command, w.Root, report)
	if options.Partial {
		activity.State = ""
	} else {
		w.warnOn(w.Keep(LastAutoReview, report), "the report was not kept for export")
	}
	w.warnOn(w.Home.Log(activity), "the run was not logged for statistics")
	return report, nil
}

// Reviewer sets a model up with the user's settings and a policy.
func (w *Workspace) Reviewer(model auto.Model, policy config.Policy) auto.Reviewer {
	reviewer := auto.Reviewer{Model: model, MaxTokens: auto.DefaultMaxTokens, Threshold: policy.Threshold()}
	reviewer.Techniques, reviewer.Measured, reviewer.Minimum = auto.DefaultTechniques(), w.measurement, policy.Minimum
	if w.Config.Techniques != nil {
		reviewer.Techniques = w.Config.Techniques
	}
	if w.Config.MaxTokens != nil {
		reviewer.MaxTokens = *w.Config.MaxTokens
	}
	return reviewer
}

func (w *Workspace) warnOn(err error, consequence string) {
	if err != nil {
		w.options.Warn(fmt.Sprintf("%s: %v", consequence, err))
	}
}
