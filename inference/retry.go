package inference

import (
	"context"
	"time"
)

const (
	defaultBackoff = 500 * time.Millisecond
	maxRetries     = 3
	// A model that is loading gets about a minute, in pauses of four backoffs.
	maxLoadingRetries = 30
	maxRetryAfter     = time.Minute
)

// patience bounds the retries of one request.
type patience struct {
	backoff time.Duration
	retries int
	// cause is the first failure that the request itself may have brought about.
	cause *Error
}

// wait pauses before the next attempt, or gives the error to give up with.
func (p *patience) wait(ctx context.Context, failure *Error) error {
	if p.cause == nil && failure.Fault == FaultServer {
		p.cause = failure
	}
	pause, limit := p.backoff<<min(p.retries, 2), maxRetries
	if failure.loading {
		limit = maxLoadingRetries
	}
	if !failure.transient || p.retries >= limit || failure.retryAfter > maxRetryAfter {
		failure.Lasting = failure.Lasting || failure.loading || failure.retryAfter > maxRetryAfter
		// A server that died on this request must not pass for a mere outage.
		if p.cause != nil && failure.Fault == FaultUnreachable {
			p.cause.Lasting = failure.Lasting
			return p.cause
		}
		return failure
	}
	p.retries++
	select {
	case <-time.After(max(pause, failure.retryAfter)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
