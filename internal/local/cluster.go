package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// postgresMajor must agree with envs/postgres.txt.
const postgresMajor = "18"

// Flocks in the cluster's directory. The kernel drops them with their holder, so none goes stale.
const (
	controlLock = "control.lock" // held while a process creates, starts or stops the server
	sharesLock  = "shares.lock"  // shared by the processes that use the server
	serverLock  = "server.lock"  // inherited by every process of the server
)

// inheritedData is how PostgreSQL's programs reach the data: through a descriptor, since the user
// that root runs them as may be unable to walk the path, and the path may be too long for them.
const inheritedData = "/proc/self/fd/3/."

// cluster is a private PostgreSQL's directory.
type cluster struct {
	dir, programs string
	disposable    bool
	password      string
	account       *syscall.Credential // nil unless this process is root
}

func newCluster(programs string, options PostgresOptions) (*cluster, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	return &cluster{dir: dir, programs: programs, disposable: options.Disposable}, os.MkdirAll(dir, 0o700)
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) exclusively(ctx context.Context, work func() error) error {
	held, err := lock(ctx, c.path(controlLock), unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer held.Close() //nolint:errcheck // Only a lock.
	return work()
}

// held reports whether any process holds the lock.
func (c *cluster) held(name string) bool {
	file, err := tryLock(c.path(name), unix.LOCK_EX)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, errLocked)
}

// prepare creates the cluster, or checks the one that is there.
func (c *cluster) prepare(ctx context.Context) (err error) {
	if c.account, err = serverAccount(c.path("data")); err != nil {
		return err
	}
	if !exists(c.path("data")) {
		return c.create(ctx)
	}
	version, err := os.ReadFile(c.path("data/PG_VERSION"))
	if err != nil {
		return err
	}
	if major := strings.TrimSpace(string(version)); major != postgresMajor {
		return fmt.Errorf("its data was written by PostgreSQL %s and this Quern runs PostgreSQL %s; nothing was changed. "+
			"Back it up with the Quern that wrote it, and restore that into a new data directory", major, postgresMajor)
	}
	password, err := os.ReadFile(c.path("password"))
	if err != nil {
		return err
	}
	c.password = strings.TrimSpace(string(password))
	return c.handOver(c.path("data"))
}

// create runs initdb beside the final place, so that a cluster is either whole or absent.
func (c *cluster) create(ctx context.Context) error {
	staging := c.path("data.new")
	c.password = rand.Text()
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700), writeDurably(c.path("password"), c.password)); err != nil {
		return err
	}
	passwordFile := filepath.Join(c.dir, "password.initdb")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(c.password), 0o600), c.handOver(passwordFile), c.handOver(staging)); err != nil {
		return err
	}
	defer os.Remove(passwordFile) //nolint:errcheck // As private as the password beside it.
	args := []string{"--username", superuser, "--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"}
	if c.disposable {
		args = append(args, "--auth=trust", "--no-sync")
	} else {
		args = append(args, "--auth=scram-sha-256", "--pwfile=/proc/self/fd/4")
	}
	cmd, release, err := c.command(ctx, "initdb", args, staging, passwordFile)
	if err != nil {
		return err
	}
	defer release()
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
	if err := runTool(cmd); err != nil {
		return c.explain(err)
	}
	if err := os.Rename(staging, c.path("data")); err != nil {
		return err
	}
	return syncPath(c.dir)
}

// command prepares one of PostgreSQL's programs, which inherits the given paths from descriptor 3 on.
func (c *cluster) command(ctx context.Context, program string, args []string, inherited ...string) (cmd *exec.Cmd, release func(), err error) {
	cmd = exec.CommandContext(ctx, filepath.Join(c.programs, "bin", program), append([]string{"-D", inheritedData}, args...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"} // No secret of Quern's, and no stray PG* setting.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.account, Setsid: true}
	release = func() {
		for _, file := range cmd.ExtraFiles {
			_ = file.Close()
		}
	}
	for _, path := range inherited {
		file, err := os.Open(path)
		if err != nil {
			release()
			return nil, nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	return cmd, release, nil
}

func (c *cluster) explain(err error) error {
	if c.account != nil && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w: PostgreSQL runs as user %d, who must be able to read %s; set QUERN_CACHE_DIR to a place outside root's home",
			err, c.account.Uid, c.programs)
	}
	return err
}

// serverAccount picks whom root runs PostgreSQL as, since it refuses to run as root: the data's
// owner, else user quern, else nobody.
func serverAccount(data string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	var stat unix.Stat_t
	if unix.Stat(data, &stat) == nil && stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	for _, name := range []string{"quern", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
			gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
		}
	}
	return nil, errors.New("PostgreSQL does not run as root; create a user named quern for it")
}

// handOver gives the server's account a new tree, or one that root has copied. The top comes last,
// so that its owner shows that the work was finished.
func (c *cluster) handOver(top string) error {
	var stat unix.Stat_t
	if err := unix.Stat(top, &stat); err != nil || c.account == nil || stat.Uid == c.account.Uid {
		return err
	}
	give := func(path string) error { return os.Lchown(path, int(c.account.Uid), int(c.account.Gid)) }
	err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		return give(path)
	})
	if err != nil {
		return err
	}
	return give(top)
}

func writeDurably(path, text string) error {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	return syncPath(path)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
