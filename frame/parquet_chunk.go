package frame

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

// chunkWriter moves runs of rows from a vector to a Parquet column, through buffers that it reuses.
type chunkWriter struct {
	levels  []int16 // 1 for a value, 0 for a null
	rows    []int   // those with a value
	ints    []int64
	days    []int32
	floats  []float64
	bools   []bool
	strings []parquet.ByteArray
	wide    []parquet.FixedLenByteArray
}

func (c *chunkWriter) write(chunk file.ColumnChunkWriter, v *vector, scale, start, end int) (err error) {
	c.levels, c.rows = c.levels[:0], c.rows[:0]
	for row := start; row < end; row++ {
		if v.isNull(row) {
			c.levels = append(c.levels, 0)
		} else {
			c.levels, c.rows = append(c.levels, 1), append(c.rows, row)
		}
	}
	switch w := chunk.(type) {
	case *file.Int64ColumnChunkWriter:
		factor := powersOfTen[scale-v.decimal.scale]
		_, err = w.WriteBatch(gather(&c.ints, c.rows, func(row int) int64 { return v.ints[row] * factor }), c.levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = w.WriteBatch(gather(&c.days, c.rows, func(row int) int32 { return int32(v.ints[row]) }), c.levels, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = w.WriteBatch(gather(&c.floats, c.rows, func(row int) float64 { return v.floats[row] }), c.levels, nil)
	case *file.BooleanColumnChunkWriter:
		_, err = w.WriteBatch(gather(&c.bools, c.rows, func(row int) bool { return v.ints[row] != 0 }), c.levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		_, err = w.WriteBatch(gather(&c.strings, c.rows, func(row int) parquet.ByteArray { return v.bytesAt(row) }), c.levels, nil)
	case *file.FixedLenByteArrayColumnChunkWriter:
		_, err = w.WriteBatch(gather(&c.wide, c.rows, func(row int) parquet.FixedLenByteArray {
			n := v.decimal128(row, scale)
			return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(n.HighBits())), n.LowBits())
		}), c.levels, nil)
	}
	return err
}

func gather[T any](buffer *[]T, rows []int, at func(int) T) []T {
	*buffer = reserve((*buffer)[:0], len(rows))[:len(rows)]
	for i, row := range rows {
		(*buffer)[i] = at(row)
	}
	return *buffer
}

// readChunk appends a Parquet column chunk of the given number of rows.
func readChunk(a *Appender, chunk file.ColumnChunkReader, rows, scale int) error {
	switch r := chunk.(type) {
	case *file.Int64ColumnChunkReader:
		if a.kind == Decimal {
			return scatter(a, r, rows, func(n int64) { a.scaled(decimal128.FromI64(n), scale) })
		}
		return scatter(a, r, rows, a.pushInt)
	case *file.Int32ColumnChunkReader:
		return scatter(a, r, rows, func(days int32) { a.pushInt(int64(days)) })
	case *file.Float64ColumnChunkReader:
		return scatter(a, r, rows, a.Float)
	case *file.BooleanColumnChunkReader:
		return scatter(a, r, rows, a.Bool)
	case *file.ByteArrayColumnChunkReader:
		return scatter(a, r, rows, func(b parquet.ByteArray) { a.Bytes(b) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return scatter(a, r, rows, func(b parquet.FixedLenByteArray) {
			a.scaled(decimal128.New(int64(binary.BigEndian.Uint64(b)), binary.BigEndian.Uint64(b[8:])), scale)
		})
	default:
		return fmt.Errorf("column %q has the unexpected type %s", a.name, chunk.Type())
	}
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (int64, int, error)
}

func scatter[T any](a *Appender, r batchReader[T], rows int, push func(T)) error {
	values, levels := make([]T, min(rows, parquetBatch)), make([]int16, min(rows, parquetBatch))
	for rows > 0 {
		read, _, err := r.ReadBatch(int64(len(levels)), values, levels, nil)
		if err != nil {
			return err
		}
		if read == 0 {
			return fmt.Errorf("column %q lacks %d rows", a.name, rows)
		}
		next := 0
		for _, level := range levels[:read] {
			if level == 0 {
				a.pushNull()
			} else {
				push(values[next])
				next++
			}
		}
		rows -= int(read)
	}
	return nil
}
