package check

import (
	"context"

	"github.com/orangu/orangu/review"
)

// Reproducer puts a model's claims to the test. Like a checker, it decides nothing. It is safe for concurrent use.
type Reproducer struct {
	// Name and Version are as a checker's.
	Name    string
	Version int
	// Serves reports whether a test could be written for a file.
	Serves func(path string) bool
	Try    func(ctx context.Context, suspicion *Suspicion) Trial
}

// Suspicion is a claim that would block if it were sure enough.
type Suspicion struct {
	// Claim and File have their secrets masked. The file may lie outside the change.
	Claim Claim
	File  *File
	// Blocks is set if the claim does so with no evidence. Only then is it worth a second look.
	Blocks bool
	Whole  *Change
	// Mask hides the secrets in a text that is to go to the model or into the cache.
	Mask func(text string) string
}

// Trial is what has come of a suspicion.
type Trial struct {
	Evidence review.Evidence `json:"evidence"`
	// Fix and Severity are set only if it is reproduced. An empty Severity leaves the claim's own.
	Fix      []review.Edit   `json:"fix,omitempty"`
	Severity review.Severity `json:"severity,omitempty"`
	// Withdrawn is as in [Claim].
	Withdrawn string `json:"withdrawn,omitempty"`

	Usage  review.Usage `json:"usage,omitzero"`
	Cached bool         `json:"-"`
	// Gap is set if the trial was cut short, and Unavailable if no test could run, as for want of a dependency or a usable reply.
	// Both are as in [Coverage].
	Gap         review.Gap `json:"-"`
	Unavailable string     `json:"-"`
}
