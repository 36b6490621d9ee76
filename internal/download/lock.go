package download

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock lets one process or goroutine at a time work on a download. If the lock is taken, it calls waiting and then
// blocks. The lock is released when it is closed, or when its process exits.
func Lock(ctx context.Context, path string, waiting func()) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return lock, err
}
