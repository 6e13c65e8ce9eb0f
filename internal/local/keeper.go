package local

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// keeperName is the argv[0] under which this program is a keeper: a process that waits for its
// parent to die without calling Stop, and then gives up the parent's share of the private database.
// So a crash, a closed pipe or a second Ctrl-C leaves no server behind.
const keeperName = "quern-database-keeper"

func init() {
	if len(os.Args) != 2 || os.Args[0] != keeperName {
		return
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // Only the parent holds the other end.
	share := os.NewFile(3, sharesLock)
	if err := (&cluster{dir: os.Args[1]}).leave(share); err != nil {
		fmt.Fprintln(os.Stderr, "quern: stop the private database:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

type keeper struct {
	process  *exec.Cmd
	lifeline io.Closer
}

func startKeeper(dir string, share *os.File) (*keeper, error) {
	process := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{keeperName, dir}, Dir: "/", Stderr: os.Stderr,
		ExtraFiles: []*os.File{share}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	lifeline, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &keeper{process, lifeline}, nil
}

func (k *keeper) dismiss() {
	_ = k.process.Process.Signal(unix.SIGKILL)
	_ = k.process.Wait() // Killed, as asked.
}
