// Package gittest builds repositories for tests, with the real git.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env shields git from the machine's settings.
func Env() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Files maps each path to its content.
type Files map[string]string

// Repo is a working tree.
type Repo struct {
	Dir string
	tb  testing.TB
}

// New makes an empty repository on the branch main.
func New(tb testing.TB) *Repo {
	tb.Helper()
	repo := At(tb, tb.TempDir())
	repo.Git("init", "-q", "-b", "main")
	return repo
}

// At works in an existing folder.
func At(tb testing.TB, dir string) *Repo {
	tb.Helper()
	return &Repo{Dir: dir, tb: tb}
}

// Git runs a command that must succeed, and returns its output.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	cmd := exec.CommandContext(r.tb.Context(), "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), Env()...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write puts files in the working tree.
func (r *Repo) Write(files Files) {
	r.tb.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			r.tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			r.tb.Fatal(err)
		}
	}
}

// Commit writes files, commits the entire tree, and returns the commit.
func (r *Repo) Commit(files Files) string {
	r.tb.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change")
	return r.Git("rev-parse", "HEAD")
}

// Clone clones the repository as over a network, so that --depth and --filter work.
func (r *Repo) Clone(options ...string) *Repo {
	r.tb.Helper()
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	clone := At(r.tb, r.tb.TempDir())
	clone.Git(append(append([]string{"clone", "-q"}, options...), "file://"+r.Dir, ".")...)
	return clone
}
