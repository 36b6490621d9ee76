package sandbox_test

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

// shortTempDir makes a folder in parent whose path is short enough for a socket.
func shortTempDir(t *testing.T, parent string) string {
	t.Helper()
	folder, err := os.MkdirTemp(parent, "test")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(folder)) })
	return folder
}

func TestOtherFilesCannotBeRead(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		for _, parent := range []string{os.TempDir(), "/var/tmp", "/dev/shm"} {
			folder := shortTempDir(t, parent)
			secret := writeFile(t, filepath.Join(folder, "given-not"), "secret")
			given := filepath.Dir(writeFile(t, filepath.Join(folder, "given/file"), ""))
			check(t, os.Symlink(secret, filepath.Join(given, "link")))
			succeed(t, box, attemptJob(t, "read", given+"/file", given))
			for _, path := range []string{secret, given + "/link", given + "/../given-not", "/proc/self/root" + secret} {
				mustRefuse(t, box, "read", path, given)
			}
			mustRefuse(t, box, "list", folder)
		}
	})
}

func TestInheritedFileIsClosed(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		secret, err := os.Open(writeFile(t, filepath.Join(t.TempDir(), "secret"), "secret"))
		check(t, err)
		defer secret.Close()
		inherited, err := unix.FcntlInt(secret.Fd(), unix.F_DUPFD, 100)
		check(t, err)
		defer unix.Close(inherited) //nolint:errcheck // it was only read
		mustRefuse(t, box, "read a descriptor", strconv.Itoa(inherited))
	})
}

func TestOnlyWritePathsCanBeChanged(t *testing.T) {
	changes := []string{
		"write", "create", "truncate", "open to truncate", "remove", "rename", "link", "chmod", "chown", "utime",
		"chmod by a link", "chmod by dots", "chmod when open", "chmod by /proc", "chown when open",
	}
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		newFile := func(folder string) string { return writeFile(t, filepath.Join(folder, "file"), "text") }
		for _, name := range append(changes, "xattr", "flags when open") {
			mustRefuse(t, box, name, newFile(t.TempDir()))
			readable := t.TempDir()
			mustRefuse(t, box, name, newFile(readable), readable)
		}
		for _, name := range changes {
			job := attemptJob(t, name, "")
			job.Args[3] = newFile(job.Dir)
			succeed(t, box, job)
		}
	})
}

func TestModesAndTimesAreSetAsAsked(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		const script = `touch -d @1000.5 a && chmod 741 a && cp -p a b && ln -s b c && touch -h -d @7 c &&
			tar cf t b c && rm b c && tar xpf t && stat -c '%a %Y' a b c && ! chown 12345 a 2>/dev/null`
		if got, want := succeed(t, box, sandbox.Job{Args: shell(script)}), "741 1000\n741 1000\n777 7\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestSharedMemoryIsTheJobsOwn(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		hosts := writeFile(t, shortTempDir(t, "/dev/shm")+".file", "host")
		defer os.RemoveAll(hosts)
		mustRefuse(t, box, "read", hosts)
		if output := succeed(t, box, sandbox.Job{Args: shell(`echo job >"$1" && cat "$1" && unlink "$1"`, hosts)}); output != "job\n" {
			t.Errorf("the job read %q", output)
		}
		if text, err := os.ReadFile(hosts); err != nil || string(text) != "host" {
			t.Errorf("the host's file holds %q, %v", text, err)
		}
	})
}

func TestHostsListenersCannotBeReached(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		listen := func(network, address string) string {
			listener, err := net.Listen(network, address)
			check(t, err)
			t.Cleanup(func() { check(t, listener.Close()) })
			return listener.Addr().String()
		}
		echo := func(network, address string) string {
			socket, err := net.ListenPacket(network, address)
			check(t, err)
			t.Cleanup(func() { check(t, socket.Close()) })
			go func() {
				if _, sender, err := socket.ReadFrom(make([]byte, 1)); err == nil && sender != nil {
					_, _ = socket.WriteTo([]byte("1"), sender) // the control fails without it
				}
			}()
			return socket.LocalAddr().String()
		}
		hidden, readable := shortTempDir(t, ""), shortTempDir(t, "")
		mustRefuse(t, box, "tcp", listen("tcp", "127.0.0.1:0"))
		mustRefuse(t, box, "mptcp", listen("tcp", "127.0.0.1:0"))
		mustRefuse(t, box, "udp", echo("udp", "127.0.0.1:0"))
		mustRefuse(t, box, "unix", listen("unix", "@"+hidden))
		mustRefuse(t, box, "pair", echo("unixgram", "@"+hidden+"/pair"))
		for _, folder := range []string{hidden, readable} {
			mustRefuse(t, box, "unix", listen("unix", folder+"/stream"), readable)
			mustRefuse(t, box, "unixgram", echo("unixgram", folder+"/datagram"), readable)
			mustRefuse(t, box, "pair", echo("unixgram", folder+"/pair"), readable)
		}
	})
}

func TestJobReachesItsOwnListeners(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		for network, want := range map[string]bool{"tcp": box.HasLoopback(), "unix": box.HasUnixSockets()} {
			if result, output := run(t, box, attemptJob(t, "serve", network)); (result.Status == 0) != want {
				t.Errorf("%s: got %+v %s", network, result, output)
			}
		}
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		other := exec.Command("sleep", "60")
		check(t, other.Start())
		defer func() {
			check(t, other.Process.Kill())
			_ = other.Wait() // it reports the kill
		}()
		pid := strconv.Itoa(other.Process.Pid)
		for _, name := range []string{"signal", "limit", "renice", "trace"} {
			mustRefuse(t, box, name, pid)
		}
		for _, file := range []string{"environ", "cmdline", "status", "maps"} {
			mustRefuse(t, box, "read", fmt.Sprintf("/proc/%s/%s", pid, file))
			mustRefuse(t, box, "read", fmt.Sprintf("/proc/self/../%s/%s", pid, file))
			succeed(t, box, attemptJob(t, "read", "/proc/self/"+file))
		}
		mustRefuse(t, box, "list", "/proc/"+pid+"/fd")
	})
}

func TestKernelsSharedObjectsAreOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		segment, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4096, 0o600)
		check(t, err)
		defer func() { check(t, second(unix.SysvShmCtl(segment, unix.IPC_RMID, nil))) }()
		mustRefuse(t, box, "shmat", strconv.Itoa(segment))
		mustRefuse(t, box, "keyring", "")
		mustRefuse(t, box, "io_uring", "")
	})
}

func TestJobHasNoPrivileges(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		for _, name := range []string{"be privileged", "unshare"} {
			if result, output := run(t, box, attemptJob(t, name, "")); result.Status != refused {
				t.Errorf("%s: got %+v %s", name, result, output)
			}
		}
		mustRefuse(t, box, "create setuid", "file")
	})
}

func TestTerminalIsOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		controller, terminal, err := pty.Open()
		check(t, err)
		defer controller.Close()
		defer terminal.Close()
		mustRefuse(t, box, "write", terminal.Name())
		for _, name := range []string{"terminal", "type"} {
			job := attemptJob(t, name, "")
			job.Stdout = terminal
			if result, err := box.Run(t.Context(), job); err != nil || result.Status != refused {
				t.Errorf("%s: got %+v, %v", name, result, err)
			}
		}
		control := unconfined(attemptJob(t, "terminal", ""))
		control.Stdout = terminal
		check(t, control.Run())
		// A pipe answers that it is no terminal, so this error is the filter's.
		if _, output := run(t, box, attemptJob(t, "type", "")); !strings.Contains(output, unix.EPERM.Error()) {
			t.Errorf("TIOCSTI gave %q", output)
		}
	})
}

func TestFilesLeftBehindAreSafeToReadAndRemove(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		work := t.TempDir()
		outside := writeFile(t, filepath.Join(t.TempDir(), "outside"), "")
		check(t, os.Chmod(outside, 0o200))
		const script = `set -e; mkdir -p a/b; touch a/b/closed user group; mkfifo pipe; ln -s "$1" link
			chmod u+s user || true; chmod g+xs group || true; chmod 0 a/b/closed a/b a .`
		succeed(t, box, sandbox.Job{Args: shell(script, outside), Dir: work, Write: []string{work}})
		check(t, filepath.Walk(work, func(path string, info fs.FileInfo, err error) error {
			check(t, err)
			mode := info.Mode()
			if mode&(fs.ModeSetuid|fs.ModeSetgid|fs.ModeNamedPipe) != 0 || mode&0o400 == 0 || (mode.IsDir() && mode&0o700 != 0o700) {
				t.Errorf("%s is left as %v", path, mode)
			}
			return nil
		}))
		check(t, os.RemoveAll(work))
		if info, err := os.Stat(outside); err != nil || info.Mode() != 0o200 {
			t.Errorf("tidying followed the link: %v, %v", info, err)
		}
	})
}
