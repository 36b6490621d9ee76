package ask

// Tokenizers differ, and a server seldom exposes its own. So this file estimates an upper and a lower bound on a
// prompt's tokens.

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

// mostTokens returns an upper bound on the messages' tokens under common tokenizers. It counts a token for every three
// letters or four spaces in a row, for each digit and punctuation mark, and for each byte of any other character.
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

// fewestTokens returns a lower bound on the messages' tokens. It is the larger of two bounds: no token spans two words,
// and few tokens are longer than six characters once a run of the same character counts as one.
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

// startsWord reports whether r starts a new word after last. A single space or punctuation mark before a word belongs
// to that word, since tokenizers often merge them.
func startsWord(last, r rune) bool {
	if classOf(r) == classOf(last) || classOf(r) == blank {
		return false
	}
	return !unicode.IsLetter(r) || classOf(last) != punctuation
}
