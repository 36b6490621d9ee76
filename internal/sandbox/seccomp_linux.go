package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// rule decides a system call whose arguments meet all its conditions. The first rule that matches wins.
type rule struct {
	calls  []string
	when   []seccomp.Condition
	action seccomp.Action
}

const (
	permit = seccomp.ActionAllow
	// ask suspends the call, and leaves it to the broker.
	ask = seccomp.ActionUserNotify
)

func failWith(errno unix.Errno) seccomp.Action {
	return seccomp.ActionErrno | seccomp.Action(errno)
}

func on(call string, action seccomp.Action, conditions ...[]seccomp.Condition) rule {
	return rule{calls: []string{call}, when: slices.Concat(conditions...), action: action}
}

// hasAny matches an argument that has any of the bits.
func hasAny(argument, bits uint32) []seccomp.Condition {
	return []seccomp.Condition{{Argument: argument, Operation: seccomp.BitsSet, Value: uint64(bits)}}
}

// masked matches an argument whose bits under the mask are those of value.
func masked(argument, mask, value uint32) []seccomp.Condition {
	conditions := []seccomp.Condition{{Argument: argument, Operation: seccomp.BitsNotSet, Value: uint64(mask &^ value)}}
	for bit := uint32(1); bit != 0; bit <<= 1 {
		if value&bit != 0 {
			conditions = append(conditions, hasAny(argument, bit)...)
		}
	}
	return conditions
}

// is matches an argument whose lower 32 bits equal value. The kernel ignores the upper half of an int argument, so a
// job could evade a 64-bit comparison by setting those bits.
func is(argument, value uint32) []seccomp.Condition {
	return masked(argument, ^uint32(0), value)
}

// needsBroker reports whether the job could change the modes and times of the host's files if there were no broker.
// That is always so under Landlock. Under bubblewrap it is so only for root, which owns the devices in /dev; those
// cannot be mounted read-only.
func needsBroker(p *plan) bool {
	return p.Method == Landlock || os.Geteuid() == 0
}

func seccompRules(p *plan) []rule {
	rules := slices.Concat(namespaceRules(), setuidRules(), ioctlRules(), socketRules(p))
	if needsBroker(p) {
		rules = append(rules, rule{calls: slices.Sorted(maps.Keys(attributeCalls)), action: ask})
	}
	if p.Method == Landlock {
		rules = append(rules, rule{calls: slices.Sorted(maps.Keys(pathCalls)), action: ask})
		rules = append(rules, rule{calls: groupCalls, action: ask})
		rules = append(rules, otherProcessRules()...)
	}
	return append(rules,
		rule{calls: unsupportedCalls, action: failWith(unix.EOPNOTSUPP)},
		rule{calls: ordinaryCalls, action: permit},
	)
}

// namespaceRules stop the job from creating a user namespace, in which it would regain capabilities. Without
// capabilities it cannot create any other namespace.
func namespaceRules() []rule {
	return []rule{
		on("clone", failWith(unix.EPERM), hasAny(0, unix.CLONE_NEWUSER)),
		on("unshare", failWith(unix.EPERM)),
	}
}

// setuidRules keep the job from making a setuid file, which another user could run before it is tidied.
func setuidRules() []rule {
	const setID = unix.S_ISUID | unix.S_ISGID
	const creates = unix.O_CREAT | unix.O_TMPFILE&^unix.O_DIRECTORY
	refuse := failWith(unix.EPERM)
	return []rule{
		on("open", refuse, hasAny(1, creates), hasAny(2, setID)),
		on("openat", refuse, hasAny(2, creates), hasAny(3, setID)),
		on("creat", refuse, hasAny(1, setID)),
		on("mknod", refuse, hasAny(1, setID)),
		on("mknodat", refuse, hasAny(2, setID)),
		// chmod may set the setgid bit, because folders inherit that bit and chmod(1) preserves it. The broker and tidy
		// clear it.
		on("chmod", refuse, hasAny(1, unix.S_ISUID)),
		on("fchmod", refuse, hasAny(1, unix.S_ISUID)),
		on("fchmodat", refuse, hasAny(2, unix.S_ISUID)),
		on("fchmodat2", refuse, hasAny(2, unix.S_ISUID)),
	}
}

// ioctlRules allow the requests for terminals and sockets, except those that type into a terminal or take it over.
// The requests of file systems are refused, since many change a file that is open only for reading.
func ioctlRules() []rule {
	const request, kindMask, terminalKind, socketKind = 1, 0xff00, 0x5400, 0x8900
	var rules []rule
	for _, refused := range []uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCCONS, unix.TIOCSETD} {
		rules = append(rules, on("ioctl", failWith(unix.EPERM), is(request, refused)))
	}
	return append(rules,
		on("ioctl", permit, masked(request, kindMask, terminalKind)),
		on("ioctl", permit, masked(request, kindMask, socketKind)),
		on("ioctl", failWith(unix.ENOTTY)),
	)
}

// socketRules allow only the sockets that cannot reach the host. Some kinds, such as vsock, are not isolated by namespaces.
func socketRules(p *plan) []rule {
	const family, kind, protocol, kindMask = 0, 1, 2, 0xf
	local := is(family, unix.AF_UNIX)
	// A connected pair of these kinds cannot be reconnected to another address. A pair of datagram sockets can.
	rules := []rule{
		on("socketpair", permit, local, masked(kind, kindMask, unix.SOCK_STREAM)),
		on("socketpair", permit, local, masked(kind, kindMask, unix.SOCK_SEQPACKET)),
	}
	if p.Method == Bubblewrap || p.LandlockVersion >= landlockSockets {
		rules = append(rules, on("socket", permit, local), on("socketpair", permit, local))
	}
	if p.Method == Bubblewrap {
		rules = append(rules,
			on("socket", permit, is(family, unix.AF_INET)),
			on("socket", permit, is(family, unix.AF_INET6)),
			on("socket", permit, is(family, unix.AF_NETLINK), is(protocol, unix.NETLINK_ROUTE)),
		)
	}
	return append(rules, rule{calls: []string{"socket", "socketpair"}, action: failWith(unix.EACCES)})
}

// otherProcessRules let a process change only its own limits and scheduling. Without a PID namespace it could name any
// process of the same user, and Landlock does not cover these calls.
func otherProcessRules() []rule {
	const self = 0
	calls := []string{"prlimit64", "sched_setaffinity", "sched_setparam", "sched_setattr", "sched_setscheduler"}
	var rules []rule
	for _, call := range calls {
		rules = append(rules, on(call, permit, is(0, self)))
	}
	return append(rules,
		on("setpriority", permit, is(0, unix.PRIO_PROCESS), is(1, self)),
		rule{calls: append(calls, "setpriority"), action: failWith(unix.EPERM)},
	)
}

// callsPerBlock keeps every jump within the 255 instructions that BPF can skip.
const callsPerBlock = 200

// compile turns rules into a filter. Each rule is compiled as a policy of its own, and the policies are chained by
// dropping their last instruction, the default action. A single policy would not work: after a failed condition,
// go-seccomp-bpf leaves the argument where the call's number should be, so later rules match wrongly.
func compile(rules []rule) ([]bpf.Instruction, error) {
	native, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	var program []bpf.Instruction
	for _, r := range rules {
		// Newer architectures lack the older calls.
		calls := slices.DeleteFunc(slices.Clone(r.calls), func(call string) bool {
			_, exists := native.SyscallNames[call]
			return !exists
		})
		for block := range slices.Chunk(calls, callsPerBlock) {
			group := seccomp.SyscallGroup{Action: r.action}
			if len(r.when) == 0 {
				group.Names = block
			} else {
				group.NamesWithCondtions = []seccomp.NameWithConditions{{Name: block[0], Conditions: r.when}}
			}
			policy := seccomp.Policy{DefaultAction: permit, Syscalls: []seccomp.SyscallGroup{group}}
			instructions, err := policy.Assemble()
			if err != nil {
				return nil, err
			}
			program = append(program, instructions[:len(instructions)-1]...)
		}
	}
	// The calls of another architecture, such as i386 on x86-64, match no rule and end here too.
	return append(program, bpf.RetConstant{Val: uint32(failWith(unix.ENOSYS))}), nil
}

// applySeccomp filters this thread's system calls. It loads the filter itself, because go-seccomp-bpf's loader cannot
// return the listener.
func applySeccomp(p *plan) (listener int, err error) {
	program, err := compile(seccompRules(p))
	if err != nil {
		return noListener, fmt.Errorf("making the seccomp filter: %w", err)
	}
	raw, err := bpf.Assemble(program)
	if err != nil {
		return noListener, fmt.Errorf("making the seccomp filter: %w", err)
	}
	filter := make([]unix.SockFilter, len(raw))
	for i, instruction := range raw {
		filter[i] = unix.SockFilter{Code: instruction.Op, Jt: instruction.Jt, Jf: instruction.Jf, K: instruction.K}
	}
	if !needsBroker(p) {
		_, err := loadFilter(filter, 0)
		return noListener, err
	}
	// WAIT_KILLABLE_RECV stops a signal from interrupting a call that the broker has begun. Kernels before 5.19 reject
	// that flag, so retry without it.
	listener, err = loadFilter(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		return loadFilter(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return listener, err
}

func loadFilter(filter []unix.SockFilter, flags uintptr) (listener int, err error) {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return noListener, os.NewSyscallError("seccomp", errno)
	}
	return int(result), nil
}
