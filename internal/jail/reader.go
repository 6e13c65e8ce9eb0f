package jail

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"
)

// A reader is this binary run again to do work that may crash or be subverted, such as a query in DuckDB.
// It can read one folder and use the descriptors that it was given, and nothing else. It needs no namespaces,
// so it also runs where jails cannot.

const readerCalls = `
	read readv pread64 write writev lseek close fstat stat lstat newfstatat statx access faccessat faccessat2
	getdents64 readlink readlinkat getcwd fadvise64 brk munmap mremap madvise mincore
	futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
	rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack clock_gettime clock_nanosleep nanosleep gettimeofday time
	getpid gettid getuid geteuid uname sysinfo getrandom
	epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2`

// CanHideFiles reports whether the kernel has Landlock. Without it a reader still cannot write, connect or start
// a program, but the kernel does not keep it from reading other files.
func CanHideFiles() bool {
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0
}

// StartReader runs this binary with the given name as argv[0], in dir and with an empty environment.
// The binary must notice that name in an init function and call BecomeReader. The channel yields the result of
// waiting for the process, which dies with its parent. The caller sets cmd's descriptors and nothing else.
func StartReader(cmd *exec.Cmd, name, dir string) (<-chan error, error) {
	cmd.Path, cmd.Args, cmd.Dir, cmd.Env = "/proc/self/exe", []string{name}, dir, []string{}
	if libraries, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	started, exited := make(chan error, 1), make(chan error, 1)
	go onDisposableThread(func() {
		// Landlock binds one thread and what it starts, which is how it comes to bind all of the child's threads.
		err := hideFilesFromThread(dir)
		if err == nil {
			err = cmd.Start()
		}
		if started <- err; err == nil {
			exited <- cmd.Wait()
		}
	})
	if err := <-started; err != nil {
		return nil, err
	}
	// When the machine runs out of memory, the kernel should take the reader and not its parent.
	_ = os.WriteFile("/proc/"+strconv.Itoa(cmd.Process.Pid)+"/oom_score_adj", []byte("1000"), 0)
	return exited, nil
}

// WatchMemory kills a reader whose size allows refuses, until stop is called, which reports whether it did.
// The kernel's own limit misses memory that an allocator reserves first and maps later, as Go's and DuckDB's do.
func WatchMemory(reader *os.Process, allows func(resident int64) bool) (stop func() (killed bool)) {
	verdict := make(chan bool)
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case verdict <- false:
				return
			case <-ticker.C:
			}
			if !allows(ResidentBytes(reader)) {
				_ = reader.Kill()
				verdict <- true
				return
			}
		}
	}()
	return func() bool { return <-verdict }
}

// ResidentBytes is the memory that a process shares with no other. It is zero for one that has ended.
func ResidentBytes(reader *os.Process) int64 {
	var size, resident, shared int64
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", reader.Pid))
	_, _ = fmt.Sscan(string(pages), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}

// onDisposableThread runs work on a thread that ends with the goroutine. The main thread never ends, so it will not do.
func onDisposableThread(work func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		work()
		return
	}
	defer runtime.UnlockOSThread()
	elsewhere := make(chan struct{})
	go onDisposableThread(func() {
		close(elsewhere)
		work()
	})
	<-elsewhere
}

func hideFilesFromThread(dir string) error {
	const (
		read     = unix.LANDLOCK_ACCESS_FS_READ_FILE
		run      = read | unix.LANDLOCK_ACCESS_FS_EXECUTE
		firstABI = unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1 // later rights are for calls that the filter refuses
	)
	if !CanHideFiles() {
		return nil
	}
	handled := uint64(firstABI)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset)) //nolint:errcheck // nothing to lose
	if err := allowPath(ruleset, dir, read|unix.LANDLOCK_ACCESS_FS_READ_DIR); err != nil {
		return err
	}
	for _, path := range append(sharedLibraries(), "/proc/self/exe", "/etc/ld.so.cache") {
		_ = allowPath(ruleset, path, run) // if it is needed, the loader will say so
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("apply the Landlock ruleset: %w", errno)
	}
	return nil
}

func allowPath(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd) //nolint:errcheck // nothing to lose
	beneath := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&beneath)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("allow reading %s: %w", path, errno)
	}
	return nil
}

// sharedLibraries lists the folders of the libraries that this process has loaded, and so its child will load.
// Folders and not files, as an upgrade of the system replaces the files.
func sharedLibraries() (folders []string) {
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		if start := strings.IndexByte(line, '/'); start >= 0 && strings.Contains(line[strings.LastIndexByte(line, '/'):], ".so") {
			folders = append(folders, line[start:strings.LastIndexByte(line, '/')+1])
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// BecomeReader bounds this process's memory, and confines all its threads to the calls that reading needs.
func BecomeReader(memoryBytes uint64) error {
	for resource, limit := range map[int]uint64{unix.RLIMIT_DATA: memoryBytes, unix.RLIMIT_CORE: 0} {
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}); err != nil && !errors.Is(err, unix.EPERM) {
			return fmt.Errorf("set a limit: %w", err) // EPERM means that the limit is lower already
		}
	}
	filter, err := seccomp.NewFilter(refuseWith(unix.EPERM)) // it binds every thread
	if err != nil {
		return err
	}
	defer filter.Release()
	const whole, writing = ^uint64(0), unix.O_ACCMODE | unix.O_CREAT | unix.O_TRUNC
	err = errors.Join(filter.SetBadArchAction(seccomp.ActKillProcess), addRules(filter, readerCalls, seccomp.ActAllow),
		addRules(filter, "clone3", refuseWith(unix.ENOSYS)), allowIf(filter, []rule{
			{"openat", 2, writing, unix.O_RDONLY},
			{"clone", 0, namespaceFlags | unix.CLONE_THREAD, unix.CLONE_THREAD},
			{"mmap", 2, unix.PROT_EXEC, 0},
			{"mprotect", 2, unix.PROT_EXEC, 0},
			{"tgkill", 0, whole, uint64(os.Getpid())},
			{"prlimit64", 2, whole, 0},
			{"fcntl", 1, whole, unix.F_GETFL},
			{"fcntl", 1, whole, unix.F_SETFD},
		}))
	if err != nil {
		return fmt.Errorf("build the seccomp filter: %w", err)
	}
	return filter.Load()
}

func allowIf(filter *seccomp.ScmpFilter, rules []rule) (err error) {
	for _, r := range rules {
		condition := seccomp.ScmpCondition{Argument: r.argument, Op: seccomp.CompareMaskedEqual, Operand1: r.mask, Operand2: r.value}
		err = errors.Join(err, addRules(filter, r.call, seccomp.ActAllow, condition))
	}
	return err
}
