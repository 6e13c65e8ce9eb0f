package engine

import (
	"fmt"
	"hash/fnv"

	"quern/frame"
)

// CatalogQuery has limits that suit a query on information_schema.
func CatalogQuery(sql string) Query { return WithDefaults(Query{SQL: sql}) }

// Fingerprint is a Version made from every cell of a result.
func Fingerprint(result *frame.Frame) string {
	hash, width := fnv.New64a(), len(result.Columns())
	for cell := range result.NumRows() * width {
		_, _ = hash.Write([]byte(result.Text(cell/width, cell%width) + "\x00"))
	}
	return fmt.Sprintf("%x", hash.Sum64())
}

// Assemble builds tables from information_schema. Rows of tables hold schema, name, type, comment and an estimate of
// rows. Rows of columns, in their tables' order, hold schema, table, name, type, YES if nullable, and comment.
// Names in the schema called home need no qualifying.
func Assemble(tables, columns *frame.Frame, home string, spell func(name string) string) []Table {
	byTable := map[[2]string][]Column{}
	for row := range columns.NumRows() {
		cell := func(i int) string { return columns.Text(row, i) }
		key := [2]string{cell(0), cell(1)}
		byTable[key] = append(byTable[key], Column{Name: cell(2), SQLName: spell(cell(2)), Type: cell(3), Nullable: cell(4) == "YES", Comment: cell(5)})
	}
	var assembled []Table
	for row := range tables.NumRows() {
		cell := func(i int) string { return tables.Text(row, i) }
		table := Table{
			Schema: cell(0), Name: cell(1), SQLName: spell(cell(1)), Kind: KindTable, Comment: cell(3), Rows: -1,
			Columns: byTable[[2]string{cell(0), cell(1)}],
		}
		if table.Schema != home {
			table.SQLName = spell(table.Schema) + "." + table.SQLName
		}
		if cell(2) == "VIEW" {
			table.Kind = KindView
		}
		if estimate, _ := tables.Float(row, 4); estimate > 0 {
			table.Rows = int64(estimate)
		}
		if len(table.Columns) > 0 {
			assembled = append(assembled, table)
		}
	}
	return assembled
}
