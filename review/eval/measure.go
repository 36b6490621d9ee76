package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/project"
	"github.com/orangu/orangu/review/run"
)

// Options say what a reviewer is measured on.
type Options struct {
	project.RunOptions
	// Source names the cases in the stored measurement.
	Source string
	Cases  []Case
	// Categories, when set, are the only ones that are asked.
	Categories []change.Category
	// Runs is how often each case is reviewed; 0 means once.
	Runs int
	// Compare names further models on the same server.
	Compare []string
	// FalseAlarmRate is the share of clean cases that [Calibrate] may fail; 0 means the default.
	FalseAlarmRate float64
}

// Measure has the configured model, and each one to compare, review the cases as it would a change.
// It stores how each did, for later reports to show.
func Measure(ctx context.Context, p *project.Project, options Options) (Evaluation, error) {
	options.Runs = max(options.Runs, 1)
	options.Command = "eval"
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return Evaluation{}, err
	}
	// Use the project's threshold, calibration and choice of analysers, so that the measurement is valid for its
	// reviews. The rest of its policy concerns its own files, and does not apply to the cases.
	judging := policy.Policy{
		Categories: options.Categories, Severity: basePolicy.Severity, Confidence: basePolicy.Confidence,
		Calibration: basePolicy.Calibration, Checkers: analysersModes(basePolicy),
	}
	evaluation := Evaluation{
		SchemaVersion: 1, Source: options.Source, Cases: len(options.Cases), Runs: options.Runs,
		Baselines: Baselines(options.Cases),
	}
	var jobs []run.Job
	for _, c := range options.Cases {
		jobs = append(jobs, c.Job(judging))
	}
	const configuredModel = ""
	for _, model := range append([]string{configuredModel}, options.Compare...) {
		result, err := measureOne(ctx, p, project.Trial{Jobs: jobs, Model: model}, options)
		if err != nil {
			return Evaluation{}, err
		}
		evaluation.Results = append(evaluation.Results, result)
	}
	evaluation.Headline = evaluation.Results[0].Headline
	return evaluation, nil
}

func measureOne(ctx context.Context, p *project.Project, trial project.Trial, options Options) (Result, error) {
	var runs []Run
	for repeat := range options.Runs {
		// Each repeat has its own cache namespace, or it would just read back the first run's answers.
		trial.CacheName = fmt.Sprint("eval ", repeat)
		reports, err := p.Try(ctx, trial, options.RunOptions)
		if err != nil {
			return Result{}, err
		}
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		runs = append(runs, reports)
	}
	causes := export.Causes(slices.Concat(runs...)...)
	for _, cause := range causes {
		p.Warn(cause.String())
	}
	if names := unavailableAnalysers(runs); len(names) > 0 {
		p.Warn("some cases were not examined by " + english.WordSeries(names, "and") + "; `orangu analysers` shows which are ready")
	}
	result := Judge(options.Cases, runs...)
	result.Tools = export.Tools(slices.Concat(runs...)...)
	if at := slices.IndexFunc(causes, saysNothingOfTheModel); at >= 0 {
		p.Warn("this result is not stored, as it measures the server and not the model. " + causes[at].Detail)
	} else if name := unfinishedAnalyser(runs); name != "" {
		p.Warn("this result is not stored, as " + name + " has left cases incomplete; run it again, or set checker." + name + " = off")
	} else if hasBothKinds(options.Cases) {
		// Store the figures without the analysers: reports present them as the model's own, on machines
		// that may lack those tools.
		figures := headline(outcomesUnder(result.Reviewer.Blocks, options.Cases, withoutAnalysers(runs)))
		p.WarnOn(p.KeepMeasurement(result.Reviewer, measurementOf(figures, options)), "the result was not stored")
	}
	return result, nil
}

func saysNothingOfTheModel(cause export.Cause) bool {
	others := []review.Reason{review.Unauthorized, review.UnknownModel, review.TokenLimit, review.OverLimit}
	return cause.Reason.IsOutage() || slices.Contains(others, cause.Reason)
}

// hasBothKinds reports whether some cases are clean and some are not.
// With only one kind, one of the two figures would be a 0 that means nothing.
func hasBothKinds(cases []Case) bool {
	defective := countDefective(cases)
	return defective > 0 && defective < len(cases)
}

func countDefective(cases []Case) (count int) {
	for _, c := range cases {
		if len(c.Defects) > 0 {
			count++
		}
	}
	return count
}

func measurementOf(figures Headline, options Options) review.Measurement {
	return review.Measurement{
		Recall: figures.Recall, FalseAlarmRate: figures.FalseAlarmRate, IncompleteRate: figures.IncompleteRate,
		Cases: len(options.Cases), Defective: countDefective(options.Cases),
		Source: options.Source, Categories: options.Categories, Date: time.Now().UTC().Truncate(time.Second),
	}
}
