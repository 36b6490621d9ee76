package auto

import (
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
	usualTokenBytes = 4.5
	longTokenBytes  = 6

	uncappedReplyTokens = 1024
	smallestUsualWindow = 2000
)

// budget is how many bytes of the file the next prompt may hold.
func (f *fileReview) budget() int {
	budget := f.ceiling
	if size := f.contextSize(); size > 0 {
		reply := uncappedReplyTokens
		if f.MaxTokens > 0 {
			reply = 2 * f.MaxTokens
		}
		budget = min(budget, int(float64(size-min(reply, size/2))*shortTokenBytes)-f.prompt.overhead()-len(f.Techniques.system()))
	}
	return max(budget, minWindowBytes)
}

// splittable reports whether a smaller window can be had from the same first edit.
func (f *fileReview) splittable(window change.Window) bool {
	return window.Size > minWindowBytes && f.diff.Window(window.Edits, max(window.Size/2, minWindowBytes)).Size < window.Size
}

func sizeOf(messages []inference.Message) int {
	size := 0
	for _, message := range messages {
		size += len(message.Content)
	}
	return size
}

// surelyFits reports whether a prompt of this size fits a context, even in short tokens.
func surelyFits(size, contextSize int) bool {
	return float64(size) <= float64(contextSize)*shortTokenBytes
}

// fewestTokens is a bound below which no tokenizer gets for these messages. It
// takes the better of two: no token spans two words, and few are longer than
// six characters once runs of one character count as one.
func fewestTokens(messages []inference.Message) int {
	words, characters := 0, 0
	for _, message := range messages {
		last := ' '
		for _, r := range message.Content {
			if unicode.IsSpace(r) {
				r = ' '
			}
			if r != last {
				characters++
			}
			// A word may take one blank or one mark before it into its token.
			if kindOf(r) != kindOf(last) && r != ' ' && (!unicode.IsLetter(r) || kindOf(last) != '.') {
				words++
			}
			last = r
		}
	}
	return max(characters/longTokenBytes, min(words, int(float64(sizeOf(messages))/usualTokenBytes)))
}

func kindOf(r rune) rune {
	switch {
	case r == ' ':
		return ' '
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return 'a'
	case unicode.IsDigit(r):
		return '0'
	}
	return '.'
}

// wasCut reports whether the model may have seen only part of the prompt: the
// server counted too few tokens, or just as many as a window holds, or it
// counted none of a prompt that might not fit.
func wasCut(messages []inference.Message, usage inference.Usage, contextSize int) bool {
	const slack = 4
	seen := usage.PromptTokens
	nearMultiple := func(unit int) bool { return (seen+slack)%unit <= 2*slack }
	switch {
	case seen == 0:
		return contextSize > 0 && !surelyFits(sizeOf(messages), contextSize)
	case seen < fewestTokens(messages):
		return true
	case contextSize > 0:
		return seen >= contextSize-slack && seen <= contextSize+slack
	default:
		// Windows are round numbers. A count that is one by chance only costs a split.
		return seen >= smallestUsualWindow-slack && (nearMultiple(512) || nearMultiple(1000))
	}
}
