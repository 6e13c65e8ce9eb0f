package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"quern/frame"
)

// parquetHead reads the first rows, one column at a time so that few pages are in memory.
// A nested column shows as the list of its leaves' values.
func parquetHead(file *parquet.File) (*frame.Frame, error) {
	var columns []frame.Column
	var groups []parquet.RowGroup
	for _, group := range file.RowGroups() {
		if group.NumRows() > 0 {
			groups = append(groups, group)
		}
	}
	var rows [][]any
	if len(groups) > 0 {
		rows = make([][]any, min(groups[0].NumRows(), PreviewRows))
	}
	for _, field := range file.Root().Columns() {
		column := frame.Column{Name: field.Name(), Type: parquetType(field)}
		columns = append(columns, column)
		if len(rows) == 0 {
			continue
		}
		values := make([][]any, len(rows))
		if err := collectLeaves(field, groups[0], values); err != nil {
			return nil, err
		}
		for i := range rows {
			rows[i] = append(rows[i], previewCell(field, values[i]))
		}
	}
	return frame.New(columns, rows)
}

func previewCell(field *parquet.Column, leaves []any) any {
	switch {
	case len(leaves) == 0:
		return nil
	case field.Leaf() && !field.Repeated():
		return leaves[0]
	}
	if list, err := json.Marshal(leaves); err == nil {
		return json.RawMessage(list)
	}
	return nil
}

// collectLeaves appends to each of rows the values that the field has there.
func collectLeaves(field *parquet.Column, group parquet.RowGroup, rows [][]any) error {
	for _, child := range field.Columns() {
		if err := collectLeaves(child, group, rows); err != nil {
			return err
		}
	}
	if !field.Leaf() {
		return nil
	}
	values := parquet.NewColumnChunkValueReader(group.ColumnChunks()[field.Index()])
	defer values.Close() //nolint:errcheck // only read
	var value [1]parquet.Value
	for row := -1; ; {
		if n, err := values.ReadValues(value[:]); n == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if n == 0 {
			return errors.Join(err, io.ErrNoProgress)
		}
		if value[0].RepetitionLevel() == 0 {
			row++
		}
		if row == len(rows) {
			return nil
		}
		if !value[0].IsNull() && len(rows[row]) < 100 {
			rows[row] = append(rows[row], parquetValue(field.Type(), value[0]))
		}
	}
}

func logicalType(t parquet.Type) any {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

var physicalTypes = map[parquet.Kind]frame.Type{
	parquet.Boolean: frame.Boolean, parquet.Int32: frame.Integer, parquet.Int64: frame.Integer, parquet.Int96: frame.Timestamp,
	parquet.Float: frame.Float, parquet.Double: frame.Float, parquet.ByteArray: frame.Bytes, parquet.FixedLenByteArray: frame.Bytes,
}

func parquetType(field *parquet.Column) frame.Type {
	logical := logicalType(field.Type())
	if _, list := logical.(*format.ListType); list || field.Repeated() {
		return frame.Array
	} else if !field.Leaf() {
		return frame.JSONValue
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType, *format.UUIDType, *format.NullType, *format.JsonType:
		return frame.Text
	case *format.DecimalType:
		return frame.Decimal
	case *format.DateType:
		return frame.Date
	case *format.TimeType:
		return frame.Time
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 64 {
			return frame.Decimal
		}
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return frame.TimestampTZ
		}
		return frame.Timestamp
	}
	return physicalTypes[field.Type().Kind()]
}

func parquetValue(t parquet.Type, value parquet.Value) any {
	switch logical := logicalType(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return string(value.ByteArray()[:min(len(value.ByteArray()), 1000)])
	case *format.UUIDType:
		return uuid.UUID(value.ByteArray()).String()
	case *format.DecimalType:
		return json.Number(fmt.Sprintf("%se%d", unscaled(value), -logical.Scale))
	case *format.DateType:
		return time.Unix(int64(value.Int32())*86400, 0).UTC()
	case *format.TimeType:
		return sinceEpoch(value, logical.Unit)
	case *format.TimestampType:
		return sinceEpoch(value, logical.Unit)
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 64 {
			return json.Number(fmt.Sprint(value.Uint64()))
		} else if !logical.IsSigned {
			return int64(value.Uint32())
		}
	}
	return physicalValue(value)
}

func physicalValue(value parquet.Value) any {
	switch value.Kind() {
	case parquet.Boolean:
		return value.Boolean()
	case parquet.Int32:
		return int64(value.Int32())
	case parquet.Int64:
		return value.Int64()
	case parquet.Int96: // nanoseconds of the day, and a Julian day
		const julianEpoch = 2440588
		words := value.Int96()
		return time.Unix((int64(words[2])-julianEpoch)*86400, int64(words[1])<<32|int64(words[0])).UTC()
	case parquet.Float:
		return value.Float()
	case parquet.Double:
		return value.Double()
	default:
		return append([]byte{}, value.ByteArray()[:min(len(value.ByteArray()), 1000)]...)
	}
}

func unscaled(value parquet.Value) *big.Int {
	if whole, ok := physicalValue(value).(int64); ok {
		return big.NewInt(whole)
	}
	bytes := value.ByteArray()[:min(len(value.ByteArray()), 64)]
	n := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(len(bytes))*8))
	}
	return n
}

func sinceEpoch(value parquet.Value, unit format.TimeUnit) time.Time {
	count, _ := physicalValue(value).(int64)
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	default:
		return time.Unix(0, count).UTC()
	}
}
