package git_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/git"
)

func snapshotOf(t *testing.T, repo *Repo, selection git.Selection) (*git.Snapshot, git.Change) {
	t.Helper()
	opened := open(t, repo.Dir)
	selected, err := opened.Select(t.Context(), selection)
	must(t, err)
	snapshot, err := opened.Snapshot(t.Context(), readerOf(t, repo), selected)
	must(t, err)
	t.Cleanup(func() { must(t, snapshot.Close()) })
	return snapshot, selected
}

type walker func(context.Context, func(change.Side, io.Reader) error) error

func walkerOf(snapshot *git.Snapshot, side func(context.Context) (map[string]change.Side, error)) walker {
	return func(ctx context.Context, visit func(change.Side, io.Reader) error) error {
		files, err := side(ctx)
		if err != nil {
			return err
		}
		return snapshot.Walk(ctx, slices.Collect(maps.Values(files)), visit)
	}
}

func walked(t *testing.T, walk walker) (Files, error) {
	t.Helper()
	files := Files{}
	err := walk(t.Context(), func(file change.Side, content io.Reader) error {
		data, err := io.ReadAll(content)
		files[file.Path] = string(data)
		return err
	})
	return files, err
}

func wantWalked(t *testing.T, walk walker, want Files) {
	t.Helper()
	if got, err := walked(t, walk); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %.80q, %v; want %.80q", got, err, want)
	}
}

func TestBothSidesOfEachScopeOutlastLaterEdits(t *testing.T) {
	onMain := Files{"a": "main", "b": "main", "gone": "main"}
	committed := Files{"a": "committed", "b": "main"}
	onDisk := Files{"a": "on disk", "b": "staged"}
	for name, test := range map[string]struct {
		selection  git.Selection
		base, head Files
	}{
		"branch":       {git.Selection{}, onMain, onDisk},
		"untracked":    {git.Selection{Untracked: true}, onMain, Files{"a": "on disk", "b": "staged", "new": "untracked"}},
		"a named path": {git.Selection{Paths: []string{"b"}}, onMain, onDisk},
		"staged":       {git.Selection{Staged: true}, committed, Files{"a": "committed", "b": "staged"}},
		"all":          {git.Selection{All: true}, nil, onDisk},
		"a commit":     {git.Selection{Head: "feature"}, onMain, committed},
		"all of one":   {git.Selection{Head: "feature", All: true}, nil, committed},
		"a range":      {git.Selection{Range: "main..feature"}, onMain, committed},
	} {
		t.Run(name, func(t *testing.T) {
			repo := branched(t, onMain, nil)
			repo.Git("rm", "-q", "gone")
			repo.Commit(committed)
			repo.Write(Files{"b": "staged"})
			repo.Git("add", "b")
			repo.Write(Files{"a": "on disk", "new": "untracked"})
			snapshot, selected := snapshotOf(t, repo, test.selection)

			repo.Commit(Files{"a": "later", "b": "later", "new": "later", "newer": "later"})
			wantWalked(t, walkerOf(snapshot, snapshot.Base), test.base)
			wantWalked(t, walkerOf(snapshot, snapshot.Head), test.head)
			for _, path := range []string{"a", "b", "gone", "new", "newer"} {
				want, exists := test.head[path]
				if got, err := snapshot.Read(change.Side{Path: path, Kind: change.Regular}); string(got.Data) != want || (err == nil) != exists {
					t.Errorf("by its path, %s is %q, %v", path, got.Data, err)
				}
			}
			for _, entry := range selected.Entries {
				before, after, err := snapshot.Load(entry)
				if path := entry.Path(); err != nil || string(before.Data) != test.base[path] || string(after.Data) != test.head[path] {
					t.Errorf("%s goes from %q to %q, %v", path, before.Data, after.Data, err)
				}
			}
		})
	}
}

func TestAWalkGivesLargeFilesInFullAndLinksAsText(t *testing.T) {
	large := strings.Repeat("x", change.MaxFileBytes+1)
	repo := branched(t, nil, Files{"committed": large, "next": "small"})
	repo.Write(Files{"untracked": large})
	link(t, repo, "link", "next")
	must(t, os.Mkdir(filepath.Join(repo.Dir, "module"), 0o700))
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	snapshot, _ := snapshotOf(t, repo, git.Selection{Untracked: true})

	wantWalked(t, walkerOf(snapshot, snapshot.Head), Files{"committed": large, "next": "small", "untracked": large, "link": "next", "module": ""})
	content, err := snapshot.Read(change.Side{Path: "untracked", Kind: change.Regular})
	if err != nil || !content.Oversize || len(content.Data) > change.MaxFileBytes {
		t.Errorf("a review reads %d bytes, oversize %v, %v", len(content.Data), content.Oversize, err)
	}
}

func TestAHugeFileIsNotCopiedAndStillWalkedInFull(t *testing.T) {
	const size = 65 << 20
	repo := branched(t, nil, Files{"small": "text"})
	repo.Write(Files{"image": ""})
	must(t, os.Truncate(filepath.Join(repo.Dir, "image"), size))
	opened, reader := open(t, repo.Dir), readerOf(t, repo)
	selected, err := opened.Select(t.Context(), git.Selection{Untracked: true})
	must(t, err)
	t.Setenv("TMPDIR", filepath.Join(repo.Dir, "missing")) // so that any copy would fail
	snapshot, err := opened.Snapshot(t.Context(), reader, selected)
	must(t, err)
	defer snapshot.Close()

	files, err := walked(t, walkerOf(snapshot, snapshot.Head))
	if err != nil || len(files["image"]) != size {
		t.Errorf("the walk gave %d bytes, %v", len(files["image"]), err)
	}
	if content, err := snapshot.Read(change.Side{Path: "image", Kind: change.Regular}); err != nil || !content.Oversize {
		t.Errorf("oversize %v, %v", content.Oversize, err)
	}
}

func TestASnapshotRunsNoHookOrFilterAndLeavesTheIndexAlone(t *testing.T) {
	files := Files{".gitattributes": "a filter=trap export-ignore\nb export-subst ident eol=crlf\n", "a": "a\n", "b": "$Id$ $Format:%H$\n"}
	repo := branched(t, files, nil)
	ran := filepath.Join(t.TempDir(), "ran")
	for _, hook := range []string{"post-index-change", "post-checkout"} {
		writeProgram(t, repo, ".git/hooks/"+hook, "#!/bin/sh\ntouch "+ran+"\n")
	}
	repo.Git("config", "filter.trap.smudge", "touch "+ran)
	// A file that is only touched is what makes git refresh the index.
	longAgo := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(filepath.Join(repo.Dir, "a"), longAgo, longAgo))
	index := filepath.Join(repo.Dir, ".git/index")
	before, err := os.ReadFile(index)
	must(t, err)

	snapshot, selected := snapshotOf(t, repo, git.Selection{})
	wantWalked(t, walkerOf(snapshot, snapshot.Base), files)
	wantWalked(t, walkerOf(snapshot, snapshot.Head), files)
	if len(selected.Entries) > 0 {
		t.Errorf("changed: %+v", selected.Entries)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a hook or a filter ran")
	}
	if after, err := os.ReadFile(index); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the index has changed, %v", err)
	}
}

func TestAFileThatCannotBeHadFailsItsReaderAndTheWalk(t *testing.T) {
	repo := branched(t, Files{"stored": "stored"}, nil)
	repo.Write(Files{"gone": "gone", "kept": "kept"})
	opened := open(t, repo.Dir)
	selected, err := opened.Select(t.Context(), git.Selection{Untracked: true})
	must(t, err)
	must(t, os.Remove(filepath.Join(repo.Dir, "gone")))
	id := repo.Git("rev-parse", "HEAD:stored")
	must(t, os.Remove(filepath.Join(repo.Dir, ".git/objects", id[:2], id[2:])))
	snapshot, err := opened.Snapshot(t.Context(), readerOf(t, repo), selected)
	must(t, err)
	defer snapshot.Close()

	for _, entry := range selected.Entries {
		if _, _, err := snapshot.Load(entry); (err == nil) != (entry.Path() == "kept") {
			t.Errorf("%s: %v", entry.Path(), err)
		}
	}
	for side, walk := range map[string]walker{"base": walkerOf(snapshot, snapshot.Base), "head": walkerOf(snapshot, snapshot.Head)} {
		if files, err := walked(t, walk); err == nil {
			t.Errorf("the %s is given as %q", side, files)
		}
	}
}

func TestASparseCheckoutStillHasACompleteHead(t *testing.T) {
	files := Files{"in/a": "a", "out/b": "b"}
	repo := branched(t, files, nil)
	repo.Git("sparse-checkout", "set", "--cone", "in")
	snapshot, _ := snapshotOf(t, repo, git.Selection{})
	wantWalked(t, walkerOf(snapshot, snapshot.Head), files)
	if snapshot.IsOutsideSparseCheckout("in/a") || !snapshot.IsOutsideSparseCheckout("out/b") {
		t.Error("the wrong file is outside the checkout")
	}
}

func TestASplitIndexIsReadThroughItsCopy(t *testing.T) {
	repo := branched(t, Files{"a": "a", "b": "b"}, nil)
	repo.Git("update-index", "--split-index")
	repo.Write(Files{"a": "edited"})
	wantSelected(t, repo.Dir, git.Selection{}, "modified a")
}
