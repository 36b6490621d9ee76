package callers

import (
	"index/suffixarray"
	"iter"
	"strings"
	"unicode"
)

// nameSet holds names without their owners.
type nameSet map[string]bool

// lostNamesOf gives the name of each definition that any of the files has lost.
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

// isMentionedIn spares the parsing of most files.
func (s nameSet) isMentionedIn(text string) bool {
	for range s.in(text) {
		return true
	}
	return false
}

func isOutsideName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_' && r != '$'
}

// spelledIn gives a test of whether a text holds a definition's name, even within a word.
// It indexes the text, since a file may have thousands of definitions to look for.
func spelledIn(text string) func(definition) bool {
	index := suffixarray.New([]byte(text))
	return func(d definition) bool { return len(index.Lookup([]byte(d.name), 1)) > 0 }
}
