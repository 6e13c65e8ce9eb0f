package duckdb

import (
	"regexp"
	"slices"
	"strings"

	"quern/sqlstep/internal/engine"
)

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (db *database) catalog() ([]engine.Table, error) {
	var keywords string
	err := db.QueryRow(`SELECT string_agg(keyword_name, ' ') FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'`).Scan(&keywords)
	if err != nil {
		return nil, err
	}
	reserved := strings.Fields(keywords)
	spell := func(name string) string {
		if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
			return name
		}
		return syntax.Quote(name)
	}
	tables := make([]engine.Table, len(db.tables))
	for i, name := range db.tables {
		table := engine.Table{Schema: "main", Name: name, SQLName: spell(name), Kind: engine.KindTable}
		if err := db.QueryRow("SELECT count(*) FROM " + syntax.Quote(name)).Scan(&table.Rows); err != nil {
			return nil, err
		}
		if table.Columns, err = db.describe(syntax.Quote(name)); err != nil {
			return nil, err
		}
		for j := range table.Columns {
			table.Columns[j].SQLName = spell(table.Columns[j].Name)
		}
		tables[i] = table
	}
	return tables, nil
}
