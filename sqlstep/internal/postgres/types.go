package postgres

import (
	"bytes"
	"database/sql/driver"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq/oid"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// columnType says how one of the server's types lands in a frame.
type columnType struct {
	kind   frame.Type
	decode engine.Decoder
}

// kinds holds the types that frame reads as lib/pq gives them. Enums, ranges, records and the like are text.
var kinds = map[string]frame.Type{
	"INT2": frame.Integer, "INT4": frame.Integer, "INT8": frame.Integer, "OID": frame.Integer,
	"NUMERIC": frame.Decimal, "FLOAT4": frame.Float, "FLOAT8": frame.Float, "BOOL": frame.Boolean,
	"DATE": frame.Date, "TIMESTAMP": frame.Timestamp, "TIMESTAMPTZ": frame.TimestampTZ, "TIME": frame.Time,
	"JSON": frame.JSONValue, "JSONB": frame.JSONValue, "BYTEA": frame.Bytes,
}

// builtinType takes lib/pq's name for a type, in which an array starts with an underscore.
func (c *conn) builtinType(name string) columnType {
	switch element, isArray := strings.CutPrefix(name, "_"); {
	case name == "_BOX":
		return arrayOf(c.builtinType(element), ';')
	case isArray:
		return arrayOf(c.builtinType(element), ',')
	case name == "MONEY":
		return columnType{frame.Decimal, c.decodeMoney}
	case name == "INTERVAL":
		return columnType{frame.Interval, decodeInterval}
	case name == "TIMETZ":
		return columnType{frame.Text, decodeTimeWithZone}
	case kinds[name] != "":
		return columnType{kinds[name], (*frame.Appender).Value}
	default:
		return columnType{frame.Text, (*frame.Appender).Value}
	}
}

type resultColumn struct {
	name string
	oid  oid.Oid
	columnType
}

// resultColumns describes a prepared statement's columns.
func (c *conn) resultColumns(statement driver.Stmt) ([]resultColumn, error) {
	// lib/pq names only built-in types, so an array of enums would pass for text. It does hold each column's OID.
	described := reflect.ValueOf(statement).Elem()
	names, types := described.FieldByName("colNames"), described.FieldByName("colTyps")
	columns := make([]resultColumn, names.Len())
	for i := range columns {
		id := oid.Oid(types.Index(i).FieldByName("OID").Uint())
		known, err := c.typeOf(id)
		if err != nil {
			return nil, err
		}
		columns[i] = resultColumn{names.Index(i).String(), id, known}
	}
	return columns, nil
}

func (c *conn) typeOf(id oid.Oid) (columnType, error) {
	if name, builtin := oid.TypeName[id]; builtin {
		return c.builtinType(name), nil
	}
	rows, err := c.fetch("SELECT typbasetype::int8, typelem::int8, typcategory = 'A', ascii(typdelim::text) FROM pg_catalog.pg_type WHERE oid = " +
		strconv.FormatUint(uint64(id), 10))
	if err != nil || len(rows) == 0 {
		return c.builtinType("TEXT"), err
	}
	switch base, element := rows[0][0].(int64), rows[0][1].(int64); {
	case base != 0:
		return c.typeOf(oid.Oid(base))
	case rows[0][2] == true && element != 0:
		inner, err := c.typeOf(oid.Oid(element))
		return arrayOf(inner, byte(rows[0][3].(int64))), err
	default:
		return c.builtinType("TEXT"), nil
	}
}

// decodeMoney reads any locale's spelling: its digits are the amount in the currency's smallest unit.
func (c *conn) decodeMoney(column *frame.Appender, value any) {
	text := value.([]byte)
	number := make([]byte, 0, 32)
	if bytes.ContainsAny(text, "-(−") {
		number = append(number, '-')
	}
	start := len(number)
	for _, b := range text {
		if '0' <= b && b <= '9' {
			number = append(number, b)
		}
	}
	if point := len(number) - c.moneyScale; c.moneyScale > 0 && point > start {
		number = append(number[:point+1], number[point:]...)
		number[point] = '.'
	}
	column.Bytes(number)
}

// decodeInterval reads the style "postgres": 1 year 2 mons -3 days +04:05:06.5.
func decodeInterval(column *frame.Appender, value any) {
	text := string(value.([]byte))
	if strings.HasSuffix(text, "infinity") {
		column.Text(text)
		return
	}
	var months, days, micros, count int64
	for word := range strings.FieldsSeq(text) {
		switch {
		case strings.HasPrefix(word, "year"):
			months += 12 * count
		case strings.HasPrefix(word, "mon"):
			months += count
		case strings.HasPrefix(word, "day"):
			days = count
		case strings.Contains(word, ":"):
			micros = engine.ClockMicroseconds(word)
		default:
			count, _ = strconv.ParseInt(word, 10, 64)
		}
	}
	column.Interval(months, days, micros)
}

// decodeTimeWithZone keeps the offset by spelling the value as the server does: 18:00:00+02.
func decodeTimeWithZone(column *frame.Appender, value any) {
	t, ok := value.(time.Time)
	if !ok {
		column.Value(value) // an array's element is still text
		return
	}
	clock := t.Format("15:04:05.999999")
	if t.Day() == 2 {
		clock = "24:00:00"
	}
	column.Text(clock + strings.TrimSuffix(strings.TrimSuffix(t.Format("-07:00:00"), ":00"), ":00"))
}
