package change_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestALongIntentIsCutAndMarked(t *testing.T) {
	long := strings.Repeat("é", 1<<19)
	intent := change.Intent{Title: "Add refunds\r\n", Description: long, Commits: []string{long, "Mend the test"}}
	got := intent.Within(1000)
	if got.Title != "Add refunds" || len(got.Description) > 1100 || !strings.HasSuffix(got.Description, change.CutMark) {
		t.Errorf("got %q and %q", got.Title, got.Description)
	}
	if len(got.Commits) != 2 || !strings.HasSuffix(got.Commits[0], change.CutMark) || got.Commits[1] != "Mend the test" {
		t.Errorf("the commits are %q", got.Commits)
	}

	many := change.Intent{Commits: slices.Repeat([]string{"Rename one more thing"}, 5000)}.Within(1000).Commits
	if len(many) > 60 || many[len(many)-1] != change.CutMark {
		t.Errorf("%d commits, and the last is %q", len(many), many[len(many)-1])
	}
}

func TestACutSplitsNoLetter(t *testing.T) {
	if got := (change.Intent{Description: "ééé"}).Within(3).Description; got != "é\n"+change.CutMark {
		t.Errorf("got %q", got)
	}
}

// Secrets are masked this way, so a text that is passed over would leak them.
func TestMapReachesEveryTextAndLeavesTheOriginal(t *testing.T) {
	intent := change.Intent{Title: "a", Description: "b", Commits: []string{"c", "d"}}
	got := intent.Map(strings.ToUpper)
	wantList(t, "the texts", append([]string{got.Title, got.Description}, got.Commits...), []string{"A", "B", "C", "D"})
	wantList(t, "the original's commits", intent.Commits, []string{"c", "d"})
}
