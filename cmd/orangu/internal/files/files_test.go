package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// newTree makes a workspace with each kind of path, beside a folder that is outside it.
func newTree(t *testing.T) files.Tree {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(top, "work")
	gittest.At(t, top).Write(gittest.Files{"outside/secret": "secret"})
	gittest.At(t, dir).Write(gittest.Files{
		"a.go": "a", "src/b.go": "b", "orangu.conf": "", "lib/.gitattributes": "", ".git/config": "",
		"home/key": "", "tools/hooks/pre-commit": "", "shared/hooks/pre-push": "",
	})
	links := map[string]string{
		"to-a": "a.go", "to-conf": "orangu.conf", "to-key": "home/key", "out": "../outside",
		"nowhere": "../outside/new", "ring": "ring", ".agents": "src", "src/link": "b.go",
		"tools/hooks/pre-push": "../../a.go", "hooks": "shared/hooks",
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	guarded := []string{dir + "/tools/hooks", dir + "/hooks"}
	return files.Tree{Dir: dir, Private: []string{dir + "/home"}, Guarded: guarded}
}

func TestWhatAModelMayDoWithAName(t *testing.T) {
	tree := newTree(t)
	// Each column contains the path that the name resolves to, or "" if it is refused.
	tests := []struct{ name, read, change, move string }{
		{"a.go", "a.go", "a.go", "a.go"},
		{tree.Dir + "/src/../a.go", "a.go", "a.go", "a.go"},
		{"new/c.go", "new/c.go", "new/c.go", "new/c.go"},
		{"homework", "homework", "homework", "homework"},
		{"to-a", "a.go", "a.go", "to-a"},
		{".", ".", "", ""},

		{"../outside/secret", "", "", ""},
		{tree.Dir + "2/a.go", "", "", ""},
		{"out/secret", "", "", ""},
		{"out", "", "", "out"},
		{"nowhere", "", "", "nowhere"},

		{".git/config", "", "", ""},
		{"src/.GIT/config", "", "", ""},
		{"home/key", "", "", ""},
		{"to-key", "", "", "to-key"},

		{"orangu.conf", "orangu.conf", "", ""},
		{"src/Orangu.Conf", "src/Orangu.Conf", "", ""},
		{"to-conf", "orangu.conf", "", "to-conf"},
		{"lib", "lib", "", ""},
		{".agents", "src", "", ""},
		{".agents/b.go", "src/b.go", "", ""},
		{".agents/link", "src/b.go", "", ""},

		{"tools/hooks/pre-commit", "tools/hooks/pre-commit", "", ""},
		{"tools/hooks/pre-push", "a.go", "a.go", ""},
		{"tools", "tools", "", ""},
		{"hooks", "shared/hooks", "", ""},
		{"shared/hooks/new", "shared/hooks/new", "", ""},
	}
	allowed := func(local string, err error) string {
		if err != nil {
			return ""
		}
		return local
	}
	for _, test := range tests {
		got := test
		got.read = allowed(tree.Locate(test.name))
		got.change = allowed(tree.Changeable(test.name))
		got.move = allowed(tree.Entry(test.name))
		if got != test {
			t.Errorf("got %+v, want %+v", got, test)
		}
	}
}

func TestOnlyARegularFileWithinTheLimitIsRead(t *testing.T) {
	tree := newTree(t)
	if text, err := tree.Read("to-a"); text != "a" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	if err := os.Truncate(filepath.Join(tree.Dir, "a.go"), files.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.go", "src", "ring", "missing", "out/secret"} {
		if _, err := tree.Read(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}

func TestReplaceRefusesAFileThatIsNotAsItWasRead(t *testing.T) {
	tree := newTree(t)
	for _, err := range []error{
		tree.Replace("a.go", new("other"), "lost"),
		tree.Replace("a.go", nil, "lost"),
		tree.Replace("missing.go", new(""), "lost"),
	} {
		if !errors.Is(err, files.ErrChanged) {
			t.Errorf("got %v", err)
		}
	}
	if err := tree.Replace("orangu.conf", new(""), "[policy]"); err == nil {
		t.Error("the policy was replaced")
	}
	if text, _ := tree.Read("a.go"); text != "a" {
		t.Errorf("a.go holds %q", text)
	}
}

func TestReplaceMakesFoldersAndKeepsTheMode(t *testing.T) {
	tree := newTree(t)
	if err := tree.Replace("new/run.sh", nil, "first"); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(tree.Dir, "new", "run.sh")
	if err := errors.Join(os.Chmod(path, 0o750), tree.Replace("new/run.sh", new("first"), "second")); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := tree.Read("new/run.sh")
	entries, _ := os.ReadDir(filepath.Dir(path))
	if text != "second" || info.Mode().Perm() != 0o750 || len(entries) != 1 {
		t.Errorf("%q with mode %v, in a folder of %v", text, info.Mode(), entries)
	}
}

func TestAnEditKeepsTheOwner(t *testing.T) {
	tree := newTree(t)
	path := filepath.Join(tree.Dir, "a.go")
	// Only root can give a file away. Anyone else sees that their own stays theirs.
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	if err := errors.Join(os.Chown(path, owner, -1), tree.Replace("a.go", new("a"), "b")); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Errorf("got %+v, %v", info, err)
	}
}
