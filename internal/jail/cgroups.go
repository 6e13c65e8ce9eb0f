package jail

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// poolPrefix names the cgroups that hold jails. Each is locked by its owner, so an unlocked one is stale.
	poolPrefix = "quern-jails-"
	// hostLeaf holds the host's own processes under cgroup v2, where a cgroup has processes or limited children, never both.
	hostLeaf = "quern-host"
)

var controllers = []string{"memory", "cpu", "pids"}

// Cgroups is this process's share of the cgroup tree, below the cgroup that it was started in.
type Cgroups struct {
	unified bool
	dirs    map[string]string // by controller; under cgroup v2 all are the same
	locks   []*os.File
	serial  atomic.Uint64
}

// OpenCgroups claims a cgroup for jails, and removes those that dead processes left beside it.
// The error says why there is none to be had; jails then fall back on rlimits.
func OpenCgroups() (*Cgroups, error) {
	parents, unified, err := ownCgroups(kernelFile("/proc/self/cgroup"), kernelFile("/proc/self/mountinfo"))
	if err != nil {
		return nil, err
	}
	c := &Cgroups{unified: unified, dirs: map[string]string{}}
	name := poolPrefix + strings.ToLower(rand.Text()[:10])
	for controller, parent := range parents {
		c.dirs[controller] = filepath.Join(parent, name)
	}
	for _, dir := range distinct(c.dirs) {
		if err := c.claim(dir); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

func distinct(dirs map[string]string) []string {
	return slices.Compact(slices.Sorted(maps.Values(dirs)))
}

// ownCgroups finds the folder of this process's cgroup for each controller.
func ownCgroups(membership, mounts string) (dirs map[string]string, unified bool, err error) {
	paths := map[string]string{} // by controller, with "" for cgroup v2
	for line := range strings.Lines(membership) {
		if parts := strings.SplitN(strings.TrimSpace(line), ":", 3); len(parts) == 3 {
			for controller := range strings.SplitSeq(parts[1], ",") {
				paths[controller] = parts[2]
			}
		}
	}
	_, legacy := paths["memory"]
	dirs = map[string]string{}
	for _, controller := range controllers {
		key := controller
		if !legacy {
			key = ""
		}
		dir, ok := locate(mounts, key, paths[key])
		if !ok {
			return nil, false, fmt.Errorf("the %s cgroup is not mounted", controller)
		}
		dirs[controller] = strings.TrimSuffix(dir, "/"+hostLeaf)
	}
	return dirs, !legacy, nil
}

func locate(mounts, controller, path string) (string, bool) {
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		mount, source := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(source) < 3 {
			continue
		}
		isLegacy := source[0] == "cgroup" && slices.Contains(strings.Split(source[2], ","), controller)
		if isLegacy || (source[0] == "cgroup2" && controller == "") {
			if below, err := filepath.Rel(mount[3], path); err == nil && filepath.IsLocal(below) {
				return filepath.Join(mount[4], below), true
			}
		}
	}
	return "", false
}

func (c *Cgroups) claim(dir string) error {
	parent := filepath.Dir(dir)
	// The parent's lock keeps another process from sweeping dir before it is locked.
	parentLock, err := lock(parent, unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer func() { _ = parentLock.Close() }()
	sweep(parent)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	own, err := lock(dir, unix.LOCK_EX)
	if err != nil {
		return err
	}
	c.locks = append(c.locks, own)
	if c.unified {
		return errors.Join(delegate(parent), delegate(dir))
	}
	return nil
}

func lock(dir string, how int) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// delegate lets the children of a cgroup v2 have limits.
func delegate(dir string) error {
	enable := func() error { return setKnob(dir, "cgroup.subtree_control", "+"+strings.Join(controllers, " +")) }
	if err := enable(); !errors.Is(err, unix.EBUSY) {
		return err
	}
	members := pidList(kernelFile(filepath.Join(dir, "cgroup.procs")))
	if slices.ContainsFunc(members, func(pid int) bool { return !descendsFrom(pid, os.Getpid()) }) {
		return fmt.Errorf("%s is shared with other programs", dir)
	}
	leaf := filepath.Join(dir, hostLeaf)
	if err := os.Mkdir(leaf, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, pid := range members {
		_ = setKnob(leaf, "cgroup.procs", pid) // It may have exited. If it stays behind, enable says so.
	}
	return enable()
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), poolPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		if stale, err := lock(dir, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			removeCgroup(dir)
			_ = stale.Close()
		}
	}
}

// removeCgroup removes a cgroup and those below it, allowing a moment for killed processes to leave.
func removeCgroup(dir string) {
	if err := unix.Rmdir(dir); !errors.Is(err, unix.EBUSY) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			removeCgroup(filepath.Join(dir, entry.Name()))
		}
	}
	for pause := time.Millisecond; errors.Is(unix.Rmdir(dir), unix.EBUSY) && pause < time.Second; pause *= 2 {
		time.Sleep(pause)
	}
}

// String names the kind of cgroup.
func (c *Cgroups) String() string {
	if c.unified {
		return "cgroup v2"
	}
	return "cgroup v1"
}

// Close removes the cgroups. Their jails must have ended.
func (c *Cgroups) Close() {
	for _, dir := range distinct(c.dirs) {
		removeCgroup(dir)
	}
	closeAll(c.locks...)
}
