package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The launcher first sends one byte to the supervisor, with the broker's listener attached if there is one. If the
// job's program cannot be started, it then sends a failure.

// defaultSearchPath is where a program is looked for if the job has no PATH.
const defaultSearchPath = "/usr/local/bin:/usr/bin:/bin"

// noListener is the listener descriptor of a job that needs no broker.
const noListener = -1

// runLauncherProcess returns only if the job's program could not be started.
func runLauncherProcess(supervisor *os.File) {
	var p plan
	if err := gob.NewDecoder(supervisor).Decode(&p); err != nil {
		fmt.Fprintf(os.Stderr, "%s is set, but no supervisor is connected (%v)\n", helperVariable, err)
		return
	}
	listener, confinement := prepare(&p)
	var rights []byte
	if listener != noListener {
		rights = unix.UnixRights(listener)
	}
	if err := unix.Sendmsg(parentDescriptor, []byte{0}, rights, nil, 0); err != nil {
		return
	}
	var reason *failure
	if confinement != nil {
		reason = failureOf(confinement)
	} else {
		reason = execute(&p)
	}
	_ = gob.NewEncoder(supervisor).Encode(reason) // it fails only if the supervisor has gone
}

// prepare sets up the working folder, limits and confinement that the job's program will inherit from this thread. It
// returns the broker's listener.
func prepare(p *plan) (listener int, err error) {
	if err := closeFilesOnExec(); err != nil {
		return noListener, err
	}
	if err := unix.Chdir(p.Dir); err != nil {
		return noListener, fmt.Errorf("entering %s: %w", p.Dir, err)
	}
	// One byte over the limit, so that a file which the kernel has cut short shows that the limit was reached.
	if err := lowerLimit(unix.RLIMIT_FSIZE, uint64(p.Limits.Disk)+1); err != nil {
		return noListener, err
	}
	if err := lowerLimit(unix.RLIMIT_CORE, 0); err != nil {
		return noListener, err
	}
	return confine(p)
}

// lowerLimit sets a resource limit that the job cannot raise again. A limit that is already lower stays.
func lowerLimit(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return os.NewSyscallError("getrlimit", err)
	}
	limit.Cur = min(limit.Cur, value)
	limit.Max = min(limit.Max, value)
	return os.NewSyscallError("setrlimit", unix.Setrlimit(resource, &limit))
}

// execute replaces this process with the job's program. It tries to execute each candidate path instead of searching
// first, because under Landlock a file can be visible but not executable.
func execute(p *plan) *failure {
	name := p.Args[0]
	var err error = unix.ENOENT
	for _, candidate := range candidates(name, p.Environment) {
		err = syscall.Exec(candidate, p.Args, p.Environment)
		if !isNotExecutable(err) {
			return failureOf(fmt.Errorf("starting %s: %w", name, err))
		}
	}
	return &failure{NotFound: true, Message: fmt.Sprintf("%s: %v", name, err)}
}

func isNotExecutable(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) ||
		errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ENOEXEC)
}

func candidates(name string, environment []string) []string {
	if strings.Contains(name, "/") {
		return []string{name}
	}
	searchPath := defaultSearchPath
	for _, variable := range environment {
		if value, found := strings.CutPrefix(variable, "PATH="); found {
			searchPath = value
		}
	}
	return inSearchPath(name, searchPath)
}

// inSearchPath lists where a program could be. Relative entries are left out: they would find a file of the project.
func inSearchPath(name, searchPath string) []string {
	var paths []string
	for _, folder := range filepath.SplitList(searchPath) {
		if filepath.IsAbs(folder) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// receiveListener waits for the launcher's first byte, and returns the listener that was attached to it.
func receiveListener(launcher *os.File) (listener int, heard bool) {
	control := make([]byte, unix.CmsgSpace(4))
	length, controlLength, _, _, err := unix.Recvmsg(int(launcher.Fd()), make([]byte, 1), control, 0)
	if err != nil || length == 0 {
		return noListener, false
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLength])
	if err != nil || len(messages) == 0 {
		return noListener, true
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return noListener, true
	}
	return descriptors[0], true
}
