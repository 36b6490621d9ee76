package sandbox

import (
	"fmt"
	"os"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// The versions of Landlock that matter here.
const (
	// landlockSignals, of Linux 6.12, is the first that keeps a job from signalling other processes.
	landlockSignals = 6
	// landlockSockets is the first that keeps a job from connecting to a Unix socket by its path.
	landlockSockets = 9
)

const (
	readAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// writeAccess is every right except creating devices and calling ioctl on them.
	writeAccess = readAccess | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRefer | ll.AccessFSResolveUnix |
		ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	// fileAccess is the subset of rights that Landlock accepts for a file that is not a folder.
	fileAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

var (
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	// machineFacts are the parts of /proc that runtimes read to size themselves. They reveal nothing about other processes.
	machineFacts = []string{
		"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version",
		"/proc/filesystems", "/proc/sys/vm/overcommit_memory", "/proc/sys/vm/max_map_count",
		"/proc/sys/kernel/osrelease", "/proc/sys/kernel/pid_max", "/proc/sys/kernel/random",
	}
)

// landlockVersion returns 0 if the kernel has no Landlock.
func landlockVersion() int {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

func checkLandlock(version int) error {
	if version < landlockSignals {
		return fmt.Errorf("this kernel offers Landlock version %d, and %d is needed", version, landlockSignals)
	}
	return nil
}

// applyLandlock restricts this thread to the plan's paths. Under bubblewrap the mounts already do that, and Landlock is
// added on a best-effort basis for what mounts cannot block: the named pipes and sockets in Read folders.
func applyLandlock(p *plan) error {
	if p.Method == Bubblewrap && p.LandlockVersion == 0 {
		return nil
	}
	rules := slices.Concat(allow(readAccess, p.Read...), allow(writeAccess, p.Write...))
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS}
	if p.Method == Bubblewrap {
		rules = slices.Concat(rules, allow(readAccess, "/"), allow(writeAccess|ll.AccessFSIoctlDev, "/dev"))
		config = config.BestEffort()
	} else {
		rules = slices.Concat(rules, allow(readAccess, machineFacts...), allow(writeAccess, devices...))
		config.Scoped = landlock.V6.Scoped
		if p.LandlockVersion < landlockSockets {
			// This kernel's Landlock cannot restrict Unix sockets, so seccomp refuses them instead. Every other right
			// is still enforced.
			config.HandledAccessFS = landlock.V6.HandledAccessFS
		}
	}
	var limited []landlock.Rule
	for _, r := range rules {
		limited = append(limited, landlock.PathAccess(r.access&config.HandledAccessFS, r.path))
	}
	ruleset, flags, err := config.NewRulesetFD(limited...)
	if err != nil {
		return fmt.Errorf("making the Landlock rules: %w", err)
	}
	if ruleset < 0 && p.Method == Bubblewrap {
		return nil
	}
	defer closeDescriptor(ruleset)
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(ruleset, flags))
}

// grant is the access that a job has to a file, or to a folder and all that is in it.
type grant struct {
	path   string
	access landlock.AccessFSSet
}

// allow grants access to those of the paths that exist.
func allow(access landlock.AccessFSSet, paths ...string) []grant {
	var grants []grant
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			grants = append(grants, grant{path, access})
		default:
			grants = append(grants, grant{path, access & fileAccess})
		}
	}
	return grants
}
