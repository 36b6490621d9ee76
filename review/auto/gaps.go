package auto

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const ignoreAdvice = "add it to ignore under [policy] in orangu.conf on the base branch"

func gap(reason review.Reason, format string, args ...any) review.Gap {
	return review.Gap{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

var (
	truncated = gap(review.Truncated,
		"The reply hit its token cap before it ended. Raise review_max_tokens in orangu.conf, or use another model.")
	refused   = gap(review.Refused, "The model or its filter refused to answer. Use another model, or review this file yourself.")
	promptCut = gap(review.PromptCut,
		"The server counted far fewer tokens than were sent, so the model saw only part of the prompt. "+
			"Give the server a larger context, and state it as context_size in orangu.conf.")
	promptTooLarge = gap(review.TooLarge,
		"One changed line with the review's instructions does not fit the model's context. "+
			"Use a larger context, shorten AGENTS.md, or %s.", ignoreAdvice)
	fileTooLarge = gap(review.TooLarge, "The file is over the limit of %d MiB or %d lines. Split it, or %s.",
		change.MaxFileBytes>>20, change.MaxFileLines, ignoreAdvice)
	tooManyFiles = gap(review.TooManyFiles,
		"One review takes at most %d files. Name folders to review the change in parts.", change.MaxFiles)
	cancelled = gap(review.Cancelled, "The review was interrupted. Run it again, and it goes on from the finished checks.")
	outOfTime = gap(review.Timeout, "The review reached its time limit. Run it again, and it goes on from the finished checks.")
)

func malformed(err error) *miss {
	return &miss{gap: gap(review.Malformed,
		"The reply was not in the form asked for, twice: %v. Use a server that enforces response_format, or another model.", err)}
}

func unfinishedReply(finish inference.Finish) review.Gap {
	return gap(review.Truncated, "The server did not say that the model ended its reply (finish_reason %q). Check the server's log.",
		safe.Clip(string(finish), 40))
}

func unreadable(ctx context.Context, err error) review.Gap {
	if ctx.Err() != nil {
		return gapFor(ctx, err)
	}
	return gap(review.Unreadable, "The file cannot be read: %v. Mend it, or %s.", err, ignoreAdvice)
}

var faults = map[inference.Fault]struct {
	reason review.Reason
	advice string
}{
	inference.FaultServer:       {review.ServerError, "Check the server's log, then run the review again."},
	inference.FaultUnreachable:  {review.Unreachable, "Start the server or correct --endpoint; `orangu information` tests it."},
	inference.FaultRateLimited:  {review.RateLimited, "Run the review again later."},
	inference.FaultUnauthorized: {review.Unauthorized, "Set ORANGU_API_KEY, or api_key in the server's section of orangu.conf."},
	inference.FaultUnknownModel: {review.UnknownModel, "Correct --model; `orangu information` lists the server's models."},
	inference.FaultTimeout:      {review.Timeout, "Raise --timeout, or use a smaller model."},
	inference.FaultOverflow:     {review.TooLarge, "Use a larger context, shorten AGENTS.md, or " + ignoreAdvice + "."},
	inference.FaultGarbled:      {review.Malformed, "Check that --endpoint names an OpenAI-compatible server."},
}

// gapFor explains a request that failed.
func gapFor(ctx context.Context, err error) review.Gap {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return outOfTime
	case ctx.Err() != nil:
		return cancelled
	}
	fault := faults[inference.FaultServer]
	if failure, ok := errors.AsType[*inference.Error](err); ok {
		fault = faults[failure.Fault]
	}
	return gap(fault.reason, "No reply: %v. %s", err, fault.advice)
}

// failingFiles is how many files may fail in a row before the server is given up on.
const failingFiles = 3

// breaker stops a review from asking a server that will not answer.
type breaker struct {
	mu      sync.Mutex
	failing map[int]bool
	cause   review.Gap
}

func (b *breaker) halted() (review.Gap, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cause, b.cause.Reason != ""
}

func (b *breaker) halt(cause review.Gap) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cause.Reason == "" {
		b.cause = cause
	}
}

func (b *breaker) succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failing = nil
}

// failed counts files, not requests: one file may be at fault for all of its own.
func (b *breaker) failed(file int, cause review.Gap) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failing == nil {
		b.failing = map[int]bool{}
	}
	if b.failing[file] = true; len(b.failing) >= failingFiles && b.cause.Reason == "" {
		b.cause = cause
	}
}
