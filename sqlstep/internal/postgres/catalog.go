package postgres

import (
	"context"
	"database/sql/driver"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"quern/sqlstep/internal/engine"
)

var (
	//go:embed sql/tables.sql
	tablesSQL string
	//go:embed sql/schema_version.sql
	schemaVersionSQL string
	//go:embed sql/account.sql
	accountSQL string
)

// describe runs one of the queries above as role. Compiling them would take far longer than running them.
func (e *Engine) describe(ctx context.Context, role, sql string) (rows [][]driver.Value, err error) {
	err = e.transact(ctx, catalogSession(role), func(_ context.Context, c *conn, _ state) (err error) {
		rows, err = c.fetch("SET LOCAL jit = off;" + sql)
		return err
	})
	return rows, err
}

func catalogSession(role string) session {
	return session{Query: engine.WithDefaults(engine.Query{Role: role}), unguarded: true}
}

// Version implements engine.Engine.
func (e *Engine) Version(ctx context.Context) (string, error) {
	rows, err := e.describe(ctx, "", schemaVersionSQL)
	if err != nil {
		return "", err
	}
	return rows[0][0].(string), nil
}

// Tables implements engine.Engine.
func (e *Engine) Tables(ctx context.Context, role string) ([]engine.Table, error) {
	rows, err := e.describe(ctx, role, tablesSQL)
	if err != nil {
		return nil, err
	}
	tables := make([]engine.Table, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row[0].(string)), &tables[i]); err != nil {
			return nil, fmt.Errorf("read the catalog: %w", err)
		}
	}
	return tables, nil
}

// Check implements engine.Engine.
func (e *Engine) Check(ctx context.Context) (warnings []string, err error) {
	err = e.transact(ctx, catalogSession(""), func(_ context.Context, c *conn, _ state) error {
		account, err := c.fetch("SET LOCAL jit = off;" + accountSQL)
		if err != nil {
			return err
		}
		security, err := e.securityWarning(c)
		warnings = slices.Concat(security, e.accountWarnings(c, account[0][0] == true, account[0][1] == true), e.config.bindingWarning())
		return err
	})
	return warnings, err
}

func (e *Engine) accountWarnings(c *conn, writes, reads bool) (warnings []string) {
	switch {
	case c.dropsPrivileges():
		warnings = []string{engine.CanWrite(e.config.User) + " It is a superuser, so queries run as " + readAllRole + ", to which row security applies."}
	case writes || c.superuser:
		warnings = []string{engine.CanWrite(e.config.User)}
	}
	if !reads {
		warnings = append(warnings, engine.ReadsNothing(e.config.User))
	}
	return warnings
}
