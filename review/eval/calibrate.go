package eval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"
)

// DefaultFalseAlarmRate is the share of clean cases that a calibration may fail.
const DefaultFalseAlarmRate = 0.01

// Calibrated says where a calibration was stored.
type Calibrated struct {
	Path string `json:"path"`
	// Threshold is the confidence from which a suspect blocks.
	Threshold int `json:"threshold"`
}

// Calibrate fits the repair pass to the configured model on the cases, and stores the result. The returned evaluation
// covers the model alone, and is cross-validated: each case is judged by a fit that excluded it.
func Calibrate(ctx context.Context, p *project.Project, options Options) (Evaluation, error) {
	if !hasBothKinds(options.Cases) {
		return Evaluation{}, errors.New("a calibration needs both clean and defective cases")
	}
	options.Command = "eval"
	if slices.ContainsFunc(options.Cases, func(c Case) bool { return len(c.Files) > 0 }) {
		return Evaluation{}, errors.New(`the repair pass reads one file at a time, so give it cases without "files"`)
	}
	job := firstFiles(options.Cases, policy.Policy{Categories: options.Categories})
	evidence, err := p.Gather(ctx, job, options.RunOptions)
	if err != nil {
		return Evaluation{}, err
	}
	// Every case must be scored, or an unscored clean case would count as one that raised no alarm.
	for file, ended := range evidence.Report.Checks() {
		if !ended.Whole() {
			return Evaluation{}, errors.New("no calibration was fitted, as " + file.Path + " is incomplete. " + ended.Detail)
		}
	}
	labelled := label(options.Cases, evidence.Suspects)
	rate := cmp.Or(options.FalseAlarmRate, DefaultFalseAlarmRate)
	calibration, err := repair.Fit(evidence.Model, labelled, rate)
	if err != nil {
		return Evaluation{}, err
	}
	calibration.Figures.Source = options.Source
	calibration.Figures.Date = time.Now().UTC().Truncate(time.Second)
	path, err := p.KeepCalibration(calibration)
	if err != nil {
		return Evaluation{}, err
	}

	report, err := replay(ctx, job, evidence.Report, labelled, repair.CrossValidate(labelled, rate))
	if err != nil {
		return Evaluation{}, err
	}
	var each Run
	for _, file := range report.Files {
		each = append(each, &review.Report{Reviewer: report.Reviewer, Files: []review.File{file}})
	}
	result := Judge(options.Cases, each)
	result.Reviewer.Blocks.Confidence = calibration.Threshold
	return Evaluation{
		SchemaVersion: 1, Headline: result.Headline, Source: options.Source, Cases: len(options.Cases), Runs: 1,
		Results: []Result{result}, Baselines: Baselines(options.Cases),
		Calibrated: &Calibrated{Path: path, Threshold: calibration.Threshold},
	}, nil
}

func label(all []Case, suspects [][]repair.Suspect) []repair.Case {
	labelled := make([]repair.Case, len(all))
	for i, c := range all {
		labelled[i] = repair.Case{Source: c.Source, Suspects: suspects[i]}
		for _, place := range c.Defects {
			labelled[i].Fault = append(labelled[i].Fault, change.LineRange{Start: place.StartLine, End: place.EndLine})
		}
	}
	return labelled
}

// replay builds the report that a review would produce if case i were judged with judges[i].
// It makes no model requests.
func replay(
	ctx context.Context, job run.Job, gathered *review.Report, labelled []repair.Case, judges []repair.Calibration,
) (*review.Report, error) {
	judge := func(_ context.Context, file *check.File) (check.Result, error) {
		index := file.Number - 1
		result := check.Finished(judges[index].Claims(labelled[index].Suspects)...)
		cost := check.Coverage{Category: file.Categories[0], Usage: gathered.Files[index].Usage()}
		result.Coverage = append(result.Coverage, cost)
		return result, nil
	}
	driver := run.Driver{Reviewer: check.Reviewer{
		Checker:  check.Checker{Name: review.Repair, Version: repair.Version, File: judge},
		Describe: func() review.Reviewer { return gathered.Reviewer },
		// Each calibration already applies its own threshold, by making only the claims above it major.
		// Use the lowest confidence here, so that policy's default does not filter them further.
		Confidence: repair.LeastThreshold,
	}}
	return driver.Review(ctx, job)
}
