package jail

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Root describes all the files that a jail can see. Keys are paths inside the jail.
type Root struct {
	Binds map[string]string // host files and folders, mounted read-only
	Links map[string]string // symbolic links
	Files map[string][]byte
	Dirs  []string // empty folders to mount on
	Proc  bool     // a /proc of the jail's own processes, where the host allows one
}

var (
	devices     = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}
	glibcPieces = []string{
		"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1", "libresolv.so.2", "libmvec.so.1",
	}
)

// BindLibc adds the dynamic loader that the host's program needs, and the C library beside it under /lib.
func (r *Root) BindLibc(program string) error {
	loader, err := loaderOf(program)
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(loader)
	if err != nil {
		return fmt.Errorf("%s needs glibc: %w", program, err)
	}
	r.Binds[loader] = resolved
	for _, name := range glibcPieces {
		if path, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(resolved), name)); err == nil {
			r.Binds["/lib/"+name] = path
		}
	}
	return nil
}

func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return string(bytes.TrimRight(path, "\x00")), err
		}
	}
	return "", fmt.Errorf("%s names no dynamic loader", program)
}

// enter builds the root in a fresh tmpfs and makes it the only file system of this mount namespace.
func (r *Root) enter() error {
	// Any folder serves as a stage. Sources stay reachable because they are cloned before it is covered.
	const stage = "/dev"
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	trees, err := r.cloneSources()
	if err != nil {
		return err
	}
	if err := unix.Mount("quern", stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return fmt.Errorf("mount the root: %w", err)
	}
	if err := r.populate(stage, trees); err != nil {
		return err
	}
	if r.Proc {
		// A container that masks parts of its /proc refuses this. Programs then do without.
		_ = os.Mkdir(stage+"/proc", 0o555)
		_ = unix.Mount("proc", stage+"/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "subset=pid")
	}
	return pivot(stage)
}

func (r *Root) cloneSources() (map[string]int, error) {
	sources := map[string]string{}
	for _, device := range devices {
		sources[device] = device
	}
	for target, source := range r.Binds {
		sources[target] = source
	}
	trees := map[string]int{}
	for target, source := range sources {
		tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
		if err != nil {
			return nil, fmt.Errorf("bind %s: %w", source, err)
		}
		trees[target] = tree
	}
	return trees, nil
}

func (r *Root) populate(stage string, trees map[string]int) error {
	var failures []error
	for _, dir := range r.Dirs {
		failures = append(failures, os.MkdirAll(stage+dir, 0o755))
	}
	for path, content := range r.Files {
		failures = append(failures, os.MkdirAll(filepath.Dir(stage+path), 0o755), os.WriteFile(stage+path, content, 0o444))
	}
	for target, tree := range trees {
		if err := attach(tree, stage+target); err != nil {
			failures = append(failures, fmt.Errorf("mount %s: %w", target, err))
		}
	}
	for path, target := range r.Links {
		failures = append(failures, os.MkdirAll(filepath.Dir(stage+path), 0o755), os.Symlink(target, stage+path))
	}
	return errors.Join(failures...)
}

func attach(tree int, target string) error {
	var stat unix.Stat_t
	if err := unix.Fstat(tree, &stat); err != nil {
		return err
	}
	if err := makeMountPoint(target, stat.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil {
		return err
	}
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID}
	if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &attributes); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func makeMountPoint(path string, isDir bool) error {
	if isDir {
		return os.MkdirAll(path, fs.FileMode(0o755))
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o444))
}

func pivot(stage string) error {
	if err := os.Chdir(stage); err != nil {
		return err
	}
	// Pivoting onto itself stacks the old root on the new one, from where it can be detached.
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return fmt.Errorf("detach the host's root: %w", err)
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("make the root read-only: %w", err)
	}
	return os.Chdir("/")
}
