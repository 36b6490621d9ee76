package sandbox_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

// openWithout is a caller in a container: like Docker's default profile it refuses namespaces and mounts, and the
// given system calls too. It prints the method that Open picks.
func openWithout(calls string) error {
	refuse := seccomp.SyscallGroup{
		Action: seccomp.ActionErrno,
		Names:  append(strings.Fields(calls), "unshare", "setns", "mount", "pivot_root", "keyctl", "pidfd_getfd"),
		NamesWithCondtions: []seccomp.NameWithConditions{{
			Name:       "clone",
			Conditions: []seccomp.Condition{{Operation: seccomp.BitsSet, Value: unix.CLONE_NEWUSER | unix.CLONE_NEWNS}},
		}},
	}
	policy := seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{refuse}}
	if err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy}); err != nil {
		return err
	}
	box, err := sandbox.Open(context.Background())
	if err != nil {
		return err
	}
	fmt.Print(box.Method())
	return nil
}

func TestOpenFallsBackAndThenRefuses(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		if box.Method() == sandbox.Bubblewrap {
			if got := sandboxtest.Open(t).Method(); got != sandbox.Bubblewrap {
				t.Errorf("with namespaces, Open picked %s", got)
			}
			return
		}
		if output, err := unconfined(attemptJob(t, "open without", "")).CombinedOutput(); string(output) != "landlock" {
			t.Errorf("without namespaces: %v %s", err, output)
		}
		for _, call := range []string{"landlock_create_ruleset", "landlock_restrict_self", "seccomp", "process_vm_readv"} {
			output, err := unconfined(attemptJob(t, "open without", call)).CombinedOutput()
			for _, advice := range []string{"no sandbox works", "bwrap: ", "apparmor_restrict_unprivileged_userns", "Linux 6.12"} {
				if err == nil || !strings.Contains(string(output), advice) {
					t.Errorf("without %s, the error lacks %q: %s", call, advice, output)
				}
			}
		}
	})
}

func TestProjectsBubblewrapIsNotRun(t *testing.T) {
	project := t.TempDir()
	writeFile(t, filepath.Join(project, "bwrap"), "#!/bin/sh\n: >\"$0.ran\"\n")
	t.Setenv("PATH", project)
	sandbox.SetBubblewrapFolder(t, t.TempDir())
	if _, err := sandbox.OpenWith(t.Context(), sandbox.Bubblewrap); err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(project, "bwrap.ran")); err == nil {
		t.Error("it was run")
	}
}

func TestToolThatDoesNotConfineIsRefused(t *testing.T) {
	const passThrough = "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done\nshift\nexec \"$@\"\n"
	sandbox.SetBubblewrapFolder(t, filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "bwrap"), passThrough)))
	if _, err := sandbox.OpenWith(t.Context(), sandbox.Bubblewrap); err == nil || !strings.Contains(err.Error(), "could read") {
		t.Errorf("got %v", err)
	}
}

// Root and an ordinary user meet different rules in the kernel, so under root the tests run a second time as nobody.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the tests are already running as an ordinary user")
	}
	t.Parallel()
	const nobody = 65534
	folder := shortTempDir(t, "/tmp") // root's own TMPDIR may be closed to others
	check(t, os.Chown(folder, nobody, nobody))
	program, err := os.ReadFile(testProgram(t))
	check(t, err)
	// A file that is open for writing cannot be executed, so no process may be started that would inherit this one.
	syscall.ForkLock.RLock()
	copied := filepath.Join(folder, "tests")
	err = os.WriteFile(copied, program, 0o755)
	syscall.ForkLock.RUnlock()
	check(t, err)
	tests := exec.CommandContext(t.Context(), copied, "-test.v", "-test.skip="+t.Name())
	tests.Dir = folder
	tests.Env = []string{"PATH=/usr/bin:/bin", "TMPDIR=" + folder, "CI=" + os.Getenv("CI")}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := tests.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if !strings.HasPrefix(line, "=== ") && !strings.Contains(line, "--- PASS") {
			t.Log(strings.TrimRight(line, "\n"))
		}
	}
	check(t, err)
}
