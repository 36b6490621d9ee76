package project

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/activity"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/run"
)

// RunOptions say how the model is asked, whatever it is asked about.
type RunOptions struct {
	// Observe receives each step of the work, one at a time.
	Observe func(run.Event)
	// NoCache neither reads nor writes cached answers.
	NoCache bool
	// PromptDir, when set, receives each request and reply.
	PromptDir string
	// TokenLimit, when set, ends the asking once that many tokens are used. What is left is incomplete.
	TokenLimit int
	// Command names the run in the activity log. It is "auto-review" by default.
	Command string
}

// Trial is changes that do not come from git, as an evaluation's cases do not.
type Trial struct {
	// Jobs has at least one, and they share a policy.
	Jobs []run.Job
	// Model, when set, replaces the configured one on the same server.
	Model string
	// CacheName keeps the trial's answers apart from those of reviews, and of trials by another name.
	CacheName string
}

// Try reviews each of a trial's jobs in just the way that a change is reviewed, but keeps no report.
func (p *Project) Try(ctx context.Context, trial Trial, options RunOptions) ([]*review.Report, error) {
	server, err := p.settings.ServerFor(config.RoleReview)
	if err != nil {
		return nil, err
	}
	if len(trial.Jobs) == 0 {
		return nil, errors.New("a trial needs a job")
	}
	server.Model = cmp.Or(trial.Model, server.Model)
	driver, release, err := p.newDriverOn(ctx, server, trial.Jobs[0], options)
	if err != nil {
		return nil, err
	}
	defer release()
	driver.Reviewer.Summarise, driver.Measured = nil, nil
	if driver.Cache != nil {
		driver.Cache = run.Apart(driver.Cache, trial.CacheName)
	}
	started := time.Now()
	reports, err := driver.ReviewEach(ctx, trial.Jobs)
	if err != nil {
		return nil, err
	}
	var usage review.Usage
	for _, report := range reports {
		usage = usage.Plus(report.Usage)
	}
	p.logCost(options.command(), driver.Reviewer.Describe(), usage, time.Since(started).Seconds())
	return reports, nil
}

// newDriver sets up the checkers for a job, with the model that is configured for reviews.
// The caller must call release, which ends the bundled engine and tidies the cache.
func (p *Project) newDriver(ctx context.Context, job run.Job, options RunOptions) (_ run.Driver, release func(), _ error) {
	server, err := p.settings.ServerFor(config.RoleReview)
	if err != nil {
		return run.Driver{}, nil, err
	}
	return p.newDriverOn(ctx, server, job, options)
}

func (p *Project) newDriverOn(
	ctx context.Context, server config.Server, job run.Job, options RunOptions,
) (_ run.Driver, release func(), _ error) {
	checkers, err := p.checkers(ctx, job.Policy)
	if err != nil {
		return run.Driver{}, nil, err
	}
	model, err := connect.To(p.settings, server, options.PromptDir)
	if err != nil {
		return run.Driver{}, nil, err
	}
	cache := p.home().Cache()
	release = func() {
		p.WarnOn(model.Close(), "the prompts were not all saved")
		p.WarnOn(cache.Close(), "the answers were not all cached")
	}
	driver := run.Driver{Checkers: checkers, Keys: connect.Keys(p.settings), Measured: p.measurement, Observe: options.Observe}
	if !options.NoCache {
		driver.Cache = cache
	}
	// A change with nothing to ask about must not wait for a server, or start a download.
	var found run.Discovery
	if job.NeedsReviewer() {
		if found, err = run.Discover(ctx, model, driver.Cache); err != nil {
			release()
			return run.Driver{}, nil, err
		}
	}
	driver.Reviewer, err = p.newReviewer(ctx, model, found, job.Policy, options.TokenLimit)
	if err != nil {
		release()
		return run.Driver{}, nil, err
	}
	return driver, release, nil
}

func (p *Project) log(record activity.Record) {
	p.WarnOn(activity.LogIn(p.settings.Home).Append(record), "the run was not logged for statistics")
}

// logCost logs work that has just ended and has no verdict of its own.
func (p *Project) logCost(command string, reviewer review.Reviewer, usage review.Usage, seconds float64) {
	started := time.Now().Add(-time.Duration(seconds * float64(time.Second)))
	p.log(activity.Record{
		Time: started.UTC().Truncate(time.Second), Workspace: p.root, Command: command,
		Model: reviewer.Model, Seconds: seconds, Usage: usage,
	})
}
