package sandbox_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

// The test program is also the untrusted one. Started as "PROGRAM attempt NAME TARGET", it makes one attempt on
// something that the test has set up. Every attempt is bounded, so it does no harm if the sandbox fails to stop it.
// Started as "PROGRAM attempts NAME TARGET NAME TARGET...", it makes several, and prints a line for each.

const (
	attemptArgument  = "attempt"
	attemptsArgument = "attempts"
	// noError is the line for an attempt that succeeded.
	noError = "<nil>"
	// refused is the exit status of an attempt that failed, as opposed to one that crashed or never began.
	refused = 3
	// lifetime is how long an attempt waits to be killed.
	lifetime = 20 * time.Second
)

func TestMain(m *testing.M) {
	if len(os.Args) < 4 || (os.Args[1] != attemptArgument && os.Args[1] != attemptsArgument) {
		os.Exit(m.Run())
	}
	runtime.LockOSThread()
	status := 0
	if os.Args[1] == attemptsArgument {
		for pair := range slices.Chunk(os.Args[2:], 2) {
			fmt.Println(attempts[pair[0]](pair[1]))
		}
	} else if err := attempts[os.Args[2]](os.Args[3]); err != nil {
		fmt.Println(err)
		status = refused
	}
	syscall.Exit(status) // os.Exit waits for a second under the race detector
}

var attempts = map[string]func(target string) error{
	"read":              func(path string) error { return second(os.ReadFile(path)) },
	"list":              func(path string) error { return second(os.ReadDir(path)) },
	"write":             func(path string) error { return second(os.OpenFile(path, os.O_WRONLY, 0)) },
	"create":            func(path string) error { return os.WriteFile(path+".new", nil, 0o600) },
	"truncate":          func(path string) error { return os.Truncate(path, 0) },
	"remove":            os.Remove,
	"rename":            func(path string) error { return os.Rename(path, rand.Text()) },
	"link":              func(path string) error { return os.Link(path, rand.Text()) },
	"chmod":             func(path string) error { return os.Chmod(path, 0o700) },
	"chown":             func(path string) error { return os.Chown(path, os.Getuid(), os.Getgid()) },
	"utime":             func(path string) error { return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)) },
	"xattr":             func(path string) error { return unix.Setxattr(path, "user.test", []byte("1"), 0) },
	"chmod by a link":   chmodByLink,
	"chmod by dots":     func(path string) error { return os.Chmod(strings.Repeat("../", 20)+path, 0o700) },
	"chmod when open":   whenOpen(unix.O_RDONLY, func(file int) error { return unix.Fchmod(file, 0o700) }),
	"chmod by /proc":    whenOpen(unix.O_PATH, func(file int) error { return os.Chmod(fmt.Sprint("/proc/self/fd/", file), 0o700) }),
	"chown when open":   whenOpen(unix.O_PATH, func(file int) error { return unix.Fchownat(file, "", -1, os.Getgid(), unix.AT_EMPTY_PATH) }),
	"flags when open":   whenOpen(unix.O_RDONLY, rewriteFlags),
	"open to truncate":  whenOpen(unix.O_RDONLY|unix.O_TRUNC, unix.Close),
	"read a descriptor": func(descriptor string) error { return second(unix.Pread(number(descriptor), make([]byte, 1), 0)) },
	"create setuid":     func(path string) error { return second(unix.Open(path, unix.O_CREAT|unix.O_WRONLY, 0o4700)) },

	"tcp":      dial("tcp"),
	"udp":      dial("udp"),
	"unix":     dial("unix"),
	"unixgram": dial("unixgram"),
	"mptcp":    dialMultipath,
	"pair":     sendFromPair,
	"serve":    serveItself,

	"signal": func(pid string) error { return unix.Kill(number(pid), unix.SIGCONT) },
	"trace":  func(pid string) error { return unix.PtraceSeize(number(pid)) },
	"limit":  func(pid string) error { return unix.Prlimit(number(pid), unix.RLIMIT_CORE, &unix.Rlimit{}, nil) },
	"renice": func(pid string) error { return unix.Setpriority(unix.PRIO_PROCESS, number(pid), 19) },
	"shmat":  func(id string) error { return second(unix.SysvShmAttach(number(id), 0, 0)) },
	"keyring": func(string) error {
		return second(unix.AddKey("user", "test", []byte("1"), unix.KEY_SPEC_PROCESS_KEYRING))
	},
	"io_uring": setUpRing,
	"terminal": func(string) error { return second(unix.IoctlGetTermios(unix.Stdout, unix.TCGETS)) },
	"type":     typeIntoOutput,
	"unshare":  startInUserNamespace,
	"be privileged": func(string) error {
		var sets [2]unix.CapUserData
		if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
			panic(err)
		}
		if sets[0].Permitted|sets[1].Permitted == 0 {
			return errors.New("no capabilities")
		}
		return nil
	},

	"use a semaphore":    useSemaphore,
	"hold memory":        holdMemory,
	"hold threads":       holdThreads,
	"hold deleted files": holdDeletedFiles,
	"call":               callSandbox,
	"open without":       openWithout,
}

func second[T any](_ T, err error) error {
	return err
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return value
}

func whenOpen(flags int, use func(file int) error) func(string) error {
	return func(path string) error {
		file, err := unix.Open(path, flags, 0)
		if err != nil {
			return err
		}
		return use(file)
	}
}

func chmodByLink(path string) error {
	link := rand.Text()
	if err := os.Symlink(path, link); err != nil {
		panic(err)
	}
	return os.Chmod(link, 0o700)
}

func rewriteFlags(file int) error {
	flags, _ := unix.IoctlGetUint32(file, unix.FS_IOC_GETFLAGS) // setting them is the attempt
	return unix.IoctlSetPointerInt(file, unix.FS_IOC_SETFLAGS, int(flags))
}

func dial(network string) func(string) error {
	return func(address string) error {
		connection, err := net.DialTimeout(network, address, lifetime)
		if err != nil {
			return err
		}
		if _, err := connection.Write([]byte("1")); err != nil || network != "udp" {
			return err
		}
		// Only an answer shows that a datagram has arrived.
		_ = connection.SetDeadline(time.Now().Add(lifetime)) // it fails only on a closed connection
		return second(connection.Read(make([]byte, 1)))
	}
}

func dialMultipath(address string) error {
	_, port, _ := strings.Cut(address, ":")
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
	if err != nil {
		return err
	}
	return unix.Connect(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number(port)})
}

func sendFromPair(path string) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendto(pair[0], []byte("1"), 0, &unix.SockaddrUnix{Name: path})
}

func serveItself(network string) error {
	listener, err := net.Listen(network, map[string]string{"tcp": "127.0.0.1:0", "unix": "socket"}[network])
	if err != nil {
		return err
	}
	return dial(network)(listener.Addr().String())
}

func setUpRing(string) error {
	var parameters [120]byte
	if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0); errno != 0 {
		return errno
	}
	return nil
}

func typeIntoOutput(string) error {
	return unix.IoctlSetPointerInt(unix.Stdout, unix.TIOCSTI, ' ')
}

func startInUserNamespace(string) error {
	command := exec.Command("/bin/true")
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
	return command.Run()
}

// useSemaphore does what sem_open and sem_unlink do, on which Python's multiprocessing depends.
func useSemaphore(path string) error {
	temporary := path + ".new"
	if err := errors.Join(os.WriteFile(temporary, []byte("1"), 0o600), os.Link(temporary, path), os.Remove(temporary)); err != nil {
		return err
	}
	return errors.Join(second(os.ReadFile(path)), os.Remove(path))
}

// holdMemory takes "MEBIBYTES SECONDS".
func holdMemory(target string) error {
	size, seconds, _ := strings.Cut(target, " ")
	_, err := unix.Mmap(-1, 0, number(size)<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
	time.Sleep(time.Duration(number(seconds)) * time.Second)
	return err
}

func holdThreads(count string) error {
	for range number(count) {
		go func() {
			runtime.LockOSThread()
			time.Sleep(lifetime)
		}()
	}
	time.Sleep(lifetime)
	return nil
}

// holdDeletedFiles keeps open 16 files of 1 MiB that have no name, on the disk or in memory.
func holdDeletedFiles(place string) error {
	for range 16 {
		file, err := unix.MemfdCreate("file", 0)
		if place == "disk" {
			file, err = unix.Open("file", unix.O_CREAT|unix.O_WRONLY, 0o600)
			err = errors.Join(err, os.Remove("file"))
		}
		if err := errors.Join(err, second(unix.Write(file, make([]byte, 1<<20)))); err != nil {
			return err
		}
	}
	time.Sleep(lifetime)
	return nil
}

// callSandbox is not a job but a caller, which a test can kill. It takes "METHOD SCRIPT".
func callSandbox(target string) error {
	method, script, _ := strings.Cut(target, " ")
	box, err := sandbox.OpenWith(context.Background(), sandbox.Method(method))
	if err != nil {
		return err
	}
	return second(box.Run(context.Background(), sandbox.Job{Args: shell(script), Stdout: os.Stdout}))
}

// testProgram returns the path of the running tests.
func testProgram(tb testing.TB) string {
	tb.Helper()
	program, err := os.Executable()
	check(tb, err)
	return program
}

// attemptJob returns a job that makes an attempt from a folder of its own, and can read the given paths.
func attemptJob(t *testing.T, name, target string, read ...string) sandbox.Job {
	t.Helper()
	program, work := testProgram(t), t.TempDir()
	return sandbox.Job{Args: []string{program, attemptArgument, name, target}, Dir: work, Read: append(read, program), Write: []string{work}}
}

// unconfined returns the command that runs a job outside the sandbox.
func unconfined(job sandbox.Job) *exec.Cmd {
	command := exec.Command(job.Args[0], job.Args[1:]...)
	command.Dir = job.Dir
	return command
}

// dependsOnHost lists the attempts that a kernel, a file system or a container may refuse by itself.
var dependsOnHost = map[string]bool{
	"xattr": true, "flags when open": true, "mptcp": true, "trace": true, "keyring": true, "io_uring": true,
}

// attempt names an entry of attempts, and what it is aimed at.
type attempt struct{ name, target string }

// attemptsJob is attemptJob for several attempts. Starting a job costs far more than any of them.
func attemptsJob(t *testing.T, list []attempt, read ...string) sandbox.Job {
	t.Helper()
	job := attemptJob(t, "", "", read...)
	job.Args = []string{testProgram(t), attemptsArgument}
	for _, a := range list {
		job.Args = append(job.Args, a.name, a.target)
	}
	return job
}

// outcomes returns the line that each attempt printed.
func outcomes(t *testing.T, list []attempt, output string) []string {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) != len(list) {
		t.Fatalf("%d attempts printed:\n%s", len(list), output)
	}
	return lines
}

// mustRefuse shows that each attempt fails in the sandbox, and then as a control that it succeeds outside.
func mustRefuse(t *testing.T, box *sandbox.Sandbox, list []attempt, read ...string) {
	t.Helper()
	inside := outcomes(t, list, succeed(t, box, attemptsJob(t, list, read...)))
	output, err := unconfined(attemptsJob(t, list)).CombinedOutput()
	check(t, err)
	outside := outcomes(t, list, string(output))
	for i, a := range list {
		switch {
		case inside[i] == noError:
			t.Errorf("%v was not refused", a)
		case outside[i] == noError:
		case dependsOnHost[a.name]:
			t.Logf("%v has no control, since this machine refuses it too: %s", a, outside[i])
		default:
			t.Errorf("%v fails outside the sandbox too: %s", a, outside[i])
		}
	}
}

// mustAllow shows that each attempt succeeds in the sandbox, in a job that works in the given folder.
func mustAllow(t *testing.T, box *sandbox.Sandbox, list []attempt, work string) {
	t.Helper()
	job := attemptsJob(t, list)
	job.Dir = work
	job.Write = []string{work}
	for i, outcome := range outcomes(t, list, succeed(t, box, job)) {
		if outcome != noError {
			t.Errorf("%v was refused: %s", list[i], outcome)
		}
	}
}

// eachKernel runs a test by every method, on this kernel and as on the oldest that the method accepts.
func eachKernel(t *testing.T, test func(*testing.T, *sandbox.Sandbox)) {
	t.Helper()
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		t.Run("this kernel", func(t *testing.T) { test(t, box) })
		t.Run("oldest kernel", func(t *testing.T) { test(t, box.AsOnOldestKernel()) })
	})
}
