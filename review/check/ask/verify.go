package ask

import (
	"cmp"
	"context"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/check"
)

const maxReasonBytes = 500

var verifySchema = inference.SchemaOf[verifyReply]("verify")

// verify shows the model the same code again with each weighty claim, if the file gets a second look.
func (e *exchange) verify(ctx context.Context, claims []check.Claim) {
	if !e.reviewer.verifies(e.file) {
		return
	}
	for i, claim := range claims {
		if e.reviewer.options.SecondLook.Reached(claim.Stated()) {
			claims[i].Withdrawn = e.lookAgain(ctx, claim)
		}
	}
}

// lookAgain gives the reason to withdraw a claim, or "". Only a whole reply that says false withdraws one.
func (e *exchange) lookAgain(ctx context.Context, claim check.Claim) string {
	request := e.request(verifyQuestion(claim), &verifySchema)
	reply, miss := e.wholeReply(ctx, &request)
	if miss != nil {
		e.unverified = e.unverified || miss.final
		return ""
	}
	verdict, err := decode[verifyReply](reply.Content)
	if err != nil || verdict.Confirmed == nil || *verdict.Confirmed {
		return ""
	}
	return safe.Clip(cmp.Or(verdict.Reason, "not confirmed"), maxReasonBytes)
}
