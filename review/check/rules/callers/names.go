package callers

import (
	"index/suffixarray"
	"iter"
	"strings"
	"unicode"
)

// nameSet is a set of names, without their owners.
type nameSet map[string]bool

// lostNamesOf returns the names of all the lost definitions.
func lostNamesOf(losses []*loss) nameSet {
	set := nameSet{}
	for _, lost := range losses {
		for _, d := range lost.definitions {
			set[d.name] = true
		}
	}
	return set
}

// in yields each word of a text that is in the set. Its time does not depend on the size of the set.
func (s nameSet) in(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, isOutsideName) {
			if s[word] && !yield(word) {
				return
			}
		}
	}
}

// isMentionedIn reports whether the text contains a name from the set. This cheap test avoids parsing most files.
func (s nameSet) isMentionedIn(text string) bool {
	for range s.in(text) {
		return true
	}
	return false
}

func isOutsideName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_' && r != '$'
}

// mentionedIn returns a function that reports whether the text contains a definition's name, even within a word. It
// indexes the text, since a file may have thousands of definitions to look for.
func mentionedIn(text string) func(definition) bool {
	index := suffixarray.New([]byte(text))
	return func(d definition) bool { return len(index.Lookup([]byte(d.name), 1)) > 0 }
}
