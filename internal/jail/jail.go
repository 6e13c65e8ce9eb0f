package jail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Jail is one confined process and its descendants. Kill, Done, CPUTime and MemoryBytes may be called at any
// time; the other methods belong to one goroutine at a time.
type Jail struct {
	Scratch *Scratch

	channel, status *net.UnixConn
	pidfd           *os.File
	pid             int
	governor        governor
	policy          Policy
	done            chan struct{}
	exit            Exit
	closeOnce       sync.Once
}

// Exit is how a jail's first process ended.
type Exit struct {
	Code     int
	Signal   syscall.Signal // zero if it exited by itself
	Orphaned bool           // the zygote died and took the jail with it
}

// Spawn forks a jail and returns once its walls are up.
func (z *Zygote) Spawn(ctx context.Context) (*Jail, error) {
	j := &Jail{policy: z.policy, done: make(chan struct{})}
	if err := j.start(ctx, z); err != nil {
		j.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("cannot make a jail: %w", err)
	}
	return j, nil
}

func (j *Jail) start(ctx context.Context, z *Zygote) error {
	if err := j.request(z); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _, _ = j.status.Close(), j.channel.Close() })()
	message, files, err := receive(j.status)
	if len(files) != 1 {
		return fmt.Errorf("the zygote did not fork: %s", reasonOr(message, err))
	}
	j.pidfd = files[0]
	go j.awaitExit()
	if j.pid, err = pidOf(j.pidfd); err != nil {
		return err
	}
	if message, files, err = receive(j.channel); message != "+" || len(files) != 2 {
		return errors.New(reasonOr(message, err))
	}
	if j.Scratch, err = openScratch(files[0], files[1], z.owner); err != nil {
		return err
	}
	if message, _, err = receive(j.channel); message != "+" {
		return errors.New(reasonOr(message, err))
	}
	// Should the whole machine run out of memory, a jail is the cheapest thing for the kernel to kill.
	_ = setKnob("/proc/"+strconv.Itoa(j.pid), "oom_score_adj", 1000)
	if j.governor == nil {
		j.governor = &rlimits{jail: j, watchTree: j.policy == Programs}
	}
	return ctx.Err()
}

func reasonOr(message string, err error) string {
	if message != "" {
		return strings.TrimPrefix(message, "-")
	}
	return fmt.Sprintf("no answer (%v)", err)
}

func (j *Jail) request(z *Zygote) (err error) {
	given := make([]*os.File, 2)
	defer func() { closeAll(given...) }()
	if j.channel, given[0], err = socketPair(unix.SOCK_STREAM); err != nil {
		return err
	}
	if j.status, given[1], err = socketPair(unix.SOCK_SEQPACKET); err != nil {
		return err
	}
	if z.cgroups != nil {
		group, doors, err := z.cgroups.create()
		if err != nil {
			return err
		}
		j.governor, given = group, append(given, doors...)
	}
	return send(z.control, []byte("spawn"), given...)
}

func (j *Jail) awaitExit() {
	defer close(j.done)
	message, _, _ := receive(j.status)
	switch code, err := strconv.Atoi(message); {
	case err != nil:
		j.exit.Orphaned = true
	case code < 0:
		j.exit.Signal = syscall.Signal(-code)
	default:
		j.exit.Code = code
	}
}

// Pid is the id, on the host, of the jail's first process.
func (j *Jail) Pid() int { return j.pid }

// Send writes a message and descriptors to the jail.
func (j *Jail) Send(message []byte, files ...*os.File) error {
	return send(j.channel, message, files...)
}

// Replies is what the jail writes back. It fails once the jail has been killed.
func (j *Jail) Replies() io.Reader { return j.channel }

// Pause stops the jail from running. It reports false if the first process still has children, which it cannot stop.
func (j *Jail) Pause() bool {
	j.signal(unix.SIGSTOP)
	return j.policy == Compute || len(childrenOf(j.pid)) == 0
}

// Resume undoes Pause.
func (j *Jail) Resume() { j.signal(unix.SIGCONT) }

// Kill ends every process in the jail, without waiting for them.
func (j *Jail) Kill() {
	j.signal(unix.SIGKILL)
	_ = j.channel.Close()
}

func (j *Jail) signal(signal unix.Signal) {
	if raw, err := j.pidfd.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.PidfdSendSignal(int(fd), signal, nil, 0) })
	}
}

// Done is closed when the jail has ended.
func (j *Jail) Done() <-chan struct{} { return j.done }

// Alive reports whether the jail has yet to end.
func (j *Jail) Alive() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// Wait returns when the jail has ended, and says how.
func (j *Jail) Wait() Exit {
	<-j.done
	return j.exit
}

// Close kills the jail, waits for it, and frees its scratch space and cgroups.
func (j *Jail) Close() {
	j.closeOnce.Do(func() {
		if j.pidfd != nil {
			j.Kill()
			<-j.done
			_ = j.pidfd.Close()
		}
		for _, conn := range []*net.UnixConn{j.channel, j.status} {
			if conn != nil {
				_ = conn.Close()
			}
		}
		if j.Scratch != nil {
			j.Scratch.close()
		}
		if j.governor != nil {
			j.governor.close()
		}
	})
}
