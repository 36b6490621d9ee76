package ask

import (
	"math"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

const (
	// Models lose track in longer listings, whatever their context.
	maxWindowBytes = 32 << 10
	minWindowBytes = 512

	// A window is planned as if tokens were this short.
	shortTokenBytes = 2.5

	// questionBytes allows for the question and the chat template.
	questionBytes       = 400
	uncappedReplyTokens = 1024
)

// budget is how many bytes of the file the next prompt may hold.
func (f *fileReview) budget() int {
	replyTokens := uncappedReplyTokens
	if limit := f.reviewer.options.MaxTokens; limit > 0 {
		replyTokens = 2 * limit
	}
	room := f.ceiling
	if tokens := f.reviewer.window.roomForPrompt(replyTokens); tokens > 0 {
		room = min(room, surelyFittingBytes(tokens)-f.reviewer.overhead(f.listing))
	}
	return max(room, minWindowBytes)
}

// overhead bounds the bytes of a prompt that are not the file's lines.
func (r *reviewer) overhead(listing listing) int {
	return len(r.system) + len(listing.header) + questionBytes
}

// wholePromptBytes bounds the size of any prompt about a file that is shown no related code.
func (r *reviewer) wholePromptBytes(file *check.File) int {
	whole := file.Diff.Window(file.Diff.All(), math.MaxInt)
	return whole.Size + r.overhead(newListing(file.Diff, file.Instructions))
}

// splittable reports whether a smaller window can be had from the same first edit.
func splittable(diff *change.Diff, window change.Window) bool {
	if window.Size <= minWindowBytes {
		return false
	}
	half := diff.Window(window.Edits, max(window.Size/2, minWindowBytes))
	return half.Size < window.Size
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
