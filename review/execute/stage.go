package execute

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// keptStages is how many projects keep their stage between runs.
const keptStages = 4

// Stage is the folder in which one project's code runs. A file lock keeps it to one process at a time. It is not safe
// for concurrent use.
type Stage struct {
	top  string
	lock *flock.Flock
}

// OpenStage returns the stage of the project that is checked out at a path, and waits while another process has it. It
// lies in the system's temporary folder, where only the user can open it. The caller must close it.
func OpenStage(ctx context.Context, checkout string) (*Stage, error) {
	parent, err := privateFolder()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(checkout))
	top := filepath.Join(parent, fmt.Sprintf("%x", sum[:6]))
	stage := &Stage{top: top, lock: flock.New(top + lockSuffix)}
	const retryDelay = 100 * time.Millisecond
	if _, err := stage.lock.TryLockContext(ctx, retryDelay); err != nil {
		return nil, err
	}
	now := time.Now()
	if err := errors.Join(os.MkdirAll(top, 0o700), os.Chtimes(top, now, now)); err != nil {
		return nil, errors.Join(err, stage.Close())
	}
	removeOldStages(parent)
	return stage, nil
}

const lockSuffix = ".lock"

// privateFolder returns the folder that contains this user's stages. Another user could create a folder with that name
// first, so its owner and mode are checked.
func privateFolder() (string, error) {
	temporary, err := temporaryFolder()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(temporary, "orangu-run-"+strconv.Itoa(os.Getuid()))
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return "", err
	}
	owner, _ := info.Sys().(*syscall.Stat_t)
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || owner == nil || int(owner.Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a folder that only you can open; remove it, or set TMPDIR", folder)
	}
	return folder, nil
}

// removeOldStages removes all but the keptStages most recently used stages, skipping any that is locked. Errors are
// ignored, since a leftover stage only wastes space.
func removeOldStages(parent string) {
	entries, _ := os.ReadDir(parent)
	var stages []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() {
			stages = append(stages, info)
		}
	}
	slices.SortFunc(stages, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range stages[min(len(stages), keptStages):] {
		top := filepath.Join(parent, old.Name())
		lock := flock.New(top + lockSuffix)
		if isFree, _ := lock.TryLock(); isFree {
			_ = errors.Join(removeAll(top), lock.Unlock())
		}
	}
}

// Dir is the folder that contains the project. Its path is absolute and has no link in it.
func (s *Stage) Dir() string { return filepath.Join(s.top, "project") }

// Close releases the stage's lock. Its files stay for the next run.
func (s *Stage) Close() error { return s.lock.Unlock() }
