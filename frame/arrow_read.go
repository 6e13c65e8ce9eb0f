package frame

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"quern/frame/internal/ipcguard"
)

// A few bytes can declare a billion nulls, or repeat one long dictionary entry, so the decoded size has its own limit.
const (
	decodedAllowance = 64 << 20
	decodedPerByte   = 16
)

// ReadArrow decodes an uncompressed IPC stream that may be hostile. It checks every declared length before decoding,
// never panics, and refuses a table that would exceed 64 MiB plus 16 times len(data). The frame does not keep data.
func ReadArrow(data []byte) (*Frame, error) {
	f, _, err := readArrow(data, decodedAllowance+decodedPerByte*int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("unreadable Arrow stream: %w", err)
	}
	return f, nil
}

func readArrow(data []byte, limit int64) (f *Frame, fields []arrow.Field, err error) {
	defer catch(&err) // an offset or dictionary index out of range ends in Go's own bounds check
	messages, err := ipcguard.Open(data)
	if err != nil {
		return nil, nil, err
	}
	stream, err := ipc.NewReaderFromMessageReader(messages)
	if err != nil {
		return nil, nil, err
	}
	schema := stream.Schema()
	columns := make([]Column, schema.NumFields())
	for i, field := range schema.Fields() {
		columns[i] = Column{Name: field.Name, Type: fieldType(field)}
	}
	b, decoder := NewBuilder(columns), arrowDecoder{limit: limit}
	for stream.Next() {
		record := stream.Record()
		for i, values := range record.Columns() {
			if err := decoder.appendColumn(b.Column(i), values, record.NumRows()); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := stream.Err(); err != nil {
		return nil, nil, err
	}
	truncated, _ := schema.Metadata().GetValue(truncatedKey)
	if f, err = b.Frame(truncated == "true"); err != nil {
		return nil, nil, err
	}
	zoneName, _ := schema.Metadata().GetValue(zoneKey)
	zone, err := loadZone(zoneName)
	if err != nil {
		return nil, nil, err
	}
	return f.In(zone), schema.Fields(), nil
}

// catch turns a panic into an error. The Arrow libraries report bad data in both ways.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case error:
		*err = r
	default:
		*err = fmt.Errorf("%v", r)
	}
}

func fieldType(field arrow.Field) Type {
	kind := typeOf(field.Type)
	if declared, _ := field.Metadata.GetValue(typeKey); kind == Text && Type(declared).known() {
		return Type(declared)
	}
	return kind
}

func typeOf(dataType arrow.DataType) Type {
	switch t := dataType.(type) {
	case *arrow.DictionaryType:
		return typeOf(t.ValueType)
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return TimestampTZ
		}
		return Timestamp
	}
	switch id := dataType.ID(); {
	case arrow.IsInteger(id):
		return Integer
	case arrow.IsDecimal(id):
		return Decimal
	default:
		if kind, ok := foreignTypes[id]; ok {
			return kind
		}
		return Text
	}
}

var foreignTypes = map[arrow.Type]Type{
	arrow.FLOAT16: Float, arrow.FLOAT32: Float, arrow.FLOAT64: Float, arrow.BOOL: Boolean,
	arrow.DATE32: Date, arrow.DATE64: Date, arrow.TIME32: Time, arrow.TIME64: Time,
	arrow.DURATION: Interval, arrow.INTERVAL_MONTH_DAY_NANO: Interval,
	arrow.BINARY: Bytes, arrow.LARGE_BINARY: Bytes, arrow.FIXED_SIZE_BINARY: Bytes,
	arrow.LIST: Array, arrow.LARGE_LIST: Array, arrow.FIXED_SIZE_LIST: Array, arrow.STRUCT: JSONValue, arrow.MAP: JSONValue,
}

// arrowDecoder copies Arrow values into appenders, within a limit on their total size.
type arrowDecoder struct {
	limit, used int64
	nested      []byte
	scalar      Appender
}

func (d *arrowDecoder) tooLarge() error {
	return fmt.Errorf("the table would take more than %d MiB once decoded", d.limit>>20)
}

func (d *arrowDecoder) appendColumn(a *Appender, values arrow.Array, rows int64) error {
	if rows > (d.limit-d.used)/4 {
		return d.tooLarge()
	}
	others := d.used - a.size()
	a.expect(int(rows))
	appendCell := d.cellAppender(a, values)
	for row := range int(rows) {
		appendCell(row)
		if a.err != nil {
			return a.err
		}
		if d.used = others + a.size(); d.used > d.limit {
			return d.tooLarge()
		}
	}
	return nil
}

// cellAppender decides once, for the commonest types, what appendCell would for every cell.
func (d *arrowDecoder) cellAppender(a *Appender, values arrow.Array) func(row int) {
	switch v := values.(type) {
	case *array.Int64:
		return orNull(a, v, a.Int)
	case *array.Float64:
		return orNull(a, v, a.Float)
	case *array.Boolean:
		return orNull(a, v, a.Bool)
	case *array.String:
		return orNull(a, v, a.Text)
	case *array.LargeString:
		return orNull(a, v, a.Text)
	default:
		return func(row int) { d.appendCell(a, values, row) }
	}
}

type typedArray[T any] interface {
	IsNull(row int) bool
	Value(row int) T
}

func orNull[T any](a *Appender, values typedArray[T], push func(T)) func(row int) {
	return func(row int) {
		if values.IsNull(row) {
			a.Null()
		} else {
			push(values.Value(row))
		}
	}
}

func isNull(values arrow.Array, row int) bool {
	return values.DataType().ID() == arrow.NULL || values.IsNull(row)
}

func (d *arrowDecoder) appendCell(a *Appender, values arrow.Array, row int) {
	if isNull(values, row) {
		a.Null()
		return
	}
	switch v := values.(type) {
	case interface{ Value(int) string }:
		a.Text(v.Value(row))
	case interface{ Value(int) []byte }:
		a.Bytes(v.Value(row))
	case *array.Boolean:
		a.Bool(v.Value(row))
	case *array.Dictionary:
		d.appendCell(a, v.Dictionary(), v.GetValueIndex(row))
	case array.ListLike, *array.Struct:
		d.nested = d.appendJSON(d.nested[:0], values, row)
		a.pushString(d.nested)
	default:
		if !appendNumber(a, values, row) && !appendTime(a, values, row) {
			a.fail(fmt.Errorf("type %s is not supported", values.DataType()))
		}
	}
}

func appendNumber(a *Appender, values arrow.Array, row int) bool {
	switch v := values.(type) {
	case *array.Int64:
		a.Int(v.Value(row))
	case *array.Float64:
		a.Float(v.Value(row))
	case *array.Int32:
		a.Int(int64(v.Value(row)))
	case *array.Int16:
		a.Int(int64(v.Value(row)))
	case *array.Int8:
		a.Int(int64(v.Value(row)))
	case *array.Uint32:
		a.Int(int64(v.Value(row)))
	case *array.Uint16:
		a.Int(int64(v.Value(row)))
	case *array.Uint8:
		a.Int(int64(v.Value(row)))
	case *array.Uint64:
		a.unsigned(v.Value(row))
	case *array.Float32:
		a.Value(v.Value(row))
	case *array.Float16:
		a.Value(v.Value(row).Float32())
	case *array.Decimal128:
		a.scaled(v.Value(row), int(v.DataType().(arrow.DecimalType).GetScale()))
	case *array.Decimal256:
		a.scaledBig(v.Value(row).BigInt(), int(v.DataType().(arrow.DecimalType).GetScale()))
	default:
		return false
	}
	return true
}

// unsigned turns an integer column into a decimal one at the first value beyond int64.
func (a *Appender) unsigned(n uint64) {
	if n > math.MaxInt64 && a.kind == Integer {
		a.kind = Decimal
		a.reshape(decimalShape{whole: narrowDigits + 1})
	}
	a.Value(n)
}

// scaled appends n divided by 10^scale.
func (a *Appender) scaled(n decimal128.Num, scale int) {
	low := int64(n.LowBits())
	if n.HighBits() != low>>63 || low == math.MinInt64 || scale < 0 || scale > narrowDigits {
		a.scaledBig(n.BigInt(), scale)
		return
	}
	if a.offsets == nil && scale == a.decimal.scale && abs(low) < powersOfTen[narrowDigits] {
		a.pushScaled(low)
		return
	}
	var text [24]byte
	a.parse(appendScaled(text[:0], low, scale))
}

func (a *Appender) scaledBig(n *big.Int, scale int) { a.parse(fmt.Appendf(nil, "%de%d", n, -scale)) }

func appendTime(a *Appender, values arrow.Array, row int) bool {
	switch v := values.(type) {
	case *array.Date32:
		a.pushInt(max(int64(v.Value(row)), -infiniteDays))
	case *array.Date64:
		a.Time(time.UnixMilli(int64(v.Value(row))).UTC())
	case *array.Timestamp:
		a.pushInt(microseconds(int64(v.Value(row)), values))
	case *array.Time32:
		a.clock(microseconds(int64(v.Value(row)), values))
	case *array.Time64:
		a.clock(microseconds(int64(v.Value(row)), values))
	case *array.Duration:
		micros := microseconds(int64(v.Value(row)), values)
		a.Interval(0, micros/microsPerDay, micros%microsPerDay)
	case *array.MonthDayNanoInterval:
		span := v.Value(row)
		a.Interval(int64(span.Months), int64(span.Days), span.Nanoseconds/1000)
	default:
		return false
	}
	return true
}

func (a *Appender) clock(micros int64) {
	if micros < 0 || micros > microsPerDay {
		a.refuse(fmt.Sprint(micros, " µs"))
	}
	a.pushInt(micros)
}

// microseconds converts n from the array's unit. What overflows becomes an infinity.
func microseconds(n int64, values arrow.Array) int64 {
	factor := values.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier().Microseconds()
	switch {
	case factor == 0:
		return floorDiv(n, 1000)
	case n > infiniteMicros/factor:
		return infiniteMicros
	case n < -infiniteMicros/factor:
		return -infiniteMicros
	default:
		return n * factor
	}
}
