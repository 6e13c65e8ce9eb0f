package jail

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

// kernelFile reads a file of /proc or a cgroup, and gives "" for one that has gone.
func kernelFile(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func procFile(pid int, name string) string { return kernelFile(fmt.Sprintf("/proc/%d/%s", pid, name)) }

// field is the number that follows key at the start of a line, or zero.
func field(text, key string) int64 {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == key {
			return number(words[1])
		}
	}
	return 0
}

func number(text string) int64 {
	value, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return value
}

func pidList(text string) (pids []int) {
	for word := range strings.FieldsSeq(text) {
		pids = append(pids, int(number(word)))
	}
	return pids
}

func pidOf(pidfd *os.File) (int, error) {
	pid := field(kernelFile(fmt.Sprintf("/proc/self/fdinfo/%d", pidfd.Fd())), "Pid:")
	if pid <= 0 {
		return 0, errors.New("its process ended at once")
	}
	return int(pid), nil
}

func threadsOf(pid int) (threads []int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, entry := range entries {
		threads = append(threads, int(number(entry.Name())))
	}
	return threads
}

func childrenOf(pid int) (children []int) {
	for _, thread := range threadsOf(pid) {
		children = append(children, pidList(procFile(pid, fmt.Sprintf("task/%d/children", thread)))...)
	}
	return children
}

func descendantsOf(pid int) []int {
	tree := childrenOf(pid)
	for i := 0; i < len(tree); i++ {
		tree = append(tree, childrenOf(tree[i])...)
	}
	return tree
}

func descendsFrom(pid, ancestor int) bool {
	for pid > 0 && pid != ancestor {
		pid = int(field(procFile(pid, "status"), "PPid:"))
	}
	return pid == ancestor
}

// machineCPUs counts all the CPUs that the load average covers, which may be more than this process can use.
var machineCPUs = sync.OnceValue(func() int { return strings.Count(kernelFile("/proc/stat"), "\ncpu") })

// MachineIsBusy reports whether every CPU has something to run at this instant, not counting the caller.
func MachineIsBusy() bool {
	words := strings.Fields(kernelFile("/proc/loadavg"))
	if len(words) < 4 {
		return false
	}
	runnable, _, _ := strings.Cut(words[3], "/")
	return int(number(runnable))-1 >= machineCPUs()
}
