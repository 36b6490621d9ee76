package gittest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/orangu/orangu/internal/testkit/gittest"
)

func TestTheMachinesSettingsHaveNoEffect(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "gitconfig")
	if err := os.WriteFile(settings, []byte("[core]\nabbrev = 30\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_AUTHOR_NAME", "Another")

	repo := gittest.New(t)
	id := repo.Commit(gittest.Files{"a/b.txt": "text\n"})
	if got, want := repo.Git("log", "--format=%h %an %D"), id[:7]+" Test HEAD -> main"; got != want {
		t.Errorf("the log is %q, want %q", got, want)
	}
	if got := repo.Git("show", "HEAD:a/b.txt"); got != "text" {
		t.Errorf("the committed file holds %q", got)
	}
}

func TestACloneCanBeShallow(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(nil)
	head := repo.Commit(nil)
	if got := repo.Clone("--depth=1").Git("rev-list", "HEAD"); got != head {
		t.Errorf("the clone holds %q, want only %s", got, head)
	}
}
