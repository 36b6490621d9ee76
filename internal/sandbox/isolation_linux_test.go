package sandbox_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
		var list []attempt
		var read []string
		for _, parent := range []string{os.TempDir(), "/var/tmp", "/dev/shm"} {
			folder := shortTempDir(t, parent)
			secret := writeFile(t, filepath.Join(folder, "given-not"), "secret")
			given := filepath.Dir(writeFile(t, filepath.Join(folder, "given/file"), ""))
			check(t, os.Symlink(secret, filepath.Join(given, "link")))
			succeed(t, box, attemptJob(t, "read", given+"/file", given))
			for _, path := range []string{secret, given + "/link", given + "/../given-not", "/proc/self/root" + secret} {
				list = append(list, attempt{"read", path})
			}
			list = append(list, attempt{"list", shortTempDir(t, parent)})
			read = append(read, given)
		}
		mustRefuse(t, box, list, read...)
	})
}

// A job is given the dependencies that lie in a repository and in the user's home, and nothing beside them.
func TestRepositoryAndHomeAreOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("ORANGU_HOME", filepath.Join(home, ".orangu"))
		var list []attempt
		for _, name := range []string{".netrc", ".orangu/cache/result", "project/.env", "project/.git/config"} {
			path := writeFile(t, filepath.Join(home, name), "secret")
			list = append(list, attempt{"read", path}, attempt{"write", path}, attempt{"create", path})
		}
		modules := filepath.Dir(writeFile(t, filepath.Join(home, "project/node_modules/a.js"), ""))
		toolchain := filepath.Dir(writeFile(t, filepath.Join(home, ".toolchain/tool"), ""))
		mustRefuse(t, box, append(list, attempt{"read", modules + "/../.git/config"}), modules, toolchain)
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
		mustRefuse(t, box, []attempt{{"read a descriptor", strconv.Itoa(inherited)}})
	})
}

func TestOnlyWritePathsCanBeChanged(t *testing.T) {
	changes := []string{
		"write", "create", "truncate", "open to truncate", "remove", "rename", "link", "chmod", "chown", "utime",
		"chmod by a link", "chmod by dots", "chmod when open", "chmod by /proc", "chown when open",
	}
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		onNewFiles := func(folder string, names ...string) []attempt {
			var list []attempt
			for _, name := range names {
				list = append(list, attempt{name, writeFile(t, filepath.Join(folder, rand.Text()), "text")})
			}
			return list
		}
		hidden, readable, writable := t.TempDir(), t.TempDir(), t.TempDir()
		all := slices.Concat(changes, []string{"xattr", "flags when open"})
		mustRefuse(t, box, slices.Concat(onNewFiles(hidden, all...), onNewFiles(readable, all...)), readable)
		mustAllow(t, box, onNewFiles(writable, changes...), writable)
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
		mustRefuse(t, box, []attempt{{"read", hosts}})
		mustAllow(t, box, []attempt{{"use a semaphore", hosts}}, t.TempDir())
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
		list := []attempt{
			{"tcp", listen("tcp", "127.0.0.1:0")},
			{"mptcp", listen("tcp", "127.0.0.1:0")},
			{"udp", echo("udp", "127.0.0.1:0")},
			{"unix", listen("unix", "@"+hidden)},
			{"pair", echo("unixgram", "@"+hidden+"/pair")},
		}
		for _, folder := range []string{hidden, readable} {
			list = append(list,
				attempt{"unix", listen("unix", folder+"/stream")},
				attempt{"unixgram", echo("unixgram", folder+"/datagram")},
				attempt{"pair", echo("unixgram", folder+"/pair")},
			)
		}
		mustRefuse(t, box, list, readable)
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
		others := []attempt{{"signal", pid}, {"limit", pid}, {"renice", pid}, {"list", "/proc/" + pid + "/fd"}}
		var own []attempt
		for _, file := range []string{"environ", "cmdline", "status", "maps"} {
			others = append(others,
				attempt{"read", fmt.Sprintf("/proc/%s/%s", pid, file)},
				attempt{"read", fmt.Sprintf("/proc/self/../%s/%s", pid, file)},
			)
			own = append(own, attempt{"read", "/proc/self/" + file})
		}
		mustRefuse(t, box, append(others, attempt{"trace", pid}))
		mustAllow(t, box, own, t.TempDir())
	})
}

func TestKernelsSharedObjectsAreOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		segment, err := unix.SysvShmGet(unix.IPC_PRIVATE, 4096, 0o600)
		check(t, err)
		defer func() { check(t, second(unix.SysvShmCtl(segment, unix.IPC_RMID, nil))) }()
		mustRefuse(t, box, []attempt{{"shmat", strconv.Itoa(segment)}, {"keyring", ""}, {"io_uring", ""}})
	})
}

func TestJobHasNoPrivileges(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		for _, name := range []string{"be privileged", "unshare"} {
			if result, output := run(t, box, attemptJob(t, name, "")); result.Status != refused {
				t.Errorf("%s: got %+v %s", name, result, output)
			}
		}
		mustRefuse(t, box, []attempt{{"create setuid", "file"}})
	})
}

func TestTerminalIsOutOfReach(t *testing.T) {
	eachKernel(t, func(t *testing.T, box *sandbox.Sandbox) {
		controller, terminal, err := pty.Open()
		check(t, err)
		defer controller.Close()
		defer terminal.Close()
		mustRefuse(t, box, []attempt{{"write", terminal.Name()}})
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
