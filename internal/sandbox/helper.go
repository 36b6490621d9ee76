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
	// helperVariable is a helper's whole environment, and is set nowhere else.
	helperVariable = "ORANGU_SANDBOX_HELPER"
	// A helper's one argument tells which of the two it is.
	supervisorArgument = "sandbox-supervisor"
	launcherArgument   = "sandbox-launcher"
	// parentDescriptor is a helper's socket to its parent, the first file after standard error.
	parentDescriptor = 3
)

// In a helper, init never returns, so the program's main does not run there. Go runs init on the main thread and keeps
// it there, which the launcher needs: Linux confines one thread at a time.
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

// helperCommand gives a command that inherits no environment and no folder. Its own session takes it away from
// the terminal, and from signals that are sent to its parent's process group.
func helperCommand(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Env = []string{helperVariable + "=1"}
	command.Dir = "/"
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

// startConnected starts a command with a socket as its parentDescriptor, and gives the other end.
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

// closeFilesOnExec keeps the next program from inheriting any file but the three standard ones.
// The caller may have inherited files from its own parent that it knows nothing of.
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

// report is what the supervisor tells the caller: first only Started, unless it fails before that, and then the outcome.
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
