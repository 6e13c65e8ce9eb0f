package worker

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"quern/internal/store"
	"quern/sqlstep"
)

// TryConnection connects to a URL as the caller may, and describes it for saving.
func (w *Worker) TryConnection(ctx context.Context, caller store.Caller, url string) (store.Connection, error) {
	url = strings.TrimSpace(url)
	tenant, err := w.store.Tenant(ctx, caller.Tenant)
	if err != nil {
		return store.Connection{}, err
	}
	options := connectOptions(caller.Operator, tenant.AllowedHosts)
	var forbidden atomic.Bool // Drivers do not all keep a dial's error in their own.
	if dial := options.Dial; dial != nil {
		options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if errors.Is(err, errHostNotAllowed) {
				forbidden.Store(true)
			}
			return conn, err
		}
	}
	connection, err := probe(ctx, url, options)
	switch {
	case err != nil && forbidden.Load():
		return connection, store.Refuse(store.Forbidden, "Cannot connect: %v.", errHostNotAllowed)
	case err != nil:
		return connection, store.Refuse(store.Invalid, "%s", messageOf(err))
	}
	return connection, nil
}

func probe(ctx context.Context, url string, options sqlstep.Options) (store.Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	db, err := sqlstep.Open(url, options)
	if err != nil {
		return store.Connection{}, err
	}
	defer func() { _ = db.Close() }()
	connection := store.Connection{URL: url, ShownURL: sqlstep.Redact(url), Engine: db.Engine(), Trusted: options.Trusted}
	if connection.Engine == "duckdb" {
		return connection, errors.New("a folder on the server cannot be a source: upload its files instead")
	}
	if connection.Warnings, err = db.Check(ctx); err != nil || connection.Engine != "postgres" {
		return connection, err
	}
	marker, err := db.Query(ctx, sqlstep.Query{SQL: `SELECT 1 FROM pg_catalog.pg_class WHERE relname = 'quern_store'`})
	if err == nil && marker.NumRows() > 0 {
		err = errors.New("this database is Quern's own store, which is never a source")
	}
	return connection, err
}

func connectOptions(trusted bool, allowedHosts []string) sqlstep.Options {
	if trusted {
		return sqlstep.Options{Trusted: true}
	}
	return sqlstep.Options{Dial: dialWithin(allowedHosts)}
}
