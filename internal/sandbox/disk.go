package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// diskInterval is the shortest pause between two measurements.
	diskInterval = 50 * time.Millisecond
	// entrySize is the minimum size counted for a file, so that empty files cannot use up a disk's inodes.
	entrySize = 4096
	// measuredDepth is how many folders deep a running job's files are measured. Each level keeps a descriptor open,
	// and the supervisor needs spare descriptors to find the job's processes.
	measuredDepth = 128
)

var errTooDeep = errors.New("the folders are nested too deeply")

// diskMeter measures what a job has written: the files in its folders that have changed since it started, and the
// deleted files that it keeps open. It relies on each file's ctime, which a job cannot set, so it needs no scan before
// the job starts.
type diskMeter struct {
	folders   []string
	limit     int64
	start     int64            // by the file system's clock, in nanoseconds
	free      map[string]int64 // the free bytes under each folder at the start
	processes atomic.Pointer[[]process]
}

func newDiskMeter(p *plan) (*diskMeter, error) {
	var scratch unix.Stat_t
	if err := unix.Stat(p.Scratch, &scratch); err != nil {
		return nil, os.NewSyscallError("stat", err)
	}
	meter := &diskMeter{
		folders: outermost(append([]string{p.Scratch}, p.Write...)),
		limit:   p.Limits.Disk,
		start:   scratch.Ctim.Nano(),
	}
	meter.free = meter.freeNow()
	meter.processes.Store(new([]process))
	return meter, nil
}

// freeSpace returns the free bytes on path's file system, or 0 if they are unknown.
func freeSpace(path string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) != nil {
		return 0
	}
	return int64(stat.Bfree) * int64(stat.Bsize) //nolint:unconvert // the types differ between systems
}

func (m *diskMeter) freeNow() map[string]int64 {
	free := map[string]int64{}
	for _, folder := range m.folders {
		free[folder] = freeSpace(folder)
	}
	return free
}

// spaceGone returns the largest drop in free space on any folder's file system since before, a result of freeNow. It
// includes what other processes have written.
func spaceGone(before map[string]int64) int64 {
	var gone int64
	for folder, free := range before {
		gone = max(gone, free-freeSpace(folder))
	}
	return gone
}

// watch closes the channel over once the job has written more than its limit.
func (m *diskMeter) watch(ctx context.Context, over chan<- struct{}) {
	var (
		used int64
		due  time.Time
		free map[string]int64
	)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(diskInterval):
		}
		began := time.Now()
		if began.Before(due) && used+spaceGone(free) <= m.limit {
			continue
		}
		free = m.freeNow()
		used = m.measure()
		if used > m.limit {
			close(over)
			return
		}
		// Unless the disk is filling up, a large tree is walked less often, so that it takes at most a tenth of one core.
		due = began.Add(10 * time.Since(began))
	}
}

func (m *diskMeter) measure() int64 {
	sum := m.newSum()
	complete := true
	for _, folder := range m.folders {
		err := walk(unix.AT_FDCWD, folder, measuredDepth, func(_ int, _ string, stat *unix.Stat_t) error {
			sum.add(stat)
			return nil
		})
		complete = complete && err == nil
	}
	for _, p := range *m.processes.Load() {
		allowed := visitOpenFiles(p, func(stat *unix.Stat_t) {
			if stat.Nlink == 0 && stat.Mode&unix.S_IFMT == unix.S_IFREG {
				sum.add(stat)
			}
		})
		complete = complete && allowed
	}
	if complete {
		return sum.bytes
	}
	// Something could not be measured, such as a folder without read permission. Charge the job for all the free space
	// that has been lost since it started.
	return max(sum.bytes, spaceGone(m.free))
}

// tidy makes a finished job's files safe for the caller to read and remove, and reports whether they exceed the limit.
func (m *diskMeter) tidy() (over bool, err error) {
	sum := m.newSum()
	for _, folder := range m.folders {
		failed := walk(unix.AT_FDCWD, folder, math.MaxInt, func(parent int, name string, stat *unix.Stat_t) error {
			if !sum.add(stat) {
				return nil
			}
			return tidyEntry(parent, name, stat)
		})
		if failed != nil {
			err = fmt.Errorf("tidying %s after the job: %w", folder, failed)
		}
	}
	return sum.bytes > m.limit, err
}

func tidyEntry(parent int, name string, stat *unix.Stat_t) error {
	mode := uint32(stat.Mode) &^ unix.S_IFMT //nolint:unconvert // the type differs between systems
	var wanted uint32
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFIFO:
		// Opening a named pipe would block the caller for ever.
		return unix.Unlinkat(parent, name, 0)
	case unix.S_IFDIR:
		wanted = mode | unix.S_IRWXU
	case unix.S_IFREG:
		wanted = mode&^(unix.S_ISUID|unix.S_ISGID) | unix.S_IRUSR
	default:
		return nil
	}
	if wanted == mode {
		return nil
	}
	return chmodEntry(parent, name, wanted)
}

// diskSum adds up the files that have changed since a time. A file with several names counts once.
type diskSum struct {
	since int64
	seen  map[fileID]bool
	bytes int64
}

type fileID struct{ device, inode uint64 }

func (m *diskMeter) newSum() *diskSum {
	return &diskSum{since: m.start, seen: map[fileID]bool{}}
}

func (s *diskSum) add(stat *unix.Stat_t) (changed bool) {
	since := s.since
	if stat.Ctim.Nsec == 0 {
		// Some file systems keep only whole seconds.
		since -= since % int64(time.Second)
	}
	if stat.Ctim.Nano() < since {
		return false
	}
	id := fileID{device: uint64(stat.Dev), inode: stat.Ino} //nolint:unconvert // the type differs between systems
	if !s.seen[id] {
		s.seen[id] = true
		s.bytes += max(stat.Size, stat.Blocks*512, entrySize)
	}
	return true
}

// walk visits the entry name in the folder parent, and then everything inside it, down to depth. It continues after
// errors, and returns the first. It uses descriptors and follows no links, since a job can change the tree during the
// walk, and can create paths that are too long to open by name.
func walk(parent int, name string, depth int, visit func(parent int, name string, stat *unix.Stat_t) error) error {
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return unlessGone(err)
	}
	if err := visit(parent, name, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return unlessGone(err)
	}
	if depth == 0 {
		return errTooDeep
	}
	descriptor, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return unlessGone(err)
	}
	folder := os.NewFile(uintptr(descriptor), name)
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	first := unlessGone(err)
	for _, inner := range names {
		if err := walk(descriptor, inner, depth-1, visit); first == nil {
			first = err
		}
	}
	return first
}

// unlessGone drops the error for an entry that has been removed or replaced since it was listed.
func unlessGone(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return nil
	}
	return err
}
