package ask

import (
	"math"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// Models lose track in longer listings, however large their context window is.
	maxWindowBytes = 128 << 10
	minWindowBytes = 512
	// Showing all of a longer file costs too many tokens for a few changed lines, so only the lines around the changes
	// are shown. The limit is lower for tests and documents, whose parts are mostly independent.
	maxFullFileBytes      = 56 << 10
	maxFullTestOrDocBytes = 32 << 10
	// maxUnprobedBytes bounds a listing for a server that may truncate prompts and does not report its context size,
	// because each larger size costs a probe (see contextWindow).
	maxUnprobedBytes = 32 << 10

	// Bytes per token: a low estimate for planning what fits in a prompt, and a typical one for charging a request
	// against the token limit.
	shortTokenBytes    = 2.5
	expectedTokenBytes = 3

	// templateBytes allows for the chat template, and for the reminder that is added on a retry.
	templateBytes       = 200
	uncappedReplyTokens = 1024
)

// room returns how many bytes of code fit in the next prompt, given the bytes of its other text.
func (r *reviewer) room(besides int) int {
	replyTokens := uncappedReplyTokens
	if limit := r.options.MaxTokens; limit > 0 {
		replyTokens = 2 * limit
	}
	room := maxWindowBytes
	if r.contextWindow.size() == 0 && !r.options.Profile.RefusesOverflow {
		room = maxUnprobedBytes
	}
	if tokens := r.contextWindow.roomForPrompt(replyTokens); tokens > 0 {
		room = min(room, surelyFittingBytes(tokens)-besides-templateBytes)
	}
	return max(room, minWindowBytes)
}

// maxPromptBytes returns an upper bound on the size of any prompt about a file.
func (r *reviewer) maxPromptBytes(file *check.File) int {
	fullFile := file.Diff.Window(file.Diff.All(), math.MaxInt)
	header, _ := renderHeader(file, fullFile, math.MaxInt)
	return len(r.system) + len(header) + fullFile.Size + len(questionFor(file.Categories)) + templateBytes
}

// windowOf returns the next window of a diff, which starts at the edits in rest. It stays within the smaller limits
// above if all of those edits then fit, and otherwise uses the full budget.
func windowOf(diff *change.Diff, rest change.Span, budget int) change.Window {
	worthwhile := maxFullFileBytes
	if path := diff.Entry.Path(); change.IsDocument(path) || testpath.IsTest(path) {
		worthwhile = maxFullTestOrDocBytes
	}
	if window := diff.Window(rest, min(budget, worthwhile)); window.Edits == rest {
		return window
	}
	return diff.Window(rest, budget)
}

func sizeOf(messages []inference.Message) int {
	size := 0
	for _, message := range messages {
		size += len(message.Content)
	}
	return size
}

// surelyFittingBytes is how much text fits in this many tokens, even if they are short.
func surelyFittingBytes(tokens int) int { return int(float64(tokens) * shortTokenBytes) }

func surelyFits(bytes, contextSize int) bool { return bytes <= surelyFittingBytes(contextSize) }
