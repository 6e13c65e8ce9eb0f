package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

type conn struct {
	driver.Conn
	id        string
	mariaDB   bool
	abandoned bool
	zone      *time.Location // the session's, or nil if it has an offset that only stands in for a zone
}

func (c *conn) IsValid() bool { return !c.abandoned && c.Conn.(driver.Validator).IsValid() }

// lexingModes change how the server reads quotes, or bring in a mode that does. The guard must read them alike.
var lexingModes = []string{"ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ANSI", "DB2", "MAXDB", "MSSQL", "ORACLE", "POSTGRESQL"}

func (e *Engine) connect(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.ConnectTimeout)
	defer cancel()
	opened, err := e.connector.Connect(ctx)
	if err != nil {
		return nil, e.unavailable(err)
	}
	c := &conn{Conn: opened, zone: time.UTC}
	if err := c.setUp(ctx); err != nil {
		_ = c.Close()
		return nil, e.unavailable(err)
	}
	return c, nil
}

func (c *conn) setUp(ctx context.Context) error {
	facts, err := c.fetch(ctx, engine.CatalogQuery("SELECT CONNECTION_ID(), VERSION(), @@sql_mode"), nil)
	if err != nil {
		return err
	}
	c.id, c.mariaDB = facts.Text(0, 0), strings.Contains(facts.Text(0, 1), "MariaDB")
	modes := slices.DeleteFunc(strings.Split(facts.Text(0, 2), ","), func(mode string) bool { return slices.Contains(lexingModes, mode) })
	// By default GROUP_CONCAT cuts its result short with no more than a warning.
	return c.exec(ctx, "SET NAMES utf8mb4", "SET SESSION TRANSACTION READ ONLY",
		"SET time_zone = '+00:00', group_concat_max_len = 16777216, sql_mode = '"+strings.Join(modes, ",")+"'")
}

func (c *conn) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.Conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) begin(ctx context.Context, q engine.Query) error {
	timeout := fmt.Sprintf("max_execution_time = %d", max(q.Timeout.Milliseconds(), 1))
	if c.mariaDB {
		timeout = fmt.Sprintf("max_statement_time = %f", max(q.Timeout, time.Millisecond).Seconds())
	}
	// A server's own sql_select_limit would cut results in silence.
	return c.exec(ctx, "SET sql_select_limit = 18446744073709551615, "+timeout, "START TRANSACTION READ ONLY")
}

func (c *conn) prepare(ctx context.Context, sql string) (driver.Stmt, error) {
	return c.Conn.(driver.ConnPrepareContext).PrepareContext(ctx, sql)
}

// fetch runs a statement that needs no guard.
func (c *conn) fetch(ctx context.Context, q engine.Query, values []any) (*frame.Frame, error) {
	statement, err := c.prepare(ctx, q.SQL)
	if err != nil {
		return nil, err
	}
	defer statement.Close() //nolint:errcheck // A broken connection shows at its next use.
	return c.read(ctx, q, statement, values, func(rows driver.Rows) layout { return layoutOf(rows, time.UTC) })
}

// read runs a statement that was prepared from q.SQL.
func (c *conn) read(ctx context.Context, q engine.Query, statement driver.Stmt, values []any, describe func(driver.Rows) layout) (*frame.Frame, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, engine.Numbered(values))
	if err != nil {
		return nil, err
	}
	columns := describe(rows)
	result, err := engine.Collect(q, columns.fields, rows.Next)
	if _, ended := errors.AsType[*mysql.MySQLError](err); !ended && (err != nil || result.Truncated()) {
		c.abandoned = true
		stop() // closes the socket, so that closing the rows does not read all the rest
	}
	_ = rows.Close()
	if err != nil {
		return nil, err
	}
	if result, err = c.readBits(ctx, q, values, result, columns.bits); err != nil {
		return nil, err
	}
	return narrow(q, result, columns.narrower)
}

// kill ends a connection's query from a new connection. The server would not notice a closed socket until it wrote.
func (e *Engine) kill(c *conn) {
	ctx, cancel := context.WithTimeout(context.Background(), engine.Grace)
	defer cancel()
	opened, err := e.connector.Connect(ctx)
	if err != nil {
		return // the server's own timeout remains
	}
	killer := &conn{Conn: opened}
	_ = killer.exec(ctx, "KILL "+c.id) // it may have ended already
	_ = killer.Close()
}
