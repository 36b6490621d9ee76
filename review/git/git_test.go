package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/git"
)

func TestAGitThatIsTooOldIsRefusedByName(t *testing.T) {
	for version, refused := range map[string]bool{"1.8.3.1": true, "2.9.5": true, "2.30.2": true, "2.31.0": false, "2.100.1 (Apple Git-154)": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho 'git version "+version+"'\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", dir)
		_, err := git.Open(t.Context(), dir)
		if errors.Is(err, git.ErrRefused) != refused || refused && !strings.Contains(err.Error(), git.LeastVersion) {
			t.Errorf("git %s gives %v", version, err)
		}
	}
}
