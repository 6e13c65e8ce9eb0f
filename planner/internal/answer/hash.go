package answer

import (
	"context"
	"encoding/binary"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/executor"
)

// TableHash stands for a table, whatever its column names and the order of its rows and columns. Saved analyses
// keep digests of it, so it must stay the same in later releases.
func TableHash(ctx context.Context, x *executor.Executor, step *domain.Step) (uint64, error) {
	sum := uint64(1)
	err := x.EachBatch(ctx, step, func(batch *frame.Frame) {
		width := len(batch.Columns())
		for row := range batch.NumRows() {
			var cells uint64
			for column := range width {
				cells += xxhash.Sum64String(CellKey(batch, row, column))
			}
			sum += xxhash.Sum64(binary.BigEndian.AppendUint64(make([]byte, 0, 8), cells))
		}
	})
	return sum, err
}

// CellKey ignores the last digits of a fraction, in which equal computations differ.
func CellKey(table *frame.Frame, row, column int) string {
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
