package frame

import (
	"io"
	"math/bits"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

const (
	typeKey      = "quern.type"
	truncatedKey = "quern.truncated"
	zoneKey      = "quern.time_zone"
)

var nativeTypes = map[Type]arrow.DataType{
	Integer:     arrow.PrimitiveTypes.Int64,
	Float:       arrow.PrimitiveTypes.Float64,
	Boolean:     arrow.FixedWidthTypes.Boolean,
	Date:        arrow.FixedWidthTypes.Date32,
	Timestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
	TimestampTZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	Time:        arrow.FixedWidthTypes.Time64us,
	Bytes:       arrow.BinaryTypes.Binary,
}

func (v *vector) arrowType() arrow.DataType {
	switch {
	case nativeTypes[v.kind] != nil:
		return nativeTypes[v.kind]
	case v.kind == Decimal && v.decimal.fits(narrowDigits):
		return &arrow.Decimal128Type{Precision: narrowDigits, Scale: int32(v.decimal.scale)}
	case v.kind == Decimal && v.decimal.fits(wideDigits):
		return &arrow.Decimal128Type{Precision: wideDigits, Scale: int32(v.decimal.scale)}
	default:
		return arrow.BinaryTypes.String
	}
}

func (f *Frame) arrowFields() []arrow.Field {
	fields := make([]arrow.Field, len(f.columns))
	for i, c := range f.columns {
		metadata := arrow.NewMetadata([]string{typeKey}, []string{string(c.Type)})
		fields[i] = arrow.Field{Name: c.Name, Type: f.vectors[i].arrowType(), Nullable: true, Metadata: metadata}
		if f.vectors[i].zone != nil {
			fields[i].Type = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: f.zoneName()}
		}
	}
	return fields
}

func (f *Frame) arrowSchema(fields []arrow.Field) *arrow.Schema {
	pairs := map[string]string{truncatedKey: strconv.FormatBool(f.truncated)}
	if f.zone != nil {
		pairs[zoneKey] = f.zoneName()
	}
	metadata := arrow.MetadataFrom(pairs)
	return arrow.NewSchema(fields, &metadata)
}

func (s stream) writeArrow(w io.Writer) error {
	fields := s.head.arrowFields()
	schema := s.head.arrowSchema(fields)
	out := ipc.NewWriter(w, ipc.WithSchema(schema))
	err := s.each(func(batch *Frame) error {
		arrays := make([]arrow.Array, len(fields))
		for i, v := range batch.vectors {
			arrays[i] = v.arrowArray(fields[i].Type)
		}
		return out.Write(array.NewRecord(schema, arrays, int64(batch.rows)))
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// arrowArray shares the vector's memory wherever the layouts agree.
func (v *vector) arrowArray(dataType arrow.DataType) arrow.Array {
	validity, nulls := v.validity()
	buffers := []*memory.Buffer{validity}
	add := func(b []byte) { buffers = append(buffers, memory.NewBufferBytes(b)) }
	switch dataType.ID() {
	case arrow.STRING, arrow.BINARY:
		add(arrow.GetBytes(v.offsets))
		add(v.data)
	case arrow.FLOAT64:
		add(arrow.GetBytes(v.floats))
	case arrow.BOOL:
		packed := make([]byte, (v.length+7)/8)
		for row, n := range v.ints {
			bitutil.SetBitTo(packed, row, n != 0)
		}
		add(packed)
	case arrow.DATE32:
		days := make([]int32, v.length)
		for row, n := range v.ints {
			days[row] = int32(n)
		}
		add(arrow.GetBytes(days))
	case arrow.DECIMAL128:
		numbers := make([]decimal128.Num, v.length)
		for row := range numbers {
			numbers[row] = v.decimal128(row, v.decimal.scale)
		}
		add(arrow.GetBytes(numbers))
	default:
		add(arrow.GetBytes(v.ints))
	}
	return array.MakeFromData(array.NewData(dataType, v.length, buffers, nil, nulls, 0))
}

func (v *vector) validity() (bitmap *memory.Buffer, nulls int) {
	if len(v.nulls) == 0 {
		return nil, 0
	}
	valid := make([]byte, (v.length+7)/8)
	copy(valid, v.nulls)
	for i, b := range valid {
		valid[i], nulls = ^b, nulls+bits.OnesCount8(b)
	}
	return memory.NewBufferBytes(valid), nulls
}

// decimal128 is a cell times 10^scale. The caller has checked that the column's shape fits.
func (v *vector) decimal128(row, scale int) decimal128.Num {
	if v.offsets == nil {
		if scale == v.decimal.scale {
			return decimal128.FromI64(v.ints[row])
		}
		return decimal128.FromI64(v.ints[row]).Mul(decimal128.GetScaleMultiplier(scale - v.decimal.scale))
	}
	d, _ := splitDecimal(viewString(v.bytesAt(row))) // a null is empty, and so zero
	var n decimal128.Num
	for _, digits := range [...]string{d.whole, d.fraction} {
		for digits != "" {
			size := min(len(digits), narrowDigits)
			n = n.Mul(decimal128.GetScaleMultiplier(size)).Add(decimal128.FromI64(plainDecimal{whole: digits[:size]}.scaled(0)))
			digits = digits[size:]
		}
	}
	if n = n.Mul(decimal128.GetScaleMultiplier(scale - len(d.fraction))); d.negative {
		return n.Negate()
	}
	return n
}
