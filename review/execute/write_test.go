package execute_test

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

type file struct {
	kind          change.Kind
	path, content string
}

func regular(path string) file      { return file{change.Regular, path, "text"} }
func link(path, target string) file { return file{change.Symlink, path, target} }

func treeOf(files ...file) execute.Tree {
	return func(_ context.Context, visit func(change.Side, io.Reader) error) error {
		for _, f := range files {
			if err := visit(change.Side{Path: f.path, Kind: f.kind}, strings.NewReader(f.content)); err != nil {
				return err
			}
		}
		return nil
	}
}

// ownTemp gives the test a folder of its own for temporary files, so that it can see all that is written.
func ownTemp(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	return dir
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v, %v", dir, entries, err)
	}
}

func newFolder(t *testing.T, tree execute.Tree) *execute.Folder {
	t.Helper()
	folder := execute.NewFolder(tree)
	t.Cleanup(func() { must(t, folder.Close()) })
	return folder
}

func written(t *testing.T, tree execute.Tree) string {
	t.Helper()
	dir, err := newFolder(t, tree).Path(t.Context())
	must(t, err)
	return dir
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestEachKindOfFile(t *testing.T) {
	dir := written(t, treeOf(
		file{change.Regular, "a/b/plain", "one\r\n"}, file{change.Executable, "run", "two"},
		file{change.Regular, "caf\xe9 \n.gitx", ""}, file{change.Submodule, "a/module", ""}, link("a/short", "b/plain"),
	))
	got := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		got[strings.TrimPrefix(path, dir+"/")] = string(content)
		return err
	}))
	want := map[string]string{"a/b/plain": "one\r\n", "run": "two", "caf\xe9 \n.gitx": "", "a/short": "one\r\n"}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantEmpty(t, filepath.Join(dir, "a/module"))
	for name, isExecutable := range map[string]bool{"run": true, "a/b/plain": false} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || (info.Mode()&0o100 != 0) != isExecutable {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("other users can open the folder: %v, %v", info, err)
	}
}

func TestOnlyALinkThatStaysInsideIsKept(t *testing.T) {
	for target, isKept := range map[string]bool{
		"file": true, "./file": true, "../top": true, "..": true, "../dir/../top": true, "up/top": true,
		"not/yet/built": true, "link": true,

		"/": false, "../..": false, "../../elsewhere": false, "up/..": false, "UP/..": false, "up/dir/../..": false,
		"missing/../../..": false, "": false, "a\x00b": false, strings.Repeat("long/", 1000): false,
	} {
		dir := written(t, treeOf(link("dir/link", target), link("dir/up", ".."), regular("dir/file"), regular("top")))
		got, err := os.Readlink(filepath.Join(dir, "dir/link"))
		if isKept && got != target || !isKept && err == nil {
			t.Errorf("the link to %q leads to %q, %v", target, got, err)
		}
	}
}

func TestAPathThatGitWouldNotCheckOutIsRefused(t *testing.T) {
	temp := ownTemp(t)
	for name, files := range map[string][]file{
		"parent":                  {regular("../escaped")},
		"parent, further in":      {regular("a/../../escaped")},
		"absolute":                {regular(filepath.Join(temp, "escaped"))},
		"empty":                   {regular("")},
		"dot":                     {regular("a/./b")},
		"git's folder":            {regular(".git/config")},
		"in capitals":             {regular("a/.GiT/hooks/pre-commit")},
		"as a file":               {regular(".git")},
		"as a link":               {link(".git", "a")},
		"with an invisible mark":  {regular(".g\u200cit/config")},
		"twice":                   {regular("a"), regular("a")},
		"a link, then a file":     {link("a", "b"), regular("a")},
		"a file, then one below":  {regular("a"), regular("a/b")},
		"a link, then one below":  {link("a", "b"), regular("a/c"), regular("b/d")},
		"a link below a link":     {link("a/up", ".."), link("a/up/out", "../..")},
		"a folder, then the file": {regular("a/b"), regular("a")},
	} {
		if dir, err := newFolder(t, treeOf(files...)).Path(t.Context()); err == nil {
			t.Errorf("%s: written to %s", name, dir)
		}
		wantEmpty(t, temp)
	}
}

func TestNothingIsWrittenThroughALinkThatLeadsOut(t *testing.T) {
	outside := t.TempDir()
	dir := written(t, treeOf(link("a", outside), regular("a/planted"), link("b", outside), link("c", "b")))
	wantEmpty(t, outside)
	if _, err := os.Stat(filepath.Join(dir, "c")); err == nil {
		t.Error("a link leads out through another")
	}
}

func TestNoTreeReachesOutOfItsFolder(t *testing.T) {
	temp := ownTemp(t)
	pathOf := func(steps ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(steps), 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	}
	files := rapid.Custom(func(t *rapid.T) file {
		kind := rapid.SampledFrom([]change.Kind{change.Symlink, change.Symlink, change.Regular, change.Submodule}).Draw(t, "kind")
		return file{kind, pathOf("a", "b", "c").Draw(t, "path"), pathOf("..", "..", ".", "a", "b", "c").Draw(t, "target")}
	})
	rapid.Check(t, func(t *rapid.T) {
		tree := rapid.SliceOfN(files, 1, 6).Draw(t, "tree")
		folder := execute.NewFolder(treeOf(tree...))
		defer folder.Close()
		dir, err := folder.Path(context.Background())
		if err != nil {
			return // two paths clash
		}
		for _, f := range tree {
			reached, err := filepath.EvalSymlinks(filepath.Join(dir, f.path))
			if err == nil && !strings.HasPrefix(reached+"/", dir+"/") {
				t.Fatalf("%s leads to %s", f.path, reached)
			}
		}
	})
	wantEmpty(t, temp)
}
