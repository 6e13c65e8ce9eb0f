// Package scratch gives a process a folder for files that it can lose: uploads being read, and copies of stored tables.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"
)

// Dir is one process's folder. Processes may share its parent, so each locks its own, and removes those whose lock
// died with their process.
type Dir struct {
	path string
	lock *os.File
}

// Open makes a folder in parent, or with an empty one in the system's temporary folder.
func Open(parent string) (*Dir, error) {
	dir, err := open(cmp.Or(parent, os.TempDir()))
	if err != nil {
		return nil, fmt.Errorf("make the scratch folder: %w", err)
	}
	return dir, nil
}

func open(parent string) (*Dir, error) {
	parent, err := filepath.Abs(parent)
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
		if path := filepath.Join(parent, other.Name()); strings.HasPrefix(other.Name(), prefix) {
			if abandoned, err := lockFolder(path, unix.LOCK_EX|unix.LOCK_NB); err == nil {
				(&Dir{path: path, lock: abandoned}).Remove()
			}
		}
	}
	own := &Dir{}
	if own.path, err = os.MkdirTemp(parent, prefix); err == nil {
		own.lock, err = lockFolder(own.path, unix.LOCK_EX)
	}
	return own, err
}

const prefix = "quern-replica-"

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

// Path is the folder itself, for a library that makes its own temporary files.
func (d *Dir) Path() string { return d.path }

// NewPath names a file or a folder that does not exist yet.
func (d *Dir) NewPath() string { return filepath.Join(d.path, uuid.NewString()) }

// NewFolder makes a folder for one piece of work.
func (d *Dir) NewFolder() (dir string, remove func(), err error) {
	dir = d.NewPath()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", nil, fmt.Errorf("make a scratch folder: %w", err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }, nil
}

// NewFile makes an empty file. remove also closes it.
func (d *Dir) NewFile() (file *os.File, remove func(), err error) {
	if file, err = os.Create(d.NewPath()); err != nil {
		return nil, nil, fmt.Errorf("make a scratch file: %w", err)
	}
	return file, func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}, nil
}

// Remove deletes the folder with all that it holds.
func (d *Dir) Remove() {
	_ = os.RemoveAll(d.path)
	_ = d.lock.Close()
}
