// Package store keeps Quern's own data in PostgreSQL. Whatever a caller can name is looked up within their tenant.
package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"errors"
	"fmt"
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
	s := &Store{sealer: sealer}
	// A job or a heartbeat that a crash loses is sent again, so neither waits for the disk.
	hasty := config.Clone()
	hasty.Runtime = map[string]string{"synchronous_commit": "off"}
	maps.Copy(hasty.Runtime, config.Runtime)
	if s.queue, err = pool(hasty, 8); err != nil {
		return nil, err
	}
	// One round trip for a statement, and bytes travel as they are rather than as hex.
	config.BinaryParameters = true
	if s.db, err = pool(config, 20); err != nil {
		return nil, errors.Join(err, s.queue.Close())
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the store: %w", err), s.Close())
	}
	return s, nil
}

// IsEmpty reports whether Quern has never kept anything in the database at the URL.
func IsEmpty(ctx context.Context, url string) (empty bool, err error) {
	config, err := parseURL(url)
	if err != nil {
		return false, err
	}
	db, err := pool(config, 1)
	if err != nil {
		return false, err
	}
	err = db.GetContext(ctx, &empty, `SELECT to_regclass('quern_store') IS NULL`)
	return empty, errors.Join(err, db.Close())
}

func parseURL(url string) (pq.Config, error) {
	config, err := pq.NewConfig(url)
	if err != nil {
		return config, errors.New("the store's address is not a PostgreSQL URL") // The parser's message may quote the password.
	}
	if config.SSLMode == "" {
		config.SSLMode = pq.SSLModePrefer // as psql does
	}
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
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		if err := lock(ctx, tx, "migrations"); err != nil {
			return err
		}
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
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Close ends the connections.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.queue.Close()) }

func (s *Store) transact(ctx context.Context, work func(*sqlx.Tx) error) error {
	tx, err := s.db.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// lock waits for a named lock, which the transaction holds until it ends.
func lock(ctx context.Context, tx *sqlx.Tx, name string) error {
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "quern:"+name)
	return err
}

// change runs a statement that must touch a row; what names that row in the error if it touches none.
func change(ctx context.Context, db sqlx.ExecerContext, what, statement string, args ...any) error {
	result, err := db.ExecContext(ctx, statement, args...)
	if err != nil {
		return orNotFound(err, what)
	}
	if rows, err := result.RowsAffected(); err != nil || rows > 0 {
		return err
	}
	return notFound(what)
}
