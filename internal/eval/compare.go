package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"quern/frame"
)

const defaultTolerance = 1e-5

// cell is a value without its spelling: 2 is 2.0, and a date is its midnight.
type cell struct {
	kind   cellKind
	number float64
	text   string
}

type cellKind int

const (
	nullCell cellKind = iota
	numberCell
	textCell
)

func cellAt(table *frame.Frame, row, column int) cell {
	if table.IsNull(row, column) {
		return cell{}
	}
	if moment, ok := table.Time(row, column); ok {
		return cell{kind: textCell, text: strings.TrimSuffix(moment.UTC().Format("2006-01-02T15:04:05.999999"), "T00:00:00")}
	}
	if number, ok := table.Float(row, column); ok && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return cell{kind: numberCell, number: number}
	}
	return cell{kind: textCell, text: table.Text(row, column)}
}

func cellOf(value any) (cell, bool) {
	switch value := value.(type) {
	case float64:
		return cell{kind: numberCell, number: value}, true
	case string:
		return cell{kind: textCell, text: value}, true
	}
	return cell{}, false
}

func (c cell) compare(other cell) int {
	return cmp.Or(cmp.Compare(c.kind, other.kind), cmp.Compare(c.number, other.number), cmp.Compare(c.text, other.text))
}

// comparison is the rule of Defog's SQL-Eval: with repeated rows dropped, each gold column must be
// some column of the result. Names do not count, and further columns are allowed.
type comparison struct {
	ordered   bool
	tolerance float64
}

func (q Question) comparison() comparison {
	return comparison{ordered: q.Ordered, tolerance: cmp.Or(q.Tolerance, defaultTolerance)}
}

func (c comparison) same(gold, got cell) bool {
	if gold.kind != numberCell || got.kind != numberCell {
		return gold == got
	}
	if gold.number == math.Trunc(gold.number) && got.number == math.Trunc(got.number) {
		return gold == got // A count or an id is never nearly right.
	}
	return math.Abs(gold.number-got.number) <= c.tolerance*cmp.Or(math.Abs(gold.number), 1e-3)
}

func (c comparison) matches(gold, result *frame.Frame) bool {
	want, got := distinctRows(gold), distinctRows(result)
	if len(want) != len(got) || result.Truncated() {
		return false
	}
	if len(want) == 0 {
		return true
	}
	candidates := make([][]int, len(want[0]))
	for goldColumn := range candidates {
		for column := range got[0] {
			if c.sameRows(project(want, []int{goldColumn}), project(got, []int{column})) {
				candidates[goldColumn] = append(candidates[goldColumn], column)
			}
		}
		if len(candidates[goldColumn]) == 0 {
			return false
		}
	}
	return c.assign(want, got, candidates, nil)
}

// assign searches for one result column for each gold column, such that whole rows agree. Columns
// that agree one by one are not enough: two of them may pair their values differently.
func (c comparison) assign(want, got [][]cell, candidates [][]int, chosen []int) bool {
	prefix := make([][]cell, len(want))
	for i, row := range want {
		prefix[i] = row[:len(chosen)]
	}
	if !c.sameRows(prefix, project(got, chosen)) {
		return false
	}
	return len(chosen) == len(candidates) || slices.ContainsFunc(candidates[len(chosen)], func(column int) bool {
		return !slices.Contains(chosen, column) && c.assign(want, got, candidates, append(slices.Clip(chosen), column))
	})
}

// sameRows may reorder its arguments.
func (c comparison) sameRows(want, got [][]cell) bool {
	sameRow := func(a, b []cell) bool { return slices.EqualFunc(a, b, c.same) }
	if c.ordered {
		return slices.EqualFunc(want, got, sameRow)
	}
	byCells := func(a, b []cell) int { return slices.CompareFunc(a, b, cell.compare) }
	slices.SortFunc(want, byCells)
	slices.SortFunc(got, byCells)
	// A row's partner is nearly always next. Numbers that differ within the tolerance may have moved it.
	for i, row := range want {
		partner := slices.IndexFunc(got[i:], func(other []cell) bool { return sameRow(row, other) })
		if partner < 0 {
			return false
		}
		got[i], got[i+partner] = got[i+partner], got[i]
	}
	return true
}

// maxSummaryRows keeps an expected value from being found by chance among raw rows.
const maxSummaryRows = 50

// contains reports whether every expected value is a cell of some short table.
func (c comparison) contains(tables []*frame.Frame, expected []any) bool {
	var cells []cell
	for _, table := range tables {
		if table.NumRows() <= maxSummaryRows {
			cells = append(cells, slices.Concat(distinctRows(table)...)...)
		}
	}
	return !slices.ContainsFunc(expected, func(value any) bool {
		want, _ := cellOf(value)
		return !slices.ContainsFunc(cells, func(got cell) bool { return c.same(want, got) })
	})
}

func distinctRows(table *frame.Frame) [][]cell {
	var rows [][]cell
	seen, width := map[string]bool{}, len(table.Columns())
	for i := range table.NumRows() {
		row := make([]cell, width)
		var key []byte
		for column := range row {
			row[column] = cellAt(table, i, column)
			key = fmt.Appendf(key, "%d %v %q", row[column].kind, row[column].number, row[column].text)
		}
		if !seen[string(key)] {
			seen[string(key)] = true
			rows = append(rows, row)
		}
	}
	return rows
}

func project(rows [][]cell, columns []int) [][]cell {
	projected := make([][]cell, len(rows))
	for i, row := range rows {
		for _, column := range columns {
			projected[i] = append(projected[i], row[column])
		}
	}
	return projected
}
