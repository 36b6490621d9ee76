package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

var methods = []Method{Seatbelt}

var requirements = map[Method]string{
	Seatbelt: "It needs " + sandboxExec + ", which does not work inside another sandbox",
}

const (
	sandboxExec      = "/usr/bin/sandbox-exec"
	descriptorFolder = "/dev/fd"
)

// systemPaths lists what every job can read. Only parts of /System are listed, since /System/Volumes/Data contains the
// user's files.
func systemPaths() []string {
	return []string{
		"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share",
		"/usr/local/bin", "/usr/local/lib", "/usr/local/include", "/usr/local/share",
		"/usr/local/Cellar", "/usr/local/opt", "/usr/local/etc/openssl@3/openssl.cnf",
		"/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/include", "/opt/homebrew/share",
		"/opt/homebrew/Cellar", "/opt/homebrew/opt", "/opt/homebrew/etc/openssl@3/openssl.cnf",
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple",
		"/Library/Developer/CommandLineTools", "/Applications/Xcode.app", "/var/db/xcode_select_link", "/var/select",
		"/var/db/dyld", "/var/db/timezone", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/protocols", "/etc/services",
		"/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
	}
}

func findTool(Method) (string, error) {
	_, err := os.Stat(sandboxExec)
	return sandboxExec, err
}

// ownProgram returns the real path of the running program, which is what Seatbelt compares.
func ownProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(program)
}

// ownProcesses returns how many processes the method itself adds to a job: none, because sandbox-exec becomes the launcher.
func ownProcesses(Method) int {
	return 0
}

// startLauncher returns the ID of the supervisor's child, and the connection to the launcher.
func startLauncher(p *plan) (int, *os.File, error) {
	program, err := ownProgram()
	if err != nil {
		return 0, nil, err
	}
	profile, err := seatbeltProfile(p, program)
	if err != nil {
		return 0, nil, err
	}
	command := helperCommand(p.Tool, "-p", profile, program, launcherArgument)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	launcher, err := startConnected(command)
	if err != nil {
		return 0, nil, err
	}
	return command.Process.Pid, launcher, nil
}

// confine has nothing to add: sandbox-exec has confined the launcher before it started.
func confine(*plan) (listener int, err error) {
	return noListener, nil
}

// chmodEntry changes the mode of an entry in the folder parent, and never that of a link's target.
func chmodEntry(parent int, name string, mode uint32) error {
	return unix.Fchmodat(parent, name, mode, unix.AT_SYMLINK_NOFOLLOW)
}

func landlockVersion() int {
	return 0
}

// broker is needed only on Linux.
type broker struct{}

func (*broker) serve(*plan, int) {}

func (*broker) stop() {}
