package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// cpuPeriod is the kernel's default length of a scheduling period, in microseconds.
const cpuPeriod = 100_000

// knobNames are the files that differ between the two versions of cgroups.
type knobNames struct{ join, usage, peak, events string }

var (
	// Joining by thread spares the kernel a machine-wide lock that takes milliseconds.
	legacyKnobs  = knobNames{"tasks", "memory.usage_in_bytes", "memory.max_usage_in_bytes", "memory.oom_control"}
	unifiedKnobs = knobNames{"cgroup.procs", "memory.current", "memory.peak", "memory.events"}
)

// cgroup governs one jail.
type cgroup struct {
	unified bool
	knobs   knobNames
	dirs    map[string]string

	applied         Limits
	baseMemory      int64
	kills, refusals int64 // the kernel's counts when the last period ended
	peak            *os.File
}

// create makes a jail's cgroup, and opens the files through which its process joins.
func (c *Cgroups) create() (*cgroup, []*os.File, error) {
	g := &cgroup{unified: c.unified, knobs: legacyKnobs, dirs: map[string]string{}}
	if c.unified {
		g.knobs = unifiedKnobs
	}
	name := strconv.FormatUint(c.serial.Add(1), 10)
	for controller, dir := range c.dirs {
		g.dirs[controller] = filepath.Join(dir, name)
	}
	var doors []*os.File
	for _, dir := range distinct(g.dirs) {
		made := os.Mkdir(dir, 0o755)
		door, err := openKnob(dir, g.knobs.join, unix.O_WRONLY)
		if err != nil {
			closeAll(doors...)
			g.close()
			return nil, nil, errors.Join(made, err)
		}
		doors = append(doors, door)
	}
	g.peak, _ = openKnob(g.dirs["memory"], g.knobs.peak, unix.O_RDWR) // Read-only in cgroup v2 before Linux 6.12.
	return g, doors, nil
}

// openKnob bypasses os.OpenFile, which would spend four more system calls on registering the file with the poller.
func openKnob(dir, name string, flags int) (*os.File, error) {
	path := filepath.Join(dir, name)
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func setKnob(dir, name string, value any) error {
	file, err := openKnob(dir, name, unix.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(file, value)
	return errors.Join(err, file.Close())
}

func (g *cgroup) read(controller, name string) string {
	return kernelFile(filepath.Join(g.dirs[controller], name))
}

func (g *cgroup) limit(limits Limits) error {
	held := g.memoryBytes()
	if g.applied == (Limits{}) {
		g.baseMemory = held
		g.forbidSwap()
	}
	if g.peak != nil {
		_, _ = g.peak.WriteString("0")
	}
	if limits.MemoryBytes != g.applied.MemoryBytes {
		if err := g.limitMemory(g.baseMemory + limits.MemoryBytes); err != nil {
			return err
		}
	}
	if limits.CPUCores != g.applied.CPUCores || limits.Processes != g.applied.Processes {
		if err := errors.Join(g.limitCPU(limits.CPUCores), setKnob(g.dirs["pids"], "pids.max", limits.Processes)); err != nil {
			return err
		}
	}
	g.applied = limits
	return nil
}

// forbidSwap keeps swap from stretching the memory limit. A kernel without swap has no such knob.
func (g *cgroup) forbidSwap() {
	if g.unified {
		_ = setKnob(g.dirs["memory"], "memory.swap.max", 0)
	} else {
		_ = setKnob(g.dirs["memory"], "memory.swappiness", 0)
	}
}

func (g *cgroup) limitMemory(bytes int64) error {
	if g.unified {
		return setKnob(g.dirs["memory"], "memory.max", bytes)
	}
	err := setKnob(g.dirs["memory"], "memory.limit_in_bytes", bytes)
	if errors.Is(err, unix.EBUSY) {
		return ErrOverMemory
	}
	return err
}

func (g *cgroup) limitCPU(cores float64) error {
	quota := max(int(cores*cpuPeriod), 1000)
	if g.unified {
		return setKnob(g.dirs["cpu"], "cpu.max", fmt.Sprint(quota, " ", cpuPeriod))
	}
	err := setKnob(g.dirs["cpu"], "cpu.cfs_quota_us", quota)
	if errors.Is(err, unix.EINVAL) {
		// Version 1 refuses a quota above that of an ancestor, which is then the tighter limit.
		return setKnob(g.dirs["cpu"], "cpu.cfs_quota_us", -1)
	}
	return err
}

func (g *cgroup) usage() Usage {
	kills, refusals := field(g.read("memory", g.knobs.events), "oom_kill"), field(g.read("pids", "pids.events"), "max")
	usage := Usage{
		PeakMemoryBytes: max(0, g.peakBytes()-g.baseMemory),
		OutOfMemory:     kills > g.kills,
		OutOfProcesses:  refusals > g.refusals,
	}
	g.kills, g.refusals = kills, refusals
	return usage
}

// peakBytes prefers the descriptor through which the peak was reset: cgroup v2 keeps a peak for each.
func (g *cgroup) peakBytes() int64 {
	if g.peak == nil {
		return number(g.read("memory", g.knobs.peak))
	}
	text := make([]byte, 32)
	n, _ := g.peak.ReadAt(text, 0)
	return number(string(text[:n]))
}

func (g *cgroup) memoryBytes() int64 { return number(g.read("memory", g.knobs.usage)) }

func (g *cgroup) close() {
	closeAll(g.peak)
	for _, dir := range distinct(g.dirs) {
		removeCgroup(dir)
	}
}
