package jail

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// ErrOverMemory means that a jail already holds more memory than a new limit allows.
var ErrOverMemory = errors.New("the jail holds more memory than the limit")

// Limits bound a jail's whole process tree.
type Limits struct {
	MemoryBytes int64 // on top of what the jail held when it was first limited
	MappedBytes int64 // the host's memory that the jail will map, which is not its own
	CPUCores    float64
	Processes   int // threads count too
}

// Usage is what the kernel saw since the limits were last set.
type Usage struct {
	PeakMemoryBytes int64
	OutOfMemory     bool // a process was killed for it
	OutOfProcesses  bool // a fork or a thread was refused; known only with a cgroup
}

// governor enforces limits: a cgroup where there is one, or else rlimits.
type governor interface {
	limit(Limits) error
	usage() Usage
	memoryBytes() int64
	close()
}

// Limit sets the limits and starts a new period of usage.
func (j *Jail) Limit(limits Limits) error {
	processes := int64(limits.Processes)
	if _, counted := j.governor.(*cgroup); counted {
		processes++ // The kernel asks the rlimit first, and only the cgroup records a refusal.
	}
	if err := j.setRlimit(unix.RLIMIT_NPROC, processes); err != nil {
		return err
	}
	return j.governor.limit(limits)
}

// Usage ends the period that Limit began. It works after the jail has ended.
func (j *Jail) Usage() Usage { return j.governor.usage() }

// MemoryBytes is the memory that the jail does not share with its zygote.
func (j *Jail) MemoryBytes() int64 { return j.governor.memoryBytes() }

// setRlimit moves only the soft limit, so that it can be raised again. The filter keeps the jail from moving it.
func (j *Jail) setRlimit(resource int, value int64) error {
	var limit unix.Rlimit
	err := unix.Prlimit(j.pid, resource, nil, &limit)
	if err == nil {
		limit.Cur = min(uint64(value), limit.Max)
		err = unix.Prlimit(j.pid, resource, &limit, nil)
	}
	if err != nil {
		return fmt.Errorf("set resource limit %d: %w", resource, err)
	}
	return nil
}
