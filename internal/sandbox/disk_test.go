package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWalkStopsAtItsDepth(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "a/b/c/d"), 0o700); err != nil {
		t.Fatal(err)
	}
	var last string
	err := walk(unix.AT_FDCWD, root, 2, func(_ int, name string, _ *unix.Stat_t) error {
		last = name
		return nil
	})
	if last != "b" || !errors.Is(err, errTooDeep) {
		t.Errorf("the walk ended at %q with %v", last, err)
	}
}
