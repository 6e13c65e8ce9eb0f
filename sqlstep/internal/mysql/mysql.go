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
	connector driver.Connector
	pool      engine.Pool[*conn]
}

// Open is an engine.Opener.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	config, err := configure(source, options)
	if err != nil {
		return nil, fmt.Errorf("the source's URL cannot be used: %w", err)
	}
	e := &Engine{config: config}
	e.pool = engine.NewPool(e.connect)
	e.connector, err = mysql.NewConnector(config)
	return e, err
}

// Dialect implements engine.Engine.
func (*Engine) Dialect() engine.Dialect {
	return engine.Dialect{Name: "mysql", Syntax: syntax, Notes: "MySQL or MariaDB. Write names exactly as listed, with their backticks. " +
		"Group by month with CAST(DATE_FORMAT(t, '%Y-%m-01') AS DATE); shift dates with t - INTERVAL 1 MONTH. The time zone is UTC. " +
		"Join text with CONCAT. Comparing text usually ignores case. Put every selected column that is not aggregated in GROUP BY. " +
		"There is no date_trunc, ILIKE, FULL JOIN, FILTER, NULLS LAST, :: or median."}
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return e.pool.Close() }

// Query implements engine.Engine.
func (e *Engine) Query(ctx context.Context, q engine.Query) (result *frame.Frame, err error) {
	sql, values, err := syntax.BindSingle(q, placeholder)
	if err != nil {
		return nil, err
	}
	err = e.transact(ctx, q, func(ctx context.Context, c *conn) error {
		statement, err := c.prepareGuarded(ctx, sql, e.config.DBName)
		if err != nil {
			return err
		}
		defer statement.Close() //nolint:errcheck // A broken connection shows at its next use.
		if statement.NumInput() != len(values) {
			return engine.Reject("write a parameter as :name, not as ?")
		}
		began := time.Now()
		if result, err = c.read(ctx, q, statement, values); err == nil && !c.mariaDB && time.Since(began) >= q.Timeout {
			return engine.TimedOut(q) // MySQL lets an interrupted SLEEP succeed
		}
		return err
	})
	return result, err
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
		ctx, cancel := context.WithTimeout(ctx, q.Timeout+engine.Grace)
		defer cancel()
		err := c.begin(ctx, q)
		if _, refused := errors.AsType[*mysql.MySQLError](err); err != nil && !refused && ctx.Err() == nil {
			c.abandoned = true
			return engine.ErrStale
		}
		if err == nil {
			err = do(ctx, c)
		}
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
