package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

var methods = []Method{Bubblewrap, Landlock}

var requirements = map[Method]string{
	Bubblewrap: "Install the bubblewrap package, and allow user namespaces: on Ubuntu 24.04, " +
		"run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, pass " +
		"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`",
	Landlock: "It needs Linux 6.12 or later with `landlock` in the `lsm=` boot parameter, and in Docker, version 23 or later",
}

const descriptorFolder = "/proc/self/fd"

// systemPatterns match what every job can read. Only parts of /usr and /etc are listed, because container images keep
// projects in /usr/src, and tokens in files such as /usr/local/etc/npmrc, /etc/pip.conf, /etc/gitconfig and
// /etc/maven/settings.xml.
var systemPatterns = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/usr/bin", "/usr/sbin", "/usr/lib*", "/usr/include", "/usr/share", "/usr/*-linux-*",
	"/usr/local/bin", "/usr/local/sbin", "/usr/local/lib*", "/usr/local/include", "/usr/local/share",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/ld-musl-*", "/etc/os-release", "/etc/debian_version",
	"/etc/passwd", "/etc/group", "/etc/protocols", "/etc/services", "/etc/mime.types",
	"/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/fonts",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/crypto-policies",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs/ca-*", "/etc/pki/tls/openssl.cnf",
	"/etc/python3*", "/etc/maven/m2.conf", "/etc/maven/logging",
	"/etc/java*/*.properties", "/etc/java*/*.cfg", "/etc/java*/security",
	"/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
}

func systemPaths() []string {
	var paths []string
	for _, pattern := range systemPatterns {
		matches, _ := filepath.Glob(pattern) // it fails only for a malformed pattern
		paths = append(paths, matches...)
	}
	return paths
}

// findTool checks what a method needs before anything is run, and returns the program that it uses, if any.
func findTool(method Method) (string, error) {
	// The seccomp rules assume the argument order of these two architectures.
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return "", fmt.Errorf("the sandbox does not support %s", runtime.GOARCH)
	}
	if method == Landlock {
		return "", checkLandlock(landlockVersion())
	}
	return findBubblewrap()
}

// ownProgram names the running program, even if its file has been replaced or removed.
func ownProgram() (string, error) {
	return "/proc/self/exe", nil
}

// ownProcesses is how many of the supervisor's descendants belong to the method and not to the job.
func ownProcesses(method Method) int {
	if method == Bubblewrap {
		return 2 // bwrap outside the namespaces, and its init process inside them
	}
	return 0
}

// startLauncher returns the ID of the supervisor's child, and the connection to the launcher.
func startLauncher(p *plan) (int, *os.File, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, nil, os.NewSyscallError("prctl", err)
	}
	command, err := launcherCommand(p)
	if err != nil {
		return 0, nil, err
	}
	command.SysProcAttr.Pdeathsig = unix.SIGKILL
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	defer volunteerForOOMKiller()()
	launcher, err := startConnected(command)
	if err != nil {
		return 0, nil, err
	}
	return command.Process.Pid, launcher, nil
}

func launcherCommand(p *plan) (*exec.Cmd, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	if p.Method == Bubblewrap {
		return bubblewrapCommand(p, program)
	}
	return helperCommand(program, launcherArgument), nil
}

// volunteerForOOMKiller makes the kernel kill any processes started before restore is called first, if the machine runs
// out of memory between two polls. It is a second line of defence, so errors are ignored.
func volunteerForOOMKiller() (restore func()) {
	const path = "/proc/self/oom_score_adj"
	before, _ := os.ReadFile(path)
	_ = os.WriteFile(path, []byte("1000"), 0)
	return func() { _ = os.WriteFile(path, before, 0) }
}

// confine restricts the launcher's thread, and with it the program that the thread goes on to execute.
func confine(p *plan) (listener int, err error) {
	if err := limitThreads(p.Limits); err != nil {
		return noListener, err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return noListener, os.NewSyscallError("prctl", err)
	}
	if err := applyLandlock(p); err != nil {
		return noListener, err
	}
	// With no_new_privs set, executing a program does not give root its capabilities back.
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return noListener, os.NewSyscallError("capset", err)
	}
	return applySeccomp(p)
}

// limitThreads sets RLIMIT_NPROC as a backstop for the supervisor's own count. It has no effect on root. The kernel
// counts all of the user's threads, so the limit is set above the number now running on the machine.
func limitThreads(limits Limits) error {
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	_, rest, _ := strings.Cut(string(load), "/")
	var existing int
	if _, err := fmt.Sscan(rest, &existing); err != nil {
		return fmt.Errorf("reading /proc/loadavg: %w", err)
	}
	return lowerLimit(unix.RLIMIT_NPROC, uint64(existing+2*limits.threads()))
}

// chmodEntry changes the mode of an entry in the folder parent, and never that of a link's target. It goes through a
// descriptor, because Linux has had a direct call for this (fchmodat2) only since 6.6.
func chmodEntry(parent int, name string, mode uint32) error {
	file, err := unix.Openat(parent, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeDescriptor(file)
	return unix.Chmod(descriptorPath(file), mode)
}

// descriptorPath returns a path in /proc that refers to exactly the file that the descriptor has open.
func descriptorPath(descriptor int) string {
	return fmt.Sprintf("%s/%d", descriptorFolder, descriptor)
}

// closeDescriptor closes a descriptor and ignores any error, so use it only if nothing was written.
func closeDescriptor(descriptor int) {
	_ = unix.Close(descriptor)
}
