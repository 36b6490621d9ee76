package execute_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// stored is a version whose files have the names that git would give them.
func stored(texts map[string]string) execute.Version {
	version := execute.Texts(texts)
	files := map[string]change.Side{}
	for path, text := range texts {
		files[path] = change.Side{Path: path, Kind: change.Regular, ID: plumbing.ComputeHash(plumbing.BlobObject, []byte(text)).String()}
	}
	version.Files = func(context.Context) (map[string]change.Side, error) { return files, nil }
	return version
}

func openStage(tb testing.TB, checkout string) *execute.Stage {
	tb.Helper()
	stage, err := execute.OpenStage(tb.Context(), checkout)
	must(tb, err)
	tb.Cleanup(func() { must(tb, stage.Close()) })
	return stage
}

func wantReset(t *testing.T, stage *execute.Stage, version execute.Version, want map[string]string) {
	t.Helper()
	_, err := stage.Reset(t.Context(), version)
	must(t, err)
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(stage.Dir()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil || info.Mode()&^0o066 != 0o600 {
			return errors.Join(fmt.Errorf("%s has the wrong mode", path), err)
		}
		content, err := os.ReadFile(filepath.Join(stage.Dir(), path))
		got[path] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the stage holds %q, want %q", got, want)
	}
}

func TestNothingThatCodeDoesToAStageOutlastsAReset(t *testing.T) {
	ownTemp(t)
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "a"), []byte("mine"), 0o600))
	texts := map[string]string{"src/a": "same", "src/b": "same", "top": "text"}
	for name, harm := range map[string]func(in func(string) string) error{
		"an edit that keeps the size and the time": func(in func(string) string) error {
			info, err := os.Stat(in("top"))
			must(t, err)
			must(t, os.WriteFile(in("top"), []byte("evil"), 0o644))
			return os.Chtimes(in("top"), info.ModTime(), info.ModTime())
		},
		"a new file":   func(in func(string) string) error { return os.WriteFile(in("src/conftest.py"), nil, 0o644) },
		"another mode": func(in func(string) string) error { return os.Chmod(in("top"), 0o755) },
		"a locked folder": func(in func(string) string) error {
			must(t, os.MkdirAll(in("new/deep"), 0o755))
			return errors.Join(os.Chmod(in("new"), 0), os.Chmod(in("src"), 0))
		},
		"a link for a folder": func(in func(string) string) error {
			must(t, os.RemoveAll(in("src")))
			return os.Symlink(outside, in("src"))
		},
		"a pipe for a file": func(in func(string) string) error {
			must(t, os.Remove(in("top")))
			return syscall.Mkfifo(in("top"), 0o644)
		},
	} {
		t.Run(name, func(t *testing.T) {
			stage := openStage(t, "project")
			wantReset(t, stage, stored(texts), texts)
			must(t, harm(func(path string) string { return filepath.Join(stage.Dir(), path) }))
			wantReset(t, stage, stored(texts), texts)
		})
	}
	if text, err := os.ReadFile(filepath.Join(outside, "a")); string(text) != "mine" {
		t.Errorf("a file outside holds %q, %v", text, err)
	}
}

func TestAResetWritesOnlyWhatDiffers(t *testing.T) {
	ownTemp(t)
	stage := openStage(t, "project")
	base, head := map[string]string{"kept": "1", "a/b": "1", "c": "1"}, map[string]string{"kept": "1", "a": "2", "c/d": "2"}
	wantReset(t, stage, stored(base), base)
	kept, longAgo := filepath.Join(stage.Dir(), "kept"), time.Unix(1e9, 0)
	must(t, os.Chtimes(kept, longAgo, longAgo))
	wantReset(t, stage, stored(head), head)
	if info, err := os.Stat(kept); err != nil || !info.ModTime().Equal(longAgo) {
		t.Errorf("the file was written again (%v)", err)
	}
	mixed := stored(base).With(stored(head), func(path string) bool { return strings.HasPrefix(path, "c") })
	wantReset(t, stage, mixed, map[string]string{"kept": "1", "a/b": "1", "c/d": "2"})
}

func TestOneHolderHasAStageAtATimeAndOldOnesGo(t *testing.T) {
	ownTemp(t)
	held := openStage(t, "held")
	wantReset(t, held, stored(map[string]string{"a": "1"}), map[string]string{"a": "1"})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := execute.OpenStage(ctx, "held"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second holder got %v", err)
	}
	for i := range 10 {
		must(t, openStage(t, fmt.Sprint(i)).Close())
	}
	left, err := filepath.Glob(filepath.Join(held.Dir(), "..", "..", "????????????"))
	must(t, err)
	if _, err := os.Stat(held.Dir()); err != nil || len(left) != 5 {
		t.Errorf("%d stages are left, and the one in use gives %v", len(left), err)
	}
}

func TestAFolderThatOthersCanOpenIsRefused(t *testing.T) {
	shared := filepath.Join(ownTemp(t), fmt.Sprint("orangu-run-", os.Getuid()))
	must(t, os.Mkdir(shared, 0o700))
	must(t, os.Chmod(shared, 0o777))
	if _, err := execute.OpenStage(t.Context(), "project"); err == nil || !strings.Contains(err.Error(), "only you can open") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkReset puts back a stage of 10,000 files of 7 KiB each, in 500 folders.
func BenchmarkReset(b *testing.B) {
	b.Setenv("TMPDIR", b.TempDir())
	texts := map[string]string{}
	for i := range 10_000 {
		texts[fmt.Sprintf("src/pkg%d/file%d.go", i%500, i)] = strings.Repeat(fmt.Sprintf("total = add(total, weight(%d))\n", i), 220)
	}
	stage, version := openStage(b, "project"), stored(texts)
	_, err := stage.Reset(b.Context(), version)
	must(b, err)
	for b.Loop() {
		_, err := stage.Reset(b.Context(), version)
		must(b, err)
	}
}
