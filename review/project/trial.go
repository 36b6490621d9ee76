package project

// This file is what package eval needs to measure and calibrate a reviewer.

import (
	"context"
	"errors"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/internal/accuracy"
	"github.com/orangu/orangu/review/internal/setup"
	"github.com/orangu/orangu/review/run"
)

// Trial is a set of changes that do not come from git, such as an evaluation's cases.
type Trial struct {
	// Jobs must not be empty, and all jobs must have the same policy.
	Jobs []run.Job
	// Model, when set, replaces the configured one on the same server.
	Model string
	// CacheName keeps the trial's cached answers separate from those of real reviews, and of trials with other names.
	CacheName string
}

// Try reviews each of a trial's jobs in just the way that a change is reviewed, but keeps no report.
func (p *Project) Try(ctx context.Context, trial Trial, options RunOptions) ([]*review.Report, error) {
	if len(trial.Jobs) == 0 {
		return nil, errors.New("a trial needs a job")
	}
	checkers, err := p.checkers(ctx, trial.Jobs[0].Policy, nil)
	if err != nil {
		return nil, err
	}
	driver, release, err := setup.Driver(ctx, p.settings, trial.Jobs[0], checkers, options.forModel(trial.Model))
	if err != nil {
		return nil, err
	}
	defer release()
	driver.Reviewer.Summarise, driver.Measured = nil, nil
	// A trial shows what a model would block if it were trusted.
	driver.Reviewer.IsSmall = false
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

// Evidence is what the repair pass finds in a job, before any calibration.
type Evidence struct {
	Model inference.Scoring
	// Suspects[i] belongs to Report.Files[i]. The report shows which files were scored completely.
	Suspects [][]repair.Suspect
	Report   *review.Report
}

// Gather runs the repair pass alone over a job, with the model that is configured for reviews.
func (p *Project) Gather(ctx context.Context, job run.Job, options RunOptions) (Evidence, error) {
	evidence, err := setup.Gather(ctx, p.settings, job, options.forModel(""))
	if err != nil {
		return Evidence{}, err
	}
	p.logCost(options.command(), evidence.Report.Reviewer, evidence.Report.Usage, evidence.Report.Seconds)
	return Evidence(evidence), nil
}

// KeepCalibration stores a calibration, and returns the file's path. Later reviews by that model use the repair pass.
func (p *Project) KeepCalibration(calibration repair.Calibration) (string, error) {
	return accuracy.Open(p.settings).KeepCalibration(calibration)
}

// KeepMeasurement stores a reviewer's measured accuracy.
// Later reports show it, and policy's minimum is compared with it.
func (p *Project) KeepMeasurement(reviewer review.Reviewer, measured review.Measurement) error {
	return accuracy.Open(p.settings).KeepMeasurement(reviewer, measured)
}
