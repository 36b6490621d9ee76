package editor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/cmd/orangu/internal/editor"
	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

func treeWith(t *testing.T, name string) files.Tree {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	gittest.At(t, dir).Write(gittest.Files{"project/" + name: "", "outside": ""})
	return files.Tree{Dir: filepath.Join(dir, "project")}
}

// fakeEditors puts editors first on the PATH that print their name and each argument, with a bar after each.
func fakeEditors(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"vi", "nano", "code", "hx"} {
		script := "#!/bin/sh\nprintf '%s|' " + name + ` "$@"` + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestEachEditorIsTakenToTheLineAndTheNameStaysOneArgument(t *testing.T) {
	const name = `-a "b" $(echo c); d.go`
	fakeEditors(t)
	tree := treeWith(t, name)
	for _, test := range []struct {
		visual, editor string
		line           int
		want           string
	}{
		{line: 7, want: "vi|+7|FILE|"},
		{visual: " ", editor: "nano", line: 0, want: "nano|+1|FILE|"},
		{visual: "code --wait", editor: "nano", line: 7, want: "code|--wait|--goto|FILE:7|"},
		{editor: "hx", line: 7, want: "hx|FILE:7|"},
	} {
		t.Setenv("VISUAL", test.visual)
		t.Setenv("EDITOR", test.editor)
		command, err := editor.Command(tree, name, test.line)
		if err != nil {
			t.Fatal(err)
		}
		got, err := command.Output()
		if want := strings.ReplaceAll(test.want, "FILE", filepath.Join(tree.Dir, name)); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestOnlyTheProjectsOwnFilesAreOpened(t *testing.T) {
	tree := treeWith(t, "a.go")
	if err := os.Symlink("../outside", filepath.Join(tree.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"missing.go", "../outside", "link"} {
		if _, err := editor.Command(tree, name, 1); err == nil {
			t.Errorf("%s would be opened", name)
		}
	}
}
