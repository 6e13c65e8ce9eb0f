package jail

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc, on every architecture.
const clockTick = 10 * time.Millisecond

// CPUTime is the processor time that the jail has used so far, or zero once it has ended.
func (j *Jail) CPUTime() time.Duration {
	var own unix.Timespec
	// This is the clock that clock_getcpuclockid(3) would give.
	if !j.Alive() || unix.ClockGettime(int32(^j.pid<<3|2), &own) != nil {
		return 0
	}
	total := time.Duration(own.Nano())
	if j.policy == Compute {
		return total
	}
	_, reaped := cpuTimesOf(j.pid)
	total += reaped
	for _, pid := range descendantsOf(j.pid) {
		own, reaped := cpuTimesOf(pid)
		total += own + reaped
	}
	return total
}

// cpuTimesOf gives a process's own time, and that of the children it has waited for.
func cpuTimesOf(pid int) (own, reaped time.Duration) {
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]) // The name before it may hold anything.
	if len(fields) < 15 {
		return 0, 0
	}
	sum := func(user int) time.Duration {
		return time.Duration(number(fields[user])+number(fields[user+1])) * clockTick
	}
	return sum(11), sum(13)
}
