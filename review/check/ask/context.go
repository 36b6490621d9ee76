package ask

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/inference"
)

const (
	// smallestWindow is what a server that says nothing is taken to hold, until it has shown more.
	smallestWindow = 2048
	// siblingTokens is by how much two prompts about one listing may differ.
	siblingTokens = 128
)

// contextWindow is what is known of how much of a prompt the server takes in. Some servers cut a long
// prompt and answer as if nothing had happened, so a prompt is sent only if it is known to fit.
//
// A server that has counted some number of tokens in one prompt has held that many, even if it cut the rest.
// So where nothing else tells, a trial does: one long prompt of filler.
//
//	The server                   A prompt is sent if it has at most
//	refuses long prompts         any number of tokens
//	states its window            that many
//	says nothing                 smallestWindow, or what it has shown; a longer one gets a trial first
//	fell short in a trial        the same, and there are no more trials
type contextWindow struct {
	mu sync.Mutex
	// stated is the window in tokens as the server or the user gives it, or 0.
	stated int
	// refuses is set if the server is known to refuse what it cannot hold.
	refuses bool
	// shown is the most tokens that it has counted in one prompt.
	shown int
	// believed is the size of the largest prompt whose count was in keeping with it.
	believed int
	trial    trialResult
	// trying lets one trial answer for all the prompts that wait on it.
	trying sync.Mutex
}

// trialResult is what has become of a prompt of filler.
type trialResult int

const (
	heldSoFar trialResult = iota
	// trialRefused shows that the server does not cut.
	trialRefused
	// trialCut fell short: the server cut it, did not count it, or failed on it.
	trialCut
)

// size is the stated window, or 0.
func (w *contextWindow) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stated
}

// told takes the size that a refusal names, which may be 0.
func (w *contextWindow) told(size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stated = cmp.Or(size, w.stated)
}

// promptTokens allows for a server that counts the prefix which it had cached apart from the rest.
func promptTokens(usage inference.Usage) int {
	if usage.CachedTokens > usage.PromptTokens {
		return usage.CachedTokens + usage.PromptTokens
	}
	return usage.PromptTokens
}

func (w *contextWindow) counted(usage inference.Usage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shown = max(w.shown, promptTokens(usage))
}

// roomForPrompt gives the tokens to plan a prompt for, or 0 while no bound is known.
func (w *contextWindow) roomForPrompt(replyTokens int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	room := w.stated - min(replyTokens, w.stated/2)
	if w.trial != trialCut {
		return room
	}
	// A little less than the limit, since a prompt is planned by its bytes and admitted by its tokens.
	held := w.limit() * 4 / 5
	return min(cmp.Or(room, held), held)
}

// limit is the most that a prompt may have without a trial. The caller holds the lock.
func (w *contextWindow) limit() int {
	assumed := cmp.Or(w.stated, smallestWindow)
	if w.trial == trialCut {
		assumed = min(assumed, smallestWindow)
	}
	return max(assumed, w.shown)
}

// admits reports whether a prompt will be held whole or else refused.
func (w *contextWindow) admits(tokens int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refuses || w.trial == trialRefused || tokens <= w.limit()
}

// believes reports whether the server's count leaves no doubt that it held a prompt which was admitted.
// A low count may only leave out a cached prefix, so by itself it proves nothing.
func (w *contextWindow) believes(messages []inference.Message, usage inference.Usage) bool {
	const slack = 4
	count, fewest, most := promptTokens(usage), fewestTokens(messages), mostTokens(messages)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.stated > 0 && count >= w.stated-slack && count <= w.stated+slack:
		return false
	case count >= fewest:
		w.believed = max(w.believed, most)
		return true
	default:
		isSibling := w.believed > 0 && most <= w.believed+siblingTokens
		return count == 0 || isSibling || most <= w.shown || w.trial == trialRefused
	}
}

// admit gives a miss for a prompt that must not be sent.
func (e *exchange) admit(ctx context.Context, messages []inference.Message) *miss {
	window := &e.reviewer.window
	stated, tokens := window.size(), mostTokens(messages)
	if fewestTokens(messages) > cmp.Or(stated, hopelessTokens) || stated > 0 && !window.admits(tokens) {
		return &miss{gap: promptTooLarge, overflow: true}
	}
	return e.tryUnless(ctx, tokens, func() bool { return window.admits(tokens) })
}

// confirmSeen gives a miss for a reply whose prompt may have been cut.
func (e *exchange) confirmSeen(ctx context.Context, messages []inference.Message, usage inference.Usage) *miss {
	return e.tryUnless(ctx, mostTokens(messages), func() bool { return e.reviewer.window.believes(messages, usage) })
}

// tryUnless settles a doubt about a prompt of this many tokens, with a trial if one can tell more.
func (e *exchange) tryUnless(ctx context.Context, tokens int, settled func() bool) *miss {
	if settled() {
		return nil
	}
	window := &e.reviewer.window
	window.trying.Lock()
	defer window.trying.Unlock()
	// Only the holder of this lock writes the result.
	if !settled() && window.trial == heldSoFar {
		if failure := e.try(ctx, tokens); failure != nil {
			return failure
		}
	}
	if settled() {
		return nil
	}
	return &miss{gap: promptCut, overflow: true}
}

// try sends half as much again as is needed, so that one trial serves for most of a review.
func (e *exchange) try(ctx context.Context, tokens int) *miss {
	const replyTokens = 16
	// The random start keeps any cache from leaving a part out of the count. Each word is one token.
	filler := fmt.Sprintf("%s. Reply with OK.%s", rand.Text(), strings.Repeat(" word", tokens*3/2))
	if gap, halted := e.reviewer.breaker.Halted(ctx); halted {
		return &miss{gap: gap, final: true}
	}
	reply, usage, err := e.reviewer.complete(ctx, inference.Request{
		Label: "window", Messages: []inference.Message{{Role: inference.User, Content: filler}},
		MaxTokens: replyTokens, Lane: e.lane,
	})
	e.usage = e.usage.Plus(usage)
	window := &e.reviewer.window
	window.counted(reply.Usage)
	failure, refused := errors.AsType[*inference.Error](err)
	switch {
	case err == nil && promptTokens(reply.Usage) >= tokens:
	case refused && failure.Fault == inference.FaultOverflow && !failure.AnotherLimit:
		window.told(failure.ContextSize)
		window.conclude(trialRefused)
	case err == nil, refused && !failure.Lasting && slices.Contains(saysNothingOfTheWindow, failure.Fault):
		window.conclude(trialCut)
	default:
		return &miss{gap: e.reviewer.breaker.Failed(ctx, e.number, err), final: true}
	}
	return nil
}

// saysNothingOfTheWindow are the faults that a trial's length alone may cause. Shorter prompts may still do.
var saysNothingOfTheWindow = []inference.Fault{inference.FaultOverflow, inference.FaultServer, inference.FaultTimeout}

func (w *contextWindow) conclude(result trialResult) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trial = result
}
