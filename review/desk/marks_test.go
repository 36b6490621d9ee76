package desk_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/review/desk"
)

func TestCommentsFollowTheirLines(t *testing.T) {
	before := strings.Fields("a } b } c")
	for after, want := range map[string]int{
		"a } b } c": 4, "new new a } b } c": 6, "b } c a }": 2, "a } b edited c": 4, "b edited c": 2, "x y z": 0,
	} {
		marks := desk.FileMarks{Decision: desk.Approve, Digest: "a } b } c"}
		marks.SetComment(desk.Comment{Place: desk.PlaceOf(before, 4), Text: "why?"})
		marks.Follow(after, strings.Fields(after))
		if got := marks.Comments[0].Line; got != want || (marks.Decision == desk.Approve) != (after == "a } b } c") {
			t.Errorf("%s: line %d, want %d; %q", after, got, want, marks.Decision)
		}
	}
}
