package wordsearch_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/internal/wordsearch"
)

func TestAWordIsFoundOnlyByItself(t *testing.T) {
	isLetter := func(b byte) bool { return 'a' <= b && b <= 'z' }
	for _, test := range []struct {
		text, word string
		want       []int
	}{
		{"save saved unsave (save)", "save", []int{0, 19}},
		{"$save", "save", []int{1}},
		{"saved", "save", nil},
		{"a b", "", nil},
	} {
		got := slices.Collect(wordsearch.Offsets(test.text, test.word, isLetter))
		contains := wordsearch.Contains(test.text, test.word, isLetter)
		if !slices.Equal(got, test.want) || contains != (test.want != nil) {
			t.Errorf("%q in %q: offsets %v, contained %v", test.word, test.text, got, contains)
		}
	}
}
