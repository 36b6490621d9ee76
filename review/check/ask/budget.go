package ask

import (
	"math"
	"unicode"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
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

	// questionBytes allows for the question and the chat template.
	questionBytes        = 400
	uncappedReplyTokens  = 1024
	smallestUsualContext = 2000
)

// budget is how many bytes of the file the next prompt may hold.
func (f *fileReview) budget() int {
	size := f.reviewer.contextSize()
	if size == 0 {
		return max(f.ceiling, minWindowBytes)
	}
	replyTokens := uncappedReplyTokens
	if limit := f.reviewer.options.MaxTokens; limit > 0 {
		replyTokens = 2 * limit
	}
	promptTokens := size - min(replyTokens, size/2)
	room := surelyFittingBytes(promptTokens) - f.reviewer.overhead(f.listing)
	return max(min(room, f.ceiling), minWindowBytes)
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

// cannotFit reports whether a prompt is too long to be worth sending, whatever the tokenizer.
func cannotFit(messages []inference.Message, contextSize int) bool {
	fewest := fewestTokens(messages)
	return fewest > hopelessTokens || contextSize > 0 && fewest > contextSize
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
			if startsWord(last, r) {
				words++
			}
			last = r
		}
	}
	usual := int(float64(sizeOf(messages)) / usualTokenBytes)
	return max(characters/longTokenBytes, min(words, usual))
}

// characterClass groups the characters that tokenizers keep together.
type characterClass int

const (
	blank characterClass = iota
	letter
	digit
	punctuation
)

func classOf(r rune) characterClass {
	switch {
	case r == ' ':
		return blank
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case unicode.IsDigit(r):
		return digit
	}
	return punctuation
}

// startsWord allows for a word that takes one blank or one mark of punctuation before it into its token.
func startsWord(last, r rune) bool {
	if classOf(r) == classOf(last) || classOf(r) == blank {
		return false
	}
	return !unicode.IsLetter(r) || classOf(last) != punctuation
}

// wasCut reports whether the model may have seen only part of the prompt: the
// server counted too few tokens, or just as many as a context holds, or it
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
		// Contexts are round numbers. A count that is one by chance only costs a split.
		return seen >= smallestUsualContext-slack && (nearMultiple(512) || nearMultiple(1000))
	}
}
