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
	// minContextWindow is the context window assumed for a server that reports none, until it has counted a longer prompt.
	minContextWindow = 2048
	// siblingTokens is the most by which two prompts about the same listing are expected to differ.
	siblingTokens = 128
)

// contextWindow is what is known about how long a prompt the server accepts. Some servers silently truncate a long
// prompt and answer anyway, so a prompt is sent only if it is known to fit.
//
// If a server reports N prompt tokens, its context window is at least N, even if it truncated the rest. So when nothing
// else reveals the size, a probe does: one long prompt of filler words.
//
//	The server                   A prompt is sent if its tokens are at most
//	refuses long prompts         any number
//	reports its context window   that size
//	reports nothing              minContextWindow or its largest count; a longer prompt triggers a probe first
//	truncated a probe            the same, but no more probes are sent
type contextWindow struct {
	mu sync.Mutex
	// stated is the context window in tokens according to the server or the user, or 0 if unknown.
	stated int
	// refuses is set if the server is known to reject an overlong prompt instead of truncating it.
	refuses bool
	// shown is the most tokens that the server has counted in one prompt.
	shown int
	// believed is the estimated size of the largest prompt for which the server reported a plausible token count.
	believed int
	probe    probeResult
	// probing is locked during a probe, so that concurrent prompts wait for its result instead of each sending a probe.
	probing sync.Mutex
}

// probeResult is what the probes have revealed about the server.
type probeResult int

const (
	probesFitSoFar probeResult = iota
	// probeRefused means that the server rejected a probe as too long, so it does not truncate.
	probeRefused
	// probeCut means that the server truncated a probe, reported no count for it, or failed on it.
	probeCut
)

// size returns the stated context window, or 0.
func (w *contextWindow) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stated
}

// setStated records the context size named in a server's error. A size of 0 is ignored.
func (w *contextWindow) setStated(size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stated = cmp.Or(size, w.stated)
}

// promptTokens returns a prompt's total tokens, allowing for a server that counts the cached prefix separately.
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

// roomForPrompt returns how many tokens to plan a prompt for, or 0 while no bound is known.
func (w *contextWindow) roomForPrompt(replyTokens int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	room := w.stated - min(replyTokens, w.stated/2)
	if w.probe != probeCut {
		return room
	}
	// A little less than the limit, since a prompt is planned by its bytes and admitted by its tokens.
	usable := w.limit() * 4 / 5
	return min(cmp.Or(room, usable), usable)
}

// limit returns the most tokens that a prompt may have without a probe. The caller holds the lock.
func (w *contextWindow) limit() int {
	assumed := cmp.Or(w.stated, minContextWindow)
	if w.probe == probeCut {
		assumed = min(assumed, minContextWindow)
	}
	return max(assumed, w.shown)
}

// admits reports whether a prompt is safe to send: the server will either read all of it or reject it.
func (w *contextWindow) admits(tokens int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refuses || w.probe == probeRefused || tokens <= w.limit()
}

// believes reports whether the server's token count is consistent with its having read all of an admitted prompt. A
// count that equals the context window suggests truncation. A low count proves nothing by itself, since it may only
// omit a cached prefix.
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
		return count == 0 || isSibling || most <= w.shown || w.probe == probeRefused
	}
}

// admit returns a miss if the prompt is too large or might be truncated, and so must not be sent.
func (e *exchange) admit(ctx context.Context, messages []inference.Message) *miss {
	window := &e.reviewer.contextWindow
	stated, tokens := window.size(), mostTokens(messages)
	if fewestTokens(messages) > cmp.Or(stated, hopelessTokens) || stated > 0 && !window.admits(tokens) {
		return &miss{gap: promptTooLarge, overflow: true}
	}
	return e.probeUnless(ctx, tokens, func() bool { return window.admits(tokens) })
}

// confirmSeen returns a miss if the prompt behind a reply may have been truncated.
func (e *exchange) confirmSeen(ctx context.Context, messages []inference.Message, usage inference.Usage) *miss {
	return e.probeUnless(ctx, mostTokens(messages), func() bool { return e.reviewer.contextWindow.believes(messages, usage) })
}

// probeUnless returns nil if settled reports that a prompt of this many tokens fits. Otherwise it sends a probe, unless
// an earlier probe was conclusive, and calls settled again.
func (e *exchange) probeUnless(ctx context.Context, tokens int, settled func() bool) *miss {
	if settled() {
		return nil
	}
	window := &e.reviewer.contextWindow
	window.probing.Lock()
	defer window.probing.Unlock()
	// The probe's result is written only under this lock, so it is safe to read here.
	if !settled() && window.probe == probesFitSoFar {
		if failure := e.sendProbe(ctx, tokens); failure != nil {
			return failure
		}
	}
	if settled() {
		return nil
	}
	return &miss{gap: promptCut, overflow: true}
}

// sendProbe sends 50% more tokens than are needed, so that one probe is enough for most of a review.
func (e *exchange) sendProbe(ctx context.Context, tokens int) *miss {
	const replyTokens = 16
	// The random start defeats the server's prefix cache, whose tokens might go uncounted. Each word is one token.
	filler := fmt.Sprintf("%s. Reply with OK.%s", rand.Text(), strings.Repeat(" word", tokens*3/2))
	if gap, halted := e.reviewer.breaker.Halted(ctx); halted {
		return &miss{gap: gap, final: true}
	}
	reply, usage, err := e.reviewer.complete(ctx, inference.Request{
		Label: "window", Messages: []inference.Message{{Role: inference.User, Content: filler}},
		MaxTokens: replyTokens, Lane: e.lane,
	})
	e.usage = e.usage.Plus(usage)
	window := &e.reviewer.contextWindow
	window.counted(reply.Usage)
	failure, refused := errors.AsType[*inference.Error](err)
	switch {
	case err == nil && promptTokens(reply.Usage) >= tokens:
	case refused && failure.Fault == inference.FaultOverflow && !failure.AnotherLimit:
		window.setStated(failure.ContextSize)
		window.conclude(probeRefused)
	case err == nil, refused && !failure.Lasting && slices.Contains(faultsOfLongPrompts, failure.Fault):
		window.conclude(probeCut)
	default:
		return &miss{gap: e.reviewer.breaker.Failed(ctx, e.number, err), final: true}
	}
	return nil
}

// faultsOfLongPrompts are the failures that a probe's length alone may cause. Shorter prompts may still work.
var faultsOfLongPrompts = []inference.Fault{inference.FaultOverflow, inference.FaultServer, inference.FaultTimeout}

func (w *contextWindow) conclude(result probeResult) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.probe = result
}
