package git_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/git"
)

func TestOnlyLinesWithinOneHunkAreAnchored(t *testing.T) {
	var text strings.Builder
	for line := range 20 {
		fmt.Fprintln(&text, line+1)
	}
	repo := branched(t, Files{"a.go": text.String()}, Files{"a.go": "top\n" + text.String() + "end\n", "b.go": "b\n"})
	repo.Git("config", "diff.context", "20")
	repo.Git("config", "diff.interHunkContext", "20")
	selection := git.Selection{Head: repo.Git("rev-parse", "HEAD")}
	entries := wantSelected(t, repo.Dir, selection, "modified a.go", "added b.go").Entries

	// The hunks of a.go are its lines 1 to 4 and 19 to 22.
	tests := []struct {
		file, line, endLine int
		want                *review.Anchor
	}{
		{0, 1, 1, &review.Anchor{}},
		{0, 1, 4, &review.Anchor{OldLine: 3}},
		{0, 19, 19, &review.Anchor{OldLine: 18}},
		{0, 21, 22, &review.Anchor{}},
		{0, 4, 5, nil},
		{0, 18, 19, nil},
		{0, 1, 22, nil},
		{0, 0, 0, nil},
		{1, 1, 1, &review.Anchor{}},
		{1, 0, 0, nil},
	}
	opened := open(t, repo.Dir)
	for _, test := range tests {
		var finding review.Finding
		finding.Line, finding.EndLine = test.line, test.endLine
		err := opened.Anchor(t.Context(), entries[test.file], []*review.Finding{&finding})
		if err != nil || !reflect.DeepEqual(finding.Anchor, test.want) {
			t.Errorf("%s:%d-%d: got %+v, %v; want %+v",
				entries[test.file].Path(), test.line, test.endLine, finding.Anchor, err, test.want)
		}
	}
}
