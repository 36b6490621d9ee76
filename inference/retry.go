package inference

import (
	"context"
	"time"

	"github.com/orangu/orangu/internal/retry"
)

const (
	defaultBackoff = 500 * time.Millisecond
	// longestPause is the longest pause between retries, as a multiple of the first pause.
	longestPause = 4
	maxRetries   = 3
	// maxLoadingRetries gives a model that is loading about a minute.
	maxLoadingRetries = 30
	maxRetryAfter     = time.Minute
)

// withRetries repeats an attempt while its failure is transient. Its error is an *Error unless ctx has ended.
func withRetries[T any](ctx context.Context, firstPause time.Duration, attempt func() (T, *Error)) (T, error) {
	var history attempts
	pauses := retry.Pauses{First: firstPause, Longest: longestPause * firstPause}
	return retry.Do(ctx, pauses, func() (T, error) {
		var none T
		result, failure := attempt()
		switch {
		case failure == nil:
			return result, nil
		case ctx.Err() != nil:
			return none, ctx.Err()
		default:
			return none, history.after(failure)
		}
	})
}

// attempts is what the failed attempts at one request have shown.
type attempts struct {
	retries int
	// firstServerFault is the first failure that the request itself may have brought about.
	firstServerFault *Error
}

// after returns retry.Again if the request should be repeated, and otherwise the error to give up with.
func (a *attempts) after(failure *Error) error {
	if a.firstServerFault == nil && failure.Fault == FaultServer {
		a.firstServerFault = failure
	}
	limit := maxRetries
	if failure.loading {
		limit = maxLoadingRetries
	}
	waitTooLong := failure.retryAfter > maxRetryAfter
	if failure.transient && a.retries < limit && !waitTooLong {
		a.retries++
		return retry.Again{NotBefore: failure.retryAfter}
	}

	if failure.loading || waitTooLong {
		failure.Lasting = true
	}
	// If the server failed on this request and then became unreachable, report the first failure. Otherwise a crash
	// caused by the request would look like an outage, which a team may let through its gate.
	if a.firstServerFault != nil && failure.Fault == FaultUnreachable {
		a.firstServerFault.Lasting = failure.Lasting
		return a.firstServerFault
	}
	return failure
}
