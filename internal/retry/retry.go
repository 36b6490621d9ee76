// Package retry schedules the retries of a failed request.
//
// It decides only when to try again. Whether a failure may be repeated, and how often, differs between a model,
// a download and a forge, so each caller decides that and says so by returning Again.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Pauses is a schedule of waits that double from First until they reach Longest.
type Pauses struct {
	First, Longest time.Duration
}

// Again is the error that an attempt returns to ask for a retry.
type Again struct {
	// NotBefore lengthens the next pause, as a server's Retry-After asks. It never shortens one.
	NotBefore time.Duration
}

func (Again) Error() string { return "the attempt is to be repeated" }

// Do calls attempt until it returns anything but Again, and returns that result. If ctx ends first, Do stops
// waiting and returns the error of ctx.
func Do[T any](ctx context.Context, pauses Pauses, attempt func() (T, error)) (T, error) {
	waits := &schedule{ExponentialBackOff: backoff.ExponentialBackOff{
		InitialInterval: pauses.First,
		MaxInterval:     pauses.Longest,
		Multiplier:      2,
	}}
	operation := func() (T, error) {
		result, err := attempt()
		again, repeats := errors.AsType[Again](err)
		if !repeats {
			return result, backoff.Permanent(err)
		}
		waits.notBefore = again.NotBefore
		return result, err
	}
	// The library's limit on the total time is lifted, since one attempt at a download may take hours.
	result, err := backoff.Retry(ctx, operation, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))
	if err != nil && !errors.Is(err, backoff.ErrPermanent) {
		return result, ctx.Err()
	}
	return result, backoff.LastError(err)
}

// schedule applies a minimum to the next pause. The library's own RetryAfter would replace the pause and restart the
// schedule, so a server that always sends "Retry-After: 0" would be retried without any wait.
type schedule struct {
	backoff.ExponentialBackOff
	notBefore time.Duration
}

func (s *schedule) NextBackOff() time.Duration {
	return max(s.ExponentialBackOff.NextBackOff(), s.notBefore)
}
