package jail

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// launcherName is the argv[0] under which this binary sets up a zygote instead of running its own main.
	launcherName = "quern-jail-launcher"
	// nobody is who jails run as when the host is root. The kernel exempts root's id from some checks in any namespace.
	nobody = 65534
)

// Program is what a zygote runs.
type Program struct {
	Root   Root
	Args   []string // Args[0] is the path inside Root
	Env    []string // nothing is inherited
	Policy Policy
}

// Go cannot run code between fork and exec, so it starts its own binary in the new namespaces to do the mounts.
// Hooking in here makes that work in any binary that links this package.
func init() {
	if len(os.Args) > 0 && os.Args[0] == launcherName {
		fmt.Fprintln(os.Stderr, launch())
		os.Exit(1)
	}
}

// launch returns only if it fails.
func launch() error {
	var program Program
	if err := json.NewDecoder(os.Stdin).Decode(&program); err != nil {
		return fmt.Errorf("read the launcher's orders: %w", err)
	}
	unix.Umask(0o022)
	if err := program.Root.enter(); err != nil {
		return err
	}
	if err := unix.Sethostname([]byte("sandbox")); err != nil {
		return fmt.Errorf("set the host name: %w", err)
	}
	if err := becomeNamespaceRoot(); err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", program.Args[0], syscall.Exec(program.Args[0], program.Args, program.Env))
}

func becomeNamespaceRoot() error {
	if os.Getuid() == 0 {
		return nil
	}
	if err := syscall.Setgroups(nil); err != nil {
		return fmt.Errorf("drop groups: %w", err)
	}
	if err := syscall.Setresgid(0, 0, 0); err != nil {
		return fmt.Errorf("change group: %w", err)
	}
	if err := syscall.Setresuid(0, 0, 0); err != nil {
		return fmt.Errorf("change user: %w", err)
	}
	return nil
}

// identity is the host's user and group that a jail runs as.
type identity struct{ uid, gid int }

func ownIdentity() identity { return identity{os.Geteuid(), os.Getegid()} }

// identities lists whom to try. Root inside a container may have no other id to hand out.
func identities() []identity {
	if os.Geteuid() == 0 {
		return []identity{{nobody, nobody}, ownIdentity()}
	}
	return []identity{ownIdentity()}
}

func launcher(orders []byte, as identity, control *os.File, log io.Writer) *exec.Cmd {
	attributes := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 0, HostID: as.uid, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 0, HostID: as.gid, Size: 1}},
		Setsid:      true,
	}
	if own := ownIdentity(); as != own {
		// The launcher keeps the host's id until the mounts are made, as only that id may be able to reach their sources.
		attributes.UidMappings = append(attributes.UidMappings, syscall.SysProcIDMap{ContainerID: 1, HostID: own.uid, Size: 1})
		attributes.GidMappings = append(attributes.GidMappings, syscall.SysProcIDMap{ContainerID: 1, HostID: own.gid, Size: 1})
		attributes.GidMappingsEnableSetgroups = true
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETUID, unix.CAP_SETGID}
	}
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{launcherName}, Env: []string{}, Dir: "/",
		Stdin: bytes.NewReader(orders), Stdout: log, Stderr: log,
		ExtraFiles: []*os.File{control}, SysProcAttr: attributes,
	}
}
