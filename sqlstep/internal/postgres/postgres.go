// Package postgres is the engine for PostgreSQL 12 and later.
package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/lib/pq"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

var syntax = engine.Syntax{Postgres: true}

// Engine is one PostgreSQL database.
type Engine struct {
	config pq.Config
	dial   engine.DialFunc
	pool   engine.Pool[*conn]
	code   atomic.Pointer[codeVersion]
}

// Open is an engine.Opener.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	config, err := configure(source, options.Trusted)
	if err != nil {
		return nil, err
	}
	e := &Engine{config: config, dial: options.Dial}
	e.pool = engine.NewPool(e.connect)
	return e, nil
}

// Dialect implements engine.Engine.
func (*Engine) Dialect() engine.Dialect {
	return engine.Dialect{Name: "postgres", Syntax: syntax, Notes: `PostgreSQL. Write names exactly as listed, with their double quotes. ` +
		`Dividing integers drops the fraction, so cast to numeric first, and guard a divisor with NULLIF(x, 0). ` +
		`ROUND(x, 2) needs a numeric x. Group time with date_trunc('month', t). ILIKE ignores case. ` +
		`A median is percentile_cont(0.5) WITHIN GROUP (ORDER BY x). Nulls come first in DESC order unless you add NULLS LAST.`}
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return e.pool.Close() }

// Query takes four round trips: begin, prepare, execute and reset. A name that the guard has not met adds a
// look-up, and a result that is read in binary a second prepare.
func (e *Engine) Query(ctx context.Context, q engine.Query) (result *frame.Frame, err error) {
	sql, values, err := syntax.Bind(q.SQL, q.Params, placeholder)
	if err != nil {
		return nil, err
	}
	checked, err := pgguard.Inspect(sql)
	if err != nil {
		return nil, err
	}
	err = e.transact(ctx, q, codeVersionSQL, func(ctx context.Context, c *conn, version [][]driver.Value) error {
		if err := e.judge(version[0][0].(string)).Clear(checked.Names, c.definitions); err != nil {
			return err
		}
		result, err = c.read(ctx, q, sql, values, checked.MayBeLong)
		return err
	})
	return result, err
}

// work gets a connection in a transaction, and the rows of the transaction's opening query.
type work func(ctx context.Context, c *conn, opening [][]driver.Value) error

// transact runs do in a read-only transaction with q's role and timeout, and classifies its failure.
func (e *Engine) transact(ctx context.Context, q engine.Query, opening string, do work) error {
	// PostgreSQL reads the role "none" as the account itself, and cuts long names short.
	if q.Role == "none" || len(q.Role) > 63 || strings.ContainsRune(q.Role, 0) {
		return fault.New(fault.SourceUnavailable, "%q cannot be a database role", q.Role)
	}
	return e.pool.Use(ctx, func(c *conn) error {
		ctx, cancel := context.WithTimeout(ctx, q.Timeout+engine.Grace)
		defer cancel()
		defer context.AfterFunc(ctx, c.cut)()
		defer c.reset()
		rows, err := c.fetch(c.preamble(q) + opening)
		if err == nil {
			err = do(ctx, c, rows)
		} else if refusal, ok := errors.AsType[*pq.Error](err); ok && refusal.Code != queryCanceled {
			return e.unavailable(err)
		} else if !ok && ctx.Err() == nil {
			c.cut()
			return engine.ErrStale
		}
		if err != nil && ctx.Err() != nil {
			return engine.TimedOut(q)
		}
		return e.classify(q, err)
	})
}

func (e *Engine) unavailable(err error) error {
	if refusal, ok := errors.AsType[*pq.Error](err); ok {
		err = errors.New(refusal.Message)
	} else if errors.Is(err, pq.ErrSSLNotSupported) {
		err = fmt.Errorf("the server does not offer TLS, which sslmode=%s demands", e.config.SSLMode)
	}
	return engine.Unavailable(net.JoinHostPort(e.config.Host, strconv.Itoa(int(e.config.Port))), e.config.Password, err)
}
