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

// comparison follows Defog's SQL-Eval: each gold column must be some column of the result. Names do not count, and further
// columns are allowed. Repeated rows are dropped once those columns have been picked.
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

func (c comparison) sameRow(gold, got []cell) bool { return slices.EqualFunc(gold, got, c.same) }

func byCells(a, b []cell) int { return slices.CompareFunc(a, b, cell.compare) }

func (c comparison) matches(right gold, result *frame.Frame) bool {
	if result.Truncated() {
		return false
	}
	if right.table.NumRows() == 0 || result.NumRows() == 0 {
		return right.table.NumRows() == result.NumRows()
	}
	s := search{comparison: c, right: right, want: rowsOf(right.table), got: rowsOf(result)}
	for goldColumn := range s.want[0] {
		var candidates []int
		for column := range s.got[0] {
			if c.sameValues(project(s.want, []int{goldColumn}), project(s.got, []int{column})) {
				candidates = append(candidates, column)
			}
		}
		if len(candidates) == 0 {
			return false
		}
		s.candidates = append(s.candidates, candidates)
	}
	return s.assign(nil)
}

// search looks for one result column for each gold column, such that whole rows agree. Columns
// that agree one by one are not enough: two of them may pair their values differently.
type search struct {
	comparison
	right      gold
	want, got  [][]cell
	candidates [][]int // for each gold column
}

func (s search) assign(chosen []int) bool {
	if len(chosen) == len(s.candidates) {
		return s.sameTable(distinct(project(s.got, chosen)))
	}
	prefix := make([][]cell, len(s.want))
	for i, row := range s.want {
		prefix[i] = row[:len(chosen)]
	}
	return s.sameValues(prefix, project(s.got, chosen)) && slices.ContainsFunc(s.candidates[len(chosen)], func(column int) bool {
		return !slices.Contains(chosen, column) && s.assign(append(slices.Clip(chosen), column))
	})
}

// sameTable compares each run of rows that may come in any order. It may reorder got.
func (s search) sameTable(got [][]cell) bool {
	var runs [][][]cell
	seen, rank := map[string]bool{}, 0
	for i, row := range s.want {
		if seen[keyOf(row)] {
			continue
		}
		seen[keyOf(row)] = true
		if len(runs) == 0 || s.ordered && s.right.rank(i) != rank {
			runs, rank = append(runs, nil), s.right.rank(i)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], row)
	}
	if len(seen) != len(got) {
		return false
	}
	for _, run := range runs {
		if !s.sameRows(run, got[:len(run)]) {
			return false
		}
		got = got[len(run):]
	}
	return true
}

// sameRows pairs the rows off, in any order. It may reorder its arguments.
func (c comparison) sameRows(want, got [][]cell) bool {
	slices.SortFunc(want, byCells)
	slices.SortFunc(got, byCells)
	// A row's partner is nearly always next. Numbers that differ within the tolerance may have moved it.
	for i, row := range want {
		partner := slices.IndexFunc(got[i:], func(other []cell) bool { return c.sameRow(row, other) })
		if partner < 0 {
			return false
		}
		got[i], got[i+partner] = got[i+partner], got[i]
	}
	return true
}

// sameValues reports whether each side has every row of the other, however often. It may reorder its arguments.
func (c comparison) sameValues(want, got [][]cell) bool {
	slices.SortFunc(want, byCells)
	slices.SortFunc(got, byCells)
	return allAmong(want, got, c.sameRow) && allAmong(got, want, func(got, gold []cell) bool { return c.sameRow(gold, got) })
}

func allAmong(rows, sorted [][]cell, same func(row, other []cell) bool) bool {
	return !slices.ContainsFunc(rows, func(row []cell) bool {
		isPartner := func(other []cell) bool { return same(row, other) }
		at, _ := slices.BinarySearchFunc(sorted, row, byCells)
		return !slices.ContainsFunc(sorted[max(at-1, 0):min(at+1, len(sorted))], isPartner) && !slices.ContainsFunc(sorted, isPartner)
	})
}

// maxSummaryRows keeps an expected value from being found by chance among raw rows.
const maxSummaryRows = 50

// contains reports whether every expected value is a cell of some short table.
func (c comparison) contains(tables []*frame.Frame, expected []any) bool {
	var cells []cell
	for _, table := range tables {
		if table.NumRows() <= maxSummaryRows {
			cells = append(cells, slices.Concat(rowsOf(table)...)...)
		}
	}
	return !slices.ContainsFunc(expected, func(value any) bool {
		want, _ := cellOf(value)
		return !slices.ContainsFunc(cells, func(got cell) bool { return c.same(want, got) })
	})
}

func rowsOf(table *frame.Frame) [][]cell {
	rows, width := make([][]cell, table.NumRows()), len(table.Columns())
	for i := range rows {
		for column := range width {
			rows[i] = append(rows[i], cellAt(table, i, column))
		}
	}
	return rows
}

func keyOf(row []cell) string {
	var key []byte
	for _, c := range row {
		key = fmt.Appendf(key, "%d %v %q", c.kind, c.number, c.text)
	}
	return string(key)
}

// distinct keeps the first of each row, in place.
func distinct(rows [][]cell) [][]cell {
	seen := map[string]bool{}
	return slices.DeleteFunc(rows, func(row []cell) bool {
		key := keyOf(row)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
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
