package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"time"

	"quern/fault"
)

const (
	// Grace is how long past a query's timeout a server may take to report it, before the client gives up by itself.
	Grace = 2 * time.Second

	poolSize = 8
)

// ErrStale is how work tells Pool.Use that the connection was dead before anything ran on it.
var ErrStale = errors.New("the connection was lost while it was idle")

// Conn is a pooled connection. Once IsValid is false, the pool closes it.
type Conn interface {
	driver.Conn
	driver.Validator
}

// Pool lends a bounded number of connections, and closes those that sit idle.
type Pool[C Conn] struct{ db *sql.DB }

// NewPool makes no connection yet.
func NewPool[C Conn](connect func(context.Context) (C, error)) Pool[C] {
	db := sql.OpenDB(connector[C](connect))
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	db.SetConnMaxIdleTime(2 * time.Minute)
	return Pool[C]{db}
}

// Use waits for a connection and runs work on it. After a server's restart it passes over the dead ones.
func (p Pool[C]) Use(ctx context.Context, work func(C) error) error {
	for range poolSize + 1 {
		if err := p.useOnce(ctx, work); !errors.Is(err, ErrStale) {
			return err
		}
	}
	return fault.New(fault.SourceUnavailable, "the database keeps closing its connections")
}

func (p Pool[C]) useOnce(ctx context.Context, work func(C) error) (err error) {
	defer survive(&err)
	lent, err := p.db.Conn(ctx)
	if err != nil {
		return fault.From(err, fault.SourceUnavailable)
	}
	defer lent.Close() //nolint:errcheck // It only hands the connection back.
	return lent.Raw(func(conn any) error { return work(conn.(C)) })
}

// survive turns a driver's panic, which a server that breaks its protocol can cause, into a failure.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.New(fault.SourceUnavailable, "the database sent a reply that cannot be understood: %v", cause)
	}
}

// Close closes every connection, each when its work is done.
func (p Pool[C]) Close() error { return p.db.Close() }

type connector[C Conn] func(context.Context) (C, error)

func (connect connector[C]) Connect(ctx context.Context) (conn driver.Conn, err error) {
	defer survive(&err)
	return connect(ctx)
}

func (connector[C]) Driver() driver.Driver { return nil }
