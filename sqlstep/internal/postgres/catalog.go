package postgres

import (
	"context"
	"database/sql/driver"
	_ "embed"
	"encoding/json"
	"fmt"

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
func (e *Engine) describe(ctx context.Context, role, sql string) (rows [][]driver.Value, facts serverFacts, err error) {
	err = e.transact(ctx, engine.WithDefaults(engine.Query{Role: role}), func(_ context.Context, c *conn, _ state) (err error) {
		facts = c.serverFacts
		rows, err = c.fetch("SET LOCAL jit = off;" + sql)
		return err
	})
	return rows, facts, err
}

// Version implements engine.Engine.
func (e *Engine) Version(ctx context.Context) (string, error) {
	rows, _, err := e.describe(ctx, "", schemaVersionSQL)
	if err != nil {
		return "", err
	}
	return rows[0][0].(string), nil
}

// Tables implements engine.Engine.
func (e *Engine) Tables(ctx context.Context, role string) ([]engine.Table, error) {
	rows, _, err := e.describe(ctx, role, tablesSQL)
	if err != nil {
		return nil, err
	}
	tables := make([]engine.Table, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row[0].(string)), &tables[i]); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
	}
	return tables, nil
}

// Check implements engine.Engine.
func (e *Engine) Check(ctx context.Context) (warnings []string, err error) {
	rows, facts, err := e.describe(ctx, "", accountSQL)
	if err != nil {
		return nil, err
	}
	writes, reads, secured := rows[0][0] == true, rows[0][1] == true, rows[0][2].(int64)
	if writes || facts.superuser {
		warnings = append(warnings, engine.CanWrite(e.config.User))
	}
	if facts.dropsPrivileges() {
		warning := "It is a superuser, so queries run as pg_read_all_data, to which row security applies."
		if secured > 0 {
			warning += fmt.Sprintf(" Tables with row security (%d here) may look empty or incomplete.", secured)
		}
		warnings[0] += " " + warning
	}
	if !reads {
		warnings = append(warnings, engine.ReadsNothing(e.config.User))
	}
	return warnings, nil
}
