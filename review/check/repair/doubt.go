package repair

// This file asks the model for a fix, at the few places that have surprised it.

import (
	"cmp"
	"context"
	"slices"

	"github.com/orangu/orangu/inference"
)

const (
	// A token is doubted if its gap (see doubt.gap) is above leastGap. Only the maxDoubts largest of a window are followed.
	leastGap  = -1
	maxDoubts = 3
)

// A doubt is a place where the model, rewriting the code to fix a bug, might well have written another token.
type doubt struct {
	reading *reading
	// offset is where the other token would start, in the reading's reply.
	offset int
	other  inference.Alternative
	// gap is the log-probability of the other token minus that of the real one.
	gap float64
}

// doubts tells the model that the code has a bug, and scores each passage that has a surprise as if it were the model's
// rewrite. Most surprises are only things that it could not have guessed, such as names; with the code now in its
// prompt, it copies those confidently. The server computes a passage only as far as its last surprise.
func (w *windowReview) doubts(ctx context.Context, readings []*reading) ([]doubt, error) {
	readings = slices.DeleteFunc(slices.Clone(readings), func(r *reading) bool { return len(r.surprises) == 0 })
	requests := make([]inference.Continuation, len(readings))
	for i, r := range readings {
		requests[i] = inference.Continuation{Messages: w.question, Text: r.reply.text, Alternatives: alternatives}
		for _, token := range r.surprises {
			requests[i].Spans = addSpan(requests[i].Spans, w.code.moved(token, r.reply))
		}
	}
	results, err := w.model.score(ctx, "doubt", requests)
	if err != nil {
		return nil, err
	}
	var doubts []doubt
	for i, r := range readings {
		for _, token := range results[i].Tokens {
			other, found := w.rival(r.passage, r.reply, token)
			if gap := other.LogProb - token.LogProb; found && gap > leastGap {
				doubts = append(doubts, doubt{r, token.Start, other, gap})
			}
		}
	}
	return largest(doubts), nil
}

// largest keeps the doubts with the largest gaps. It returns them from the bottom of the file upwards, the order in
// which the server can reuse the most of its cache.
func largest(doubts []doubt) []doubt {
	slices.SortStableFunc(doubts, func(a, b doubt) int { return cmp.Compare(b.gap, a.gap) })
	doubts = doubts[:min(len(doubts), maxDoubts)]
	slices.SortStableFunc(doubts, func(a, b doubt) int {
		return cmp.Or(cmp.Compare(b.reading.lines.From, a.reading.lines.From), cmp.Compare(b.offset, a.offset))
	})
	return doubts
}
