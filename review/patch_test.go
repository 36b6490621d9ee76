package review_test

import (
	"errors"
	"testing"

	"github.com/orangu/orangu/review"
)

func TestPatchFollowsLinesThatHaveMovedAndNeverGuesses(t *testing.T) {
	edits := []review.Edit{{Line: 2, Old: "b\n", New: "x\ny\n"}}
	for text, want := range map[string]string{
		"a\nb\n":           "a\nx\ny\n",
		"b\nb\n":           "b\nx\ny\n",
		"a\nc\nb":          "a\nc\nx\ny\n",
		"\uFEFFb\r\na\r\n": "\uFEFFx\r\ny\r\na\r\n",
		"b\na\nb\n":        "",
		"a\nc\n":           "",
	} {
		got, err := review.Patch(text, edits)
		if got != want || errors.Is(err, review.ErrStaleFix) != (want == "") {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}
