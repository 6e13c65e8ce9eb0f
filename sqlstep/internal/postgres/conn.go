package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/lib/pq"

	"quern/sqlstep/internal/engine"
)

// conn is a connection, with what was learnt of its server on connecting.
type conn struct {
	driver.Conn
	*line
	serverFacts
}

type serverFacts struct {
	version    int64 // as in server_version_num
	superuser  bool
	moneyScale int
	// watchesClient says that the server can notice a closed socket in the middle of a query.
	watchesClient bool
}

func (e *Engine) connect(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.ConnectTimeout)
	defer cancel()
	c := &conn{line: &line{dial: e.options.Dial}}
	defer context.AfterFunc(ctx, c.cut)()
	if err := c.open(ctx, e.config.Config); err != nil {
		c.cut()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return nil, e.unavailable(err)
	}
	return c, nil
}

func (c *conn) open(ctx context.Context, config pq.Config) error {
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return err
	}
	connector.Dialer(c.line)
	if c.Conn, err = connector.Connect(ctx); err != nil {
		return err
	}
	c.establish()
	rows, err := c.fetch(`SELECT current_setting('server_version_num')::int8, scale(0::money::numeric),
		(SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = session_user)`)
	if err != nil {
		return err
	}
	c.version, c.moneyScale, c.superuser = rows[0][0].(int64), int(rows[0][1].(int64)), rows[0][2] == true
	// Old servers and some platforms lack this setting. Outside a transaction, LOCAL makes it a mere trial.
	c.watchesClient = c.exec(watchClient) == nil
	return nil
}

const watchClient = "SET LOCAL client_connection_check_interval = 200;"

// exec runs Quern's own statements in one round trip.
func (c *conn) exec(statements string) error {
	_, err := c.Conn.(driver.ExecerContext).ExecContext(context.Background(), statements, nil)
	return err
}

// fetch runs Quern's own statements, of which only the last returns rows. With no arguments it is one round trip.
func (c *conn) fetch(statements string, arguments ...any) ([][]driver.Value, error) {
	rows, err := c.Conn.(driver.QueryerContext).QueryContext(context.Background(), statements, engine.Numbered(arguments))
	if err != nil {
		return nil, err
	}
	var all [][]driver.Value
	for {
		row := make([]driver.Value, len(rows.Columns()))
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return all, rows.Close()
		} else if err != nil {
			return nil, err
		}
		for i, value := range row {
			if borrowed, ok := value.([]byte); ok {
				row[i] = string(borrowed)
			}
		}
		all = append(all, row)
	}
}
