// Package store keeps Quern's own data in PostgreSQL.
//
// Every method that reads a tenant's rows names the tenant: by its id, or through a Caller, Run or Source that carries it.
// The exceptions find out who a caller is, give the operator totals, or keep the queue moving by ids alone.
package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"quern/migrations"
)

// Store is safe for concurrent use, and for several replicas at once.
type Store struct {
	db *sqlx.DB
	// queue serves River and the heartbeat, so that busy requests cannot make a replica look dead.
	queue  *sqlx.DB
	sealer cipher.AEAD
}

// Open connects, brings the schema up to date, and encrypts source URLs with secretKey from then on.
func Open(ctx context.Context, url, secretKey string) (*Store, error) {
	sealer, err := newSealer(secretKey)
	if err != nil {
		return nil, err
	}
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	queueConfig, err := hasty(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Store{sealer: sealer}
	if s.queue, err = pool(queueConfig, 8); err != nil {
		return nil, err
	}
	if s.db, err = pool(config, 20); err != nil {
		return nil, errors.Join(err, s.queue.Close())
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// hasty gives the settings of the queue's connections. A job or a heartbeat that a crash loses is sent again, so neither
// need wait for the disk. Behind a pooler they do wait, as its sessions also commit runs.
func hasty(ctx context.Context, config pq.Config) (pq.Config, error) {
	direct, err := isDirect(ctx, config)
	if !direct {
		return config, err
	}
	queue := config.Clone()
	queue.Runtime = map[string]string{"synchronous_commit": "off"}
	maps.Copy(queue.Runtime, config.Runtime)
	return queue, nil
}

// isDirect reports whether a connection gets a session of its own. The server knows which settings came with a session's
// start, and a pooler, whose sessions start without the client, can only pass them on afterwards.
func isDirect(ctx context.Context, config pq.Config) (bool, error) {
	config.ApplicationName = "quern-probe"
	return askOnce(ctx, config, "connect to the store",
		`SELECT source = 'client' AND setting = 'quern-probe' FROM pg_settings WHERE name = 'application_name'`)
}

// askOnce puts a question of yes or no on a connection of its own.
func askOnce(ctx context.Context, config pq.Config, operation, query string) (yes bool, err error) {
	db, err := pool(config, 1)
	if err != nil {
		return false, err
	}
	err = db.GetContext(ctx, &yes, query)
	return yes, errors.Join(failed(operation, err), db.Close())
}

// IsEmpty reports whether Quern has never kept anything in the database at the URL.
func IsEmpty(ctx context.Context, url string) (empty bool, err error) {
	config, err := parseURL(url)
	if err != nil {
		return false, err
	}
	return askOnce(ctx, config, "look for a store", `SELECT to_regclass('quern_store') IS NULL`)
}

func parseURL(url string) (pq.Config, error) {
	config, err := pq.NewConfig(url)
	if err != nil {
		return config, errors.New("the store's address is not a PostgreSQL URL") // The parser's message may quote the password.
	}
	if config.SSLMode == "" {
		config.SSLMode = pq.SSLModePrefer // as psql does
	}
	// This is a hint to other drivers, which providers put in their pooled URLs, and no setting of the server's.
	delete(config.Runtime, "pgbouncer")
	// Bytes travel as they are rather than as hex, and a statement takes one round trip. With two, a pooler could send
	// the second to another session.
	config.BinaryParameters = true
	return config, nil
}

func pool(config pq.Config, size int) (*sqlx.DB, error) {
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	db := sqlx.NewDb(sql.OpenDB(connector), "postgres")
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return db, nil
}

// migrate holds a lock throughout, as replicas may start together.
func (s *Store) migrate(ctx context.Context) error {
	return s.locked(ctx, "prepare the store", "migrations", func(*sqlx.Tx) error {
		provider, err := goose.NewProvider(goose.DialectPostgres, s.queue.DB, migrations.Files)
		if err != nil {
			return err
		}
		if _, err := provider.Up(ctx); err != nil {
			return err
		}
		migrator, err := rivermigrate.New(riverdatabasesql.New(s.queue.DB), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// Queue is the pool for River.
func (s *Store) Queue() *sql.DB { return s.queue.DB }

// Ping checks that the store answers.
func (s *Store) Ping(ctx context.Context) error {
	return failed("reach the store", s.db.PingContext(ctx))
}

// Close ends the connections.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.queue.Close()) }
