package trino

import (
	"database/sql/driver"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// kinds holds the types, other than text, that frame reads as the client gives them.
var kinds = map[string]frame.Type{
	"TINYINT": frame.Integer, "SMALLINT": frame.Integer, "INTEGER": frame.Integer, "BIGINT": frame.Integer,
	"DECIMAL": frame.Decimal, "REAL": frame.Float, "DOUBLE": frame.Float, "BOOLEAN": frame.Boolean,
	"DATE": frame.Date, "TIMESTAMP": frame.Timestamp, "TIMESTAMP WITH TIME ZONE": frame.TimestampTZ, "TIME": frame.Time,
	"JSON": frame.JSONValue, "VARBINARY": frame.Bytes,
}

func fieldsOf(rows driver.Rows) (fields []engine.Field) {
	for i, name := range rows.Columns() {
		field := engine.Field{Column: frame.Column{Name: name, Type: frame.Text}, Decode: (*frame.Appender).Value}
		switch serverType, _, _ := strings.Cut(rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i), "("); {
		case serverType == "ARRAY":
			field.Type, field.Decode = frame.Array, decodeNested
		case serverType == "MAP", serverType == "ROW":
			field.Type, field.Decode = frame.JSONValue, decodeNested
		case strings.HasPrefix(serverType, "INTERVAL"):
			field.Type, field.Decode = frame.Interval, decodeInterval
		case serverType == "TIME WITH TIME ZONE":
			field.Decode = decodeTimeWithZone
		case kinds[serverType] != "":
			field.Type = kinds[serverType]
		}
		fields = append(fields, field)
	}
	return fields
}

func decodeInterval(column *frame.Appender, value any) {
	var interval trino.Interval
	if err := interval.Scan(value); err != nil {
		column.Value(value) // the column fails and quotes it
		return
	}
	const day = 24 * time.Hour
	column.Interval(interval.Months, int64(interval.Duration/day), (interval.Duration % day).Microseconds())
}

func decodeTimeWithZone(column *frame.Appender, value any) {
	if t, ok := value.(time.Time); ok {
		value = t.Format("15:04:05.999999-07:00")
	}
	column.Value(value)
}

func decodeNested(column *frame.Appender, value any) {
	encoded, _ := json.Marshal(plain(value)) // nothing, if it fails, which fails the column
	column.Bytes(encoded)
}

// plain turns rows into objects, and what JSON has no number for into text.
func plain(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = plain(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = plain(v[key])
		}
	case trino.Row:
		if !v.Valid {
			return nil
		}
		object := map[string]any{}
		for i := range v.Len() {
			object[v.Name(i)] = plain(v.Value(i))
		}
		return object
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	return value
}
