package mysql

import (
	"bytes"
	"database/sql/driver"
	"strings"
	"time"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// kinds holds every type that is not text.
var kinds = map[string]frame.Type{
	"TINYINT": frame.Integer, "SMALLINT": frame.Integer, "MEDIUMINT": frame.Integer, "INT": frame.Integer, "BIGINT": frame.Integer,
	"YEAR": frame.Integer, "DECIMAL": frame.Decimal, "FLOAT": frame.Float, "DOUBLE": frame.Float, "JSON": frame.JSONValue,
	"DATE": frame.Date, "DATETIME": frame.Timestamp, "TIMESTAMP": frame.TimestampTZ,
	"BINARY": frame.Bytes, "VARBINARY": frame.Bytes, "TINYBLOB": frame.Bytes, "BLOB": frame.Bytes, "MEDIUMBLOB": frame.Bytes,
	"LONGBLOB": frame.Bytes, "GEOMETRY": frame.Bytes, "VECTOR": frame.Bytes,
}

// layout says how to read a result. Some columns are read as a wider type than they usually need, and narrower has
// the usual one.
type layout struct {
	fields   []engine.Field
	narrower map[int]frame.Type
	bits     map[int]*bitColumn
}

// like takes the names and the instants of another layout of the same columns.
func (l layout) like(other layout) layout {
	for i, field := range other.fields[:min(len(other.fields), len(l.fields))] {
		if field.Type == frame.TimestampTZ {
			l.fields[i] = field
		}
		l.fields[i].Name = field.Name
	}
	return l
}

// layoutOf maps a result's columns. The server gives an instant as a time in the session's zone.
func layoutOf(rows driver.Rows, zone *time.Location) layout {
	var fields []engine.Field
	narrower, bits := map[int]frame.Type{}, map[int]*bitColumn{}
	for i, name := range rows.Columns() {
		field := engine.Field{Column: frame.Column{Name: name, Type: frame.Text}, Decode: (*frame.Appender).Value}
		serverType := rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
		switch kind := kinds[strings.TrimPrefix(serverType, "UNSIGNED ")]; {
		case serverType == "UNSIGNED BIGINT":
			field.Type, narrower[i] = frame.Decimal, frame.Integer
		case serverType == "BIT":
			bits[i] = newBitColumn(rows, i)
			field.Decode, narrower[i] = bits[i].decode, frame.Integer
		case serverType == "TIME":
			narrower[i] = frame.Time
		case kind == frame.TimestampTZ && zone != time.UTC:
			field.Type, field.Decode = kind, decodeInstant(zone)
		case kind.Temporal():
			field.Type, field.Decode = kind, decodeDate
		case kind != "":
			field.Type = kind
		}
		fields = append(fields, field)
	}
	return layout{fields, narrower, bits}
}

// decodeDate takes a date with a zero month or day, such as 0000-00-00, for what it is used as: no date.
func decodeDate(column *frame.Appender, value any) {
	if text, _ := value.([]byte); bytes.Contains(text, []byte("-00")) {
		column.Null()
	} else {
		column.Value(value)
	}
}

func decodeInstant(zone *time.Location) engine.Decoder {
	return func(column *frame.Appender, value any) {
		text, _ := value.([]byte)
		instant, err := time.ParseInLocation(time.DateTime, string(text), zone)
		if err != nil {
			decodeDate(column, value)
			return
		}
		column.Time(instant)
	}
}

// narrow gives columns their usual type where every value fits. A TIME outside a day makes its column an interval.
func narrow(q engine.Query, result *frame.Frame, narrower map[int]frame.Type) (*frame.Frame, error) {
	if len(narrower) == 0 {
		return result, nil
	}
	misfits := map[int]bool{}
	err := engine.EachBatch(q, result, func(batch *frame.Frame) {
		for i, kind := range narrower {
			trial := frame.NewBuilder([]frame.Column{{Type: kind}})
			copyColumn(trial.Column(0), batch, i)
			misfits[i] = misfits[i] || trial.Err() != nil
		}
	})
	if err != nil {
		return nil, err
	}
	columns := result.Columns()
	for i, kind := range narrower {
		if !misfits[i] {
			columns[i].Type = kind
		} else if kind == frame.Time {
			columns[i].Type = frame.Interval
		}
	}
	return engine.Rewrite(q, result, func(batch *frame.Frame) (*frame.Frame, error) { return retyped(batch, columns) })
}

func retyped(result *frame.Frame, columns []frame.Column) (*frame.Frame, error) {
	builder := frame.NewBuilder(columns)
	for i, column := range columns {
		if column.Type != frame.Interval {
			copyColumn(builder.Column(i), result, i)
			continue
		}
		for row := range result.NumRows() {
			if result.IsNull(row, i) {
				builder.Column(i).Null()
			} else {
				builder.Column(i).Interval(0, 0, engine.ClockMicroseconds(result.Text(row, i)))
			}
		}
	}
	return builder.Frame(result.Truncated())
}

func copyColumn(to *frame.Appender, from *frame.Frame, column int) {
	for row := range from.NumRows() {
		to.Value(from.Value(row, column))
	}
}
