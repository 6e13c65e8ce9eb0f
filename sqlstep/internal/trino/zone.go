package trino

import (
	"context"
	"fmt"
	"strings"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

// In Trino a stored instant carries a zone of its own, usually UTC, and date_trunc follows that and not the session's.
// So a table whose instants the query names is replaced by a subquery that moves them to the query's zone.

// inZone rewrites a query that the coordinator has validated.
func (e *Engine) inZone(ctx context.Context, q engine.Query) (string, error) {
	if q.TimeZone == "" {
		return q.SQL, nil
	}
	tokens, named := syntax.Locate(q.SQL), map[string]bool{}
	for _, token := range tokens {
		named[token.Name()] = true
	}
	var out strings.Builder
	copied, lists := 0, map[string]string{}
	for _, relation := range tokens.Relations() {
		start := tokens[relation.First].Start
		table := q.SQL[start:tokens[relation.Last].End()]
		if _, known := lists[table]; !known {
			list, err := e.movedColumns(ctx, table, q.TimeZone, named)
			if err != nil {
				return "", err
			}
			lists[table] = list
		}
		if lists[table] == "" || tokens.At(relation.First-1).Is("TABLE") {
			continue
		}
		last := afterVersion(tokens, relation.Last)
		fmt.Fprintf(&out, "%s(SELECT %s FROM %s)", q.SQL[copied:start], lists[table], q.SQL[start:tokens.At(last).End()])
		if !startsAlias(tokens.At(last + 1)) {
			out.WriteString(" " + tokens[relation.Last].Text)
		}
		copied = tokens.At(last).End()
	}
	return out.String() + q.SQL[copied:], nil
}

// movedColumns is a select list for the whole table. It is empty if none of its instants is named.
func (e *Engine) movedColumns(ctx context.Context, table, zone string, named map[string]bool) (string, error) {
	columns, err := e.run(ctx, engine.CatalogQuery("SHOW COLUMNS FROM "+table), nil)
	if err != nil && fault.From(err, "").Class == fault.SQLError {
		return "", nil // the name is no table's
	}
	if err != nil {
		return "", err
	}
	list, moved := make([]string, columns.NumRows()), false
	for row := range list {
		name, kind := columns.Text(row, 0), columns.Text(row, 1)
		list[row] = syntax.Quote(name)
		if named[strings.ToLower(name)] && strings.HasPrefix(kind, "timestamp") && strings.HasSuffix(kind, "with time zone") {
			list[row], moved = fmt.Sprintf("%[1]s AT TIME ZONE %[2]s AS %[1]s", list[row], engine.QuoteText(zone)), true
		}
	}
	if !moved {
		return "", nil
	}
	return strings.Join(list, ", "), nil
}

// afterVersion takes in a clause such as FOR TIMESTAMP AS OF DATE '2024-01-31', which belongs to the table.
func afterVersion(tokens engine.Located, last int) int {
	if !tokens.At(last+1).Is("FOR") || !tokens.At(last+4).Is("OF") {
		return last
	}
	if tokens.At(last+5).Is("TIMESTAMP", "DATE") {
		return last + 6
	}
	return last + 5
}

func startsAlias(token engine.Placed) bool {
	clause := token.Is(reserved...) || token.Is("LIMIT", "OFFSET", "FETCH", "WINDOW", "TABLESAMPLE", "MATCH_RECOGNIZE")
	return token.Is("AS") || token.Kind == engine.QuotedName || token.Kind == engine.Word && !clause
}
