// Package faults handles failed model requests, for the checkers that ask a model. [Gap] explains a failed request to
// the user, a [Breaker] stops a review from asking a server that keeps failing, and an [Allowance] enforces the
// review's token limit.
package faults

import (
	"context"
	"errors"
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// Gap explains a request that failed.
func Gap(ctx context.Context, err error) review.Gap {
	if gap, interrupted := check.Interruption(ctx); interrupted {
		return gap
	}
	if errors.Is(err, errSpent) {
		const detail = "The next request would exceed --max-tokens-total. Raise the limit; the finished checks are not asked again."
		return review.Gap{Reason: review.TokenLimit, Detail: detail}
	}
	fault := inference.FaultServer
	if failure, ok := errors.AsType[*inference.Error](err); ok {
		fault = failure.Fault
	}
	reason, advice := explain(fault)
	return review.Gap{Reason: reason, Detail: fmt.Sprintf("No reply: %v. %s", err, advice)}
}

func explain(fault inference.Fault) (reason review.Reason, advice string) {
	switch fault {
	case inference.FaultUnreachable:
		return review.Unreachable, "Start the server or correct --endpoint; `orangu information` tests it."
	case inference.FaultRateLimited:
		return review.RateLimited, "Run the review again later."
	case inference.FaultOverLimit:
		return review.OverLimit, "Run the review again once the limit is reset, or raise it; the finished checks are not asked again."
	case inference.FaultUnauthorized:
		return review.Unauthorized, "Set ORANGU_API_KEY, or api_key in the server's section of orangu.conf."
	case inference.FaultQuota:
		return review.Unauthorized, "Add credit to the account, or use another key."
	case inference.FaultUnknownModel:
		return review.UnknownModel, "Correct --model; `orangu information` lists the server's models."
	case inference.FaultTimeout:
		return review.Timeout, "Raise --timeout, or use a smaller model."
	case inference.FaultOverflow:
		return review.TooLarge, "Use a larger context window, shorten AGENTS.md, or " + check.IgnoreAdvice + "."
	case inference.FaultGarbled:
		return review.Malformed, "Check that --endpoint names an OpenAI-compatible server."
	default:
		return review.ServerError, "Run the review again. If a server of yours answered so, check its log."
	}
}
