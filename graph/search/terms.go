package search

import (
	"hash/crc32"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// Words yields the start and end of each word, with identifiers split:
// parseHTTPHeader_v2 is parse, HTTP, Header, v and 2.
func Words(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start, previousAt := -1, 0
		var previous, beforeThat rune
		for at, r := range text + " " {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			cut := -1
			switch {
			case start < 0:
			case !inWord || unicode.IsDigit(r) != unicode.IsDigit(previous) || isUnspaced(r) != isUnspaced(previous) ||
				unicode.IsUpper(r) && unicode.IsLower(previous):
				cut = at
			case unicode.IsLower(r) && unicode.IsUpper(previous) && unicode.IsUpper(beforeThat):
				cut = previousAt
			}
			if cut > start && !yield(start, cut) {
				return
			}
			switch {
			case !inWord:
				start = -1
			case start < 0:
				start = at
			case cut >= 0:
				start = cut
			}
			beforeThat, previous, previousAt = previous, r, at
		}
	}
}

// isUnspaced reports whether r is Chinese, Japanese or Korean. In these scripts, spaces do not mark the ends of words:
// there are no spaces, or endings are attached to the word.
func isUnspaced(r rune) bool {
	const firstOfThem, longVowel = 0x1100, 'ー'
	return r >= firstOfThem && (r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

// pieces yields the start and end of each searchable piece. A piece is a word or, in a script without spaces, each
// character and each pair of adjacent characters.
func pieces(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := range Words(text) {
			if first, _ := utf8.DecodeRuneInString(text[start:]); !isUnspaced(first) {
				if !yield(start, end) {
					return
				}
				continue
			}
			previous := -1
			for offset, r := range text[start:end] {
				at, next := start+offset, start+offset+utf8.RuneLen(r)
				if previous >= 0 && !yield(previous, next) || !yield(at, next) {
					return
				}
				previous = at
			}
		}
	}
}

func spaced(text string) string {
	var words []string
	for start, end := range Words(text) {
		words = append(words, strings.ToLower(text[start:end]))
	}
	return strings.Join(words, " ")
}

// term is a stemmed word's hash.
type term = uint32

// stemmer caches the term of each word, since code repeats the same few words.
type stemmer map[string]term

func (s stemmer) term(word string) term {
	found, ok := s[word]
	if !ok {
		found = crc32.ChecksumIEEE([]byte(english.Stem(strings.ToLower(word), true)))
		s[strings.Clone(word)] = found
	}
	return found
}

func (s stemmer) terms(text string) (terms []term) {
	for start, end := range pieces(text) {
		terms = append(terms, s.term(text[start:end]))
	}
	return terms
}

// queryTerms leaves out words such as "where" and "the", unless they are all there is.
func queryTerms(query string) []term {
	words := strings.Fields(spaced(query))
	if meaningful := slices.DeleteFunc(slices.Clone(words), english.IsStopWord); len(meaningful) > 0 {
		words = meaningful
	}
	return slices.Compact(slices.Sorted(slices.Values(stemmer{}.terms(strings.Join(words, " ")))))
}

// counted returns a flat list of (term, count) pairs, sorted by term.
func counted(terms []term) (counts []uint32) {
	slices.Sort(terms)
	for i, t := range terms {
		if i == 0 || t != terms[i-1] {
			counts = append(counts, t, 0)
		}
		counts[len(counts)-1]++
	}
	return counts
}
