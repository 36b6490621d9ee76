package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/git"
)

func TestStoredWorkCountsThoughTheWorkingTreeHasUndoneIt(t *testing.T) {
	const sound, broken, fixed = "sound\n", "broken\n", "fixed\n"
	type step func(*testing.T, *Repo)
	write := func(name, text string) step { return func(_ *testing.T, repo *Repo) { repo.Write(Files{name: text}) } }
	run := func(args string) step { return func(_ *testing.T, repo *Repo) { repo.Git(strings.Fields(args)...) } }
	remove := func(name string) step {
		return func(t *testing.T, repo *Repo) { must(t, os.Remove(filepath.Join(repo.Dir, name))) }
	}
	stage, commit := run("add -A"), run("commit -qm Work")
	added := []step{write("new.go", broken), stage, commit}
	edited := []step{write("old.go", broken), stage, commit}
	removed := []step{run("rm -q old.go"), commit}

	for name, test := range map[string]struct {
		stored, then []step
		// want is the one entry, and after its content.
		want, after string
		isUndone    bool
	}{
		"added, deleted on disk":       {added, []step{remove("new.go")}, "added new.go", broken, true},
		"added, removed with git":      {added, []step{run("rm -q new.go")}, "added new.go", broken, true},
		"added, no longer tracked":     {added, []step{run("rm -q --cached new.go")}, "added new.go", broken, true},
		"added, fix staged, deleted":   {added, []step{write("new.go", fixed), stage, remove("new.go")}, "added new.go", fixed, true},
		"edited, put back on disk":     {edited, []step{write("old.go", sound)}, "modified old.go", broken, true},
		"edited, put back and staged":  {edited, []step{run("checkout main -- old.go")}, "modified old.go", broken, true},
		"edited, deleted on disk":      {edited, []step{remove("old.go")}, "modified old.go", broken, true},
		"edited, removed with git":     {edited, []step{run("rm -q old.go")}, "modified old.go", broken, true},
		"removed, brought back":        {removed, []step{run("checkout main -- old.go")}, "deleted old.go", "", true},
		"staged, put back on disk":     {edited[:2], []step{write("old.go", sound)}, "modified old.go", broken, true},
		"staged, deleted on disk":      {edited[:2], []step{remove("old.go")}, "modified old.go", broken, true},
		"added, fixed on disk":         {added, []step{write("new.go", fixed)}, "added new.go", fixed, false},
		"edited, fixed on disk":        {edited, []step{write("old.go", fixed)}, "modified old.go", fixed, false},
		"added, renamed":               {added, []step{run("mv new.go moved.go")}, "added moved.go", broken, false},
		"untouched, deleted on disk":   {nil, []step{remove("old.go")}, "deleted old.go", "", false},
		"untouched, removed with git":  {nil, []step{run("rm -q old.go")}, "deleted old.go", "", false},
		"removed, written again":       {removed, []step{write("old.go", fixed), stage}, "modified old.go", fixed, false},
		"edited, the removal is final": {edited, removed, "deleted old.go", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			repo := branched(t, Files{"old.go": sound}, nil)
			for _, do := range slices.Concat(test.stored, test.then) {
				do(t, repo)
			}
			selected := wantSelected(t, repo.Dir, git.Selection{}, test.want)
			entry := selected.Entries[0]
			if after, err := readerOf(t, repo).Read(entry.New); err != nil || string(after.Data) != test.after {
				t.Errorf("it is reviewed as %q, %v", after.Data, err)
			}
			if slices.Contains(selected.Undone, entry.Path()) != test.isUndone {
				t.Errorf("undone: %q", selected.Undone)
			}
		})
	}
}

func TestEachFormOfReviewWithACommittedFileDeleted(t *testing.T) {
	repo := branched(t, nil, Files{"a.go": "a\n", "b.go": "b\n"})
	must(t, os.Remove(filepath.Join(repo.Dir, "a.go")))

	wantSelected(t, repo.Dir, git.Selection{All: true}, "whole b.go", "whole a.go")
	wantSelected(t, repo.Dir, git.Selection{Paths: []string{"a.go"}}, "added a.go")
	if undone := wantSelected(t, repo.Dir, git.Selection{Paths: []string{"b.go"}}, "added b.go").Undone; len(undone) > 0 {
		t.Errorf("%q is not among the named paths", undone)
	}
	wantSelected(t, repo.Dir, git.Selection{Fixed: []string{"a.go"}}, "added b.go")
	repo.Git("add", "-A")
	wantSelected(t, repo.Dir, git.Selection{Staged: true}, "deleted a.go")
}

func TestACommittedFileIsOneEntryAfterItIsUntracked(t *testing.T) {
	repo := branched(t, nil, Files{"a.go": "a\n"})
	repo.Git("rm", "-q", "--cached", "a.go")
	wantSelected(t, repo.Dir, git.Selection{Untracked: true}, "added a.go")
}

func TestARenameToAnotherExtensionDoesNotHideCommittedCode(t *testing.T) {
	repo := branched(t, nil, Files{"a.go": "a\n"})
	repo.Git("mv", "a.go", "a.md")
	wantSelected(t, repo.Dir, git.Selection{}, "added a.md", "added a.go")
}
