package strategy

import (
	"context"
	"hash/maphash"
	"maps"
	"strconv"

	"quern/frame"
	"quern/planner/internal/answer"
	"quern/planner/internal/executor"
)

// fingerprint is a result, whatever its wording, its column names and the order of its rows and columns.
type fingerprint struct {
	figures map[string]bool // the cells that the answer quotes
	table   uint64          // the last table; 0 for none
}

func fingerprintOf(ctx context.Context, x *executor.Executor, a *answer.Answer) (fingerprint, error) {
	result := fingerprint{figures: map[string]bool{}}
	last := executor.Last(a.Working, executor.HasTable)
	for _, step := range a.Working {
		figures := a.FiguresOf(step)
		if len(figures) == 0 && step != last {
			continue
		}
		table, err := x.Table(ctx, step)
		if err != nil {
			return result, err
		}
		for _, f := range figures {
			result.figures[cellKey(table, f.Row, table.Index(f.Column))] = true
		}
		if step == last {
			result.table = tableHash(table)
		}
	}
	return result, nil
}

// agrees holds if one answer quotes all the cells that the other does, or else, with nothing quoted, if the tables are the same.
func (f fingerprint) agrees(other fingerprint) bool {
	if len(f.figures) == 0 || len(other.figures) == 0 {
		return f.table == other.table
	}
	both := maps.Clone(f.figures)
	maps.Copy(both, other.figures)
	return len(both) == max(len(f.figures), len(other.figures))
}

var hashSeed = maphash.MakeSeed()

func tableHash(table *frame.Frame) uint64 {
	sum, width := uint64(1), len(table.Columns())
	for row := range table.NumRows() {
		var cells uint64
		for column := range width {
			cells += maphash.String(hashSeed, cellKey(table, row, column))
		}
		sum += maphash.Comparable(hashSeed, cells)
	}
	return sum
}

// cellKey ignores the last digits of a fraction, in which equal computations differ.
func cellKey(table *frame.Frame, row, column int) string {
	if value, ok := table.Float(row, column); ok && value == float64(int64(value)) {
		return strconv.FormatInt(int64(value), 10)
	} else if ok {
		return strconv.FormatFloat(value, 'g', 9, 64)
	}
	if moment, ok := table.Time(row, column); ok {
		return moment.UTC().String()
	}
	return table.Text(row, column)
}
