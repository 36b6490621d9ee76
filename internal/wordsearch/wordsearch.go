// Package wordsearch finds a word in a text, except where it is part of a longer word.
// Languages differ in which bytes a word may contain, so the caller says that.
package wordsearch

import (
	"iter"
	"strings"
)

// Offsets yields where each occurrence starts. An empty word has none.
func Offsets(text, word string, isWordByte func(byte) bool) iter.Seq[int] {
	isWordAt := func(at int) bool { return at >= 0 && at < len(text) && isWordByte(text[at]) }
	return func(yield func(int) bool) {
		for from := 0; word != ""; {
			found := strings.Index(text[from:], word)
			if found < 0 {
				return
			}
			start := from + found
			from = start + len(word)
			if isWordAt(start-1) || isWordAt(from) {
				continue
			}
			if !yield(start) {
				return
			}
		}
	}
}

// Contains reports whether the word occurs.
func Contains(text, word string, isWordByte func(byte) bool) bool {
	for range Offsets(text, word, isWordByte) {
		return true
	}
	return false
}
