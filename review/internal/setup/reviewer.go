package setup

import (
	"context"
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/models"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/check/reproduce"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/connect"
	"github.com/orangu/orangu/review/internal/accuracy"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
	"github.com/orangu/orangu/review/tuning"
)

// roles are the ways in which one model takes part in a review.
type roles struct {
	reviewer   check.Reviewer
	checkers   []check.Checker
	reproducer *check.Reproducer
}

// newReviewer chooses how a model reviews. A model that can score text and has a calibration uses the repair pass.
// Any other model is asked for findings. The user's reviewer setting overrides this choice.
func newReviewer(
	ctx context.Context, settings config.Settings, model *connect.Model,
	found run.Discovery, rules policy.Policy, options Options,
) (roles, error) {
	setting, scoring := settings.File.Reviewer, found.Profile.Scoring
	canScore := scoring != inference.Scoring{}
	asked := func() (roles, error) {
		client := ask.NewClient(ctx, askOptions(settings, model, found, rules, options.TokenLimit))
		reviewer, crossFile := client.Checkers()
		reviewer.IsSmall = models.IsSmall(found.Profile.Parameters)
		all := roles{reviewer: reviewer}
		// The default model is too small for the cross-file check, even when it is asked for findings.
		if _, isDefault := repair.Shipped(scoring); !isDefault {
			all.checkers = []check.Checker{crossFile}
		}
		if options.Machine != nil {
			all.reproducer = reproduce.New(client, options.Machine, options.Runners...)
		}
		return all, nil
	}
	if setting == config.ReviewerAsk || !canScore && setting != config.ReviewerRepair {
		return asked()
	}
	// Fail only if the server is known to lack scoring.
	// A server that was unreachable, or was never contacted, may support it.
	if !canScore && found.Outage == nil && found.Profile.Model != "" {
		return roles{}, fmt.Errorf("reviewer = repair in %s: %w", config.FileName, cannotScore(model))
	}
	calibration, calibrated, err := accuracy.Open(settings).Calibration(scoring, rules)
	if err != nil {
		return roles{}, err
	}
	if !calibrated && setting != config.ReviewerRepair {
		return asked()
	}
	return roles{reviewer: repair.New(ctx, repair.Options{
		Model: model, Endpoint: model.Endpoint(), Profile: found.Profile, Outage: found.Outage, Calibration: calibration,
		TokenLimit: options.TokenLimit,
	})}, nil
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
