// Package local brings up what one command needs on this machine: pinned runtimes, a private
// PostgreSQL and a local language model. Nothing in it needs root.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// CacheDir is where runtimes and models are kept. All of it can be downloaded again.
func CacheDir() (string, error) {
	if dir := os.Getenv("QUERN_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if os.Geteuid() == 0 {
		return "/var/cache/quern", nil // Root runs PostgreSQL as another user, who cannot enter root's home.
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory; set QUERN_CACHE_DIR: %w", err)
	}
	return filepath.Join(base, "quern"), nil
}

// cacheFolder returns a folder of the cache, made if needed.
func cacheFolder(name string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name)
	if err := makePublicDir(dir); err != nil {
		return "", fmt.Errorf("cannot write to the cache; set QUERN_CACHE_DIR to a writable directory: %w", err)
	}
	return dir, nil
}

// makePublicDir is os.MkdirAll with mode 0755 whatever the umask.
func makePublicDir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makePublicDir(filepath.Dir(dir)); err != nil {
			return err
		}
		err = os.Mkdir(dir, 0o755)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

var errLocked = errors.New("locked by another process")

// tryLock takes a flock of kind unix.LOCK_EX or unix.LOCK_SH, which lasts until the file is closed.
func tryLock(path string, kind int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), kind|unix.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, errLocked
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

// lock waits for a flock. It polls, since a blocked flock cannot be cancelled.
func lock(ctx context.Context, path string, kind int) (file *os.File, err error) {
	err = poll(ctx, func() (bool, error) {
		file, err = tryLock(path, kind)
		if errors.Is(err, errLocked) {
			return false, nil
		}
		return true, err
	})
	return file, err
}

// lockAndSay is an exclusive lock that explains a wait for another process's work.
func lockAndSay(ctx context.Context, path, work string, progress io.Writer) (*os.File, error) {
	file, err := tryLock(path, unix.LOCK_EX)
	if !errors.Is(err, errLocked) {
		return file, err
	}
	say(progress, "Waiting for another process that is %s", work)
	return lock(ctx, path, unix.LOCK_EX)
}

// poll calls done until it reports true or an error.
func poll(ctx context.Context, done func() (bool, error)) error {
	for pause := 5 * time.Millisecond; ; pause = min(pause*5/4, 200*time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func say(progress io.Writer, format string, args ...any) {
	if progress != nil {
		_, _ = fmt.Fprintf(progress, format+"\n", args...)
	}
}
