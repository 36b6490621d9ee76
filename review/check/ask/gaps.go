package ask

import (
	"fmt"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// miss is a question that got no usable reply.
type miss struct {
	gap review.Gap
	// overflow means that a smaller window may succeed. final means that no further request will.
	overflow, final bool
}

var (
	truncated = review.Gap{
		Reason: review.Truncated,
		Detail: "The reply hit its token cap before it ended. " +
			"Raise review_max_tokens in orangu.conf, or use another model.",
	}
	cutOffFinding = review.Gap{
		Reason: review.Truncated,
		Detail: "A reply hit its token cap as it reported a fault, and the next one left that fault out. " +
			"Raise review_max_tokens in orangu.conf, or use another model.",
	}
	endlessList = review.Gap{
		Reason: review.Truncated,
		Detail: "The model filled list after list with findings, and may have more. " +
			"Fix some of them and review again, or use another model.",
	}
	stillAsking = review.Gap{
		Reason: review.Truncated,
		Detail: "The model still wanted to look something up after its last chance, and so gave no verdict. " +
			"Review again, or use another model.",
	}
	refused = review.Gap{
		Reason: review.Refused,
		Detail: "The model or its filter refused to answer. Use another model, or review this file yourself.",
	}
	promptCut = review.Gap{
		Reason: review.PromptCut,
		Detail: "The server has not shown that a prompt of this size fits its context window, so the model may have seen only a part. " +
			"Give the server a larger context window, and state it as context_size in orangu.conf.",
	}
	promptTooLarge = review.Gap{
		Reason: review.TooLarge,
		Detail: "One changed line with the review's instructions does not fit the model's context. " +
			"Use a larger context window, shorten AGENTS.md, or " + check.IgnoreAdvice + ".",
	}
)

func malformed(err error) *miss {
	const detail = "The reply was not in the requested format, twice: %v. " +
		"Use a server that enforces response_format, or another model."
	return &miss{gap: review.Gap{Reason: review.Malformed, Detail: fmt.Sprintf(detail, err)}}
}

func unreadFinding(err error) review.Gap {
	const detail = "The model reported a fault in a reply that could not be used (%v), and left it out when asked again. " +
		"Read that reply with --save-prompts DIR, or use a server that enforces response_format, or another model."
	return review.Gap{Reason: review.Malformed, Detail: fmt.Sprintf(detail, err)}
}

func unfinishedReply(finish inference.Finish) review.Gap {
	const detail = "The server did not say that the model ended its reply (finish_reason %q). Check the server's log."
	return review.Gap{Reason: review.Truncated, Detail: fmt.Sprintf(detail, safe.Clip(string(finish), 40))}
}
