package inference

// A rate limit is on the account and not on one request, so all the requests of a client wait it out together.

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxPauses is how many pauses in a row may bring no answer. With the default backoff they take at least
	// a minute and a half, which outlasts a per-minute limit that states no wait.
	maxPauses = 8
	// maxPausesWhileOpen replaces maxPauses while another request is in flight, since the limit may be on concurrency.
	maxPausesWhileOpen = 32
	// maxDoublings takes the default backoff to 32 seconds.
	maxDoublings = 6
	// longestWait is the most that is waited at a time, unless the run has a time limit which allows more.
	longestWait = 5 * time.Minute

	longestSpacing = 10 * time.Second
	// fewestPerPause is the fewest requests per pause that startRound paces for. Without it, a rate limit that comes
	// after few answers would make the pace too slow.
	fewestPerPause = 8
)

// throttle pauses all requests when one meets a rate limit, and then lets them start one by one.
type throttle struct {
	firstPause time.Duration
	// warn may be nil.
	warn func(message string)

	mu sync.Mutex
	// round goes up with each pause, which lasts until pausedUntil.
	round       int
	pausedUntil time.Time
	// spacing is the time between the starts of two requests, which pace enforces. Each answer shortens it.
	spacing time.Duration
	pace    *rate.Limiter
	// open counts the requests in flight, answers counts the answers since the last pause, and pauses counts the pauses
	// since the last answer.
	open, answers, pauses int
	// usedModel is set once a request has run the model, and so has used some of the account's allowance.
	usedModel bool
	// gaveUp is the failure with which the waiting last ended.
	gaveUp *Error
}

func newThrottle(firstPause time.Duration, warn func(string)) *throttle {
	return &throttle{firstPause: firstPause, warn: warn, pace: rate.NewLimiter(rate.Inf, 1)}
}

// throttled makes an attempt when its turn comes, and repeats it for as long as a rate limit is worth waiting for. If
// it returns a rate-limit error, it has given up, and the caller should not retry.
func throttled[T any](ctx context.Context, t *throttle, attempt func() (T, *Error)) (T, *Error) {
	earlier := t.lastGivenUp()
	for {
		round, failure := t.awaitTurn(ctx, earlier)
		if failure != nil {
			var none T
			return none, failure
		}
		result, failure := attempt()
		if failure == nil || failure.Fault != FaultRateLimited {
			t.finished(failure == nil)
			return result, failure
		}
		if notice := t.limited(ctx, round, failure); notice != "" && t.warn != nil {
			t.warn(notice)
		}
	}
}

// metered is throttled for a request that runs the model.
func metered[T any](ctx context.Context, t *throttle, attempt func() (T, *Error)) (T, *Error) {
	return throttled(ctx, t, func() (T, *Error) {
		result, failure := attempt()
		if failure == nil {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.usedModel = true
		}
		return result, failure
	})
}

func (t *throttle) lastGivenUp() *Error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.gaveUp
}

// awaitTurn waits until a request may start, and returns the current round. It fails if ctx ends, or if the throttle
// has given up since the request arrived; earlier is the value of t.gaveUp at that time. A request that arrives later
// starts afresh, as the agent's next turn should.
func (t *throttle) awaitTurn(ctx context.Context, earlier *Error) (round int, _ *Error) {
	for {
		round, delay, failure := t.takeTurn(earlier)
		if failure != nil || delay <= 0 {
			return round, failure
		}
		select {
		case <-ctx.Done():
			return 0, &Error{Fault: FaultTimeout, Message: ctx.Err().Error()}
		case <-time.After(delay):
		}
	}
}

// takeTurn counts a request as in flight, unless it returns a delay or a failure.
func (t *throttle) takeTurn(earlier *Error) (round int, delay time.Duration, _ *Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.gaveUp != earlier {
		return 0, 0, new(*t.gaveUp)
	}
	now := time.Now()
	if now.Before(t.pausedUntil) {
		return 0, t.pausedUntil.Sub(now), nil
	}
	turn := t.pace.ReserveN(now, 1)
	if delay := turn.DelayFrom(now); delay > 0 {
		// The turn is not kept, since another pause may begin meanwhile.
		turn.CancelAt(now)
		return 0, delay, nil
	}
	t.open++
	return t.round, 0, nil
}

// finished notes a request that met no rate limit.
func (t *throttle) finished(answered bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open--
	if !answered {
		return
	}
	t.answers++
	t.pauses = 0
	t.spacing = t.spacing * 9 / 10
	t.pace.SetLimit(rate.Every(t.spacing))
}

// limited handles a rate limit met by a request that started in the given round: it pauses or gives up. It returns a
// notice for the user, or "".
func (t *throttle) limited(ctx context.Context, round int, failure *Error) (notice string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open--
	limit := failure.limit
	switch {
	case limit.daily:
		t.giveUp(failure, FaultOverLimit, "the daily quota is used up")
	case isTooLong(ctx, limit.wait):
		t.giveUp(failure, FaultOverLimit, fmt.Sprintf("it asks for a wait of %s", limit.wait.Round(time.Second)))
	case round != t.round:
		// The request was under way when another met the same limit.
		t.pauseFor(limit.wait)
	case t.pauses < maxPauses || t.open > 0 && t.pauses < maxPausesWhileOpen:
		if wait := t.startRound(limit.wait); wait >= time.Second {
			return fmt.Sprintf("waiting %s, as %s", wait.Round(time.Second), failure.Message)
		}
	case limit.onAccount || t.usedModel || t.open > 0:
		t.giveUp(failure, FaultOverLimit, "waiting has not helped")
	default:
		// Only in this case is there no sign that our own requests caused the rate limit.
		t.giveUp(failure, FaultRateLimited, "waiting has not helped")
	}
	return ""
}

func isTooLong(ctx context.Context, wait time.Duration) bool {
	deadline, hasTimeLimit := ctx.Deadline()
	fitsTimeLimit := hasTimeLimit && wait < time.Until(deadline)
	return wait > longestWait && !fitsTimeLimit
}

// startRound pauses all requests, and slows their pace to match the number of answers that came before the limit. The
// caller holds the lock.
func (t *throttle) startRound(stated time.Duration) (wait time.Duration) {
	wait = max(stated, t.firstPause<<min(t.pauses, maxDoublings))
	t.pauseFor(wait)
	allowed := wait / time.Duration(max(t.answers, fewestPerPause))
	t.spacing = min(max(2*t.spacing, allowed), wait, longestSpacing)
	t.pace = rate.NewLimiter(rate.Every(t.spacing), 1)
	t.round++
	t.pauses++
	t.answers = 0
	return wait
}

// pauseFor never shortens a pause. The caller holds the lock.
func (t *throttle) pauseFor(wait time.Duration) {
	if end := time.Now().Add(wait); end.After(t.pausedUntil) {
		t.pausedUntil = end
	}
}

// giveUp ends every request that is waiting. The caller holds the lock.
func (t *throttle) giveUp(failure *Error, fault Fault, why string) {
	t.gaveUp = &Error{Fault: fault, Message: failure.Message + ", and " + why, Lasting: true, status: failure.status}
	t.round++
	t.pauses = 0
}
