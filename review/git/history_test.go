package git_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

func TestRecentChangesLeaveOutMergesAndReachTheFirstCommit(t *testing.T) {
	repo := branched(t, Files{"first.go": "a\n"}, Files{"second.go": "b\n"})
	repo.Git("switch", "-q", "main")
	repo.Git("merge", "-q", "--no-ff", "-m", "Merge", "feature")
	var got []string
	for commit, err := range open(t, repo.Dir).RecentChanges(t.Context(), 10) {
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range commit.Entries {
			got = append(got, entry.Path())
		}
	}
	// Commits of the same second may come in either order.
	slices.Sort(got)
	if want := []string{"first.go", "second.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAuthorshipReadsTheNamedCommitsOnly(t *testing.T) {
	repo := branched(t, Files{"a.go": "1\n2\n3\n"}, nil)
	repo.Write(Files{"a.go": "1\nx\ny\n"})
	repo.Git("commit", "-qam", "Change", "--date=1700000000 +0900", "--author=Another <another@example.com>")
	id := repo.Git("rev-parse", "HEAD")
	opened := open(t, repo.Dir)

	want := []git.Authored{{ID: id, Author: "Another <another@example.com>", Time: 1700000000, Added: 2, Removed: 2}}
	if got, err := opened.Authorship(t.Context(), []string{id}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if got, err := opened.Authorship(t.Context(), nil); err != nil || len(got) > 0 {
		t.Errorf("with no commit named: %+v, %v", got, err)
	}
}

func TestMappedNames(t *testing.T) {
	repo := branched(t, Files{".mailmap": "Proper <a@example.com>\n"}, nil)
	want := map[string]string{
		"alias <a@example.com>": "Proper", "Other <b@example.com>": "Other", " <c@example.com>": "<c@example.com>",
	}
	got, err := open(t, repo.Dir).MappedNames(t.Context(), slices.Collect(maps.Keys(want)))
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFileAtARevision(t *testing.T) {
	repo := branched(t, Files{"a.go": "author One\n"}, Files{"a.go": "author One\ntwo\n"})
	opened := open(t, repo.Dir)
	if text, err := opened.Show(t.Context(), "main", "a.go"); text != "author One\n" || err != nil {
		t.Errorf("Show: %q, %v", text, err)
	}
	want := []git.Blamed{
		{Commit: repo.Git("rev-parse", "main")[:8], Author: "Test"},
		{Commit: repo.Git("rev-parse", "HEAD")[:8], Author: "Test"},
	}
	if lines, err := opened.Blame(t.Context(), "HEAD", "a.go"); !slices.Equal(lines, want) || err != nil {
		t.Errorf("Blame: %+v, %v", lines, err)
	}
	_, showErr := opened.Show(t.Context(), "--all", "a.go")
	_, blameErr := opened.Blame(t.Context(), "--all", "a.go")
	for _, err := range []error{showErr, blameErr} {
		if err == nil || !strings.Contains(err.Error(), `"--all" is not a commit`) {
			t.Errorf("an option in place of a revision: %v", err)
		}
	}
}
