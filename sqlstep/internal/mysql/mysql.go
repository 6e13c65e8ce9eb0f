// Package mysql is the engine for MySQL 8 and MariaDB 10.4, and later.
package mysql

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
)

var syntax = engine.Syntax{MySQL: true}

// Engine is one MySQL or MariaDB server.
type Engine struct {
	config    *mysql.Config
	options   engine.Options
	connector driver.Connector
	pool      engine.Pool[*conn]
}

// Open is an engine.Opener.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	config, err := configure(source, options)
	if err != nil {
		return nil, fmt.Errorf("the source's URL cannot be used: %w", err)
	}
	e := &Engine{config: config, options: options}
	e.pool = engine.NewPool(e.connect)
	e.connector, err = mysql.NewConnector(config)
	return e, err
}

// Dialect implements engine.Engine.
func (*Engine) Dialect() engine.Dialect {
	return engine.Dialect{Name: "mysql", Syntax: syntax, Notes: "MySQL or MariaDB. Write names exactly as listed, with their backticks. " +
		"Group by month with CAST(DATE_FORMAT(t, '%Y-%m-01') AS DATE); shift dates with t - INTERVAL 1 MONTH. " +
		"Join text with CONCAT. Comparing text usually ignores case. Put every selected column that is not aggregated in GROUP BY. " +
		"There is no date_trunc, ILIKE, FULL JOIN, FILTER, NULLS LAST, :: or median."}
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return e.pool.Close() }

// Query implements engine.Engine.
func (e *Engine) Query(ctx context.Context, q engine.Query) (result *frame.Frame, err error) {
	zone, err := engine.LoadZone(q.TimeZone)
	if err != nil {
		return nil, err
	}
	if _, _, err := syntax.BindSingle(q, placeholder); err != nil {
		return nil, err // before a connection is taken
	}
	err = e.transact(ctx, q, func(ctx context.Context, c *conn) error {
		clock, err := c.enterZone(ctx, zone)
		switch {
		case err != nil:
		case clock != nil:
			result, err = e.runShifted(ctx, c, q, zone, clock)
		default:
			result, err = e.run(ctx, c, q, zone, func(rows driver.Rows) layout { return layoutOf(rows, zone) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result.In(zone), nil
}

// run binds, guards and runs a query.
func (e *Engine) run(ctx context.Context, c *conn, q engine.Query, zone *time.Location, describe func(driver.Rows) layout) (*frame.Frame, error) {
	sql, values, err := syntax.BindSingle(q, placeholder)
	if err != nil {
		return nil, err
	}
	wallClocks(values, zone)
	statement, err := e.prepareGuarded(ctx, c, sql)
	if err != nil {
		return nil, err
	}
	defer statement.Close() //nolint:errcheck // A broken connection shows at its next use.
	if statement.NumInput() != len(values) {
		return nil, engine.Reject("write a parameter as :name, not as ?")
	}
	q.SQL = sql
	began := time.Now()
	result, err := c.read(ctx, q, statement, values, describe)
	if err == nil && !c.mariaDB && time.Since(began) >= q.Timeout {
		return nil, engine.TimedOut(q) // MySQL lets an interrupted SLEEP succeed
	}
	return result, err
}

// runShifted runs a query corrected for clock changes. Correcting renames expressions and turns instants into
// plain times, so the names, and which columns are instants, are taken from the query as it was written.
func (e *Engine) runShifted(ctx context.Context, c *conn, q engine.Query, zone *time.Location, by *clock) (*frame.Frame, error) {
	var written layout
	describe := func(rows driver.Rows) layout {
		written = layoutOf(rows, zone)
		return written
	}
	shifted, err := c.shift(ctx, q.SQL, by)
	if err != nil {
		return nil, err
	}
	if shifted == q.SQL {
		return e.run(ctx, c, q, zone, describe)
	}
	q.SQL = withoutRows(q.SQL)
	if _, err := e.run(ctx, c, q, zone, describe); err != nil {
		return nil, err
	}
	q.SQL = shifted
	return e.run(ctx, c, q, zone, func(rows driver.Rows) layout { return layoutOf(rows, zone).like(written) })
}

func placeholder(_ int, value any, _ string) string {
	if _, exact := value.(json.Number); exact {
		return "CAST(? AS DECIMAL(65, 30))"
	}
	return "?"
}

// transact runs do in a read-only transaction with q's timeout, and classifies its failure.
func (e *Engine) transact(ctx context.Context, q engine.Query, do func(context.Context, *conn) error) error {
	if q.Role != "" {
		return engine.NoRoles("MySQL")
	}
	return e.pool.Use(ctx, func(c *conn) error {
		if err := e.begin(ctx, c, q); err != nil {
			c.abandoned = true
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, q.Timeout+engine.Grace)
		defer cancel()
		err := do(ctx, c)
		if c.abandoned || ctx.Err() != nil {
			e.kill(c)
		}
		c.abandoned = c.abandoned || c.exec(ctx, "ROLLBACK") != nil
		if err != nil && ctx.Err() != nil {
			return engine.TimedOut(q)
		}
		return e.classify(q, err)
	})
}

// begin opens a transaction. That takes a live server no time, so one that is silent here is not running a slow query.
func (e *Engine) begin(ctx context.Context, c *conn, q engine.Query) error {
	ctx, cancel := context.WithTimeout(ctx, e.options.ConnectTimeout)
	defer cancel()
	err := c.begin(ctx, q)
	if _, refused := errors.AsType[*mysql.MySQLError](err); err == nil || refused {
		return e.classify(q, err)
	}
	if ctx.Err() != nil {
		return e.unavailable(ctx.Err())
	}
	return engine.ErrStale
}

// The server's error numbers.
var (
	timeouts = []uint16{1969, 3024, 1028}
	writes   = []uint16{1792}
	missing  = []uint16{1054, 1142, 1143, 1146}
	// These quote only the query or the schema.
	aboutTheQuery = append([]uint16{1052, 1055, 1056, 1060, 1064, 1066, 1111, 1140, 1222, 1235, 1241, 1242, 1248, 1305, 1582, 1630}, missing...)
	shutdowns     = []uint16{1053, 1927}
)

func (e *Engine) classify(q engine.Query, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	switch {
	case !ok, slices.Contains(shutdowns, refusal.Number):
		return e.unavailable(err)
	case slices.Contains(timeouts, refusal.Number):
		return engine.TimedOut(q)
	case slices.Contains(writes, refusal.Number):
		return engine.Reject("this one writes or locks")
	}
	failure := &engine.Error{Fault: fault.New(fault.SQLError, "%s", refusal.Message), Stale: slices.Contains(missing, refusal.Number)}
	if slices.Contains(aboutTheQuery, refusal.Number) {
		failure.Private = refusal.Message
	}
	return failure
}

func (e *Engine) unavailable(err error) error {
	if errors.Is(err, mysql.ErrInvalidConn) {
		err = driver.ErrBadConn
	}
	return engine.Unavailable(e.config.Addr, e.config.Passwd, err)
}
