package repair

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/internal/faults"
)

// Version goes up with each change that could alter an answer under the same calibration.
const Version = 4

// Options set up a reviewer.
type Options struct {
	Model Scorer
	// Endpoint names where the model runs, without credentials.
	Endpoint string
	// Profile is what the server reports about itself and its model.
	Profile inference.Profile
	// Outage, when set, is why the server could not be reached. Nothing is asked then.
	Outage      error
	Calibration Calibration
	// TokenLimit, when set, stops the scoring once the review has used that many tokens.
	TokenLimit int
	// Collect, when set, receives the raw suspects of each window, with the number of its file.
	// The reviewer then makes no claim, and the driver does not cache its answers.
	Collect func(file int, suspects []Suspect)
}

// New returns a reviewer for one review. Do not reuse it: it remembers the server's failures and the tokens spent.
func New(ctx context.Context, options Options) check.Reviewer {
	r := &reviewer{options: options}
	r.allowance.Limit = options.TokenLimit
	if options.Outage != nil {
		r.breaker.Halt(faults.Gap(ctx, options.Outage))
	}
	checker := check.Checker{Name: review.Repair, Version: Version, File: r.reviewFile, Judges: judges}
	if options.Collect == nil {
		checker.Settings = r.settings
	}
	// One file's requests fill a batch by themselves, and a second file would push its prefix out of the cache.
	return check.Reviewer{Checker: checker, Lanes: 1, Describe: r.describe, Confidence: options.Calibration.Threshold}
}

// judges offers only the Code category, since this reviewer asks one question: where is the bug? It cannot tell a
// security hole or a slow loop from correct code. It skips files without a grammar, which no calibration covers, and
// deleted files. Tests are left to the rules and to --run: they are a large part of most changes, and a mistake in a
// test usually makes it fail.
func judges(entry change.Entry, _ []string) []check.Ability {
	if !entry.New.Exists() || parse.LanguageOf(entry.Path()) == nil || testpath.IsTest(entry.Path()) {
		return nil
	}
	return []check.Ability{{Category: change.Code, Confidence: new(mostConfidence)}}
}

// reviewer is the state that the files of one review share.
type reviewer struct {
	options   Options
	breaker   faults.Breaker
	allowance faults.Allowance
}

func (r *reviewer) describe() review.Reviewer {
	profile := r.options.Profile
	described := review.Reviewer{
		Model: profile.Model, Endpoint: r.options.Endpoint, ContextSize: profile.ContextSize,
		PromptVersion: Version, Techniques: review.Repair, Measured: r.options.Calibration.Figures, Device: profile.Device,
	}
	if profile.Identity != "" {
		described.Weights = r.digest()
	}
	return described
}

// digest identifies the model and its calibration. A measurement of one pair says nothing of another.
func (r *reviewer) digest() string {
	calibration := r.options.Calibration
	calibration.Figures = nil
	encoded, _ := json.Marshal(calibration) // plain values
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %s", r.options.Profile.Identity, PromptDigest(), encoded))
	return fmt.Sprintf("%x", sum[:8])
}

func (r *reviewer) settings(*check.File) string {
	return fmt.Sprintf("%q %q %s", r.options.Endpoint, r.options.Profile.Model, r.digest())
}

// reviewFile scores a file window by window.
func (r *reviewer) reviewFile(ctx context.Context, file *check.File) (check.Result, error) {
	m := &model{scorer: r.options.Model, label: file.Diff.Entry.Path() + " ", allowance: &r.allowance}
	windows := windowReviews(m, file.Diff)
	if len(windows) == 0 {
		return check.NotApplicable(), nil
	}
	var result check.Result
	var shown []change.LineRange
	isComplete := true
	for _, window := range windows {
		if gap, halted := r.breaker.Halted(ctx); halted {
			result.Coverage, isComplete = append(result.Coverage, check.Coverage{Gap: gap}), false
			break
		}
		file.Progress.Asking(change.Code)
		claims, err := r.review(ctx, window, file)
		result.Claims = append(result.Claims, claims...)
		if err != nil {
			gap := r.gapOf(ctx, file.Number, err)
			result.Coverage, isComplete = append(result.Coverage, check.Coverage{Gap: gap}), false
			// One line may be too long for the model, and the other windows may still contain a defect.
			if gap.Reason == review.TooLarge {
				continue
			}
			break
		}
		r.breaker.Succeeded()
		if lines := window.window.shown; lines.Len() > 0 {
			shown = append(shown, lines.Lines())
		}
	}
	result.Coverage = append(result.Coverage, check.Coverage{Whole: isComplete, Shown: shown, Usage: m.usage})
	if m.usage.Requests > 0 {
		file.Progress.Answered(change.Code, m.usage)
	}
	return result, nil
}

// gapOf converts an error into a gap. A file that is too large does not count as a server failure in the circuit breaker.
func (r *reviewer) gapOf(ctx context.Context, file int, err error) review.Gap {
	gap := faults.Gap(ctx, err)
	if gap.Reason != review.TooLarge {
		return r.breaker.Failed(ctx, file, err)
	}
	gap.Detail = fmt.Sprintf("A changed line is too long for the model: %v. Use a larger context window, or %s.",
		err, check.IgnoreAdvice)
	return gap
}

// review returns a window's claims. They are valid even with an error, which may only mean that an explanation failed.
func (r *reviewer) review(ctx context.Context, window *windowReview, file *check.File) ([]check.Claim, error) {
	suspects, err := window.suspects(ctx)
	if err != nil {
		return nil, err
	}
	if r.options.Collect != nil {
		r.options.Collect(file.Number, suspects)
		return nil, nil
	}
	calibration := r.options.Calibration
	var claims []check.Claim
	for _, suspect := range calibration.strongest(suspects) {
		claim := calibration.claim(suspect)
		if calibration.Blocks(suspect) && err == nil {
			var sentence string
			sentence, err = window.explain(ctx, file.Instructions, suspect)
			// The repair comes first in the message: its accuracy was measured, whereas the model's explanation may be
			// wrong.
			if sentence != "" {
				claim.Message += " The model's guess at why: " + sentence
			}
		}
		claims = append(claims, claim)
	}
	return claims, err
}
