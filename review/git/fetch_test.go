package git_test

import (
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

func TestAShallowCheckoutIsDeepenedToTheMergeBase(t *testing.T) {
	origin := branched(t, nil, nil)
	// The branch is longer than the first fetch is deep.
	for range 70 {
		origin.Git("commit", "-q", "--allow-empty", "-m", "Change")
	}
	head := origin.Commit(Files{"a.go": "a\n"})
	origin.Git("switch", "-q", "main")
	tip := origin.Commit(Files{"theirs.go": "b\n"})
	checkout := origin.Clone("--depth=1")
	repo := open(t, checkout.Dir)

	wanted := git.Range{Head: head, Target: "main"}
	if err := repo.FetchHead(t.Context(), wanted); err != nil {
		t.Fatal(err)
	}
	if base, err := repo.FetchBase(t.Context(), wanted); err != nil || base.Commit != tip {
		t.Fatalf("the base is %+v, %v", base, err)
	}
	wantSelected(t, checkout.Dir, git.Selection{Head: head, Base: tip, AllowBehind: true}, "added a.go")
	if checkout.Git("rev-parse", "HEAD") != tip || checkout.Git("status", "--porcelain") != "" {
		t.Error("the checkout was touched")
	}
}

func TestWhichCommitIsTheBase(t *testing.T) {
	upstream := New(t)
	start := upstream.Commit(nil)
	tip := upstream.Commit(nil)
	// The fork's own main contains the change already.
	fork := upstream.Clone()
	head := fork.Commit(Files{"a.go": "a\n"})
	tests := []struct {
		name   string
		wanted git.Range
		want   string
	}{
		{"the upstream's target", git.Range{Target: "main", Start: start, Upstream: upstream.Dir}, tip},
		{"the start, if the target holds the head", git.Range{Target: "main", Start: start}, start},
		{"the start, if the target is gone", git.Range{Target: "gone", Start: start}, start},
		{"the start alone", git.Range{Start: start}, start},
		{"none, if the start is of the change", git.Range{Target: "gone", Start: start, NeedsTarget: true}, ""},
		{"never the fork's target", git.Range{Target: "main", Upstream: t.TempDir()}, ""},
		{"never a name in place of a commit", git.Range{Start: "main"}, ""},
		{"none, if none is named", git.Range{}, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			test.wanted.Head = head
			base, err := open(t, fork.Clone("--depth=1").Dir).FetchBase(t.Context(), test.wanted)
			if base.Commit != test.want || (err != nil) != (test.want == "") {
				t.Errorf("got %+v, %v; want %q", base, err, test.want)
			}
		})
	}
}

func TestAFullCloneStaysFull(t *testing.T) {
	origin := branched(t, nil, nil)
	repo := open(t, origin.Clone().Dir)
	for range 65 {
		origin.Git("commit", "-q", "--allow-empty", "-m", "Change")
	}
	head := origin.Git("rev-parse", "HEAD")
	err := repo.FetchHead(t.Context(), git.Range{Head: head})
	if err != nil || repo.Commit(t.Context(), head) != head || repo.Shallow(t.Context()) {
		t.Errorf("the head is missing or the clone is shallow: %v", err)
	}
}

func TestAHeadMustBeAFullCommitID(t *testing.T) {
	repo := open(t, branched(t, nil, nil).Dir)
	for _, head := range []string{"", "main", "--all", strings.Repeat("a", 39)} {
		err := repo.FetchHead(t.Context(), git.Range{Head: head})
		if err == nil || !strings.Contains(err.Error(), "which is not one") {
			t.Errorf("%q: %v", head, err)
		}
	}
}
