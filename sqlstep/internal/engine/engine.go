// Package engine is what sqlstep asks of a database engine, and the parts that engines share.
package engine

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"quern/frame"
)

// Engine is one source. It is safe for concurrent use, and its failures are classified (see Error).
// Caching, sample values, value matching and the review of results are built on top of it by sqlstep.
type Engine interface {
	// Dialect does no I/O.
	Dialect() Dialect
	// Check connects, and says what an admin should know about the account.
	Check(ctx context.Context) (warnings []string, err error)
	// Query refuses anything but one read-only query, binds its parameters and runs it within q's limits, which
	// are all set. When ctx ends it stops the query on the server and returns promptly. The result is in
	// the time zone that the query ran in. If q has a spool, the result's other rows may be there.
	Query(ctx context.Context, q Query) (*frame.Frame, error)
	// Tables lists what role may read, with SQLName set. Samples hold only the values that the schema declares.
	Tables(ctx context.Context, role string) ([]Table, error)
	// Version is a cheap token that changes when Tables would. A source that never changes returns a constant.
	Version(ctx context.Context) (string, error)
	Close() error
}

// RowSecurity is an Engine whose server can hide rows of a table from a query.
type RowSecurity interface {
	// SecuredTables lists the tables that q reads, also through views, of which it may not see every row.
	SecuredTables(ctx context.Context, q Query) ([]string, error)
}

// Dialect describes an engine's SQL.
type Dialect struct {
	Name   string // such as "postgres"
	Notes  string // for the prompt
	Syntax Syntax
	// Distributed says that even a small query may take seconds.
	Distributed bool
	// OwnZone says that a query which names no time zone runs in the server's, and not in UTC.
	OwnZone bool
	// InChild says that queries run on this machine, and that the engine itself draws on the memory budget for them.
	InChild bool
}

// Allow is the time to give a bounded read that one server would be given usual for.
func (d Dialect) Allow(usual time.Duration) time.Duration {
	if d.Distributed {
		return 5 * usual
	}
	return usual
}

// DialFunc opens a network connection.
type DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error)

// Options are the caller's terms for reaching a source. Dial is never nil.
type Options struct {
	Dial             DialFunc
	Trusted          bool // the URL may draw on this machine's files, sockets and environment
	AllowedFunctions []string
	// ConnectTimeout bounds dialling and signing in, and the wait for a first sign of life on an idle connection.
	ConnectTimeout time.Duration
}

// Allows reports whether Options.AllowedFunctions has a function, by its name alone or with its schema.
func Allows(allowed []string, schema, function string) bool {
	return function != "" && slices.ContainsFunc(allowed, func(entry string) bool {
		entry = strings.TrimSpace(entry)
		return strings.EqualFold(entry, function) || strings.EqualFold(entry, schema+"."+function)
	})
}

// Opener makes an Engine, without I/O. Its errors never quote a password.
type Opener func(source *url.URL, options Options) (Engine, error)

var openers sync.Map

// Register makes an engine serve a URL scheme. Call it from an init function.
func Register(scheme string, open Opener) { openers.Store(scheme, open) }

// Lookup finds the engine of a URL scheme.
func Lookup(scheme string) (Opener, bool) {
	found, _ := openers.Load(scheme)
	open, ok := found.(Opener)
	return open, ok
}

// Few spells a list of names for a message, and counts those past the fifth.
func Few(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// CanWrite is Check's warning about an account with more rights than Quern needs.
func CanWrite(account string) string {
	return "The account " + account + " can write. Quern only reads, but an account that may only SELECT is safer."
}

// ReadsNothing is Check's warning about an account that sees no table.
func ReadsNothing(account string) string {
	return "The account " + account + " can read no table here. Check the database's name, and grant SELECT."
}
