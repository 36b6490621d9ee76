package clone_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/internal/clone"
)

// machine has a user's folder, and a folder for clones of one repository.
type machine struct {
	t      *testing.T
	home   string
	work   *gittest.Repo
	origin string
}

// newMachine starts with a clone named shop.
func newMachine(t *testing.T) machine {
	t.Helper()
	origin := gittest.New(t)
	origin.Commit(gittest.Files{"a.go": "package a\n"})
	m := machine{t: t, home: t.TempDir(), work: gittest.At(t, t.TempDir()), origin: origin.Dir}
	m.clone("shop")
	return m
}

func (m machine) clone(name string) { m.work.Git("clone", "-q", m.origin, name) }

func (m machine) path(name string) string { return filepath.Join(m.work.Dir, name) }

func (m machine) run(program string, args ...string) {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), program, args...)
	cmd.Dir = m.work.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (m machine) tree(name string) clone.Tree {
	return clone.Tree{Root: m.path(name), GitFolder: m.work.Git("-C", name, "rev-parse", "--absolute-git-dir")}
}

func (m machine) dismiss(tree clone.Tree, id string) {
	m.t.Helper()
	dismissal := review.Dismissal{BaselineEntry: review.BaselineEntry{ID: id}}
	if err := clone.Open(m.home, tree, nil).Remember([]review.Dismissal{dismissal}); err != nil {
		m.t.Error(err)
	}
}

// want compares the ids that are dismissed in a working tree, joined into one string.
func (m machine) want(name, want string) {
	m.t.Helper()
	dismissals, err := clone.Open(m.home, m.tree(name), nil).Dismissals()
	var got string
	for _, dismissal := range dismissals {
		got += dismissal.ID
	}
	if got != want || err != nil {
		m.t.Errorf("%s has the dismissals %q, want %q; %v", name, got, want, err)
	}
}

func TestDismissalsFollowARenamedClone(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.run("mv", "shop", "store")
	m.want("store", "a")
	m.dismiss(m.tree("store"), "b")
	m.run("mv", "store", "shop")
	m.want("shop", "ab")
}

func TestANewCloneAtTheOldPathStartsAfresh(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.run("mv", "shop", "old")
	m.clone("shop")
	m.want("shop", "")
	m.dismiss(m.tree("shop"), "b")
	m.want("old", "a")
	m.want("shop", "b")
}

func TestTwoClonesThatSwapNamesKeepTheirOwn(t *testing.T) {
	m := newMachine(t)
	m.clone("other")
	m.dismiss(m.tree("shop"), "a")
	m.dismiss(m.tree("other"), "b")
	m.run("mv", "shop", "spare")
	m.run("mv", "other", "shop")
	m.run("mv", "spare", "other")
	m.want("shop", "b")
	m.want("other", "a")
}

func TestACopyOrAnotherCloneSharesNothing(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.clone("second")
	m.run("cp", "-pR", "shop", "copy")
	m.want("second", "")
	m.want("copy", "")
	m.want("shop", "a")
}

func TestACloneThatIsRestoredInPlaceKeepsThem(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.run("cp", "-pR", "shop", "backup")
	m.run("rm", "-rf", "shop")
	m.run("mv", "backup", "shop")
	m.want("shop", "a")
}

func TestALinkedWorktreeHasItsOwnAndKeepsThemWhenMoved(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.work.Git("-C", "shop", "worktree", "add", "-q", "../linked")
	m.want("linked", "")
	m.dismiss(m.tree("linked"), "b")
	m.work.Git("-C", "shop", "worktree", "move", "../linked", "../moved")
	m.want("moved", "b")
	m.want("shop", "a")
}

func TestWhatWasStoredByPathAloneIsFoundAndThenFollows(t *testing.T) {
	m := newMachine(t)
	released := `{"version":1,"dismissals":[{"id":"a","by":"Test"}]}`
	path := store.Home(m.home).Workspace(m.path("shop")).Path("dismissals.json")
	if err := store.WritePrivate(path, []byte(released)); err != nil {
		t.Fatal(err)
	}
	m.want("shop", "a")
	m.run("mv", "shop", "store")
	m.want("store", "a")
}

func TestRunsThatFindTheRenameAtOnceLoseNothing(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.run("mv", "shop", "store")
	tree := m.tree("store")
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { m.dismiss(tree, "b") })
	}
	runs.Wait()
	m.want("store", "ab")
}

// So a git folder that is read-only works too. Permissions would not show that, since root ignores them.
func TestNothingIsWrittenToTheRepository(t *testing.T) {
	m := newMachine(t)
	listing := func() (all string) {
		err := fs.WalkDir(os.DirFS(m.path("shop")), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			all += name + " " + info.ModTime().String() + "\n"
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	before := listing()
	m.dismiss(m.tree("shop"), "a")
	if after := listing(); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
}

func TestAFolderThatCannotBeMovedIsReadWhereItIs(t *testing.T) {
	m := newMachine(t)
	m.dismiss(m.tree("shop"), "a")
	m.run("mv", "shop", "old")
	m.clone("shop")
	// Even root cannot take a lock that leads into a folder that is missing.
	lock := store.Home(m.home).Data("workspaces.lock")
	m.run("rm", lock)
	m.run("ln", "-s", "missing/lock", lock)
	m.want("shop", "")
	m.want("old", "a")
}
