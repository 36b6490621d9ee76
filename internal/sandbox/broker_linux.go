package sandbox

import (
	"bytes"
	"errors"
	"sync"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// broker answers the system calls that seccomp hands to the supervisor; see seccomp_unotify(2).
//
// A job can change a call's arguments in memory after the broker has read them. So the broker never lets a call proceed
// on the strength of what it read. It either carries the call out itself, using its own copy of the arguments, or
// leaves the call to the kernel, where Landlock decides.
type broker struct {
	mutex   sync.Mutex
	stopped bool
}

// groupCalls are allowed until the job is stopped. After that no process can leave its process group, so none can
// escape the kill signals that are sent to those groups.
var groupCalls = []string{"setsid", "setpgid"}

// errPass says that the kernel is to carry out the call.
var errPass = errors.New("left to the kernel")

// errAnswered says that the call needs no further answer.
var errAnswered = errors.New("already answered")

// notification is struct seccomp_notif.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	number       int32
	_            uint32
	_            uint64
	rawArguments [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// addedFile is struct seccomp_notif_addfd.
type addedFile struct {
	id        uint64
	flags     uint32
	source    uint32
	_         uint32
	fileFlags uint32
}

// call is a system call on which a thread of the job is waiting.
type call struct {
	notification
	plan     *plan
	listener int
}

// serve answers calls until the job has exited. It then closes the listener, so any later call fails.
func (b *broker) serve(p *plan, listener int) {
	defer closeDescriptor(listener)
	native, err := arch.GetInfo("")
	if err != nil {
		return
	}
	// Since Linux 6.6 this makes each answer several times faster.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		c := &call{plan: p, listener: listener}
		err := control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &c.notification)
		switch {
		case err == nil:
			c.answer(b.handle(c, native.SyscallNumbers[int(c.number)]))
		case !errors.Is(err, unix.ENOENT) || isHungUp(listener):
			return
		}
	}
}

// isHungUp reports whether the job has exited. Receiving fails with ENOENT both then and when one call was interrupted.
func isHungUp(listener int) bool {
	state := []unix.PollFd{{Fd: int32(listener)}}
	_, err := unix.Poll(state, 0)
	return err == nil && state[0].Revents&unix.POLLHUP != 0
}

func (b *broker) handle(c *call, name string) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.stopped {
		// Leave the thread blocked until it is killed. Returning an error would make it print a misleading message first.
		return errAnswered
	}
	if handler, found := attributeCalls[name]; found {
		return handler(c)
	}
	if handler, found := pathCalls[name]; found {
		return handler(c)
	}
	return errPass
}

// stop returns once the broker will do nothing more for the job.
func (b *broker) stop() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.stopped = true
}

func (c *call) answer(outcome error) {
	reply := response{id: c.id}
	switch {
	case outcome == nil:
	case errors.Is(outcome, errAnswered):
		return
	case errors.Is(outcome, errPass):
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	default:
		errno := unix.EPERM
		errors.As(outcome, &errno)
		reply.errno = -int32(errno)
	}
	_ = control(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply) // it fails only if the thread has stopped waiting
}

// answerWithFile adds a copy of the descriptor to the job, returns that copy as the call's result, and closes the original.
func (c *call) answerWithFile(descriptor, openFlags int) error {
	defer closeDescriptor(descriptor)
	added := addedFile{id: c.id, source: uint32(descriptor), fileFlags: uint32(openFlags & unix.O_CLOEXEC)}
	// The file is added and the call answered in two steps. With SECCOMP_ADDFD_FLAG_SEND, a signal to the supervisor
	// in between would let the call return 0, which is standard input.
	for {
		number, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&added)))
		if errno == unix.EINTR {
			continue
		}
		if errno != 0 {
			return errno
		}
		_ = control(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: c.id, value: int64(number)}) // fails only if the thread has stopped waiting
		return errAnswered
	}
}

// checkWaiting fails if the thread is no longer waiting on the call, since its ID may have been reused by another process.
func (c *call) checkWaiting() error {
	return control(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &c.id)
}

// control performs an ioctl on the listener, and retries if a signal interrupts it.
func control[T notification | response | uint64](listener int, request uintptr, argument *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(unsafe.Pointer(argument)))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

// integer returns an argument of the C type int.
func (c *call) integer(argument int) int {
	return int(int32(c.rawArguments[argument]))
}

func (c *call) isNull(argument int) bool {
	return c.rawArguments[argument] == 0
}

// read fills the buffer from an address in the job's memory.
func (c *call) read(address uint64, buffer []byte) error {
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}
	length, err := unix.ProcessVMReadv(int(c.thread), local, remote, 0)
	if err == nil && length < len(buffer) {
		return unix.EFAULT
	}
	return err
}

// text reads the path that an argument points to. It reads in aligned pieces, since the next page may be unmapped.
func (c *call) text(argument int) (string, error) {
	const pieceSize = 256
	var text []byte
	for address := c.rawArguments[argument]; len(text) < unix.PathMax; {
		piece := make([]byte, pieceSize-address%pieceSize)
		if err := c.read(address, piece); err != nil {
			return "", err
		}
		before, _, ended := bytes.Cut(piece, []byte{0})
		text = append(text, before...)
		if ended {
			return string(text), nil
		}
		address += uint64(len(piece))
	}
	return "", unix.ENAMETOOLONG
}
