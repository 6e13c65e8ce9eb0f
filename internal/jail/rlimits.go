package jail

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const watchInterval = 50 * time.Millisecond

// nextCPU spreads pinned jails over the machine.
var nextCPU atomic.Uint32

// rlimits governs a jail on a host that delegates no cgroup. A lone process gets an address-space limit.
// A tree cannot share one, and V8 reserves far more than it uses, so a tree is watched and killed instead.
type rlimits struct {
	jail      *Jail
	watchTree bool

	baseAddressSpace, baseResident, baseMemory int64
	cores                                      int
	stopWatching                               chan struct{}
	watched                                    chan Usage
}

func (r *rlimits) limit(limits Limits) error {
	if r.baseAddressSpace == 0 {
		status := procFile(r.jail.pid, "status")
		r.baseAddressSpace, r.baseResident = field(status, "VmSize:")<<10, field(status, "VmRSS:")<<10
		if r.watchTree {
			r.baseMemory = r.memoryBytes()
		}
	}
	if err := r.pin(int(math.Ceil(limits.CPUCores))); err != nil {
		return fmt.Errorf("set CPU affinity: %w", err)
	}
	if !r.watchTree {
		// Lowering RLIMIT_AS takes nothing away, so what is held already has to be checked here.
		if field(procFile(r.jail.pid, "status"), "VmSize:")<<10 > r.baseAddressSpace+limits.MemoryBytes {
			return ErrOverMemory
		}
		return r.jail.setRlimit(unix.RLIMIT_AS, r.baseAddressSpace+limits.MemoryBytes+limits.MappedBytes)
	}
	r.usage()
	r.stopWatching, r.watched = make(chan struct{}), make(chan Usage, 1)
	go r.watch(limits.MemoryBytes+limits.MappedBytes, r.stopWatching, r.watched)
	return nil
}

func (r *rlimits) watch(allowed int64, stop <-chan struct{}, result chan<- Usage) {
	var usage Usage
	defer func() { result <- usage }()
	for !usage.OutOfMemory {
		select {
		case <-stop:
			return
		case <-r.jail.done:
			return
		case <-time.After(watchInterval):
		}
		usage.PeakMemoryBytes = max(usage.PeakMemoryBytes, r.memoryBytes()-r.baseMemory)
		usage.OutOfMemory = usage.PeakMemoryBytes > allowed
	}
	r.jail.Kill()
}

func (r *rlimits) pin(cores int) error {
	if cores == r.cores {
		return nil
	}
	var available, chosen unix.CPUSet
	if err := unix.SchedGetaffinity(0, &available); err != nil {
		return err
	}
	var cpus []int
	for cpu := 0; len(cpus) < available.Count(); cpu++ {
		if available.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	first := int(nextCPU.Add(uint32(cores)))
	for i := range min(cores, len(cpus)) {
		chosen.Set(cpus[(first+i)%len(cpus)])
	}
	for _, thread := range threadsOf(r.jail.pid) {
		if err := unix.SchedSetaffinity(thread, &chosen); err != nil && thread == r.jail.pid {
			return err
		}
	}
	r.cores = cores
	return nil
}

func (r *rlimits) usage() Usage {
	if r.stopWatching != nil {
		close(r.stopWatching)
		r.stopWatching = nil
		return <-r.watched
	}
	return Usage{PeakMemoryBytes: max(0, field(procFile(r.jail.pid, "status"), "VmHWM:")<<10-r.baseResident)}
}

func (r *rlimits) memoryBytes() (total int64) {
	if !r.jail.Alive() {
		return 0
	}
	for _, pid := range append(descendantsOf(r.jail.pid), r.jail.pid) {
		maps := procFile(pid, "smaps_rollup")
		total += (field(maps, "Pss_Anon:") + field(maps, "Pss_Shmem:")) << 10
	}
	return total
}

func (r *rlimits) close() {}
