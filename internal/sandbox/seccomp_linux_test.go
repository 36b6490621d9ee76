package sandbox

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// decide runs a method's filter on one call, without making it.
func decide(t *testing.T, method Method, architecture arch.AuditArch, number int, arguments ...uint64) seccomp.Action {
	t.Helper()
	program, err := compile(seccompRules(&plan{Method: method, LandlockVersion: landlockSignals}))
	if err != nil {
		t.Fatal(err)
	}
	machine, err := bpf.NewVM(program)
	if err != nil {
		t.Fatal(err)
	}
	// This is struct seccomp_data, with each word in the byte order that the virtual machine reads.
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data, uint32(number))
	binary.BigEndian.PutUint32(data[4:], uint32(architecture))
	for i, argument := range arguments {
		binary.BigEndian.PutUint32(data[16+8*i:], uint32(argument))
		binary.BigEndian.PutUint32(data[20+8*i:], uint32(argument>>32))
	}
	action, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return seccomp.Action(action)
}

func TestFilterDecides(t *testing.T) {
	native, err := arch.GetInfo("")
	if err != nil {
		t.Fatal(err)
	}
	const upperHalf, x32Bit = 1 << 32, 0x40000000
	tests := []struct {
		name      string
		number    int
		arguments []uint64
		want      seccomp.Action
	}{
		{"read", unix.SYS_READ, nil, permit},
		{"a call of a future kernel", 999, nil, failWith(unix.ENOSYS)},
		{"an x32 call", x32Bit | unix.SYS_READ, nil, failWith(unix.ENOSYS)},
		{"clone3", unix.SYS_CLONE3, nil, failWith(unix.ENOSYS)},
		{"setxattrat", unix.SYS_SETXATTRAT, nil, failWith(unix.ENOSYS)},
		{"a terminal's size", unix.SYS_IOCTL, []uint64{1, unix.TIOCGWINSZ}, permit},
		{"typing", unix.SYS_IOCTL, []uint64{1, unix.TIOCSTI}, failWith(unix.EPERM)},
		{"typing, with bits that the kernel ignores", unix.SYS_IOCTL, []uint64{1, upperHalf | unix.TIOCSTI}, failWith(unix.EPERM)},
		{"a file's flags", unix.SYS_IOCTL, []uint64{1, unix.FS_IOC_SETFLAGS}, failWith(unix.ENOTTY)},
		{"vsock", unix.SYS_SOCKET, []uint64{unix.AF_VSOCK, unix.SOCK_STREAM}, failWith(unix.EACCES)},
		{"packets", unix.SYS_SOCKET, []uint64{unix.AF_PACKET, unix.SOCK_RAW}, failWith(unix.EACCES)},
		{"a pair of streams", unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, permit},
		{"a user namespace", unix.SYS_CLONE, []uint64{unix.CLONE_NEWUSER}, failWith(unix.EPERM)},
		{"a fork", unix.SYS_CLONE, []uint64{uint64(unix.SIGCHLD)}, permit},
	}
	for _, method := range methods {
		for _, test := range tests {
			if got := decide(t, method, native.ID, test.number, test.arguments...); got != test.want {
				t.Errorf("%s, %s: got %#x, want %#x", method, test.name, uint32(got), uint32(test.want))
			}
		}
		if got := decide(t, method, arch.I386.ID, unix.SYS_READ); got != failWith(unix.ENOSYS) {
			t.Errorf("%s, a call of another architecture: got %#x", method, uint32(got))
		}
	}
}

// compile passes over calls that an architecture lacks, so a misspelt one would silently lose its rule.
func TestRulesNameRealCalls(t *testing.T) {
	for _, r := range seccompRules(&plan{Method: Landlock}) {
		if len(r.when) > 0 && len(r.calls) != 1 {
			t.Errorf("the rule for %v has conditions, which apply to one call only", r.calls)
		}
		for _, call := range r.calls {
			_, onIntel := arch.X86_64.SyscallNames[call]
			_, onARM := arch.AARCH64.SyscallNames[call]
			if !onIntel && !onARM {
				t.Errorf("no system call is named %s", call)
			}
		}
	}
}

func TestOldLandlockIsUnavailable(t *testing.T) {
	if err := checkLandlock(landlockSignals - 1); err == nil {
		t.Error("a Landlock that lets a job signal other processes was accepted")
	}
}

func TestSystemPathsHoldNoSecrets(t *testing.T) {
	secrets := strings.Fields(`/root /home /tmp /run /var /opt /mnt /proc /usr/src/app /usr/local/src /usr/etc/npmrc
		/usr/local/etc/npmrc /etc/shadow /etc/ssh /etc/ssl/private /etc/pki/tls/private /etc/environment /etc/gitconfig
		/etc/pip.conf /etc/npmrc /etc/maven/settings.xml /etc/gitlab-runner`)
	p, err := new(Sandbox).plan(Job{Args: []string{"true"}})
	if err != nil {
		t.Fatal(err)
	}
	if seen := slices.DeleteFunc(secrets, func(path string) bool { return !p.sees(path) }); len(seen) > 0 {
		t.Errorf("every job sees %v", seen)
	}
}

// Under bubblewrap the devices in /dev are the host's own, and root could change their modes but for the broker.
func TestBrokerDecidesOnModesWhereMountsDoNot(t *testing.T) {
	native, err := arch.GetInfo("")
	if err != nil {
		t.Fatal(err)
	}
	for method, want := range map[Method]bool{Landlock: true, Bubblewrap: os.Geteuid() == 0} {
		if got := decide(t, method, native.ID, unix.SYS_FCHMODAT); (got == ask) != want {
			t.Errorf("%s: got %#x", method, uint32(got))
		}
	}
}
