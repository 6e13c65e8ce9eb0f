package frame

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// appendJSON writes a list, struct or map cell. Its leaves look as they would in a column of their own.
// It fails by panicking, which readArrow catches.
func (d *arrowDecoder) appendJSON(out []byte, values arrow.Array, row int) []byte {
	if d.used+int64(len(out)) > d.limit {
		panic(d.tooLarge())
	}
	if isNull(values, row) {
		return append(out, "null"...)
	}
	switch v := values.(type) {
	case *array.Map:
		start, end := v.ValueOffsets(row)
		return appendJoined(out, "{}", start, end, func(out []byte, i int) []byte {
			out = appendJSONString(out, d.leaf(v.Keys(), i).appendText(nil, 0))
			return d.appendJSON(append(out, ':'), v.Items(), i)
		})
	case array.ListLike:
		start, end := v.ValueOffsets(row)
		return appendJoined(out, "[]", start, end, func(out []byte, i int) []byte { return d.appendJSON(out, v.ListValues(), i) })
	case *array.Struct:
		return appendJoined(out, "{}", 0, int64(v.NumField()), func(out []byte, i int) []byte {
			out = appendJSONString(out, validUTF8([]byte(v.DataType().(*arrow.StructType).Field(i).Name)))
			return d.appendJSON(append(out, ':'), v.Field(i), row)
		})
	default:
		return d.leaf(values, row).appendJSON(out, 0)
	}
}

// leaf decodes one scalar into a column that is reused.
func (d *arrowDecoder) leaf(values arrow.Array, row int) *vector {
	kind := typeOf(values.DataType())
	a, old := &d.scalar, d.scalar.vector
	a.vector = vector{kind: kind, ints: old.ints[:0], floats: old.floats[:0], data: old.data[:0]}
	switch {
	case kind == Array || kind == JSONValue:
		panic("a map's keys must be scalars")
	case kind.textual() || kind == Bytes:
		a.offsets = append(old.offsets[:0], 0)
	}
	if d.appendCell(a, values, row); a.err != nil {
		panic(a.err)
	}
	return &a.vector
}

func appendJoined(out []byte, brackets string, start, end int64, appendItem func([]byte, int) []byte) []byte {
	out = append(out, brackets[0])
	for i := start; i < end; i++ {
		if i > start {
			out = append(out, ',')
		}
		out = appendItem(out, int(i))
	}
	return append(out, brackets[1])
}
