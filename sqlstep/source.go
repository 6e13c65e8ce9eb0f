// Package sqlstep reads a database's catalog and runs bounded, read-only queries on it.
//
// It speaks PostgreSQL, MySQL, MariaDB and Trino. Importing quern/sqlstep/duckdb adds folders of Parquet files.
// A failure has a *fault.Error in its chain, and a cancelled call returns its context's error.
package sqlstep

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/memory"
	"quern/sqlstep/internal/engine"
)

// Options say how a source may be reached.
type Options struct {
	// Dial opens every network connection to the source, so it can enforce a policy on hosts.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
	// Trusted says that this machine's operator supplied the URL. Only then may it name certificate files or a
	// Unix socket, or take credentials from the environment and ~/.pgpass.
	Trusted bool
	// AllowedFunctions are functions of the database that the operator vouches for, each as name or schema.name.
	// The read-only guard takes them as harmless without looking. Built-in functions and dblink cannot be allowed.
	AllowedFunctions []string
}

// Query is one read-only statement and its limits: SQL, Params, Role, TimeZone, MaxRows, MaxBytes and Timeout.
type Query = engine.Query

// Date is a value of Query.Params that is a date, written as 2024-02-29.
type Date = engine.Date

// Source is a database with its pool of connections and its cached catalogs. It is safe for concurrent use.
type Source struct {
	engine   engine.Engine
	catalogs *catalogCache
	zone     atomic.Pointer[knownZone]
	pulse    pulse
}

// Open prepares a source, without connecting to it. The URL's scheme is postgres, mysql, mariadb, trino or duckdb.
func Open(sourceURL string, options Options) (*Source, error) {
	parsed, err := url.Parse(strings.TrimSpace(sourceURL))
	if err != nil || parsed.Opaque != "" || parsed.Fragment != "" {
		// The parser's own message would quote the password.
		return nil, fault.New(fault.SourceUnavailable,
			"the source's URL is malformed: write it as postgres://user:password@host:5432/database, and percent-encode any of @ : / ? # %% in the password")
	}
	open, ok := engine.Lookup(parsed.Scheme)
	if !ok {
		return nil, fault.New(fault.SourceUnavailable, "the source's URL must start with postgres://, mysql://, mariadb:// or trino://")
	}
	if options.Dial == nil {
		options.Dial = new(net.Dialer).DialContext
	}
	patience, err := connectTimeout(parsed)
	if err != nil {
		return nil, err
	}
	opened, err := open(parsed, engine.Options{
		Dial: options.Dial, Trusted: options.Trusted, AllowedFunctions: options.AllowedFunctions, ConnectTimeout: patience,
	})
	if err != nil {
		return nil, fault.From(err, fault.SourceUnavailable)
	}
	return &Source{engine: opened, catalogs: newCatalogCache(opened)}, nil
}

// connectTimeout reads the option that every engine has. Zero, which means no limit to psql, means the default here.
func connectTimeout(source *url.URL) (time.Duration, error) {
	const usual, longest = 10, 120
	seconds, err := strconv.ParseUint(cmp.Or(source.Query().Get("connect_timeout"), "0"), 10, 32)
	if err != nil {
		return 0, fault.New(fault.SourceUnavailable, "the source's URL cannot be used: connect_timeout must be a whole number of seconds")
	}
	return time.Duration(min(cmp.Or(seconds, usual), longest)) * time.Second, nil
}

// Engine names the source's engine: postgres, mysql, trino or duckdb.
func (s *Source) Engine() string { return s.engine.Dialect().Name }

// Dialect tells a model how to write this engine's SQL.
func (s *Source) Dialect() string { return s.engine.Dialect().Notes }

// Check connects to the source. Its warnings are for an admin, such as that the account can write.
func (s *Source) Check(ctx context.Context) (warnings []string, err error) {
	warnings, err = s.engine.Check(ctx)
	return warnings, classified(ctx, err, fault.SourceUnavailable)
}

// Query runs one read-only query. A result that MaxRows cut is marked as truncated.
func (s *Source) Query(ctx context.Context, q Query) (*frame.Frame, error) {
	release, err := s.takeMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	return s.query(ctx, q)
}

// QueryToSpool is Query for a result of any size, of which it holds a few megabytes. It returns a small result as a
// frame, and a large one as the table that it has finished in spool.
func (s *Source) QueryToSpool(ctx context.Context, q Query, spool *frame.Spool) (small *frame.Frame, large *frame.Stored, err error) {
	release, err := s.takeMemory(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	q, releaseHeld := engine.WithSpool(ctx, q, spool)
	defer releaseHeld()
	defer spool.Discard()
	last, err := s.query(ctx, q)
	if err != nil || !spool.Begun() {
		return last, nil, err
	}
	large, err = spool.Finish(last)
	return nil, large, engine.CannotSpill(err)
}

// takeMemory comes before a query is sent, as the server's clock would not stop for a wait after that.
func (s *Source) takeMemory(ctx context.Context) (release func(), err error) {
	if s.engine.Dialect().InChild {
		return func() {}, nil
	}
	return memory.Take(ctx, engine.QueryBytes)
}

func (s *Source) query(ctx context.Context, q Query) (*frame.Frame, error) {
	if strings.ContainsRune(q.SQL, 0) {
		// Parsers written in C would stop reading there.
		return nil, engine.Reject("the text holds a NUL character")
	}
	result, err := s.engine.Query(ctx, engine.WithDefaults(q))
	if failure, ok := errors.AsType[*engine.Error](err); ok && failure.Stale {
		s.catalogs.doubt()
	}
	return result, classified(ctx, err, fault.SQLError)
}

// Close stops background profiling and closes the source's connections.
func (s *Source) Close() error {
	s.catalogs.close()
	return s.engine.Close()
}

func classified(ctx context.Context, err error, fallback fault.Class) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	return fault.From(err, fallback)
}

// PrivateMessage describes a failure of Query without quoting any stored value, as a database's own message may.
func PrivateMessage(err error) string {
	if failure, ok := errors.AsType[*engine.Error](err); ok && failure.Private != "" {
		return failure.Private
	}
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Class != fault.SQLError {
		return known.Message
	}
	return "the query failed; the database's message is withheld because it may quote stored values"
}
