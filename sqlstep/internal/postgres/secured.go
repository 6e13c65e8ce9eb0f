package postgres

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/lib/pq"

	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

//go:embed sql/secured.sql
var securedSQL string

// SecuredTables implements engine.RowSecurity. It asks nothing of a database whose last query saw no row security.
func (e *Engine) SecuredTables(ctx context.Context, q engine.Query) (tables []string, err error) {
	if e.unsecured.Load() {
		return nil, nil
	}
	checked, err := inspect(q)
	if err != nil {
		return nil, err
	}
	err = e.transact(ctx, session{Query: q}, func(_ context.Context, c *conn, now state) error {
		reach, err := e.judge(now.codeVersion).Clear(checked.Names, c.definitions)
		if err == nil {
			tables, err = c.securedAmong(reach.Read())
		}
		return err
	})
	return tables, err
}

// securedAmong lists the tables behind some relations of which row security may hide rows.
func (c *conn) securedAmong(relations []pgguard.Name) ([]string, error) {
	if len(relations) == 0 {
		return nil, nil
	}
	var schemas, names pq.StringArray
	for _, relation := range relations {
		schemas, names = append(schemas, relation.Schema), append(names, relation.Name)
	}
	return c.secured(arrayLiteral(schemas), arrayLiteral(names))
}

func (c *conn) secured(schemas, names any) (tables []string, err error) {
	// Compiling the query would take far longer than running it.
	if err := c.exec("SET LOCAL jit = off"); err != nil {
		return nil, err
	}
	rows, err := c.fetch(securedSQL, schemas, names)
	for _, row := range rows {
		tables = append(tables, row[0].(string))
	}
	return tables, err
}

// securityWarning is Check's warning about the tables that the account sees only in part.
func (e *Engine) securityWarning(c *conn) ([]string, error) {
	tables, err := c.secured(nil, nil)
	if len(tables) == 0 {
		return nil, err
	}
	role := e.config.User
	if c.dropsPrivileges() {
		role = readAllRole
	}
	return []string{fmt.Sprintf("ROW_SECURITY: Row security may hide some or all rows of %s from %s, so counts and totals can be too low. "+
		"To show every row, give each such table a policy: CREATE POLICY quern_reads ON %s FOR SELECT TO %s USING (true).",
		engine.Few(tables), role, tables[0], pq.QuoteIdentifier(role))}, err
}
