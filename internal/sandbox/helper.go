package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// helperVariable marks a helper process: the supervisor or the launcher. It is a helper's only environment
	// variable, and is set nowhere else.
	helperVariable = "ORANGU_SANDBOX_HELPER"
	// A helper's only argument says whether it is the supervisor or the launcher.
	supervisorArgument = "sandbox-supervisor"
	launcherArgument   = "sandbox-launcher"
	// parentDescriptor is a helper's socket to its parent, the first file after standard error.
	parentDescriptor = 3
)

// In a helper process, init never returns, so the program's main does not run. Go runs init locked to the main thread,
// which the launcher needs because Linux confines one thread at a time.
func init() {
	if len(os.Args) != 2 || os.Getenv(helperVariable) == "" {
		return
	}
	// os.Exit would wait for a second in a program that is built with the race detector.
	switch os.Args[1] {
	case supervisorArgument:
		syscall.Exit(runSupervisorProcess(os.NewFile(parentDescriptor, "caller")))
	case launcherArgument:
		runLauncherProcess(os.NewFile(parentDescriptor, "supervisor"))
		syscall.Exit(2)
	}
}

// helperCommand returns a command that inherits neither the environment nor the working folder. It runs in a new
// session, which detaches it from the terminal and from signals sent to its parent's process group.
func helperCommand(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Env = []string{helperVariable + "=1"}
	command.Dir = "/"
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

// startConnected starts a command with a socket as its parentDescriptor, and returns the other end.
// The command's ExtraFiles follow that socket.
func startConnected(command *exec.Cmd) (*os.File, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	command.ExtraFiles = append([]*os.File{theirs}, command.ExtraFiles...)
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return ours, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	// macOS has no SOCK_CLOEXEC. The lock keeps other goroutines from starting a process that inherits the sockets.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}

func shutDownWriting(socket uintptr) {
	_ = unix.Shutdown(int(socket), unix.SHUT_WR) // it fails only if the other end has gone
}

// closeFilesOnExec stops the next program from inheriting any file but the three standard ones. The caller may
// unknowingly have inherited open files from its own parent.
func closeFilesOnExec() error {
	descriptors, err := numbersIn(descriptorFolder)
	if err != nil {
		return err
	}
	for _, descriptor := range descriptors {
		if descriptor > unix.Stderr {
			unix.CloseOnExec(descriptor)
		}
	}
	return nil
}

// report is a message from the supervisor to the caller. The first has only Started, and the second has the outcome. If
// the job fails to start, the first and only message has the outcome.
type report struct {
	Started     *started
	Result      Result
	Interrupted bool // the job was stopped because the caller hung up, or by a signal
	Failure     *failure
}

// started is what the caller needs to clean up if the supervisor dies.
type started struct {
	Group   int // the process group in which the job began
	Scratch string
}

// failure is an error on its way from one process to another.
type failure struct {
	Message  string
	NotFound bool // the job's program could not be executed
	Unheard  bool // the launcher never answered, so the reason is in what bwrap or sandbox-exec printed
}

func failureOf(err error) *failure {
	return &failure{Message: err.Error()}
}

func (f *failure) asError(output []byte) error {
	switch {
	case f.NotFound:
		return fmt.Errorf("%w: %s", ErrNotFound, f.Message)
	case f.Unheard:
		return fmt.Errorf("%s: %q", f.Message, strings.TrimSpace(string(output)))
	}
	return errors.New(f.Message)
}
