package postgres

import (
	"database/sql/driver"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lib/pq/oid"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// lib/pq asks for most types as text, which costs both ends more than all else. It does take bytea in binary, so a
// query that may return many rows is wrapped to give each as one bytea: the row in the server's binary format.

// packed wraps a query, which has been checked to be a single one.
func packed(sql string) string {
	return "SELECT pg_catalog.record_send(quern_row.*) FROM (" + sql + "\n) quern_row"
}

// packedFields reads the columns from packed rows, if it knows the binary format of them all.
func packedFields(columns []resultColumn) (fields []engine.Field, ok bool) {
	for _, column := range columns {
		decode := binaryDecoders[column.oid]
		if decode == nil {
			return nil, false
		}
		fields = append(fields, engine.Field{
			Column: frame.Column{Name: column.name, Type: column.kind},
			Decode: func(to *frame.Appender, cell any) { decode(to, *cell.(*[]byte)) },
		})
	}
	return fields, slices.ContainsFunc(fields, func(field engine.Field) bool { return field.Type != frame.Text && field.Type != frame.Integer })
}

// unpack splits packed rows into cells. A cell is handed over by pointer, which spares an allocation.
func unpack(rows driver.Rows, width int) func([]driver.Value) error {
	whole, cells := make([]driver.Value, 1), make([][]byte, width)
	return func(row []driver.Value) error {
		if err := rows.Next(whole); err != nil {
			return err
		}
		// After the count of cells, each is its type, its length (-1 for null) and its bytes.
		rest := whole[0].([]byte)[4:]
		for i := range row {
			length := int32(binary.BigEndian.Uint32(rest[4:]))
			if row[i], rest = nil, rest[8:]; length >= 0 {
				cells[i], rest = rest[:length], rest[length:]
				row[i] = &cells[i]
			}
		}
		return nil
	}
}

var binaryDecoders = map[oid.Oid]func(*frame.Appender, []byte){
	oid.T_int2: readInteger, oid.T_int4: readInteger, oid.T_int8: readInteger,
	oid.T_text: (*frame.Appender).Bytes, oid.T_varchar: (*frame.Appender).Bytes, oid.T_bpchar: (*frame.Appender).Bytes,
	oid.T_numeric: readNumeric, oid.T_date: readDate, oid.T_timestamp: readTimestamp, oid.T_timestamptz: readTimestamp,
	oid.T_bool:   func(to *frame.Appender, cell []byte) { to.Bool(cell[0] != 0) },
	oid.T_float8: func(to *frame.Appender, cell []byte) { to.Float(math.Float64frombits(binary.BigEndian.Uint64(cell))) },
}

func signed(cell []byte) int64 {
	switch len(cell) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(cell)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(cell)))
	default:
		return int64(binary.BigEndian.Uint64(cell))
	}
}

func readInteger(to *frame.Appender, cell []byte) { to.Int(signed(cell)) }

// epoch is 1 January 2000, from which the server counts, in Unix time.
const epoch = 946_684_800

func readDate(to *frame.Appender, cell []byte) {
	switch days := signed(cell); days {
	case math.MaxInt32:
		to.Text("infinity")
	case math.MinInt32:
		to.Text("-infinity")
	default:
		to.Time(time.Unix(epoch+days*86_400, 0).UTC())
	}
}

func readTimestamp(to *frame.Appender, cell []byte) {
	switch micros := signed(cell); micros {
	case math.MaxInt64:
		to.Text("infinity")
	case math.MinInt64:
		to.Text("-infinity")
	default:
		to.Time(time.Unix(epoch+micros/1e6, micros%1e6*1000).UTC())
	}
}

var specialNumerics = map[uint16]string{0xC000: "NaN", 0xD000: "Infinity", 0xF000: "-Infinity"}

// readNumeric spells out a numeric. After four header fields, it is digits in base 10,000, of which the first
// stands weight places left of the units.
func readNumeric(to *frame.Appender, cell []byte) {
	const negative = 0x4000
	weight, sign, scale := int(signed(cell[2:4])), binary.BigEndian.Uint16(cell[4:]), int(signed(cell[6:8]))
	if sign > negative {
		to.Text(specialNumerics[sign])
		return
	}
	digit := func(i int) int64 {
		if at := 8 + 2*i; i >= 0 && at < len(cell) {
			return signed(cell[at : at+2])
		}
		return 0
	}
	text := make([]byte, 0, 48)
	if sign == negative {
		text = append(text, '-')
	}
	text = strconv.AppendInt(text, digit(min(weight, 0)), 10)
	for i := 1; i <= weight; i++ {
		text = appendFourDigits(text, digit(i))
	}
	if end := len(text) + 1 + scale; scale > 0 {
		text = append(text, '.')
		for i := weight + 1; len(text) < end; i++ {
			text = appendFourDigits(text, digit(i))
		}
		text = text[:end]
	}
	to.Bytes(text)
}

func appendFourDigits(text []byte, n int64) []byte {
	return append(text, '0'+byte(n/1000), '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
}
