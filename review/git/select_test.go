package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func TestMain(m *testing.M) {
	// The package runs git in the process's own environment.
	for _, pair := range Env() {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// branched commits base on main, and then change on the branch feature.
func branched(t *testing.T, base, change Files) *Repo {
	t.Helper()
	repo := New(t)
	repo.Commit(base)
	repo.Git("switch", "-qc", "feature")
	repo.Commit(change)
	return repo
}

func link(t *testing.T, repo *Repo, name, target string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
		t.Fatal(err)
	}
}

func writeProgram(t *testing.T, repo *Repo, name, text string) {
	t.Helper()
	repo.Write(Files{name: text})
	must(t, os.Chmod(filepath.Join(repo.Dir, name), 0o700))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// wantSelected takes each entry as its status and its path.
func wantSelected(t *testing.T, dir string, selection git.Selection, want ...string) git.Change {
	t.Helper()
	selected, err := open(t, dir).Select(t.Context(), selection)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range selected.Entries {
		got = append(got, fmt.Sprint(entry.Status(), " ", entry.Path()))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%+v selects %q, want %q", selection, got, want)
	}
	return selected
}

func wantRefused(t *testing.T, dir string, selection git.Selection, advice string) {
	t.Helper()
	if _, err := open(t, dir).Select(t.Context(), selection); err == nil || !strings.Contains(err.Error(), advice) {
		t.Errorf("%+v: got %v, want %q", selection, err, advice)
	}
}

func TestAFolderOutsideARepository(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := git.Open(t.Context(), dir); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("got %v", err)
	}
}

func TestEachFormOfReview(t *testing.T) {
	repo := branched(t, Files{"edited.go": "a\n", "same.go": "b\n"}, Files{"committed.go": "c\n"})
	base, head := repo.Git("rev-parse", "main"), repo.Git("rev-parse", "HEAD")
	repo.Write(Files{"staged.go": "d\n"})
	repo.Git("add", "staged.go")
	repo.Write(Files{"edited.go": "e\n", "new.go": "f\n"})

	scope := wantSelected(t, repo.Dir, git.Selection{},
		"added committed.go", "modified edited.go", "added staged.go").Scope
	if scope.Mode != review.ModeBranch || scope.Base != base || scope.Head != head || scope.Branch != "feature" ||
		!scope.Uncommitted || !slices.Equal(scope.Untracked, []string{"new.go"}) {
		t.Errorf("the branch's scope is %+v", scope)
	}
	scope = wantSelected(t, repo.Dir, git.Selection{Staged: true}, "added staged.go").Scope
	if scope.Base != head || scope.Policy != base {
		t.Errorf("what is staged is compared with %s, under the policy of %s", scope.Base, scope.Policy)
	}
	wantSelected(t, repo.Dir, git.Selection{All: true},
		"whole committed.go", "whole edited.go", "whole same.go", "whole staged.go")
	if wantSelected(t, repo.Dir, git.Selection{Head: head}, "added committed.go").Scope.Uncommitted {
		t.Error("the review of a commit counts the working tree")
	}
}

func TestTheUsersSettingsChangeNothing(t *testing.T) {
	text := strings.Repeat("line\n", 20)
	repo := branched(t, Files{"old.go": text, "gone.go": "g\n", "dir/a.go": "a\n"}, nil)
	repo.Git("mv", "old.go", "new.go")
	repo.Git("rm", "-q", "gone.go")
	head := repo.Commit(Files{"dir/é \"\n.go": "b\n"})
	repo.Write(Files{".git/order": "new.go\n"})
	for key, value := range map[string]string{
		"diff.renames": "false", "diff.relative": "true", "diff.orderFile": ".git/order", "color.ui": "always",
	} {
		repo.Git("config", key, value)
	}
	// A replacement would show git the base's tree for the branch.
	repo.Git("replace", head, "main")
	for _, selection := range []git.Selection{{}, {Head: head}} {
		wantSelected(t, filepath.Join(repo.Dir, "dir"), selection,
			"added dir/é \"\n.go", "deleted gone.go", "renamed new.go")
	}
}

func TestUntrackedFiles(t *testing.T) {
	repo := branched(t, Files{"kept.go": "a\n", ".gitignore": "*.log\n"}, nil)
	repo.Git("rm", "-q", "--cached", "kept.go")
	repo.Git("init", "-q", "nested")
	repo.Write(Files{"a.go": "a\n", "a.log": "ignored\n", "home/key": "private\n"})

	all := wantSelected(t, repo.Dir, git.Selection{Untracked: true, Private: "home"}, "modified kept.go", "added a.go")
	if want := []string{"nested/"}; !slices.Equal(all.Scope.Untracked, want) {
		t.Errorf("left out %q, want %q", all.Scope.Untracked, want)
	}
	one := wantSelected(t, repo.Dir, git.Selection{Created: []string{"a.go"}}, "deleted kept.go", "added a.go")
	if want := []string{"home/key", "kept.go", "nested/"}; !slices.Equal(one.Scope.Untracked, want) {
		t.Errorf("left out %q, want %q", one.Scope.Untracked, want)
	}
}

func TestAnUntrackedFileHasTheModeThatACommitWouldGiveIt(t *testing.T) {
	repo := branched(t, nil, nil)
	writeProgram(t, repo, "run", "#!/bin/sh\n")
	for setting, want := range map[string]change.Kind{"true": change.Executable, "off": change.Regular} {
		repo.Git("config", "core.fileMode", setting)
		if got := wantSelected(t, repo.Dir, git.Selection{Untracked: true}, "added run").Entries[0].New.Kind; got != want {
			t.Errorf("with core.fileMode %s, the kind is %v", setting, got)
		}
	}
}

func TestAFileIsReadThroughItsCleanFilter(t *testing.T) {
	repo := branched(t, Files{".gitattributes": "*.secret filter=crypt\n"}, nil)
	repo.Git("config", "filter.crypt.clean", "tr a-z x")
	repo.Write(Files{"a.secret": "plain\n"})
	entry := wantSelected(t, repo.Dir, git.Selection{Untracked: true}, "added a.secret").Entries[0]
	wantContent(t, repo, entry, "", "xxxxx\n")
}

func TestNamedPaths(t *testing.T) {
	repo := branched(t, Files{"same.go": "a\n"}, Files{"a/x.go": "1\n", "a/y.go": "2\n", "ab/x.go": "3\n"})
	repo.Write(Files{"new.go": "b\n"})
	named := func(paths ...string) git.Selection { return git.Selection{Paths: paths} }

	wantSelected(t, repo.Dir, named("a"), "added a/x.go", "added a/y.go")
	wantSelected(t, repo.Dir, named("y.go"), "added a/y.go")
	wantSelected(t, repo.Dir, named(filepath.Join(repo.Dir, "ab")), "added ab/x.go")
	wantSelected(t, filepath.Join(repo.Dir, "a"), named("../ab", "x.go"), "added a/x.go", "added ab/x.go")
	for path, advice := range map[string]string{
		"x.go": "matches 2 files", "*.go": "matches no file", "same.go": "has no changes", "new.go": "is not tracked",
		"../a": "not a path in the repository", t.TempDir(): "not a path in the repository",
	} {
		wantRefused(t, repo.Dir, named("a", path), advice)
	}

	repo.Git("switch", "-q", "main")
	wantSelected(t, repo.Dir, named("same.go"), "whole same.go")
}

func TestABranchThatIsBehindIsReviewedOnlyOnRequest(t *testing.T) {
	repo := branched(t, nil, Files{"ours.go": "a\n"})
	repo.Git("switch", "-q", "main")
	tip := repo.Commit(Files{"theirs.go": "b\n"})
	repo.Git("switch", "-q", "feature")
	wantRefused(t, repo.Dir, git.Selection{}, "1 commit(s) behind main")
	scope := wantSelected(t, repo.Dir, git.Selection{AllowBehind: true}, "added ours.go").Scope
	if scope.Behind != 1 || scope.Policy != tip || scope.Base == tip {
		t.Errorf("the scope is %+v", scope)
	}
}

func TestRepositoriesThatCannotBeReviewed(t *testing.T) {
	repo := New(t)
	repo.Write(Files{"a.go": "a\n"})
	repo.Git("add", "a.go")
	wantRefused(t, repo.Dir, git.Selection{}, "no commit yet")
	wantSelected(t, repo.Dir, git.Selection{Staged: true}, "added a.go")

	repo.Commit(nil)
	repo.Git("branch", "-m", "trunk")
	wantRefused(t, repo.Dir, git.Selection{}, "no base branch")
	wantRefused(t, repo.Dir, git.Selection{Base: "origin/dev"}, "git fetch origin dev:refs/remotes/origin/dev")
	wantRefused(t, repo.Clone("--depth=1").Dir, git.Selection{}, "only with itself")

	repo.Git("switch", "-q", "--orphan", "other")
	repo.Commit(Files{"a.go": "b\n"})
	wantRefused(t, repo.Dir, git.Selection{Base: "trunk"}, "shares no history")

	repo.Git("read-tree", "-m", repo.Git("hash-object", "-t", "tree", os.DevNull), "HEAD", "trunk")
	wantRefused(t, repo.Dir, git.Selection{All: true}, `"a.go" has an unresolved conflict`)
}

func TestTheBaseIsOriginsDefaultBranchAndNeverATag(t *testing.T) {
	origin := branched(t, nil, nil)
	main, feature := origin.Git("rev-parse", "main"), origin.Git("rev-parse", "feature")
	clone := origin.Clone()
	clone.Git("tag", "main", feature)
	clone.Git("tag", "origin/main", feature)
	for name, want := range map[string]git.Ref{
		"":            {Name: "origin/feature", Commit: feature},
		"main":        {Name: "origin/main", Commit: main},
		"origin/main": {Name: "origin/main", Commit: main},
		"HEAD~1":      {Name: "HEAD~1", Commit: main},
	} {
		if got, err := open(t, clone.Dir).Base(t.Context(), name); got != want || err != nil {
			t.Errorf("%q: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}
