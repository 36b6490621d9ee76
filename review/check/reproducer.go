package check

import (
	"context"

	"github.com/orangu/orangu/review"
)

// Reproducer tries to prove a model's claims by writing and running a test. Like a checker, it decides nothing.
// It is safe for concurrent use.
type Reproducer struct {
	// Name and Version have the same meaning as in a [Checker].
	Name    string
	Version int
	// Serves reports whether a test could be written for a file.
	Serves func(path string) bool
	// Try writes and runs a test for one claim.
	Try func(ctx context.Context, suspicion *Suspicion) Trial
}

// Suspicion is a model's claim that is serious enough to test, with the context needed to write the test.
type Suspicion struct {
	// Claim and File have their secrets masked. The file may be outside the change.
	Claim Claim
	File  *File
	// Blocks is set if the claim would block even without evidence.
	// Only such a claim is worth verifying again when the test does not reproduce it.
	Blocks bool
	// Whole is the entire change.
	Whole *Change
	// Mask hides the secrets in a text that is to go to the model or into the cache.
	Mask func(text string) string
}

// Trial is the outcome of trying to reproduce a [Suspicion].
type Trial struct {
	Evidence review.Evidence `json:"evidence"`
	// Fix and Severity are set only if the claim was reproduced. An empty Severity keeps the claim's own.
	Fix      []review.Edit   `json:"fix,omitempty"`
	Severity review.Severity `json:"severity,omitempty"`
	// Withdrawn is as in [Claim].
	Withdrawn string `json:"withdrawn,omitempty"`

	Usage  review.Usage `json:"usage,omitzero"`
	Cached bool         `json:"-"`
	// Gap is set if the trial was cut short. Unavailable is set if no test could run, for example because a dependency
	// is missing or the model's reply was unusable. Both mean the same as in [Coverage].
	Gap         review.Gap `json:"-"`
	Unavailable string     `json:"-"`
}
