package repair

// This file offers the lines that a change has removed as a repair, since putting them back may be the fix.

import (
	"context"
	"slices"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

// leastRestoringGap is the gap (see repair.gap) above which restoring removed lines counts as a repair.
const leastRestoringGap = -8

// restorations proposes undoing each small removal, and each small replacement that surprised the model. It scores the
// code with and without the removed lines.
func (w *windowReview) restorations(ctx context.Context, readings []*reading) ([]repair, error) {
	var undoings []repair
	var requests []inference.Continuation
	for _, r := range readings {
		for _, p := range r.pieces {
			undo := repair{edit: p.undoing(), reading: r, restores: true}
			// A pure removal needs no surprise: the window may have no code after it that could have surprised the model.
			if !p.isEntireBlock || len(p.removed) == 0 || p.added.Len() > 0 && !w.isSurprising(r, p) {
				continue
			}
			if _, isCandidate := w.candidate(undo); !isCandidate {
				continue
			}
			lead := leadStart(w.file.lines, p.added.From, w.window.shown.From)
			restored := w.reply(undo.apply(w.file.lines[:p.added.To]), change.Span{From: lead, To: undo.result().To})
			undoings = append(undoings, undo)
			requests = append(requests,
				inference.Continuation{Messages: w.question, Text: r.reply.text, Spans: []inference.Span{r.reply.span(p.added)}},
				inference.Continuation{Messages: w.question, Text: restored.text, Spans: []inference.Span{restored.span(undo.result())}},
			)
		}
	}
	results, err := w.model.score(ctx, "restore", requests)
	if err != nil {
		return nil, err
	}
	for i := range undoings {
		written, restored := 2*i, 2*i+1
		undoings[i].gap = total(results[restored].Tokens) - sum(results[written].Tokens, requests[written].Spans[0])
	}
	return slices.DeleteFunc(undoings, func(undo repair) bool { return undo.gap <= leastRestoringGap }), nil
}

// isSurprising reports whether a surprise lies in a piece's lines, or in the first line below them that is not blank.
func (w *windowReview) isSurprising(r *reading, p piece) bool {
	span := w.code.span(change.Span{From: p.added.From, To: endOfNextLine(w.file, p.added.To, r.lines.To)})
	return slices.ContainsFunc(r.surprises, func(token inference.Span) bool {
		return token.End > span.Start && token.Start < span.End
	})
}
