package jail

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

// FilterPath is where a zygote finds the compiled seccomp program for its children.
const FilterPath = "/quern/filter.bpf"

// Policy chooses the system calls that a jail may make. Any other fails with EPERM: killing the process instead
// would break libraries that probe for optional features.
type Policy int

const (
	// Compute allows files, memory, clocks and threads, and no new program or executable memory.
	Compute Policy = iota
	// Programs also allows starting programs and running native code.
	Programs
)

// sendmsg is left out: descriptors in flight are counted by user, so one jail could use up what all the others need.
const computeCalls = `
	read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile copy_file_range
	open openat creat close close_range dup dup2 dup3 fcntl flock fsync fdatasync ftruncate truncate fadvise64
	stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64 readlink readlinkat
	getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 unlink unlinkat link linkat symlink symlinkat
	chmod fchmod fchmodat umask utimensat
	brk munmap mremap madvise msync
	futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
	rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend rt_sigpending sigaltstack pause
	kill tgkill alarm setitimer getitimer
	clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit
	getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom
	pipe pipe2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
	recvmsg recvfrom sendto getsockname getsockopt shutdown`

const programCalls = `
	execve execveat fork vfork wait4 waitid arch_prctl set_tid_address mmap mprotect
	setpgid getpgid getpgrp setsid getsid getgroups getresuid getresgid capget getpriority setpriority
	sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min
	chown fchown lchown fchownat mknod mknodat fallocate splice tee sync syncfs getpeername setsockopt`

// These answers send the C library and its callers down a fallback that the filter can judge.
var softRefusals = map[unix.Errno]string{
	unix.ENOSYS:  "clone3 openat2 io_uring_setup timer_create pidfd_open memfd_create fchmodat2 pkey_alloc",
	unix.ENOTSUP: "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr",
}

const (
	namespaceFlags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
	// The generic ioctls that x/sys/unix lacks.
	fionread, fionbio, fionclex, fioclex = 0x541B, 0x5421, 0x5450, 0x5451
)

// rule allows a call when one argument, under a mask, has a value.
type rule struct {
	call        string
	argument    uint
	mask, value uint64
}

func (p Policy) rules() []rule {
	const whole = ^uint64(0)
	rules := []rule{
		{"prlimit64", 2, whole, 0}, // read a limit, never set one
		{"socketpair", 0, whole, unix.AF_UNIX},
		{"prctl", 0, whole, unix.PR_SET_NAME},
		{"prctl", 0, whole, unix.PR_GET_NAME},
	}
	// None of these can act on a terminal or a device; the first two are how a program learns that it has no terminal.
	for _, request := range []uint64{unix.TCGETS, unix.TIOCGWINSZ, unix.TCGETS2, fionread, fionbio, fionclex, fioclex} {
		rules = append(rules, rule{"ioctl", 1, whole, request})
	}
	if p == Programs {
		return append(rules, rule{"clone", 0, namespaceFlags, 0})
	}
	return append(rules,
		rule{"clone", 0, namespaceFlags | unix.CLONE_THREAD, unix.CLONE_THREAD},
		rule{"mmap", 2, unix.PROT_EXEC, 0},
		rule{"mprotect", 2, unix.PROT_EXEC, 0},
	)
}

// compile returns the policy as a classic BPF program for this machine's architecture.
func (p Policy) compile() ([]byte, error) {
	filter, err := seccomp.NewFilter(refuseWith(unix.EPERM))
	if err != nil {
		return nil, err
	}
	defer filter.Release()
	allowed := computeCalls
	if p == Programs {
		allowed += programCalls
	}
	failures := []error{filter.SetBadArchAction(seccomp.ActKillProcess), addRules(filter, allowed, seccomp.ActAllow)}
	for errno, calls := range softRefusals {
		failures = append(failures, addRules(filter, calls, refuseWith(errno)))
	}
	for _, r := range p.rules() {
		condition := seccomp.ScmpCondition{Argument: r.argument, Op: seccomp.CompareMaskedEqual, Operand1: r.mask, Operand2: r.value}
		failures = append(failures, addRules(filter, r.call, seccomp.ActAllow, condition))
	}
	if err := errors.Join(failures...); err != nil {
		return nil, fmt.Errorf("build the seccomp filter: %w", err)
	}
	return export(filter)
}

func refuseWith(errno unix.Errno) seccomp.ScmpAction {
	return seccomp.ActErrno.SetReturnCode(int16(errno))
}

func addRules(filter *seccomp.ScmpFilter, calls string, action seccomp.ScmpAction, conditions ...seccomp.ScmpCondition) error {
	for name := range strings.FieldsSeq(calls) {
		call, err := seccomp.GetSyscallFromName(name)
		if err != nil || call < 0 {
			continue // Unknown to this libseccomp or architecture, so it stays refused.
		}
		if err := filter.AddRuleConditional(call, action, conditions); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func export(filter *seccomp.ScmpFilter) ([]byte, error) {
	fd, err := unix.MemfdCreate("filter", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "filter")
	defer func() { _ = file.Close() }()
	if err := filter.ExportBPF(file); err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
}
