package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

// A session with a fixed offset misplaces every instant from the other side of a clock change. An instant meets the
// clock in three places: a TIMESTAMP column, FROM_UNIXTIME and UNIX_TIMESTAMP. Correcting those gives what the query
// would give on a server that knew the zone.

// maxShiftedBytes bounds the text, which doubles with each nested call.
const maxShiftedBytes = 4 << 20

type shifter struct {
	*clock
	sql    string
	tokens engine.Located
	// tables holds the corrected form of each table with a TIMESTAMP column, by the position of its name.
	tables map[int]replacement
}

type replacement struct {
	text string
	last int // the last token that it replaces
}

// shift rewrites sql, whose parameters are still unbound, to follow the clock.
func (c *conn) shift(ctx context.Context, sql string, by *clock) (string, error) {
	s := shifter{clock: by, sql: sql, tokens: syntax.Locate(sql), tables: map[int]replacement{}}
	lists := map[[2]string]string{}
	for _, relation := range s.tokens.Relations() {
		key := [2]string{relation.Schema, relation.Name}
		if _, known := lists[key]; !known {
			list, err := c.shiftedColumns(ctx, relation, by)
			if err != nil {
				return "", err
			}
			lists[key] = list
		}
		if lists[key] != "" {
			s.tables[relation.First] = s.derived(relation, lists[key])
		}
	}
	shifted := sql[:s.tokens.At(0).Start] + s.rewrite(0, len(s.tokens)) + sql[s.tokens.At(len(s.tokens)).Start:]
	if len(shifted) > maxShiftedBytes {
		return "", fault.New(fault.SQLError, "the query converts times too often for a server without zone tables; nest fewer calls of UNIX_TIMESTAMP and FROM_UNIXTIME")
	}
	return shifted, nil
}

const tableColumnsSQL = `SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS
	WHERE TABLE_SCHEMA = %s AND TABLE_NAME = ? AND PRIVILEGES LIKE '%%select%%' ORDER BY ORDINAL_POSITION`

// shiftedColumns is a select list for the whole table. It is empty if no column needs correcting.
func (c *conn) shiftedColumns(ctx context.Context, relation engine.Relation, by *clock) (string, error) {
	schema, values := "DATABASE()", []any{relation.Name}
	if relation.Schema != "" {
		schema, values = "?", []any{relation.Schema, relation.Name}
	}
	columns, err := c.fetch(ctx, engine.CatalogQuery(fmt.Sprintf(tableColumnsSQL, schema)), values)
	if err != nil {
		return "", err
	}
	list, corrected := make([]string, columns.NumRows()), false
	for row := range list {
		list[row] = syntax.Quote(columns.Text(row, 0))
		if columns.Text(row, 1) == "timestamp" {
			list[row] = fmt.Sprintf("%[1]s + INTERVAL %[2]s SECOND AS %[1]s", list[row], by.shiftAt("UNIX_TIMESTAMP("+list[row]+")"))
			corrected = true
		}
	}
	if !corrected {
		return "", nil
	}
	return strings.Join(list, ", "), nil
}

// derived puts a subquery in a table's place, under the same alias. The server merges it back into the query.
func (s shifter) derived(relation engine.Relation, list string) replacement {
	last := relation.Last
	if s.tokens.At(last + 1).Is("PARTITION") {
		last = s.tokens.Closer(last + 2)
	}
	table, alias := s.text(relation.First, last+1), s.tokens[relation.Last].Text
	switch next := s.tokens.At(last + 1); {
	case next.Is("AS"):
		alias, last = s.tokens.At(last+2).Text, last+2
	case next.Kind == engine.QuotedName, next.Kind == engine.Word && !next.Is(reserved...) && !next.Is("STRAIGHT_JOIN"):
		alias, last = next.Text, last+1
	}
	for s.tokens.At(last+1).Is("USE", "FORCE", "IGNORE") { // an index hint, which only the table itself can take
		open := last + 1 + slices.IndexFunc(s.tokens[last+1:], func(t engine.Placed) bool { return t.Is("(") })
		end := max(s.tokens.Closer(open), last+1)
		table, last = table+" "+s.text(last+1, end+1), end
	}
	if s.tokens.At(relation.First - 1).Is("TABLE") {
		return replacement{table, last}
	}
	return replacement{fmt.Sprintf("(SELECT %s FROM %s) %s", list, table, alias), last}
}

func (s shifter) text(from, to int) string {
	return s.sql[s.tokens.At(from).Start:s.tokens.At(to-1).End()]
}

// rewrite gives the tokens from one position up to another, corrected.
func (s shifter) rewrite(from, to int) string {
	var out strings.Builder
	for i := from; i < to && out.Len() <= maxShiftedBytes; i++ {
		if i > from {
			out.WriteString(s.sql[s.tokens[i-1].End():s.tokens[i].Start])
		}
		next := s.replace(i)
		out.WriteString(next.text)
		i = next.last
	}
	return out.String()
}

func (s shifter) replace(i int) replacement {
	token := s.tokens[i]
	if table, ok := s.tables[i]; ok {
		return table
	}
	if !token.Is("FROM_UNIXTIME", "UNIX_TIMESTAMP") || !s.tokens.At(i+1).Is("(") || s.tokens.At(i+2).Is(")") {
		return replacement{token.Text, i}
	}
	end := i + 2 // of the first argument
	for s.tokens.At(end).Depth > token.Depth && (s.tokens[end].Depth > token.Depth+1 || !s.tokens[end].Is(",")) {
		end++
	}
	argument := s.rewrite(i+2, end)
	switch {
	case len(argument) > maxShiftedBytes:
		return replacement{argument, end}
	case token.Is("FROM_UNIXTIME"):
		return replacement{fmt.Sprintf("FROM_UNIXTIME((%s) + %s", argument, s.shiftAt(argument)), end - 1}
	default:
		misread := "UNIX_TIMESTAMP(" + argument + ")"
		return replacement{fmt.Sprintf("(%s - %s)", misread, s.shiftOf(misread)), end}
	}
}

// withoutRows is a query with the same columns as sql, which the server answers without reading a table.
func withoutRows(sql string) string {
	for tokens, i := syntax.Locate(sql), 0; i < len(tokens); i++ {
		ends := tokens[i].Is("LIMIT", "FETCH", ";") || tokens[i].Is("OFFSET") && tokens.At(i+2).Is("ROW", "ROWS")
		if ends && tokens[i].Depth == 0 && !tokens.At(i-1).Is(".") {
			sql = sql[:tokens[i].Start]
			break
		}
	}
	return sql + "\nLIMIT 0"
}
