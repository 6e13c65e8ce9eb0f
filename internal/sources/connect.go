package sources

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/sqlstep"
)

// Try connects to a URL as the caller may, and describes it for saving.
func (p *Pool) Try(ctx context.Context, caller store.Caller, address string) (store.Connection, error) {
	tenant, err := p.store.Tenant(ctx, caller.Tenant)
	if err != nil {
		return store.Connection{}, err
	}
	options := p.connectOptions(caller.Operator, tenant.AllowedHosts)
	var forbidden atomic.Bool // Drivers do not all keep a dial's error in their own.
	if dial := options.Dial; dial != nil {
		options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if errors.Is(err, ErrHostNotAllowed) {
				forbidden.Store(true)
			}
			return conn, err
		}
	}
	connection, err := probe(ctx, strings.TrimSpace(address), options)
	switch {
	case err != nil && forbidden.Load():
		return connection, refusal.New(refusal.Forbidden, "Cannot connect: %v.", ErrHostNotAllowed)
	case err != nil:
		return connection, refusal.New(refusal.Invalid, "%s", fault.From(err, fault.SourceUnavailable).Message)
	}
	return connection, nil
}

func probe(ctx context.Context, address string, options sqlstep.Options) (store.Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	db, err := sqlstep.Open(address, options)
	if err != nil {
		return store.Connection{}, err
	}
	defer func() { _ = db.Close() }()
	connection := store.Connection{URL: address, ShownURL: sqlstep.Redact(address), Engine: db.Engine(), Trusted: options.Trusted}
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

func (p *Pool) connect(source store.Source) (*sqlstep.Source, error) {
	address, err := p.store.SourceURL(source)
	if err != nil {
		return nil, err
	}
	return sqlstep.Open(address, p.connectOptions(source.Trusted, source.AllowedHosts))
}

func (p *Pool) connectOptions(trusted bool, allowedHosts []string) sqlstep.Options {
	options := p.base
	options.Trusted = trusted
	if !trusted {
		options.Dial = DialWithin(allowedHosts)
	}
	return options
}

// WithStoredPassword puts a source's password into an edited copy of its URL. It refuses if the password would go to
// another account or server, or if the operator gave it and the caller is someone else.
func (p *Pool) WithStoredPassword(caller store.Caller, source store.Source, edited string) (string, error) {
	stored, err := p.store.SourceURL(source)
	if err != nil {
		return "", refusal.New(refusal.Invalid, "The stored password cannot be read. Enter it again.")
	}
	before, errBefore := url.Parse(stored)
	after, errAfter := url.Parse(strings.TrimSpace(edited))
	if errBefore != nil || errAfter != nil || account(before) != account(after) || source.Trusted && !caller.Operator {
		return "", refusal.New(refusal.Invalid,
			"Enter the password again. It is kept only for the same user, host and port, and the operator's only for the operator.")
	}
	after.User = before.User
	if query := after.Query(); before.Query().Has("password") {
		query.Set("password", before.Query().Get("password"))
		after.RawQuery = query.Encode()
	}
	return after.String(), nil
}

// account is all of a URL that says who is sent the password.
func account(address *url.URL) string {
	query := address.Query()
	return fmt.Sprint(address.Scheme, " ", address.User.Username(), " ", address.Host, query["host"], query["hostaddr"], query["port"], query["user"])
}

var codedWarning = regexp.MustCompile(`(?s)^([A-Z]+_[A-Z_]+): (.*)`)

// Warnings gives a code to each of the messages of a source's check. A message may begin with its own.
func Warnings(messages []string) []domain.Warning {
	warnings := make([]domain.Warning, len(messages))
	for i, message := range messages {
		warnings[i] = domain.Warning{Code: "SOURCE_ACCOUNT", Message: message}
		if parts := codedWarning.FindStringSubmatch(message); parts != nil {
			warnings[i] = domain.Warning{Code: parts[1], Message: parts[2]}
		}
	}
	return warnings
}
