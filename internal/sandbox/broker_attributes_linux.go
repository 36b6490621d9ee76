package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// attributeCalls change a file's mode, owner or times, which Landlock does not restrict. Builds need these calls, so
// the broker carries them out, but only on files that the job may write. The numbers are argument positions.
var attributeCalls = map[string]func(*call) error{
	"chmod":     func(c *call) error { return c.chmod(byPath(0), 1) },
	"fchmod":    func(c *call) error { return c.chmod(byDescriptor(c), 1) },
	"fchmodat":  func(c *call) error { return c.chmod(byFolder(c, 0), 2) },
	"fchmodat2": func(c *call) error { return c.chmod(byFolder(c, c.integer(3)), 2) },
	"chown":     func(c *call) error { return c.chown(byPath(0), 1) },
	"lchown":    func(c *call) error { return c.chown(byPath(unix.AT_SYMLINK_NOFOLLOW), 1) },
	"fchown":    func(c *call) error { return c.chown(byDescriptor(c), 1) },
	"fchownat":  func(c *call) error { return c.chown(byFolder(c, c.integer(4)), 2) },
	"utime":     func(c *call) error { return c.setTimes(byPath(0), 1, time.Second) },
	"utimes":    func(c *call) error { return c.setTimes(byPath(0), 1, time.Microsecond) },
	"futimesat": func(c *call) error { return c.setTimes(byFolderOrDescriptor(c, 0), 2, time.Microsecond) },
	"utimensat": func(c *call) error { return c.setTimes(byFolderOrDescriptor(c, c.integer(3)), 2, time.Nanosecond) },
}

// target is how a call names its file.
type target struct {
	descriptor   int // the job's descriptor of the file or of the folder that the path starts in, or AT_FDCWD
	pathArgument int // or noPath
	flags        int
}

const noPath = -1

func byPath(flags int) target {
	return target{descriptor: unix.AT_FDCWD, pathArgument: 0, flags: flags}
}

func byDescriptor(c *call) target {
	return target{descriptor: c.integer(0), pathArgument: noPath}
}

func byFolder(c *call, flags int) target {
	return target{descriptor: c.integer(0), pathArgument: 1, flags: flags}
}

func byFolderOrDescriptor(c *call, flags int) target {
	if c.isNull(1) {
		return byDescriptor(c)
	}
	return byFolder(c, flags)
}

func (c *call) chmod(t target, modeArgument int) error {
	mode := uint32(c.integer(modeArgument)) &^ (unix.S_ISUID | unix.S_ISGID)
	return c.change(t, func(path string) error { return unix.Chmod(path, mode) })
}

// chown allows only the job's own user and group. Otherwise a supervisor running as root would give a file to any user.
func (c *call) chown(t target, userArgument int) error {
	const unchanged = -1
	user, group := c.integer(userArgument), c.integer(userArgument+1)
	if (user != unchanged && user != os.Geteuid()) || (group != unchanged && group != os.Getegid()) {
		return unix.EPERM
	}
	return c.change(t, func(path string) error { return unix.Chown(path, user, group) })
}

// setTimes sets the access and modification times. Each is a number of seconds, followed by a fraction in the given
// unit unless that unit is a second.
func (c *call) setTimes(t target, timesArgument int, unit time.Duration) error {
	var times []unix.Timespec // nil means the current time
	if !c.isNull(timesArgument) {
		size := 16
		if unit == time.Second {
			size = 8
		}
		for i := range 2 {
			var raw [16]byte
			if err := c.read(c.rawArguments[timesArgument]+uint64(i*size), raw[:size]); err != nil {
				return err
			}
			seconds := int64(binary.NativeEndian.Uint64(raw[:8]))
			fraction := int64(binary.NativeEndian.Uint64(raw[8:]))
			times = append(times, unix.Timespec{Sec: seconds, Nsec: fraction * int64(unit)})
		}
	}
	return c.change(t, func(path string) error { return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, 0) })
}

// change applies a change to the target if the job may write it. The file is opened first, and both the check and the
// change go through that descriptor, so the job gains nothing by swapping a link in between.
func (c *call) change(t target, apply func(path string) error) error {
	file, err := c.locate(t)
	if err != nil {
		return err
	}
	defer closeDescriptor(file)
	if err := c.checkWaiting(); err != nil {
		return err
	}
	location, err := os.Readlink(descriptorPath(file))
	if err != nil {
		return err
	}
	if !c.plan.writes(location) && !c.isOwnSharedMemory(location) {
		return unix.EPERM
	}
	return apply(descriptorPath(file))
}

func (c *call) isOwnSharedMemory(location string) bool {
	if c.plan.Method == Bubblewrap {
		return strings.HasPrefix(location, sharedMemoryPrefix)
	}
	return strings.HasPrefix(location, c.plan.sharedMemory()+"/")
}

// locate opens the target with O_PATH, resolving its path as the job would.
func (c *call) locate(t target) (int, error) {
	if t.pathArgument == noPath {
		return openLocation(c.descriptorLink(t.descriptor))
	}
	path, err := c.text(t.pathArgument)
	if err != nil {
		return 0, err
	}
	if path == "" {
		if t.flags&unix.AT_EMPTY_PATH == 0 {
			return 0, unix.ENOENT
		}
		return openLocation(c.descriptorLink(t.descriptor))
	}
	// To change a file opened with O_PATH, C libraries pass the path /proc/self/fd/N.
	if number, found := strings.CutPrefix(path, descriptorFolder+"/"); found {
		if descriptor, err := strconv.Atoi(number); err == nil {
			return openLocation(c.descriptorLink(descriptor))
		}
	}
	if path[0] != '/' {
		folder, err := os.Readlink(c.descriptorLink(t.descriptor))
		if err != nil {
			return 0, err
		}
		path = folder + "/" + path
	}
	return c.openInRoot(path, t.flags&unix.AT_SYMLINK_NOFOLLOW == 0)
}

// descriptorLink names one of the job's descriptors in /proc.
func (c *call) descriptorLink(descriptor int) string {
	if descriptor == unix.AT_FDCWD {
		return fmt.Sprintf("/proc/%d/cwd", c.thread)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", c.thread, descriptor)
}

func openLocation(path string) (int, error) {
	return unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
}

// openInRoot resolves an absolute path among the job's mounts.
func (c *call) openInRoot(path string, follow bool) (int, error) {
	root, err := openLocation(fmt.Sprintf("/proc/%d/root", c.thread))
	if err != nil {
		return 0, err
	}
	defer closeDescriptor(root)
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	// openat2 fails with EAGAIN if anything on the machine is renamed while it resolves "..", so retry.
	const tries = 100
	for range tries {
		file, err := unix.Openat2(root, path, &how)
		if !errors.Is(err, unix.EAGAIN) {
			return file, err
		}
	}
	return 0, unix.EAGAIN
}
