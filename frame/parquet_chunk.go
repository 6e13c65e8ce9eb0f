package frame

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

// valueBuffers hold a run of values of each of Parquet's types, and are reused.
type valueBuffers struct {
	ints    []int64
	days    []int32
	floats  []float64
	bools   []bool
	strings []parquet.ByteArray
	wide    []parquet.FixedLenByteArray
}

// chunkWriter moves runs of rows from a vector to a Parquet column.
type chunkWriter struct {
	levels []int16 // 1 for a value, 0 for a null
	rows   []int   // those with a value
	valueBuffers
}

var allPresent = slices.Repeat([]int16{1}, parquetBatch)

// write takes at most parquetBatch rows. Numbers without nulls go as they lie.
func (c *chunkWriter) write(chunk file.ColumnChunkWriter, v *vector, scale, start, end int) (err error) {
	if w, ok := chunk.(*file.Int64ColumnChunkWriter); ok && len(v.nulls) == 0 && scale == v.decimal.scale {
		_, err = w.WriteBatch(v.ints[start:end], allPresent[:end-start], nil)
		return err
	}
	if w, ok := chunk.(*file.Float64ColumnChunkWriter); ok && len(v.nulls) == 0 {
		_, err = w.WriteBatch(v.floats[start:end], allPresent[:end-start], nil)
		return err
	}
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
