package eval

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"quern/frame"
	"quern/planner"
)

// gold is a right result.
type gold struct {
	table *frame.Frame
	// ranks has a number for each row, the same for rows that its ORDER BY leaves tied. If nil, no rows are tied.
	ranks []int
}

func (g gold) rank(row int) int {
	if g.ranks == nil {
		return row
	}
	return g.ranks[row]
}

// withTies finds the tied rows of a query's result. Its sort keys need not be among its columns, so it is run twice more,
// with ties broken one way and then the other. Those results are right too, and differ if a LIMIT cuts through a tie.
func withTies(ctx context.Context, source planner.Source, sql string, table *frame.Frame) []gold {
	strict := []gold{{table: table}}
	end := endOfOrderBy(sql)
	if end < 0 {
		return strict
	}
	var tables []*frame.Frame
	for _, direction := range []string{"ASC", "DESC"} {
		var keys strings.Builder
		for column := range table.Columns() {
			fmt.Fprintf(&keys, ", %d %s", column+1, direction)
		}
		broken, err := query(ctx, source, sql[:end]+keys.String()+" "+sql[end:])
		if err != nil || broken.NumRows() != table.NumRows() { // Some types have no order.
			return strict
		}
		tables = append(tables, broken)
	}
	ranks := ranksOf(tables[0], tables[1])
	return []gold{{table, ranks}, {tables[0], ranks}, {tables[1], ranks}}
}

// ranksOf ends a tie wherever both tables have had the same rows so far.
func ranksOf(up, down *frame.Frame) []int {
	ranks, rank := make([]int, up.NumRows()), 0
	unpaired := map[string]int{}
	count := func(row []cell, by int) {
		for i := range row {
			if row[i].kind == numberCell && row[i].number != float64(int64(row[i].number)) {
				row[i].number = float64(float32(row[i].number)) // A sum's last digits change from run to run.
			}
		}
		key := keyOf(row)
		if unpaired[key] += by; unpaired[key] == 0 {
			delete(unpaired, key)
		}
	}
	downRows := rowsOf(down)
	for i, row := range rowsOf(up) {
		ranks[i] = rank
		count(row, 1)
		count(downRows[i], -1)
		if len(unpaired) == 0 {
			rank++
		}
	}
	return ranks
}

var sqlToken = regexp.MustCompile("(?is)--[^\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|`[^`]*`|order\\s+by\\b|[\\w.]+|\\S")

// endOfOrderBy is where the keys of the outermost ORDER BY end, or -1 if there is none.
func endOfOrderBy(sql string) int {
	end, depth := -1, 0
	for _, at := range sqlToken.FindAllStringIndex(sql, -1) {
		switch token := strings.Join(strings.Fields(strings.ToLower(sql[at[0]:at[1]])), " "); {
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*"):
			continue
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && token == "order by":
			end = at[1]
		case depth == 0 && (token == "limit" || token == "offset" || token == "fetch" || token == ";"):
			return end
		}
		if end >= 0 {
			end = at[1]
		}
	}
	return end
}
