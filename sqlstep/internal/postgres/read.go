package postgres

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/lib/pq"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// read runs a query that the guard has cleared.
func (c *conn) read(ctx context.Context, q engine.Query, sql string, values []any, mayBeLong bool) (*frame.Frame, error) {
	// A prepared statement is a single one, whatever the guard's parser made of the text.
	statement, err := c.Prepare(sql)
	if err != nil {
		return nil, planningError{err, sql}
	}
	if statement.NumInput() != len(values) {
		return nil, engine.Reject("write a parameter as :name, not as $1")
	}
	columns, err := c.resultColumns(statement)
	if err != nil {
		return nil, err
	}
	fields, packable := packedFields(columns)
	if bare, err := syntax.SingleQuery(sql); err == nil && packable && mayBeLong {
		if statement, err = c.Prepare(packed(bare)); err != nil {
			return nil, err
		}
		return c.collect(ctx, statement, values, func(rows driver.Rows) (*frame.Frame, error) {
			return engine.Collect(q, fields, unpack(rows, len(fields)))
		})
	}
	fields = make([]engine.Field, len(columns))
	for i, column := range columns {
		fields[i] = engine.Field{Column: frame.Column{Name: column.name, Type: column.kind}, Decode: column.decode}
	}
	return c.collect(ctx, statement, values, func(rows driver.Rows) (*frame.Frame, error) { return engine.Collect(q, fields, rows.Next) })
}

// collect executes a statement, and stops it on the server if build leaves rows unread.
func (c *conn) collect(ctx context.Context, statement driver.Stmt, values []any, build func(driver.Rows) (*frame.Frame, error)) (*frame.Frame, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, engine.Numbered(values))
	if err != nil {
		return nil, err
	}
	result, err := build(rows)
	if _, ended := errors.AsType[*pq.Error](err); !ended && (err != nil || result.Truncated()) {
		// Closing the rows would read all the rest. A cancel can land late, so the connection is not used again.
		stop()
		c.cut()
	}
	_ = rows.Close()
	return result, err
}
