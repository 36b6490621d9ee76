package ask

import (
	"cmp"
	"context"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/tuning"
)

const (
	maxReasonBytes = 500
	// For one claim, the model may ask up to maxRounds times for look-ups.
	maxRounds = 2
)

var verifySchema = inference.SchemaOf[verifyReply]("verify")

// verify asks the model to confirm each claim that reaches the SecondLook threshold, showing it the same code again. It
// runs only in a deep review or under the technique Verify.
func (e *exchange) verify(ctx context.Context, claims []check.Claim) {
	if !e.deep && !e.reviewer.options.Techniques.Has(tuning.Verify) {
		return
	}
	for i, claim := range claims {
		if e.reviewer.options.SecondLook.Reached(claim.Stated()) {
			claims[i].Withdrawn, claims[i].LookUps = e.lookAgain(ctx, claim)
		}
	}
}

// lookAgain returns the reason to withdraw a claim, or "". A claim is withdrawn only by a complete reply with
// "confirmed": false, and only if every look-up that the model asked for succeeded.
func (e *exchange) lookAgain(ctx context.Context, claim check.Claim) (reason string, made []review.LookUp) {
	found := ""
	for round := 0; ; round++ {
		mayLookUp := e.deep && round < maxRounds
		request := e.request(found+verifyQuestion(claim, mayLookUp), &verifySchema)
		reply, miss := e.completeReply(ctx, &request)
		if miss != nil {
			e.provisional = e.provisional || miss.final
			return "", made
		}
		verdict, err := decodeReply[verifyReply](reply.Reply)
		if err != nil {
			return "", made
		}
		wantsMore := e.deep && len(verdict.Queries) > 0
		if !wantsMore {
			return verdict.withdrawal(), made
		}
		if !mayLookUp {
			return "", made
		}
		// The cache key does not include look-up results, so a cached answer would go stale when that code changed.
		e.provisional = true
		text, records := LookUp(ctx, e.lookUp, verdict.Queries)
		found, made = found+text, append(made, records...)
		if slices.ContainsFunc(made, func(record review.LookUp) bool { return record.Failed != "" }) {
			return "", made
		}
	}
}

// withdrawal returns the reply's reason if it says "confirmed": false, and otherwise "".
func (v verifyReply) withdrawal() string {
	if v.Confirmed == nil || *v.Confirmed {
		return ""
	}
	return safe.Clip(cmp.Or(v.Reason, "not confirmed"), maxReasonBytes)
}
