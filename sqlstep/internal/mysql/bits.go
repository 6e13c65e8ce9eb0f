package mysql

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// A server sends a stored BIT as packed bytes, but some expressions of that type, such as COALESCE(flag, flag), as
// decimal digits. Which ones depends on the server and on its plan, and a result's description does not tell. So cells
// are kept as they came, in hex, until the whole column has been seen.

// bitColumn gathers the evidence on one column.
type bitColumn struct {
	width  int      // in bits
	first  *big.Int // the first cell, read as packed
	packed bool     // some cell is not digits
	digits bool     // some cell is too large for the width, if read as packed
}

func newBitColumn(rows driver.Rows, i int) *bitColumn {
	// The driver holds each column's length, but does not publish it.
	described := reflect.ValueOf(rows).Elem().FieldByName("rs").FieldByName("columns").Index(i)
	return &bitColumn{width: int(described.FieldByName("length").Uint())}
}

func (b *bitColumn) decode(column *frame.Appender, value any) {
	cell, ok := value.([]byte)
	if !ok {
		cell, b.digits = fmt.Append(nil, value), true
	}
	if len(cell) > (b.width+7)/8 && utf8.Valid(cell) {
		cell = fromText(cell)
	}
	number := new(big.Int).SetBytes(cell)
	if b.first == nil {
		b.first = number
	}
	b.packed = b.packed || len(cell) == 0 || strings.Trim(string(cell), "0123456789") != ""
	b.digits = b.digits || number.BitLen() > b.width
	column.Text(hex.EncodeToString(cell))
}

// fromText undoes what MySQL does to the packed bytes of a CASE or an IF: it sends them as Latin-1 text in UTF-8.
func fromText(cell []byte) (packed []byte) {
	for _, r := range string(cell) {
		original, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			original = byte(r) // the five bytes that the code page leaves out stand for themselves
		}
		packed = append(packed, original)
	}
	return packed
}

// readBits turns the BIT columns of q's result into numbers.
func (c *conn) readBits(ctx context.Context, q engine.Query, values []any, result *frame.Frame, bits map[int]*bitColumn) (*frame.Frame, error) {
	if len(bits) == 0 {
		return result, nil
	}
	columns := result.Columns()
	for i, b := range bits {
		columns[i].Type = frame.Decimal
		if b.packed || b.digits || b.first == nil || c.abandoned {
			continue
		}
		// The byte of BIT(8) 49 is also the digit 1. Only the server can say which it meant.
		probe := engine.WithoutSpool(q)
		probe.SQL = holdsSQL(q.SQL, len(columns), i, b.first)
		found, err := c.fetch(ctx, probe, values)
		if err != nil {
			return nil, err
		}
		b.packed = found.NumRows() > 0
	}
	return engine.Rewrite(q, result, func(batch *frame.Frame) (*frame.Frame, error) {
		builder := frame.NewBuilder(columns)
		for i := range columns {
			if bits[i] == nil {
				copyColumn(builder.Column(i), batch, i)
			} else {
				bits[i].copy(builder.Column(i), batch, i)
			}
		}
		return builder.Frame(batch.Truncated())
	})
}

// holdsSQL gives a row if one of sql's columns holds a number.
func holdsSQL(sql string, width, column int, number *big.Int) string {
	names := make([]string, width)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return fmt.Sprintf("WITH quern_bits (%s) AS (%s\n) SELECT 1 FROM quern_bits WHERE c%d + 0 = %s LIMIT 1", strings.Join(names, ", "), sql, column, number)
}

func (b *bitColumn) copy(to *frame.Appender, from *frame.Frame, column int) {
	for row := range from.NumRows() {
		cell, _ := hex.DecodeString(from.Text(row, column)) // decode wrote it
		switch {
		case from.IsNull(row, column):
			to.Null()
		case b.packed:
			to.Text(new(big.Int).SetBytes(cell).String())
		default:
			to.Bytes(cell)
		}
	}
}
