package setup

import (
	"context"
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/internal/accuracy"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/review/tuning"
)

// newReviewer chooses how a model reviews. One that can score and has a
// calibration gets the repair pass, and any other is asked for findings. It also gives the checkers that use the same model.
func newReviewer(
	ctx context.Context, settings config.Settings, model *connect.Model,
	found run.Discovery, rules policy.Policy, tokenLimit int,
) (check.Reviewer, []check.Checker, error) {
	setting, scoring := settings.File.Reviewer, found.Profile.Scoring
	canScore := scoring != inference.Scoring{}
	asked := func() (check.Reviewer, []check.Checker, error) {
		reviewer, crossFile := ask.New(ctx, askOptions(settings, model, found, rules, tokenLimit))
		// The default model is too small to weigh several files at once, even if it is asked for findings.
		if _, isDefault := repair.Shipped(scoring); isDefault {
			return reviewer, nil, nil
		}
		return reviewer, []check.Checker{crossFile}, nil
	}
	if setting == config.ReviewerAsk || !canScore && setting != config.ReviewerRepair {
		return asked()
	}
	// A server that was not reached, or had no need to be, may well be able to score.
	if !canScore && found.Outage == nil && found.Profile.Model != "" {
		return check.Reviewer{}, nil, fmt.Errorf("reviewer = repair in %s: %w", config.FileName, cannotScore(model))
	}
	calibration, calibrated, err := accuracy.Open(settings).Calibration(scoring, rules)
	if err != nil {
		return check.Reviewer{}, nil, err
	}
	if !calibrated && setting != config.ReviewerRepair {
		return asked()
	}
	return repair.New(ctx, repair.Options{
		Model: model, Endpoint: model.Endpoint(), Profile: found.Profile, Outage: found.Outage, Calibration: calibration,
		TokenLimit: tokenLimit,
	}), nil, nil
}

func cannotScore(model *connect.Model) error {
	return fmt.Errorf("%s cannot score a given reply; use the bundled engine or `orangu serve`", model.Endpoint())
}

func askOptions(
	settings config.Settings, model *connect.Model, found run.Discovery, rules policy.Policy, tokenLimit int,
) ask.Options {
	file := settings.File
	options := ask.Options{
		Model: model, Profile: found.Profile, Outage: found.Outage,
		MaxTokens: ask.DefaultMaxTokens(found.Profile.ContextSize), Techniques: tuning.DefaultTechniques(),
		SecondLook: rules.Threshold(), Requests: file.Requests, TokenLimit: tokenLimit,
		Prices: review.Prices{Input: model.Server.InputPrice, Output: model.Server.OutputPrice},
	}
	if file.MaxTokens != nil {
		options.MaxTokens = *file.MaxTokens
	}
	if file.Techniques != nil {
		options.Techniques = file.Techniques
	}
	return options
}
