package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// pathCalls emulate /proc/self and a private /dev/shm for a job under Landlock, which has no mounts of its own. A Landlock
// rule could only grant all of /proc or /dev/shm, including other processes' data. But Node needs /proc/self for
// process.memoryUsage, and Python's multiprocessing needs /dev/shm for its locks. The numbers are argument positions.
var pathCalls = map[string]func(*call) error{
	"open":     func(c *call) error { return c.open(0) },
	"openat":   func(c *call) error { return c.open(1) },
	"link":     func(c *call) error { return c.link(0, 1) },
	"linkat":   func(c *call) error { return c.link(1, 3) },
	"unlink":   func(c *call) error { return c.unlink(0) },
	"unlinkat": func(c *call) error { return c.unlink(1) },
}

const sharedMemoryPrefix = "/dev/shm/"

// ownProcessFiles are the entries of its own /proc folder that a process may read.
var ownProcessFiles = []string{
	"auxv", "cmdline", "comm", "environ", "fd", "limits", "maps", "smaps", "smaps_rollup", "stat", "statm", "status", "task",
}

func (c *call) open(pathArgument int) error {
	path, err := c.text(pathArgument)
	if err != nil {
		return errPass
	}
	flags, mode := c.integer(pathArgument+1), uint32(c.integer(pathArgument+2))
	if flags&unix.O_PATH != 0 {
		return errPass
	}
	if file, found := c.inSharedMemory(path); found {
		const keptFlags = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND
		descriptor, err := unix.Open(file, flags&keptFlags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, mode&0o777)
		if err != nil {
			return err
		}
		return c.answerWithFile(descriptor, flags)
	}
	if rest, found := strings.CutPrefix(path, "/proc/"); found && flags&unix.O_ACCMODE == unix.O_RDONLY {
		return c.openOwnProcessFile(rest, flags)
	}
	if strings.HasPrefix(path, "/etc/") {
		// Report a forbidden file as missing. Programs such as git skip a missing configuration file, but fail on an
		// unreadable one.
		if resolved, err := filepath.EvalSymlinks(path); err == nil && !c.plan.sees(resolved) {
			return unix.ENOENT
		}
	}
	return errPass
}

// openOwnProcessFile opens a path under /proc if it is one of the calling process's own files.
func (c *call) openOwnProcessFile(path string, flags int) error {
	owner, name, _ := strings.Cut(path, "/")
	if !slices.Contains(ownProcessFiles, name) {
		return errPass
	}
	id, err := procValue(fmt.Sprintf("/proc/%d/status", c.thread), "Tgid")
	if err != nil || (owner != "self" && owner != strconv.Itoa(id)) {
		return errPass
	}
	descriptor, err := unix.Open(fmt.Sprintf("/proc/%d/%s", id, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	// This fails if the thread has exited, so the job never gets the file of another process that has reused the ID.
	return c.answerWithFile(descriptor, flags)
}

// link supports sem_open, which creates a semaphore under a temporary name and then links it to its real name.
func (c *call) link(oldArgument, newArgument int) error {
	oldFile, found := c.sharedMemoryArgument(oldArgument)
	if !found {
		return errPass
	}
	newFile, found := c.sharedMemoryArgument(newArgument)
	if !found {
		return errPass
	}
	return unix.Link(oldFile, newFile)
}

func (c *call) unlink(pathArgument int) error {
	file, found := c.sharedMemoryArgument(pathArgument)
	if !found {
		return errPass
	}
	return unix.Unlink(file)
}

func (c *call) sharedMemoryArgument(argument int) (string, bool) {
	path, err := c.text(argument)
	if err != nil {
		return "", false
	}
	return c.inSharedMemory(path)
}

// inSharedMemory maps a path directly under /dev/shm to the job's private replacement for it.
func (c *call) inSharedMemory(path string) (string, bool) {
	name, found := strings.CutPrefix(path, sharedMemoryPrefix)
	if !found || name == "" || name == "." || name == ".." || strings.Contains(name, "/") || c.plan.sees(path) {
		return "", false
	}
	return filepath.Join(c.plan.sharedMemory(), name), true
}
