package ask

import (
	"math"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// Models lose track in longer listings, whatever their context.
	maxWindowBytes = 128 << 10
	minWindowBytes = 512
	// A longer file is not worth its tokens for a few changed lines, so it is shown in stretches around them.
	// That comes sooner for tests and documents, whose parts mostly stand by themselves.
	maxWholeFileBytes  = 56 << 10
	maxWholeLooseBytes = 32 << 10
	// A server that may cut a prompt has to show that it holds each size, at the cost of a trial.
	maxUntriedBytes = 32 << 10

	// A window is planned as if tokens were this short, and a request is charged as if they were of the other size.
	shortTokenBytes    = 2.5
	expectedTokenBytes = 3

	// templateBytes allows for the chat template, and for a reminder.
	templateBytes       = 200
	uncappedReplyTokens = 1024
)

// room is how many bytes of code the next prompt may hold, beside so many of other text.
func (r *reviewer) room(besides int) int {
	replyTokens := uncappedReplyTokens
	if limit := r.options.MaxTokens; limit > 0 {
		replyTokens = 2 * limit
	}
	room := maxWindowBytes
	if r.window.size() == 0 && !r.options.Profile.RefusesOverflow {
		room = maxUntriedBytes
	}
	if tokens := r.window.roomForPrompt(replyTokens); tokens > 0 {
		room = min(room, surelyFittingBytes(tokens)-besides-templateBytes)
	}
	return max(room, minWindowBytes)
}

// wholePromptBytes bounds the size of any prompt about a file.
func (r *reviewer) wholePromptBytes(file *check.File) int {
	whole := file.Diff.Window(file.Diff.All(), math.MaxInt)
	header, _ := renderHeader(file, whole, math.MaxInt)
	return len(r.system) + len(header) + whole.Size + len(questionFor(file.Categories)) + templateBytes
}

// windowOf gives as much of a file as is worth showing with the rest of its edits.
func windowOf(diff *change.Diff, rest change.Span, budget int) change.Window {
	worthwhile := maxWholeFileBytes
	if path := diff.Entry.Path(); change.IsDocument(path) || testpath.IsTest(path) {
		worthwhile = maxWholeLooseBytes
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
