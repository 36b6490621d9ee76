package execute_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// slowTree has one file, and does not end until it is let go.
type slowTree struct {
	begun, letGo chan struct{}
	walks        atomic.Int32
}

func newSlowTree() *slowTree {
	return &slowTree{begun: make(chan struct{}), letGo: make(chan struct{})}
}

func (s *slowTree) walk(ctx context.Context, visit func(change.Side, io.Reader) error) error {
	if s.walks.Add(1) > 1 {
		return errors.New("walked again")
	}
	if err := treeOf(regular("a"))(ctx, visit); err != nil {
		return err
	}
	close(s.begun)
	select {
	case <-s.letGo:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestAFolderIsMadeOnFirstUseAndRemovedByClose(t *testing.T) {
	temp := ownTemp(t)
	folder := execute.NewFolder(treeOf(regular("a/b.go")))
	wantEmpty(t, temp)

	dir, err := folder.Path(t.Context())
	must(t, err)
	if text, err := os.ReadFile(filepath.Join(dir, "a/b.go")); string(text) != "text" {
		t.Errorf("got %q, %v", text, err)
	}

	must(t, folder.Close())
	if dir, err := folder.Path(t.Context()); err == nil {
		t.Errorf("a closed folder is at %s", dir)
	}
	wantEmpty(t, temp)
}

func TestCallersShareOneFolderThoughTheFirstGivesUp(t *testing.T) {
	tree := newSlowTree()
	folder := newFolder(t, tree.walk)
	impatient, giveUp := context.WithCancel(t.Context())
	go func() {
		<-tree.begun
		giveUp()
	}()
	if _, err := folder.Path(impatient); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first caller got %v", err)
	}

	dirs, errs := make([]string, 8), make([]error, 8)
	var callers sync.WaitGroup
	for i := range dirs {
		callers.Go(func() { dirs[i], errs[i] = folder.Path(t.Context()) })
	}
	close(tree.letGo)
	callers.Wait()
	must(t, errors.Join(errs...))
	if len(slices.Compact(dirs)) != 1 {
		t.Errorf("the callers got %q", dirs)
	}
}

func TestCloseStopsTheWriting(t *testing.T) {
	temp := ownTemp(t)
	tree := newSlowTree()
	folder := execute.NewFolder(tree.walk)
	waited := make(chan error)
	go func() {
		_, err := folder.Path(t.Context())
		waited <- err
	}()
	<-tree.begun
	must(t, folder.Close())
	if <-waited == nil {
		t.Error("half a tree was given as the folder")
	}
	wantEmpty(t, temp)
}

func TestThePathHasNoLinkInIt(t *testing.T) {
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	alias := filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(temp, alias))
	t.Setenv("TMPDIR", alias)
	if dir := written(t, nil); filepath.Dir(dir) != temp {
		t.Errorf("the folder is %s, and not in %s", dir, temp)
	}
}
