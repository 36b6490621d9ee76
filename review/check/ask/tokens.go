package ask

// Tokenizers differ, and a server seldom lends us its own. So a prompt's tokens are known only between two bounds.

import (
	"unicode"
	"unicode/utf8"

	"github.com/orangu/orangu/inference"
)

const (
	usualTokenBytes = 4.5
	longTokenBytes  = 6
	// turnTokens allows for what a chat template puts around a message.
	turnTokens = 16
)

// mostTokens is more than the tokenizers in use make of these messages. It counts a token for every three
// letters or four blanks in a row, for each digit and mark, and for each byte of any other character.
func mostTokens(messages []inference.Message) (tokens int) {
	for _, message := range messages {
		tokens += turnTokens
		letters, blanks := 0, 0
		for _, r := range message.Content {
			switch {
			case r == ' ':
				letters = 0
				blanks++
				// The first blank joins the word after it.
				if blanks%4 == 2 {
					tokens++
				}
			case r < utf8.RuneSelf && unicode.IsLetter(r):
				if letters%3 == 0 || unicode.IsUpper(r) {
					tokens++
					letters = 0
				}
				letters++
				blanks = 0
			default:
				tokens += utf8.RuneLen(r)
				letters, blanks = 0, 0
			}
		}
	}
	return tokens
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
