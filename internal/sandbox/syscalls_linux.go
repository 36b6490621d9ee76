package sandbox

import "strings"

// ordinaryCalls are the system calls that every job may make with any arguments, unless an earlier rule in
// seccomp_linux.go decides otherwise. Any call that is not listed fails with ENOSYS, so calls added by new kernels stay
// blocked. Left out on purpose are io_uring, keyrings, System V IPC, message queues, mounts, tracing, BPF and setting
// the clock. So are clone3 and openat2, whose flags seccomp cannot read; C libraries fall back to clone and openat.
var ordinaryCalls = strings.Fields(`
	read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek
	sendfile splice tee copy_file_range readahead fadvise64 fsync fdatasync sync_file_range sync syncfs
	open openat creat close close_range dup dup2 dup3 pipe pipe2 fcntl flock truncate ftruncate
	stat fstat lstat newfstatat fstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
	getdents getdents64 getcwd chdir fchdir umask
	mkdir mkdirat rmdir mknod mknodat link linkat symlink symlinkat unlink unlinkat rename renameat renameat2
	chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat

	brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall mseal
	membarrier memfd_create map_shadow_stack pkey_alloc pkey_free pkey_mprotect get_mempolicy set_mempolicy mbind

	fork vfork clone execve execveat exit exit_group wait4 waitid pidfd_open
	getpid getppid gettid getpgid getpgrp getsid setpgid setsid set_tid_address set_robust_list rseq
	arch_prctl prctl personality seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self
	getuid geteuid getgid getegid getresuid getresgid getgroups capget capset
	setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid setgroups
	getrlimit setrlimit prlimit64 getrusage times getpriority setpriority ioprio_get getcpu
	sched_yield sched_getaffinity sched_setaffinity sched_getparam sched_setparam sched_getattr sched_setattr
	sched_getscheduler sched_setscheduler sched_get_priority_max sched_get_priority_min sched_rr_get_interval

	kill tkill tgkill pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo
	rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
	signalfd signalfd4 pause restart_syscall

	futex futex_waitv futex_wake futex_wait futex_requeue eventfd eventfd2 poll ppoll select pselect6
	epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
	inotify_init inotify_init1 inotify_add_watch inotify_rm_watch

	time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep alarm getitimer setitimer
	timer_create timer_delete timer_gettime timer_settime timer_getoverrun timerfd_create timerfd_gettime timerfd_settime

	bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt
	sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg

	uname sysinfo getrandom
`)

// unsupportedCalls fail as they do on a file system that lacks them, which programs expect. Landlock does not cover
// extended attributes, and fallocate can fill a disk at once, past RLIMIT_FSIZE.
var unsupportedCalls = strings.Fields(`
	getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
	setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
	fallocate
`)
