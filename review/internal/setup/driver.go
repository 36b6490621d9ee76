// Package setup turns the user's settings into a driver that is ready to review.
//
// [Driver] connects to the model, opens the cache and chooses how the model reviews (reviewer.go).
// [Gather] runs the repair pass alone, for a calibration (gather.go).
package setup

import (
	"cmp"
	"context"
	"slices"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/internal/accuracy"
	"github.com/orangu/orangu/review/internal/warn"
	"github.com/orangu/orangu/review/run"
)

// Options say how the model is asked.
type Options struct {
	// Model, when set, replaces the configured one on the same server.
	Model string
	// Machine, when set, is the sandbox in which Runners run the tests that reproduce the model's findings.
	Machine *execute.Machine
	Runners []execute.Runner
	// The remaining fields are the same as in project.RunOptions.
	Observe    func(run.Event)
	NoCache    bool
	PromptDir  string
	TokenLimit int
}

// Driver sets up the reviewer for a job, beside the given checkers.
// The caller must call release, which ends the bundled engine and tidies the cache.
func Driver(
	ctx context.Context, settings config.Settings, job run.Job, checkers []check.Checker, options Options,
) (_ run.Driver, release func(), _ error) {
	model, cache, release, err := open(settings, options)
	if err != nil {
		return run.Driver{}, nil, err
	}
	driver := run.Driver{
		Keys: connect.Keys(settings), Measured: accuracy.Open(settings).Measurement, Observe: options.Observe,
	}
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
	roles, err := newReviewer(ctx, settings, model, found, job.Policy, options)
	if err != nil {
		release()
		return run.Driver{}, nil, err
	}
	driver.Reviewer, driver.Checkers, driver.Reproducer = roles.reviewer, slices.Concat(checkers, roles.checkers), roles.reproducer
	return driver, release, nil
}

// open returns the model that is configured for reviews, and the cache of its answers. release closes both.
func open(settings config.Settings, options Options) (_ *connect.Model, _ run.Cache, release func(), _ error) {
	server, err := settings.ServerFor(config.RoleReview)
	if err != nil {
		return nil, nil, nil, err
	}
	server.Model = cmp.Or(options.Model, server.Model)
	model, err := connect.To(settings, server, options.PromptDir)
	if err != nil {
		return nil, nil, nil, err
	}
	cache := store.Home(settings.Home).Cache()
	release = func() {
		warnings := warn.Func(settings.Warn)
		warnings.On(model.Close(), "the prompts were not all saved")
		warnings.On(cache.Close(), "the answers were not all cached")
	}
	return model, cache, release, nil
}
