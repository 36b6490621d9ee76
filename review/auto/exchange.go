package auto

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

const (
	capGrowth = 4
	// No prompt beyond this goes to a server whose window is unknown.
	hopelessTokens = 128 << 10
)

// answer is what the model said about one window under one category.
type answer struct {
	claims []claim
	// crowded is set when the list was full and no more was asked for.
	crowded bool
	// miss, when set, says why the claims are not the whole answer.
	miss *miss
}

// miss is a question that got no usable reply.
type miss struct {
	gap review.Gap
	// overflow means that a smaller window may do, and final that no other window will.
	overflow, final bool
}

// exchange is the requests about one window under one category.
type exchange struct {
	*fileReview
	category change.Category
	prefix   string
	usage    review.Usage
}

func (e *exchange) answer(ctx context.Context) answer {
	ask := question(e.category)
	first, miss := e.ask(ctx, ask, mustExplainFailure)
	if miss != nil || len(first) < MaxFindings {
		return answer{claims: first, miss: miss}
	}
	if e.anyBlocks(first, e.category) {
		return answer{claims: first, crowded: true}
	}
	// Small findings must not crowd out a grave one.
	others, miss := e.ask(ctx, ask+askForOthers(first), mayFailBare)
	return answer{claims: append(first, others...), miss: miss}
}

// ask gets one valid reply. It asks again once with a larger cap if the reply
// is cut off, and once with a reminder if it is out of form.
func (e *exchange) ask(ctx context.Context, question string, rule verdictRule) ([]claim, *miss) {
	limit, reminded := e.MaxTokens, false
	for {
		reply, miss := e.wholeReply(ctx, question, &limit, &e.schema)
		if miss != nil {
			return nil, miss
		}
		claims, err := parseFindings(reply.Content, rule)
		if err == nil {
			applyOdds(claims, reply.Odds)
			for i := range claims {
				claims[i].mendLine(e.diff.Lines)
			}
			e.verify(ctx, claims)
			return claims, nil
		}
		if reminded {
			return nil, malformed(err)
		}
		question, reminded = question+reminder(err), true
	}
}

// wholeReply gets a reply that the model ended by itself, on a prompt that it
// saw in full. It raises limit if that is what it takes.
func (e *exchange) wholeReply(ctx context.Context, question string, limit *int, schema *inference.Schema) (inference.Reply, *miss) {
	messages := e.Techniques.conversation(e.prefix + question)
	if window := e.contextSize(); fewestTokens(messages) > hopelessTokens || window > 0 && fewestTokens(messages) > window {
		return inference.Reply{}, &miss{gap: promptTooLarge, overflow: true}
	}
	for {
		raised := *limit != e.MaxTokens
		reply, failure := e.send(ctx, inference.Request{Messages: messages, MaxTokens: *limit, Schema: schema, Odds: e.Techniques.has(Odds)})
		switch {
		case failure != nil && failure.overflow && raised:
			return inference.Reply{}, &miss{gap: truncated, overflow: true}
		case failure != nil:
			return inference.Reply{}, failure
		case wasCut(messages, reply.Usage, e.contextSize()):
			return inference.Reply{}, &miss{gap: promptCut, overflow: true}
		case reply.Refusal != "" || reply.Finish == inference.FinishFiltered:
			return inference.Reply{}, &miss{gap: refused}
		case reply.Finish == inference.FinishStop:
			return reply, nil
		case reply.Finish != inference.FinishLength:
			return inference.Reply{}, &miss{gap: unfinishedReply(reply.Finish)}
		}
		room := *limit * capGrowth
		if window := e.contextSize(); window > 0 && reply.Usage.PromptTokens > 0 {
			room = min(room, window-reply.Usage.PromptTokens-1)
		}
		if raised || room <= *limit {
			return inference.Reply{}, &miss{gap: truncated, overflow: !raised && *limit > 0}
		}
		*limit = room
	}
}

// send makes one request, unless the review has been cancelled or halted.
func (e *exchange) send(ctx context.Context, request inference.Request) (inference.Reply, *miss) {
	if gap, halted := e.breaker.halted(); halted {
		return inference.Reply{}, &miss{gap: gap, final: true}
	}
	if ctx.Err() != nil {
		return inference.Reply{}, &miss{gap: gapFor(ctx, ctx.Err()), final: true}
	}
	e.emit(Asking{Index: e.index, Category: e.category})
	request.Label, request.Lane = label(e.index, e.diff.Entry.Path(), e.category), e.lane
	reply, usage, err := e.complete(ctx, request)
	e.usage = e.usage.Plus(usage)
	if err == nil {
		e.breaker.succeeded()
		return reply, nil
	}
	gap := gapFor(ctx, err)
	failure, isFault := errors.AsType[*inference.Error](err)
	switch {
	case isFault && failure.Fault == inference.FaultOverflow:
		if failure.ContextSize > 0 {
			e.learnedContext.Store(int64(failure.ContextSize))
		}
		return reply, &miss{gap: gap, overflow: true}
	case isFault && !failure.Lasting:
		e.breaker.failed(e.index, gap)
	default:
		e.breaker.halt(gap)
	}
	return reply, &miss{gap: gap, final: true}
}

// complete is Model.Complete with its cost.
func (r *run) complete(ctx context.Context, request inference.Request) (inference.Reply, review.Usage, error) {
	started := time.Now()
	reply, err := r.Model.Complete(ctx, request)
	reply.Content = strings.TrimSpace(reply.Content)
	return reply, review.Usage{
		Requests:         1,
		PromptTokens:     reply.Usage.PromptTokens,
		CachedTokens:     reply.Usage.CachedTokens,
		CompletionTokens: reply.Usage.CompletionTokens,
		Seconds:          time.Since(started).Round(time.Millisecond).Seconds(),
	}, err
}
