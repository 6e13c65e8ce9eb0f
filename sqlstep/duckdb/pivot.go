package duckdb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// A PIVOT whose columns come from the data, with no IN list or with a query for one, is two statements to DuckDB: one
// makes a temporary type of the values. The guard's parser gives no tree for that, so it is shown a stand-in with lists.

// guardPivots guards a text that has no tree, in case such a PIVOT is the reason.
func (db *database) guardPivots(sql string) error {
	standIn, queries := listedPivots(sql)
	for _, query := range queries {
		if err := db.guardPivots(query); err != nil {
			return err
		}
	}
	return db.guard(standIn)
}

// pivot runs a query with such a PIVOT, and drops the types that it makes.
func (db *database) pivot(question request) (*frame.Frame, error) {
	question.SQL, question.Arguments = writtenOut(question.SQL, question.Arguments), nil
	if err := db.guardPivots(question.SQL); err != nil {
		return nil, err
	}
	if _, err := db.Exec("BEGIN"); err != nil {
		return nil, err
	}
	defer db.Exec("ROLLBACK") //nolint:errcheck // A failure shows at the next BEGIN.
	return db.run(question)
}

// edit replaces the text from start to end.
type edit struct {
	start, end int
	text       string
}

// listedPivots gives each PIVOT of sql a list, and returns the queries that stood for lists, which need checking too.
func listedPivots(sql string) (standIn string, queries []string) {
	tokens := syntax.Locate(sql)
	var edits []edit
	for i, token := range tokens {
		if before := tokens.At(i - 1); !token.Is("PIVOT", "PIVOT_WIDER") || before.Is(".", "AS") {
			continue
		}
		for _, key := range pivotKeys(tokens, i) {
			in := slices.IndexFunc(key, func(t engine.Placed) bool { return t.Is("IN") && t.Depth == key[0].Depth })
			last := key[len(key)-1]
			switch {
			case in < 0:
				edits = append(edits, edit{key[0].Start, key[0].Start, " ("}, edit{last.End(), last.End(), ") IN (NULL)"})
			case key.At(in+1).Is("(") && key.At(in+2).Is("SELECT", "FROM", "WITH"):
				list := edit{key[in+1].End(), key.At(key.Closer(in + 1)).Start, "NULL"}
				edits, queries = append(edits, list), append(queries, sql[list.start:list.end])
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		if e.start >= copied { // else it lies within one of queries
			out.WriteString(sql[copied:e.start] + e.text)
			copied = e.end
		}
	}
	return out.String() + sql[copied:], queries
}

// pivotKeys lists the expressions that the PIVOT at a position spreads into columns.
func pivotKeys(tokens engine.Located, pivot int) (keys []engine.Located) {
	depth, start, joins := tokens[pivot].Depth, 0, 0
	for i := pivot + 1; ; i++ {
		token := tokens.At(i)
		ends := token.Depth < depth || token.Is(";", "GROUP", "ORDER", "LIMIT", "OFFSET", "UNION", "INTERSECT", "EXCEPT") || start > 0 && token.Is("USING")
		switch {
		case token.Depth > depth:
		case ends || start > 0 && token.Is(","):
			if start > 0 && i > start {
				keys = append(keys, tokens[start:i])
			}
			if ends {
				return keys
			}
			start = i + 1
		case token.Is("JOIN") && !tokens.At(i-1).Is("CROSS", "NATURAL", "POSITIONAL"):
			joins++
		case joins > 0 && token.Is("ON", "USING"):
			joins--
		case start == 0 && token.Is("ON"):
			start = i + 1
		}
	}
}

// writtenOut puts each argument in its $n's place, since such a PIVOT can take no parameters.
func writtenOut(sql string, arguments []argument) string {
	var out strings.Builder
	tokens, copied := syntax.Locate(sql), 0
	for i, token := range tokens {
		number := tokens.At(i + 1)
		if n, _ := strconv.Atoi(number.Text); token.Is("$") && n >= 1 && n <= len(arguments) {
			out.WriteString(sql[copied:token.Start] + " " + arguments[n-1].literal() + " ")
			copied = number.End()
		}
	}
	return out.String() + sql[copied:]
}

func (a argument) literal() string {
	switch value := a.value().(type) {
	case nil:
		return "NULL"
	case string:
		return engine.QuoteText(value)
	default:
		return fmt.Sprint(value)
	}
}
