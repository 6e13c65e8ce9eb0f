package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func proc(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

func statusField(pid int, name string) string {
	_, rest, _ := strings.Cut(proc(pid, "status"), "\n"+name+":")
	return append(strings.Fields(rest), "")[0]
}

func alive(pid int) bool {
	state := statusField(pid, "State")
	return state != "" && state != "Z"
}

func childrenOf(parent int) (children []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && statusField(pid, "PPid") == strconv.Itoa(parent) {
			children = append(children, pid)
		}
	}
	return children
}

// zygote is the replica's child that is the first process of a PID namespace, or zero.
func (q *quern) zygote() int {
	for _, pid := range childrenOf(q.process.Process.Pid) {
		if regexp.MustCompile(`NSpid:.*\t1\n`).MatchString(proc(pid, "status")) && strings.Contains(proc(pid, "cmdline"), "python") {
			return pid
		}
	}
	return 0
}

func (q *quern) jails() []int {
	if zygote := q.zygote(); zygote != 0 {
		return childrenOf(zygote)
	}
	return nil
}

// postmaster is the process of a private PostgreSQL that a test has started under dir.
func postmaster(dir string) (pid int) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Base(path) == "postmaster.pid" {
			text, _ := os.ReadFile(path)
			first, _, _ := strings.Cut(string(text), "\n")
			pid, _ = strconv.Atoi(first)
		}
		return nil
	})
	return pid
}

// cgroupsUnder lists the cgroups that hold the replica's jails. There are none where no cgroup is delegated.
func cgroupsUnder(poolName string) (dirs []string) {
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(strings.Split(path, "/"), poolName) && poolName != "" {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}

func (q *quern) cgroupPool() (name string) {
	for _, pid := range q.jails() {
		name = max(name, regexp.MustCompile(`quern-jails-\w+`).FindString(proc(pid, "cgroup")))
	}
	return name
}

// footprint is what a replica holds.
type footprint struct{ MemoryMB, Descriptors, Processes, Mounts, Cgroups int }

func (q *quern) footprint() footprint {
	pid := q.process.Process.Pid
	kilobytes, _ := strconv.Atoi(statusField(pid, "RssAnon"))
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return footprint{
		MemoryMB: kilobytes >> 10, Descriptors: len(descriptors), Processes: len(childrenOf(pid)) + len(q.jails()),
		Mounts:  strings.Count(proc(pid, "mountinfo")+proc(q.zygote(), "mountinfo"), "\n"),
		Cgroups: len(cgroupsUnder(q.cgroupPool())),
	}
}
