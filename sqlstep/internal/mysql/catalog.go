package mysql

import (
	"context"
	"regexp"
	"strings"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// The account sees only what it has some right to. A URL that names a database keeps to that one.
const (
	tablesSQL = `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, IF(TABLE_TYPE = 'VIEW', '', TABLE_COMMENT), TABLE_ROWS
		FROM information_schema.TABLES WHERE SCOPE AND TABLE_TYPE <> 'SEQUENCE' ORDER BY 1, 2`
	columnsSQL = `SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_COMMENT, COLUMN_KEY
		FROM information_schema.COLUMNS WHERE SCOPE AND PRIVILEGES LIKE '%select%' ORDER BY 1, 2, ORDINAL_POSITION`
	keysSQL = `SELECT TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME, ORDINAL_POSITION
		FROM information_schema.KEY_COLUMN_USAGE WHERE SCOPE AND (CONSTRAINT_NAME = 'PRIMARY' OR REFERENCED_TABLE_NAME IS NOT NULL) ORDER BY 1, 2, 3, 8`
)

func (e *Engine) describe(ctx context.Context, role string, statements ...string) (results []*frame.Frame, err error) {
	scope := "TABLE_SCHEMA = DATABASE()"
	if e.config.DBName == "" {
		scope = "TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
	}
	err = e.transact(ctx, engine.WithDefaults(engine.Query{Role: role}), func(ctx context.Context, c *conn) error {
		for _, sql := range statements {
			result, err := c.fetch(ctx, engine.CatalogQuery(strings.Replace(sql, "SCOPE", scope, 1)), nil)
			if err != nil {
				return err
			}
			results = append(results, result)
		}
		return nil
	})
	return results, err
}

// Version implements engine.Engine.
func (e *Engine) Version(ctx context.Context) (string, error) {
	results, err := e.describe(ctx, "", columnsSQL)
	if err != nil {
		return "", err
	}
	return engine.Fingerprint(results[0]), nil
}

// Tables implements engine.Engine.
func (e *Engine) Tables(ctx context.Context, role string) ([]engine.Table, error) {
	results, err := e.describe(ctx, role, tablesSQL, columnsSQL, keysSQL)
	if err != nil {
		return nil, err
	}
	tables := engine.Assemble(results[0], results[1], e.config.DBName, func(name string) string { return syntax.Spell(name, reserved) })
	addKeys(tables, results[2])
	for _, table := range tables {
		for i := range table.Columns {
			moveLabels(&table.Columns[i])
		}
	}
	return tables, nil
}

// moveLabels takes an enum's or set's labels out of its type and into its samples, which a private source withholds.
func moveLabels(column *engine.Column) {
	kind, labels, _ := strings.Cut(column.Type, "(")
	if kind != "enum" && kind != "set" {
		return
	}
	column.Type = kind
	for token := range syntax.Tokens(labels) {
		if token.Kind == engine.String {
			column.Samples = append(column.Samples, token.Unquote())
		}
	}
}

func addKeys(tables []engine.Table, keys *frame.Frame) {
	byName := map[[2]string]*engine.Table{}
	for i, table := range tables {
		byName[[2]string{table.Schema, table.Name}] = &tables[i]
	}
	for row := range keys.NumRows() {
		cell := func(i int) string { return keys.Text(row, i) }
		switch table, parent := byName[[2]string{cell(0), cell(1)}], byName[[2]string{cell(4), cell(5)}]; {
		case table == nil:
		case cell(2) == "PRIMARY":
			table.PrimaryKey = append(table.PrimaryKey, cell(3))
		case parent != nil:
			if cell(7) == "1" || len(table.ForeignKeys) == 0 {
				table.ForeignKeys = append(table.ForeignKeys, engine.ForeignKey{Table: parent.SQLName})
			}
			key := &table.ForeignKeys[len(table.ForeignKeys)-1]
			key.Columns, key.References = append(key.Columns, cell(3)), append(key.References, cell(6))
		}
	}
}

var writingGrant = regexp.MustCompile(`^GRANT [^.]*\b(ALL PRIVILEGES|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE|FILE|SUPER)\b[^.]* ON `)

// Check implements engine.Engine.
func (e *Engine) Check(ctx context.Context) (warnings []string, err error) {
	results, err := e.describe(ctx, "", "SHOW GRANTS", "SELECT 1 FROM information_schema.TABLES WHERE SCOPE LIMIT 1")
	if err != nil {
		return nil, err
	}
	for row := range results[0].NumRows() {
		if writingGrant.MatchString(results[0].Text(row, 0)) {
			warnings = []string{engine.CanWrite(e.config.User)}
		}
	}
	if results[1].NumRows() == 0 {
		warnings = append(warnings, engine.ReadsNothing(e.config.User))
	}
	return warnings, nil
}

// reserved holds the words that either server reserves and that a table or column might be named.
var reserved = strings.Fields(`ADD ALL ALTER ANALYZE AND AS ASC BEFORE BETWEEN BIGINT BINARY BLOB BOTH BY CALL CASCADE CASE CHANGE CHAR
	CHARACTER CHECK COLLATE COLUMN CONDITION CONSTRAINT CONTINUE CONVERT CREATE CROSS CUBE CUME_DIST CURRENT_DATE CURRENT_ROLE CURRENT_TIME
	CURRENT_TIMESTAMP CURRENT_USER CURSOR DATABASE DATABASES DAY_HOUR DAY_MINUTE DAY_SECOND DEC DECIMAL DECLARE DEFAULT DELAYED DELETE
	DENSE_RANK DESC DESCRIBE DISTINCT DIV DOUBLE DROP DUAL EACH ELSE EMPTY ENCLOSED ESCAPED EXCEPT EXISTS EXIT EXPLAIN FALSE FETCH
	FIRST_VALUE FLOAT FOR FORCE FOREIGN FROM FULLTEXT FUNCTION GENERATED GET GRANT GROUP GROUPING GROUPS HAVING HIGH_PRIORITY HOUR_MINUTE IF
	IGNORE IN INDEX INFILE INNER INOUT INSERT INT INTEGER INTERSECT INTERVAL INTO IS ITERATE JOIN KEY KEYS KILL LAG LAST_VALUE LATERAL LEAD
	LEADING LEAVE LEFT LIBRARY LIKE LIMIT LINEAR LINES LOAD LOCALTIME LOCALTIMESTAMP LOCK LONG LOOP LOW_PRIORITY MANUAL MATCH MAXVALUE MOD
	NATURAL NOT NTILE NULL NUMERIC OF OFFSET ON OPTIMIZE OPTION OR ORDER OUT OUTER OUTFILE OVER PARALLEL PARTITION PERCENT_RANK PRECISION
	PRIMARY PROCEDURE PURGE QUALIFY RANGE RANK READ READS REAL RECURSIVE REFERENCES REGEXP RELEASE RENAME REPEAT REPLACE REQUIRE RESTRICT
	RETURN RETURNING REVOKE RIGHT RLIKE ROW ROWS ROW_NUMBER SCHEMA SCHEMAS SELECT SENSITIVE SEPARATOR SET SHOW SIGNAL SPATIAL SPECIFIC SQL
	SQLSTATE SSL STARTING STORED SYSTEM TABLE TERMINATED THEN TO TRAILING TRIGGER TRUE UNDO UNION UNIQUE UNLOCK UNSIGNED UPDATE USAGE USE
	USING UTC_DATE UTC_TIME UTC_TIMESTAMP VALUES VARCHAR VARYING VIRTUAL WHEN WHERE WHILE WINDOW WITH WRITE XOR YEAR_MONTH ZEROFILL`)
