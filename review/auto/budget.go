package auto

import (
	"math/bits"
	"unicode"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

const (
	// Models lose track in longer listings, whatever their context.
	maxWindowBytes = 32 << 10
	minWindowBytes = 512

	// Tokenizers differ, so each estimate errs on its own safe side: a window
	// is planned as if tokens were short, and a prompt is called cut or
	// hopeless only if it would be so with very long ones.
	shortTokenBytes = 2.5
	longTokenBytes  = 6

	uncappedReplyTokens = 1024
	smallestUsualWindow = 2048
)

// budget is how many bytes of the file the next prompt may hold.
func (f *fileReview) budget() int {
	budget := f.ceiling
	if size := f.contextSize(); size > 0 {
		reply := uncappedReplyTokens
		if f.MaxTokens > 0 {
			reply = 2 * f.MaxTokens
		}
		budget = min(budget, int(float64(size-min(reply, size/2))*shortTokenBytes)-f.prompt.overhead())
	}
	return max(budget, minWindowBytes)
}

// splittable reports whether a smaller window can be had from the same first edit.
func (f *fileReview) splittable(window change.Window) bool {
	return window.Size > minWindowBytes && f.diff.Window(window.Edits, max(window.Size/2, minWindowBytes)).Size < window.Size
}

// fewestTokens is a bound below which no tokenizer gets for these messages.
// Runs of blanks or of one character count once, since they can be one token.
func fewestTokens(messages []inference.Message) int {
	size := 0
	for _, message := range messages {
		var last rune
		for _, r := range message.Content {
			if unicode.IsSpace(r) {
				r = ' '
			}
			if r != last {
				size++
			}
			last = r
		}
	}
	return size / longTokenBytes
}

// wasCut reports whether the server's own count shows that the model saw only
// part of the prompt: far too few tokens, or just as many as a window holds.
func wasCut(messages []inference.Message, usage inference.Usage, contextSize int) bool {
	const slack = 4
	seen := usage.PromptTokens
	switch {
	case seen == 0:
		return false
	case seen < fewestTokens(messages):
		return true
	case contextSize > 0:
		return seen >= contextSize-slack && seen <= contextSize+slack
	default:
		usualWindow := 1 << (bits.Len(uint(seen+slack)) - 1)
		return usualWindow >= smallestUsualWindow && seen <= usualWindow
	}
}
