package trino

import (
	"context"
	"strings"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// The coordinator lists only what its access control lets the user see. Trino has no keys.
const (
	tablesSQL = `SELECT table_schema, table_name, table_type, c.comment, NULL
		FROM information_schema.tables LEFT JOIN (
			SELECT schema_name AS table_schema, table_name, comment FROM system.metadata.table_comments WHERE catalog_name = :catalog
		) c USING (table_schema, table_name) WHERE SCOPE ORDER BY 1, 2`
	columnsSQL = `SELECT table_schema, table_name, column_name, data_type, is_nullable, comment
		FROM information_schema.columns WHERE SCOPE ORDER BY 1, 2, ordinal_position`
)

func (e *Engine) describe(ctx context.Context, role, sql string) (*frame.Frame, error) {
	scope := "table_schema <> 'information_schema'"
	if e.config.Schema != "" {
		scope = "table_schema = :schema"
	}
	sql, values, err := syntax.Bind(strings.Replace(sql, "SCOPE", scope, 1),
		map[string]any{"catalog": e.config.Catalog, "schema": e.config.Schema}, placeholder)
	if err != nil {
		return nil, err
	}
	return e.run(ctx, engine.WithDefaults(engine.Query{SQL: sql, Role: role}), values)
}

// Version implements engine.Engine.
func (e *Engine) Version(ctx context.Context) (string, error) {
	columns, err := e.describe(ctx, "", columnsSQL)
	if err != nil {
		return "", err
	}
	return engine.Fingerprint(columns), nil
}

// Tables implements engine.Engine.
func (e *Engine) Tables(ctx context.Context, role string) ([]engine.Table, error) {
	tables, err := e.describe(ctx, role, tablesSQL)
	if err != nil {
		return nil, err
	}
	columns, err := e.describe(ctx, role, columnsSQL)
	if err != nil {
		return nil, err
	}
	return engine.Assemble(tables, columns, e.config.Schema, func(name string) string { return syntax.Spell(name, reserved) }), nil
}

// Check implements engine.Engine. Trino has no way to ask whether a user may write.
func (e *Engine) Check(ctx context.Context) (warnings []string, err error) {
	tables, err := e.describe(ctx, "", "SELECT 1 FROM information_schema.tables WHERE SCOPE LIMIT 1")
	if err == nil && tables.NumRows() == 0 {
		warnings = append(warnings, engine.ReadsNothing(e.server.User.Username()))
	}
	return warnings, err
}

var reserved = strings.Fields(`ALTER AND AS BETWEEN BY CASE CAST CONSTRAINT CREATE CROSS CUBE CURRENT_CATALOG CURRENT_DATE CURRENT_PATH
	CURRENT_ROLE CURRENT_SCHEMA CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DEALLOCATE DELETE DESCRIBE DISTINCT DROP ELSE END ESCAPE EXCEPT
	EXECUTE EXISTS EXTRACT FALSE FOR FROM FULL GROUP GROUPING HAVING IN INNER INSERT INTERSECT INTO IS JOIN JSON_ARRAY JSON_EXISTS JSON_OBJECT
	JSON_QUERY JSON_TABLE JSON_VALUE LEFT LIKE LISTAGG LOCALTIME LOCALTIMESTAMP NATURAL NORMALIZE NOT NULL ON OR ORDER OUTER PREPARE RECURSIVE
	RIGHT ROLLUP SELECT SKIP TABLE THEN TRIM TRUE UESCAPE UNION UNNEST USING VALUES WHEN WHERE WITH`)
