package review

// State is how a check, a file or a whole review stands.
type State string

// The states. Only a check can be Pending. A file or a change check can be Skipped,
// and a category of a file or a change check can be Unexamined.
const (
	Pending    State = "pending"
	Passed     State = "passed"
	Failed     State = "failed"
	Incomplete State = "incomplete"
	Skipped    State = "skipped"
	Unexamined State = "unexamined"
)

// join folds one more part into the state of a whole that began as Passed.
func join(whole, part State) State {
	switch {
	case whole == Failed || part == Failed:
		return Failed
	case part == Passed || part == Skipped || part == Unexamined:
		return whole
	default:
		return Incomplete
	}
}

// Reason is why a check did not get a whole answer.
type Reason string

// The reasons for a gap.
const (
	Truncated    Reason = "truncated"
	Malformed    Reason = "malformed"
	Refused      Reason = "refused"
	TooLarge     Reason = "too_large"
	TooManyFiles Reason = "too_many_files"
	PromptCut    Reason = "prompt_cut"
	Unreadable   Reason = "unreadable"
	Timeout      Reason = "timeout"
	Unreachable  Reason = "unreachable"
	RateLimited  Reason = "rate_limited"
	OverLimit    Reason = "over_limit"
	Unauthorized Reason = "unauthorized"
	UnknownModel Reason = "unknown_model"
	ServerError  Reason = "server_error"
	Cancelled    Reason = "cancelled"
	NotReviewed  Reason = "not_reviewed"
	BelowMinimum Reason = "below_minimum"
	MissingShard Reason = "missing_shard"
	CheckerError Reason = "checker_error"
	TokenLimit   Reason = "token_limit"
	Unavailable  Reason = "unavailable"
	// SkippedByPolicy is for a pull request that policy keeps a pipeline from reviewing, such as a draft.
	SkippedByPolicy Reason = "skipped_by_policy"
)

// Reasons lists every reason.
func Reasons() []Reason {
	return []Reason{
		Truncated, Malformed, Refused, TooLarge, TooManyFiles, PromptCut, Unreadable, Timeout, Unreachable,
		RateLimited, Unauthorized, UnknownModel, ServerError, Cancelled, NotReviewed, MissingShard, BelowMinimum,
		CheckerError, TokenLimit, Unavailable, OverLimit, SkippedByPolicy,
	}
}

// IsOutage reports whether the reason lies with the service alone, so that no
// content of a change can bring it about.
func (r Reason) IsOutage() bool { return r == Unreachable || r == RateLimited }

// Gap is the part of a check that was not done, and what to do about it.
type Gap struct {
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// with gives the gap that stands for this one, which may be none, and a later one.
func (g Gap) with(later Gap) Gap {
	if later.Reason == "" {
		later = notReviewed
	}
	if g.Reason == "" || g.Reason.IsOutage() && !later.Reason.IsOutage() {
		return later
	}
	return g
}

var notReviewed = Gap{NotReviewed, "Not every changed line was reviewed. Run the review again."}
