package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const hostName = "sandbox"

// ownEtc has the job's own /etc files, which make host names resolve in a network that has only a loopback interface.
var ownEtc = map[string]string{
	"hosts":         "127.0.0.1 localhost " + hostName + "\n::1 localhost ip6-localhost\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	"host.conf":     "multi on\n",
}

// bubblewrapSearchPath is used instead of PATH, which may include a folder of the project, such as node_modules/.bin. A
// bwrap from there would run unconfined. The last folder is for NixOS.
var bubblewrapSearchPath = "/usr/bin:/usr/local/bin:/bin:/run/current-system/sw/bin"

func findBubblewrap() (string, error) {
	for _, path := range inSearchPath("bwrap", bubblewrapSearchPath) {
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("bwrap is not installed in %s", bubblewrapSearchPath)
}

// bubblewrapCommand returns the command that starts the launcher in new namespaces.
func bubblewrapCommand(p *plan, program string) (*exec.Cmd, error) {
	mounts, err := bubblewrapMounts(p)
	if err != nil {
		return nil, err
	}
	// The program is handed over as an open file, so that it needs no path in the sandbox.
	file, err := os.Open(program)
	if err != nil {
		return nil, err
	}
	isolation := []string{
		"--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--hostname", hostName, "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--chdir", "/",
	}
	launcher := []string{"--", descriptorPath(parentDescriptor + 1), launcherArgument}
	command := helperCommand(p.Tool, slices.Concat(isolation, mounts, launcher)...)
	command.ExtraFiles = []*os.File{file}
	return command, nil
}

// bubblewrapMounts lays out the job's file system. A later mount covers an earlier one.
func bubblewrapMounts(p *plan) ([]string, error) {
	mounts := []string{"--dir", "/tmp", "--proc", "/proc", "--dev", "/dev", "--bind", p.sharedMemory(), "/dev/shm"}
	for _, name := range slices.Sorted(maps.Keys(ownEtc)) {
		source := filepath.Join(p.Scratch, name)
		if err := os.WriteFile(source, []byte(ownEtc[name]), 0o600); err != nil {
			return nil, err
		}
		mounts = append(mounts, "--ro-bind", source, "/etc/"+name)
	}
	for _, link := range slices.Sorted(maps.Keys(p.Links)) {
		if !p.sees(link) {
			mounts = append(mounts, "--symlink", p.Links[link], link)
		}
	}
	for _, path := range p.Read {
		mounts = append(mounts, "--ro-bind", path, path)
	}
	for _, path := range p.Write {
		mounts = append(mounts, "--bind", path, path)
	}
	for _, path := range coveredFiles(p) {
		mounts = append(mounts, "--ro-bind", os.DevNull, path)
	}
	// Root can write to much of /proc without any capability. /dev and / are in memory, where no limit would count the
	// files that a job wrote.
	return append(mounts, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"), nil
}

// coveredFiles lists the files to hide behind /dev/null: /proc/keys, which names the user's keys, and the host's
// sockets in Read folders, since a read-only mount does not stop a process from connecting to a socket.
func coveredFiles(p *plan) []string {
	var covered []string
	if _, err := os.Stat("/proc/keys"); err == nil {
		covered = append(covered, "/proc/keys")
	}
	sockets, _ := os.ReadFile("/proc/net/unix") // a kernel without this file has no Unix sockets
	for line := range strings.Lines(string(sockets)) {
		_, name, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !found {
			continue
		}
		path, err := filepath.EvalSymlinks("/" + name)
		if err != nil || !p.sees(path) || p.writes(path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
			covered = append(covered, path)
		}
	}
	return outermost(covered)
}
