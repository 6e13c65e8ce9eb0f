package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// postmaster is what the server's main process says of itself in postmaster.pid.
type postmaster struct {
	pid, port int
	ready     bool
}

func (c *cluster) postmaster() (state postmaster, lives bool) {
	text, _ := os.ReadFile(c.path("data/postmaster.pid")) // No file, no server.
	lines := append(strings.Split(string(text), "\n"), make([]string, 8)...)
	state.pid, _ = strconv.Atoi(lines[0])
	state.port, _ = strconv.Atoi(lines[3])
	state.ready = strings.TrimSpace(lines[7]) == "ready"
	return state, state.pid > 0 && processLives(state.pid)
}

// ensureRunning adopts a living server or starts one, and returns its port. Port 0 allows any.
func (c *cluster) ensureRunning(ctx context.Context, port int) (int, error) {
	var adopted postmaster
	lastSeen := time.Now()
	// The pid counts only while the lock is held: after a reboot, it may be another program's.
	err := poll(ctx, func() (bool, error) {
		if !c.held(serverLock) {
			return true, nil
		}
		state, lives := c.postmaster()
		switch {
		case lives && state.ready:
			adopted = state
		case lives:
			lastSeen = time.Now()
		case time.Since(lastSeen) > 30*time.Second:
			return false, errors.New("a server that this process cannot see is using it, perhaps in another container")
		case state.pid > 0:
			c.endOrphans()
		}
		return adopted.ready, nil
	})
	if err != nil || adopted.ready {
		return adopted.port, err
	}
	if port == 0 {
		if port, err = c.choosePort(); err != nil {
			return 0, err
		}
	}
	return port, c.start(ctx, port)
}

// choosePort keeps the last port if it can.
func (c *cluster) choosePort() (int, error) {
	text, _ := os.ReadFile(c.path("port"))
	last, _ := strconv.Atoi(string(text))
	port, err := freePort(last)
	if err != nil {
		return 0, err
	}
	return port, os.WriteFile(c.path("port"), []byte(strconv.Itoa(port)), 0o600)
}

func (c *cluster) start(ctx context.Context, port int) error {
	ended, err := c.launch(port)
	if err != nil {
		return c.explain(err)
	}
	return poll(ctx, func() (bool, error) {
		if closed(ended) {
			return false, fmt.Errorf("PostgreSQL exited:\n%s", logTail(c.path("log")))
		}
		state, _ := c.postmaster()
		return state.ready, nil
	})
}

func (c *cluster) launch(port int) (ended <-chan struct{}, err error) {
	settings := []string{"listen_addresses=" + loopback, "port=" + strconv.Itoa(port), "unix_socket_directories=",
		"max_connections=200", "jit=off", "log_checkpoints=off", "log_min_error_statement=panic"}
	if c.disposable {
		settings = append(settings, "fsync=off", "full_page_writes=off")
	}
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	cmd, release, err := c.command(context.Background(), "postgres", args, c.path("data"))
	if err != nil {
		return nil, err
	}
	defer release()
	if c.disposable {
		cmd.SysProcAttr.Pdeathsig = unix.SIGQUIT
	}
	held, err := tryLock(c.path(serverLock), unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, held)
	// The lock proves that no server is left, whoever has the pid in the old file by now.
	if err := os.Remove(c.path("data/postmaster.pid")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_ = os.Rename(c.path("log"), c.path("log.previous")) // Absent at the first start.
	log, err := os.OpenFile(c.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close() //nolint:errcheck // The server writes through its own descriptor.
	cmd.Stdout, cmd.Stderr = log, log
	return spawn(cmd)
}

// shutDown asks for a fast shutdown, and waits until every process of the server has gone.
func (c *cluster) shutDown(ctx context.Context) error {
	signalled := false
	return poll(ctx, func() (bool, error) {
		if !c.held(serverLock) {
			return true, nil
		}
		state, lives := c.postmaster()
		if lives && !signalled {
			signalled = true
			_ = unix.Kill(state.pid, unix.SIGINT) // It may have just ended by itself.
		} else if !lives && state.pid > 0 {
			c.endOrphans()
		}
		return false, nil
	})
}

// endOrphans ends the backends of a killed postmaster: a busy one would not notice until its query ends.
func (c *cluster) endOrphans() {
	data, err := os.Stat(c.path("data"))
	if err != nil {
		return
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if cwd, err := os.Stat(process + "/cwd"); err != nil || !os.SameFile(cwd, data) {
			continue
		}
		if program, _ := os.Readlink(process + "/exe"); filepath.Base(program) == "postgres" {
			pid, _ := strconv.Atoi(filepath.Base(process))
			_ = unix.Kill(pid, unix.SIGQUIT)
		}
	}
}
