package review

// State is the result of a check, a file or an entire review.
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

// join combines the state so far with the state of one more part. Callers start from Passed.
// Failed outranks Incomplete, and skipped or unexamined parts change nothing.
func join(soFar, part State) State {
	switch {
	case soFar == Failed || part == Failed:
		return Failed
	case part == Passed || part == Skipped || part == Unexamined:
		return soFar
	default:
		return Incomplete
	}
}

// Reason is why a check is incomplete.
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

// IsOutage reports whether the reason is purely a problem with the model's service, which the content
// of a change cannot cause.
func (r Reason) IsOutage() bool { return r == Unreachable || r == RateLimited }

// Gap records that part of a check was not done: Reason says why, and Detail tells the user what to do about it.
// The zero value means that there is no gap.
type Gap struct {
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// with chooses which gap to report when a later gap follows g, which may be zero. The first gap wins, except that an
// outage yields to any other reason: teams may let outages through, so an outage must not hide a different problem.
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
