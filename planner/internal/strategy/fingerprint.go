package strategy

import (
	"context"
	"hash/maphash"
	"maps"
	"strconv"

	"quern/frame"
	"quern/internal/domain"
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
		err := answer.WithCited(ctx, x, step, 0, figures, func(table *frame.Frame, figures []domain.Figure) {
			for _, f := range figures {
				result.figures[cellKey(table, f.Row, table.Index(f.Column))] = true
			}
		})
		if err == nil && step == last {
			result.table = 1
			err = x.EachBatch(ctx, step, func(batch *frame.Frame) { result.table += rowsHash(batch) })
		}
		if err != nil {
			return result, err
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

// rowsHash is a sum over rows, so that it adds up over batches.
func rowsHash(table *frame.Frame) uint64 {
	sum, width := uint64(0), len(table.Columns())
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
