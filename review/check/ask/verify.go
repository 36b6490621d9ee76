package ask

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/tuning"
)

const (
	maxReasonBytes = 500
	// For one claim, the model may ask up to maxRounds times for up to maxQueries look-ups.
	maxRounds  = 2
	maxQueries = 3
)

var verifySchema = inference.SchemaOf[verifyReply]("verify")

// verify shows the model the same code again with each weighty claim, if it gets a second look.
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

// lookAgain gives the reason to withdraw a claim, or "". Only a whole reply that says false withdraws one,
// and only if the model has been shown all that it asked for.
func (e *exchange) lookAgain(ctx context.Context, claim check.Claim) (reason string, made []review.LookUp) {
	found := ""
	for round := 0; ; round++ {
		mayLookUp := e.deep && round < maxRounds
		request := e.request(found+verifyQuestion(claim, mayLookUp), &verifySchema)
		reply, miss := e.wholeReply(ctx, &request)
		if miss != nil {
			e.provisional = e.provisional || miss.final
			return "", made
		}
		verdict, err := decode[verifyReply](reply.Content)
		if err != nil {
			return "", made
		}
		wantsMore := e.deep && len(verdict.Queries) > 0
		if !wantsMore && verdict.Confirmed != nil && !*verdict.Confirmed {
			return safe.Clip(cmp.Or(verdict.Reason, "not confirmed"), maxReasonBytes), made
		}
		if !wantsMore || !mayLookUp {
			return "", made
		}
		// What is looked up is in no key of the cache, so the answer would outlive a change to it.
		e.provisional = true
		for _, asked := range verdict.Queries[:min(len(verdict.Queries), maxQueries)] {
			text, record := e.answer(ctx, asked)
			found, made = found+text, append(made, record)
		}
		if slices.ContainsFunc(made, func(record review.LookUp) bool { return record.Failed != "" }) {
			return "", made
		}
	}
}

// answer makes one look-up, and gives what the model is told of it.
func (e *exchange) answer(ctx context.Context, asked query) (string, review.LookUp) {
	const maxLookUpBytes = 4 << 10
	name := safe.Clip(safe.Flat(asked.Name), maxNameBytes)
	record := review.LookUp{Query: review.Query{Kind: review.QueryUses, Name: name}}
	if asked.Kind != review.QueryUses {
		record.Kind = review.QueryDefinition
	}
	pieces, more, err := e.lookUp(ctx, record.Query)
	if err != nil {
		record.Failed = err.Error()
		return "", record
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Your look-up of the %s of %q, which is data:\n", record.Kind, record.Name)
	for _, piece := range pieces {
		if text.Len() > maxLookUpBytes {
			more = true
			break
		}
		text.WriteString(renderRelated(piece))
		record.Found = append(record.Found, piece.Context)
	}
	if more {
		text.WriteString("There may be more.\n")
	}
	if len(pieces) == 0 {
		text.WriteString("None was found. It may still be a field, or be generated, ignored or in a library.\n")
	}
	return text.String() + "\n", record
}
