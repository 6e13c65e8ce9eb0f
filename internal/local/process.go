package local

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const loopback = "127.0.0.1"

// runTool runs a program to its end. A failure carries the last of its output.
func runTool(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, lastLines(output))
	}
	return nil
}

// spawn starts a server and returns a channel that closes when it has ended.
func spawn(cmd *exec.Cmd) (ended <-chan struct{}, err error) {
	started, done := make(chan error), make(chan struct{})
	go func() {
		// Pdeathsig fires when the starting thread ends, so that thread must outlive the server.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // The server's log says more than its status.
		}
	}()
	return done, <-started
}

func closed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// processLives is false for a zombie too, which nobody may reap in a container.
func processLives(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-12):], "\n")
}

func logTail(path string) string {
	output, _ := os.ReadFile(path) // No log is an empty tail.
	return lastLines(output)
}

// freePort returns the preferred port if it is free, or else another. It stays below the kernel's
// ephemeral range, so that no outgoing connection takes the port while its server restarts.
func freePort(preferred int) (int, error) {
	for port, tries := preferred, 0; tries < 100; port, tries = 20000+rand.IntN(12000), tries+1 {
		if port == 0 {
			continue
		}
		if listener, err := net.Listen("tcp", loopbackAddr(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("cannot listen on any port of " + loopback)
}

func loopbackAddr(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
