package local

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/lib/pq"
	"golang.org/x/sys/unix"
)

const superuser = "postgres"

// PostgresOptions configures StartPostgres.
type PostgresOptions struct {
	// Dir holds the server's files, and nothing else. It is made if needed.
	Dir      string
	Progress io.Writer
	// Disposable is for tests: no passwords, no fsync, and the server dies with this process.
	Disposable bool
	// Programs is the environment that holds the server. It is Postgres unless a test needs more extensions.
	Programs Env
}

// PostgresServer is this process's share in a private PostgreSQL, which listens on loopback and asks
// for a password. All processes that name one directory use one server: the first starts it, any
// restarts it when it dies, and the last stops it, even if that one is killed. A server that is left
// over all the same is adopted.
type PostgresServer struct {
	cluster *cluster
	port    int
	share   *os.File
	keeper  *keeper
	unwatch func()
	stop    sync.Once
}

// StartPostgres returns once the server accepts connections. The context bounds only the start.
func StartPostgres(ctx context.Context, options PostgresOptions) (*PostgresServer, error) {
	if options.Dir == "" {
		return nil, errors.New("the private database needs a directory")
	}
	programs, err := Install(ctx, cmp.Or(options.Programs, Postgres), options.Progress)
	if err != nil {
		return nil, err
	}
	server := &PostgresServer{unwatch: func() {}}
	if server.cluster, err = newCluster(programs, options); err == nil {
		err = server.cluster.exclusively(ctx, func() error { return server.join(ctx) })
	}
	if err != nil {
		if server.keeper != nil {
			err = errors.Join(err, server.Stop())
		}
		return nil, fmt.Errorf("start the private database in %s: %w", options.Dir, err)
	}
	server.watch(options.Progress)
	return server, nil
}

func (s *PostgresServer) join(ctx context.Context) (err error) {
	if err := s.cluster.prepare(ctx); err != nil {
		return err
	}
	if s.share, err = lock(ctx, s.cluster.path(sharesLock), unix.LOCK_SH); err != nil {
		return err
	}
	if s.keeper, err = startKeeper(s.cluster.dir, s.share); err != nil {
		return errors.Join(err, s.share.Close())
	}
	s.port, err = s.cluster.ensureRunning(ctx, 0)
	return err
}

// watch restarts a dead server on the same port, so that URLs stay good.
func (s *PostgresServer) watch(progress io.Writer) {
	ctx, cancel := context.WithCancel(context.Background())
	var retryAt time.Time
	stop := every(250*time.Millisecond, func() {
		if _, lives := s.cluster.postmaster(); lives || time.Now().Before(retryAt) {
			return
		}
		say(progress, "The private database has stopped; starting it again")
		err := s.cluster.exclusively(ctx, func() error {
			_, err := s.cluster.ensureRunning(ctx, s.port)
			return err
		})
		if err != nil && ctx.Err() == nil {
			say(progress, "The private database did not start: %v", err)
			retryAt = time.Now().Add(3 * time.Second)
		}
	})
	s.unwatch = func() { cancel(); stop() }
}

// URL is the superuser's address of a database. It holds the password.
func (s *PostgresServer) URL(database string) string {
	address := url.URL{Scheme: "postgres", Host: loopbackAddr(s.port), Path: "/" + database, RawQuery: "sslmode=disable"}
	address.User = url.UserPassword(superuser, s.cluster.password)
	if s.cluster.disposable {
		address.User = url.User(superuser)
	}
	return address.String()
}

// EnsureDatabase creates a database unless it exists. Other roles need a grant to connect to it.
func (s *PostgresServer) EnsureDatabase(ctx context.Context, name string) error {
	err := s.cluster.exclusively(ctx, func() error {
		db, err := sql.Open("postgres", s.URL("postgres"))
		if err != nil {
			return err
		}
		defer db.Close() //nolint:errcheck // Every statement has committed.
		var present bool
		err = db.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&present)
		if err == nil && !present {
			_, err = db.ExecContext(ctx, "CREATE DATABASE "+pq.QuoteIdentifier(name))
		}
		if err == nil && !s.cluster.disposable {
			_, err = db.ExecContext(ctx, "REVOKE ALL ON DATABASE postgres, template1, "+pq.QuoteIdentifier(name)+" FROM PUBLIC")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}

// Stop gives up this process's share, and shuts the server down if it was the last.
func (s *PostgresServer) Stop() (err error) {
	s.stop.Do(func() {
		s.unwatch()
		err = s.cluster.leave(s.share)
		s.keeper.dismiss()
	})
	return err
}

// leave gives up a share, and shuts the server down if there is no other.
func (c *cluster) leave(share *os.File) error {
	// Closing alone would not do, as a process and its keeper hold the one lock.
	if err := errors.Join(unix.Flock(int(share.Fd()), unix.LOCK_UN), share.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	err := c.exclusively(ctx, func() error {
		if c.held(sharesLock) {
			return nil
		}
		return c.shutDown(ctx)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The directory was removed, and PostgreSQL ends by itself when it notices.
	}
	return err
}
