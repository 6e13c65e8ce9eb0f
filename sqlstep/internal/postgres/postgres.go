// Package postgres is the engine for PostgreSQL 12 and later.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/lib/pq"

	"quern/frame"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

var syntax = engine.Syntax{Postgres: true}

// Engine is one PostgreSQL database.
type Engine struct {
	config  *settings
	options engine.Options
	pool    engine.Pool[*conn]
	code    atomic.Pointer[codeVersion]
	// unsecured says that the last query saw no table with row security.
	unsecured atomic.Bool
	// unnamedZones holds a *time.Location for each TimeZone setting that is no IANA name.
	unnamedZones sync.Map
}

// Open is an engine.Opener.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	config, err := configure(source, options.Trusted)
	if err != nil {
		return nil, fmt.Errorf("the source's URL cannot be used: %w", err)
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
func (e *Engine) Close() error { return errors.Join(e.pool.Close(), e.config.release()) }

// Query takes four round trips: begin, prepare, execute and reset. A name that the guard has not met adds a
// look-up, and a result that is read in binary a second prepare.
func (e *Engine) Query(ctx context.Context, q engine.Query) (*frame.Frame, error) {
	checked, err := inspect(q)
	if err != nil {
		return nil, err
	}
	result, err := e.run(ctx, session{Query: q}, checked)
	if errors.Is(err, errNeedsAccount) {
		return e.run(ctx, session{Query: q, keepsAccount: true}, checked)
	}
	return result, err
}

func (e *Engine) run(ctx context.Context, s session, checked inspected) (result *frame.Frame, err error) {
	var reach pgguard.Reach
	var unmapped bool
	err = e.transact(ctx, s, func(ctx context.Context, c *conn, now state) (err error) {
		if reach, err = e.judge(now.codeVersion).Clear(checked.Names, c.definitions); err != nil {
			return err
		}
		zone, err := e.zone(c, now.zone)
		if err != nil {
			return err
		}
		if result, err = c.read(ctx, s.Query, checked.sql, checked.values, checked.MayBeLong); err != nil {
			unmapped = lacksUserMapping(err) && c.dropsPrivileges() && s.Role == "" && !s.keepsAccount
			return err
		}
		result = result.In(zone)
		return nil
	})
	if unmapped {
		err = e.transact(ctx, s, func(_ context.Context, c *conn, _ state) error { return c.mayKeepAccount(reach) })
		return nil, cmp.Or(err, errNeedsAccount)
	}
	return result, err
}

func (e *Engine) unavailable(err error) error {
	if refusal, ok := errors.AsType[*pq.Error](err); ok {
		err = errors.New(refusal.Message)
	} else if errors.Is(err, pq.ErrSSLNotSupported) {
		err = fmt.Errorf("the server does not offer TLS, which sslmode=%s demands", e.config.mode)
	}
	return engine.Unavailable(net.JoinHostPort(e.config.Host, strconv.Itoa(int(e.config.Port))), e.config.Password, err)
}
