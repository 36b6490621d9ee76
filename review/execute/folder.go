package execute

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

var errClosed = errors.New("the review is over, and its copy of the project is removed")

// Folder is a temporary copy of a tree, made on first use. It is safe for concurrent use.
type Folder struct {
	tree Tree

	// mu guards closed, written and stop, so that the tree is written to disk at most once, and never after Close.
	mu     sync.Mutex
	closed bool
	// written is nil until the writing starts, and is closed when it ends. stop ends it early.
	written chan struct{}
	stop    context.CancelFunc

	// path and err may be read once written is closed.
	path string
	err  error
}

// NewFolder returns a Folder for the tree. Nothing is written until Path is called. The caller must close the result.
func NewFolder(tree Tree) *Folder { return &Folder{tree: tree} }

// Path returns the folder's path once the entire tree is written. The path is absolute and has no symbolic link in it,
// so it matches the paths that tools print. If ctx ends, only this caller stops waiting: the writing continues for
// other callers.
func (f *Folder) Path(ctx context.Context) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	written, err := f.start()
	if err != nil {
		return "", err
	}
	select {
	case <-written:
		return f.path, f.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// start begins the writing, unless it has begun.
func (f *Folder) start() (written <-chan struct{}, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, errClosed
	}
	if f.written != nil {
		return f.written, nil
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop = stop
	f.written = make(chan struct{})
	go func() {
		defer close(f.written)
		f.path, f.err = writeTemporary(ctx, f.tree)
		if f.err != nil {
			f.err = fmt.Errorf("the project could not be copied to a temporary folder: %w", f.err)
		}
	}()
	return f.written, nil
}

// Close stops any writing, and removes the folder.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.written == nil {
		return nil
	}
	f.stop()
	<-f.written
	if f.err != nil {
		return nil // Path has reported it, and no folder is left
	}
	return os.RemoveAll(f.path)
}

// writeTemporary writes a tree to a new folder that only the user can open. On failure it removes the folder.
func writeTemporary(ctx context.Context, tree Tree) (string, error) {
	parent, err := temporaryFolder()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "orangu-tree-")
	if err != nil {
		return "", err
	}
	w := &writer{dir: dir, folders: map[string]bool{".": true}}
	if err := w.write(ctx, tree); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// temporaryFolder returns the system's temporary folder as tools print it: absolute, with symbolic links resolved.
func temporaryFolder() (string, error) {
	folder, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}
