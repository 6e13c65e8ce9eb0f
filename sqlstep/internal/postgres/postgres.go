// Package postgres is the engine for PostgreSQL 12 and later.
package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lib/pq"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

var syntax = engine.Syntax{Postgres: true}

// Engine is one PostgreSQL database.
type Engine struct {
	config  pq.Config
	options engine.Options
	pool    engine.Pool[*conn]
	code    atomic.Pointer[codeVersion]
	// unnamedZones holds a *time.Location for each TimeZone setting that is no IANA name.
	unnamedZones sync.Map
}

// Open is an engine.Opener.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	config, err := configure(source, options.Trusted)
	if err != nil {
		return nil, err
	}
	e := &Engine{config: config, options: options}
	e.pool = engine.NewPool(e.connect)
	return e, nil
}

// Dialect implements engine.Engine.
func (*Engine) Dialect() engine.Dialect {
	return engine.Dialect{Name: "postgres", Syntax: syntax, OwnZone: true, Notes: `PostgreSQL. Write names exactly as listed, with their double quotes. ` +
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
	err = e.transact(ctx, q, func(ctx context.Context, c *conn, now state) error {
		if err := e.judge(now.codeVersion).Clear(checked.Names, c.definitions); err != nil {
			return err
		}
		zone, err := e.zone(c, now.zone)
		if err != nil {
			return err
		}
		if result, err = c.read(ctx, q, sql, values, checked.MayBeLong); err != nil {
			return err
		}
		result = result.In(zone)
		return nil
	})
	return result, err
}

//go:embed sql/state.sql
var stateSQL string

// state is what each transaction learns as it opens.
type state struct {
	codeVersion string
	zone        string // the TimeZone setting
	secured     bool   // some table has row security
}

// transact runs do in a read-only transaction with q's role, zone and timeout, and classifies its failure.
func (e *Engine) transact(ctx context.Context, q engine.Query, do func(context.Context, *conn, state) error) error {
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
			return engine.TimedOut(q)
		}
		return e.classify(q, err)
	})
}

// begin opens a transaction. That takes a live server no time, so one that is silent here is not running a slow query.
func (e *Engine) begin(ctx context.Context, c *conn, q engine.Query) (state, error) {
	silence := time.AfterFunc(e.options.ConnectTimeout, c.cut)
	rows, err := c.fetch(c.preamble(q) + stateSQL)
	answered := silence.Stop()
	refusal, refused := errors.AsType[*pq.Error](err)
	switch {
	case !answered:
		return state{}, e.unavailable(context.DeadlineExceeded)
	case err == nil:
		return state{codeVersion: rows[0][0].(string), zone: rows[0][1].(string), secured: rows[0][2] == true}, nil
	case refused && refusal.Code == queryCanceled:
		return state{}, e.classify(q, err)
	case refused, ctx.Err() != nil:
		return state{}, e.unavailable(err)
	default:
		c.cut()
		return state{}, engine.ErrStale
	}
}

func (e *Engine) unavailable(err error) error {
	if refusal, ok := errors.AsType[*pq.Error](err); ok {
		err = errors.New(refusal.Message)
	} else if errors.Is(err, pq.ErrSSLNotSupported) {
		err = fmt.Errorf("the server does not offer TLS, which sslmode=%s demands", e.config.SSLMode)
	}
	return engine.Unavailable(net.JoinHostPort(e.config.Host, strconv.Itoa(int(e.config.Port))), e.config.Password, err)
}
