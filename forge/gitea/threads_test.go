package gitea

import (
	"fmt"
	"slices"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
)

func TestAReplyJoinsAFindingOnlyIfItCanMeanNoOther(t *testing.T) {
	const finding, reply = "<!-- orangu:finding 0123456789abcdef code -->", "/orangu dismiss Meant."
	type comment struct {
		review int64
		line   uint64
		body   string
	}
	for name, test := range map[string]struct {
		comments []comment
		// want contains the IDs in each thread. They count from 1.
		want []string
	}{
		"in its review":            {[]comment{{1, 4, finding}, {1, 5, finding}, {1, 4, reply}}, []string{"[1 3]", "[2]"}},
		"in a new review":          {[]comment{{1, 4, finding}, {2, 4, reply}}, []string{"[1 2]"}},
		"before the finding":       {[]comment{{1, 4, reply}, {2, 4, finding}}, []string{"[1]", "[2]"}},
		"under two findings":       {[]comment{{1, 4, finding}, {1, 4, finding}, {1, 4, reply}}, []string{"[1]", "[2]", "[3]"}},
		"under old and new ones":   {[]comment{{1, 4, finding}, {2, 4, finding}, {1, 4, reply}}, []string{"[1]", "[2]", "[3]"}},
		"under the new one alone":  {[]comment{{1, 4, finding}, {2, 4, finding}, {2, 4, reply}}, []string{"[1]", "[2 3]"}},
		"before a further finding": {[]comment{{1, 4, finding}, {1, 4, reply}, {2, 4, finding}}, []string{"[1 2]", "[3]"}},
	} {
		var listed []*sdk.PullReviewComment
		for i, c := range test.comments {
			listed = append(listed, &sdk.PullReviewComment{ID: int64(i + 1), ReviewID: c.review, Path: "a.go", LineNum: c.line, Body: c.body})
		}
		slices.Reverse(listed) // Gitea lists them in no order
		var got []string
		for _, thread := range threadsOf(listed) {
			var ids []int64
			for _, c := range thread.Comments {
				ids = append(ids, c.ID)
			}
			got = append(got, fmt.Sprint(ids))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: threads %v, want %v", name, got, test.want)
		}
	}
}
