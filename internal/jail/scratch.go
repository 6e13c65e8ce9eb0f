package jail

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Scratch is a jail's tmpfs, the only place where it can write. The host reaches it through a descriptor, so it is
// mounted nowhere on the host and goes when the jail is closed. Use it only while the jail is paused or has ended.
type Scratch struct {
	context, mount *os.File
	root           *os.Root
	owner          identity
	size           int64
}

func openScratch(context, mount *os.File, owner identity) (*Scratch, error) {
	root, err := os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", mount.Fd()))
	if err != nil {
		closeAll(context, mount)
		return nil, err
	}
	return &Scratch{context: context, mount: mount, root: root, owner: owner}, nil
}

// Resize bounds the space, to no less than is in use.
func (s *Scratch) Resize(bytes int64) error {
	if bytes = max(bytes, s.Used(), 1); bytes == s.size {
		return nil
	}
	fd := int(s.context.Fd())
	if err := errors.Join(unix.FsconfigSetString(fd, "size", strconv.FormatInt(bytes, 10)), unix.FsconfigReconfigure(fd)); err != nil {
		return fmt.Errorf("resize the scratch space: %w", err)
	}
	s.size = bytes
	return nil
}

// Size is the bound that Resize set.
func (s *Scratch) Size() int64 { return s.size }

// Used is the number of bytes in use.
func (s *Scratch) Used() int64 {
	var stat unix.Statfs_t
	if err := unix.Fstatfs(int(s.mount.Fd()), &stat); err != nil {
		return 0
	}
	return int64(stat.Blocks-stat.Bfree) * stat.Bsize
}

// Put replaces whatever is at name with a file that the jail owns. Files and links in the way of its folders are removed.
func (s *Scratch) Put(name string, write func(io.Writer) error) error {
	if err := errors.Join(s.makeDirs(path.Dir(name)), s.Remove(name)); err != nil {
		return err
	}
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(file.Chown(s.owner.uid, s.owner.gid), write(file), file.Close())
}

func (s *Scratch) makeDirs(dir string) error {
	at := ""
	for part := range strings.SplitSeq(dir, "/") {
		at = path.Join(at, part)
		if info, err := s.root.Lstat(at); err == nil && info.IsDir() {
			continue
		}
		if err := errors.Join(s.Remove(at), s.root.Mkdir(at, 0o755), s.root.Lchown(at, s.owner.uid, s.owner.gid)); err != nil {
			return err
		}
	}
	return nil
}

// Link gives a file a second name, and fails if that name is taken.
func (s *Scratch) Link(name, second string) error { return s.root.Link(name, second) }

// Remove deletes a file or a tree, if it is there.
func (s *Scratch) Remove(name string) error { return s.root.RemoveAll(name) }

// Open opens a regular file. Reading a named pipe that the jail put in its place would never end.
func (s *Scratch) Open(name string) (*os.File, error) {
	file, err := s.root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		closeAll(file)
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return file, nil
}

// Walk visits the regular files under dir, following no links. It restores the owner's rights to what it passes,
// as the jail may have taken them away. Folders for which skip reports true are left out.
func (s *Scratch) Walk(dir string, skip func(name string) bool, visit func(name string, size int64) error) error {
	info, err := s.root.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() || skip(dir) {
		return nil
	}
	if err := s.restoreRights(dir, info); err != nil {
		return err
	}
	if !info.IsDir() {
		return visit(dir, info.Size())
	}
	entries, err := fs.ReadDir(s.root.FS(), dir)
	for _, entry := range entries {
		if err := s.Walk(path.Join(dir, entry.Name()), skip, visit); err != nil {
			return err
		}
	}
	return err
}

func (s *Scratch) restoreRights(name string, info fs.FileInfo) error {
	needed := fs.FileMode(0o400)
	if info.IsDir() {
		needed = 0o700
	}
	if info.Mode()&needed == needed {
		return nil
	}
	return s.root.Chmod(name, info.Mode().Perm()|needed)
}

func (s *Scratch) close() {
	_ = s.root.Close()
	closeAll(s.context, s.mount)
}
