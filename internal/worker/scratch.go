package worker

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"
)

// scratch is this process's folder for uploads being read and for copies of stored tables.
// Replicas may share its parent, so each locks its own, and removes those whose lock died with their process.
type scratch struct {
	path string
	lock *os.File
}

func openScratch(parent string) (*scratch, error) {
	parent, err := filepath.Abs(cmp.Or(parent, os.TempDir()))
	if err := errors.Join(err, os.MkdirAll(parent, 0o700)); err != nil {
		return nil, err
	}
	sweeping, err := lockFolder(parent, unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer func() { _ = sweeping.Close() }()
	others, _ := os.ReadDir(parent)
	for _, other := range others {
		if path := filepath.Join(parent, other.Name()); strings.HasPrefix(other.Name(), scratchPrefix) {
			if abandoned, err := lockFolder(path, unix.LOCK_EX|unix.LOCK_NB); err == nil {
				(&scratch{path: path, lock: abandoned}).remove()
			}
		}
	}
	own := &scratch{}
	if own.path, err = os.MkdirTemp(parent, scratchPrefix); err == nil {
		own.lock, err = lockFolder(own.path, unix.LOCK_EX)
	}
	return own, err
}

const scratchPrefix = "quern-replica-"

func lockFolder(path string, how int) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), how); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// newPath names a folder that does not exist yet.
func (s *scratch) newPath() string { return filepath.Join(s.path, uuid.NewString()) }

// newFolder makes a folder for one piece of work.
func (s *scratch) newFolder() (dir string, remove func(), err error) {
	dir = s.newPath()
	return dir, func() { _ = os.RemoveAll(dir) }, os.Mkdir(dir, 0o700)
}

func (s *scratch) remove() {
	_ = os.RemoveAll(s.path)
	_ = s.lock.Close()
}
