package stats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/orangu/orangu/cmd/orangu/internal/stats"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

// wantHistory takes each commit as its author and its added lines, in sorted order.
func wantHistory(t *testing.T, repo *gittest.Repo, file string, wantShallow bool, want ...string) {
	t.Helper()
	opened, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	commits, shallow, err := stats.History(t.Context(), opened, file)
	var got []string
	for _, commit := range commits {
		got = append(got, fmt.Sprint(commit.Author, " +", commit.Added))
	}
	slices.Sort(got)
	if err != nil || shallow != wantShallow || !slices.Equal(got, want) {
		t.Errorf("got %q, shallow %v, %v; want %q", got, shallow, err, want)
	}
}

func TestTheStoredHistoryNeverGoesStale(t *testing.T) {
	repo := gittest.New(t)
	file := filepath.Join(t.TempDir(), "history")
	wantHistory(t, repo, file, false)
	repo.Commit(gittest.Files{"a": "1\n"})
	repo.Commit(gittest.Files{"b": "1\n2\n"})
	wantHistory(t, repo, file, false, "Test +1", "Test +2")

	repo.Git("reset", "-q", "--hard", "HEAD~1")
	repo.Commit(gittest.Files{"c": "1\n2\n3\n"})
	wantHistory(t, repo, file, false, "Test +1", "Test +3")

	repo.Write(gittest.Files{".mailmap": "Proper <test@example.com>\n"})
	wantHistory(t, repo, file, false, "Proper +1", "Proper +3")

	if err := os.Truncate(file, 40); err != nil {
		t.Fatal(err)
	}
	wantHistory(t, repo, file, false, "Proper +1", "Proper +3")
}

func TestDeepeningACloneCountsItsCommitsAgain(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit(gittest.Files{"a": "1\n"})
	origin.Commit(gittest.Files{"b": "1\n2\n"})
	clone := origin.Clone("--depth=1")
	file := filepath.Join(t.TempDir(), "history")
	wantHistory(t, clone, file, true, "Test +3")
	clone.Git("fetch", "-q", "--unshallow")
	wantHistory(t, clone, file, false, "Test +1", "Test +2")
}

func TestCoAuthorsAreCreditedOnceUnderTheirMappedNames(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{".mailmap": "Second <second@example.com>\n"})
	repo.Git("commit", "-q", "--allow-empty", "-m", "Pair up\n\nCo-authored-by: 2nd <second@example.com>\n"+
		"CO-AUTHORED-BY: Second\n <second@example.com>\nCo-authored-by: Test <test@example.com>\nCo-authored-by: no address")
	opened, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	commits, _, err := stats.History(t.Context(), opened, filepath.Join(t.TempDir(), "history"))
	got := stats.Compute(commits, nil, time.Now())
	want := []stats.Author{{Name: "Second", CoAuthored: 1}, {Name: "Test", Commits: 1}}
	if err != nil || got.Commits != 1 || !slices.Equal(got.Authors, want) {
		t.Errorf("got %+v, %v", got.Period, err)
	}
}
