package git_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func readerOf(t *testing.T, repo *Repo) *git.Reader {
	t.Helper()
	reader, err := open(t, repo.Dir).NewReader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

func wantContent(t *testing.T, repo *Repo, entry change.Entry, wantBefore, wantAfter string) {
	t.Helper()
	before, after, err := readerOf(t, repo).Load(entry)
	if err != nil || string(before.Data) != wantBefore || string(after.Data) != wantAfter {
		t.Errorf("%s goes from %q to %q, %v", entry.Path(), before.Data, after.Data, err)
	}
}

func treeOf(t *testing.T, repo *Repo, commit string) *git.Tree {
	t.Helper()
	tree, err := open(t, repo.Dir).Tree(t.Context(), readerOf(t, repo), commit)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestALinkIsReadAsItsTextAndNeverLeadsOut(t *testing.T) {
	outside := At(t, t.TempDir())
	outside.Write(Files{"secret": "secret"})
	repo := branched(t, nil, nil)
	link(t, repo, "out", outside.Dir)
	entry := wantSelected(t, repo.Dir, git.Selection{Untracked: true}, "added out").Entries[0]
	wantContent(t, repo, entry, "", outside.Dir)
	if content, err := readerOf(t, repo).Read(change.Side{Path: "out/secret", Kind: change.Regular}); err == nil {
		t.Errorf("read %q through a link", content.Data)
	}
}

func TestAReaderGoesOnAfterAMissingOrOversizeFile(t *testing.T) {
	repo := New(t)
	repo.Commit(Files{"large": strings.Repeat("x", change.MaxFileBytes+1), "small": "small\n"})
	reader := readerOf(t, repo)
	read := func(id string) (change.Content, error) {
		return reader.Read(change.Side{Path: "large", Kind: change.Regular, ID: id})
	}
	wantSmall := func() {
		t.Helper()
		if content, err := read(repo.Git("rev-parse", "HEAD:small")); err != nil || string(content.Data) != "small\n" {
			t.Errorf("the next file has %d bytes, %v", len(content.Data), err)
		}
	}
	// With no ID, the file is read from the disk.
	for _, id := range []string{repo.Git("rev-parse", "HEAD:large"), ""} {
		if content, err := read(id); err != nil || !content.Oversize || len(content.Data) > change.MaxFileBytes {
			t.Errorf("%d bytes, oversize %v, %v", len(content.Data), content.Oversize, err)
		}
		wantSmall()
	}
	if _, err := read(strings.Repeat("1", 40)); err == nil {
		t.Error("a missing object was read as empty")
	}
	wantSmall()
}

func TestATreeFollowsOneLinkWithinItself(t *testing.T) {
	repo := New(t)
	repo.Write(Files{"docs/policy": "committed"})
	link(t, repo, "once", "docs/policy")
	link(t, repo, "twice", "once")
	link(t, repo, "out", "../elsewhere")
	tree := treeOf(t, repo, repo.Commit(nil))
	repo.Write(Files{"docs/policy": "edited"})
	if text, err := tree.Text("once"); text != "committed" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	for _, name := range []string{"twice", "out"} {
		if text, err := tree.Text(name); !errors.Is(err, git.ErrBrokenLink) {
			t.Errorf("%s reads as %q, %v", name, text, err)
		}
	}
}

// Where a file is deleted, git looks for its new name, and so hashes the added files on disk without storing them.
func TestAnUnstagedEditIsReadThoughGitHasHashedIt(t *testing.T) {
	long := strings.Repeat("a line that stays\n", 20)
	repo := branched(t, Files{"gone.go": "gone\n", "old.go": long}, nil)
	repo.Git("rm", "-q", "gone.go")
	repo.Git("mv", "old.go", "renamed.go")
	repo.Commit(Files{"new.go": "committed\n"})
	repo.Write(Files{"new.go": "edited\n", "renamed.go": long + "edited\n"})

	entries := wantSelected(t, repo.Dir, git.Selection{}, "deleted gone.go", "added new.go", "renamed renamed.go").Entries
	wantContent(t, repo, entries[1], "", "edited\n")
	wantContent(t, repo, entries[2], long, long+"edited\n")

	repo.Git("add", "new.go")
	repo.Write(Files{"new.go": "edited again\n"})
	staged := wantSelected(t, repo.Dir, git.Selection{Staged: true}, "modified new.go").Entries[0]
	wantContent(t, repo, staged, "committed\n", "edited\n")
}
