package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lib/pq"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

// readAllRole is what a superuser's queries run as.
const readAllRole = "pg_read_all_data"

// session holds the terms of one transaction.
type session struct {
	engine.Query
	keepsAccount bool // a superuser is not dropped to readAllRole
	unguarded    bool // it runs only Quern's own statements, which need no state
}

//go:embed sql/state.sql
var stateSQL string

// state is what a transaction learns as it opens.
type state struct {
	codeVersion string
	zone        string // the TimeZone setting
}

// transact runs do in a read-only transaction with q's role, zone and timeout, and classifies its failure.
func (e *Engine) transact(ctx context.Context, q session, do func(context.Context, *conn, state) error) error {
	// PostgreSQL reads the role "none" as the account itself, and cuts long names short.
	if q.Role == "none" || len(q.Role) > 63 || strings.ContainsRune(q.Role, 0) {
		return fault.New(fault.SourceUnavailable, "%q cannot be a database role", q.Role)
	}
	if _, err := engine.LoadZone(q.TimeZone); err != nil {
		return err
	}
	return e.pool.Use(ctx, func(c *conn) error {
		defer context.AfterFunc(ctx, c.cut)()
		defer c.reset(e.options.ConnectTimeout)
		now, err := e.begin(ctx, c, q)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, q.Timeout+engine.Grace)
		defer cancel()
		defer context.AfterFunc(ctx, c.cut)()
		if err = do(ctx, c, now); err != nil && ctx.Err() != nil {
			return engine.TimedOut(q.Query)
		}
		return e.classify(q.Query, err)
	})
}

// begin opens a transaction. That takes a live server no time, so one that is silent here is not running a slow query.
func (e *Engine) begin(ctx context.Context, c *conn, q session) (state, error) {
	opening := c.preamble(q, e.config.searchPath)
	if !q.unguarded {
		opening += stateSQL
	}
	silence := time.AfterFunc(e.options.ConnectTimeout, c.cut)
	rows, err := c.fetch(opening)
	answered := silence.Stop()
	refusal, refused := errors.AsType[*pq.Error](err)
	switch {
	case !answered:
		return state{}, e.unavailable(context.DeadlineExceeded)
	case err == nil && q.unguarded:
		return state{}, nil
	case err == nil:
		e.unsecured.Store(rows[0][2] == false)
		return state{codeVersion: rows[0][0].(string), zone: rows[0][1].(string)}, nil
	case refused && refusal.Code == queryCanceled:
		return state{}, e.classify(q.Query, err)
	case refused, ctx.Err() != nil:
		return state{}, e.unavailable(err)
	default:
		c.cut()
		return state{}, engine.ErrStale
	}
}

// preamble opens the transaction in which a query runs. Every setting is local, so it works through a pooler too.
// The guard reads strings as standard_conforming_strings does, so the server must.
func (c *conn) preamble(q session, searchPath string) string {
	const longest = 1<<31 - 1
	statements := fmt.Sprintf(`BEGIN READ ONLY; SET LOCAL statement_timeout = %d; SET LOCAL standard_conforming_strings = on;
		SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;`,
		min(max(q.Timeout.Milliseconds(), 1), longest))
	if c.watchesClient {
		statements += watchClient
	}
	if searchPath != "" {
		statements += "SET LOCAL search_path = " + searchPath + ";"
	}
	if q.TimeZone != "" {
		statements += "SET LOCAL TimeZone = " + pq.QuoteLiteral(q.TimeZone) + ";"
	}
	switch {
	case q.Role != "":
		statements += "SET LOCAL ROLE " + pq.QuoteIdentifier(q.Role) + ";"
	case c.dropsPrivileges() && !q.keepsAccount:
		statements += "SET LOCAL ROLE " + readAllRole + ";"
	}
	return statements
}

func (f serverFacts) dropsPrivileges() bool { return f.superuser && f.version >= 14_00_00 }

// reset undoes all that a transaction can leave behind, or else gives the connection up.
func (c *conn) reset(patience time.Duration) {
	defer time.AfterFunc(patience, c.cut).Stop()
	if !c.IsValid() || c.exec("ROLLBACK; DEALLOCATE ALL; SELECT pg_catalog.pg_advisory_unlock_all()") != nil {
		c.cut()
	}
}
