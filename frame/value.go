package frame

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"time"
)

// maxSafeInteger is where doubles, and so JavaScript, begin to skip integers.
const maxSafeInteger = 1 << 53

// IsNull reports whether a cell has no value.
func (f *Frame) IsNull(row, column int) bool { return f.vectors[column].isNull(row) }

// Value is a cell as it goes into JSON: nil, bool, int64, float64, json.Number (decimal), json.RawMessage (array, json)
// or string. A number that JSON cannot hold, or that a double would change, is a string.
func (f *Frame) Value(row, column int) any {
	v := f.vectors[column]
	switch {
	case v.isNull(row):
		return nil
	case v.kind == Boolean:
		return v.ints[row] != 0
	case v.kind == Integer && isSafe(v.ints[row]):
		return v.ints[row]
	case v.kind == Float && isFinite(v.floats[row]):
		return v.floats[row]
	case v.kind == Decimal:
		text := trimZeros(v.appendDecimal(nil, row))
		if survivesDouble(text) {
			return json.Number(text)
		}
		return string(text)
	case v.kind == Array || v.kind == JSONValue:
		return json.RawMessage(bytes.Clone(v.bytesAt(row)))
	default:
		return f.Text(row, column)
	}
}

// Text is a cell with all its digits, as in CSV. A null is empty.
func (f *Frame) Text(row, column int) string {
	return viewString(f.vectors[column].appendText(nil, row))
}

// Float is a numeric cell as the nearest double, which may be NaN or infinite. It is false for nulls and other types.
func (f *Frame) Float(row, column int) (float64, bool) {
	v := f.vectors[column]
	if !v.kind.Numeric() || v.isNull(row) {
		return 0, false
	}
	return v.float(row), true
}

// Time is a timestamptz cell in the frame's zone, or a date or timestamp cell read as UTC, so that its clock and
// calendar are the ones to show. It is false for nulls, infinities and other types.
func (f *Frame) Time(row, column int) (time.Time, bool) {
	v := f.vectors[column]
	if !v.kind.Temporal() || v.isNull(row) {
		return time.Time{}, false
	}
	t, finite := v.instant(row)
	if v.kind == TimestampTZ {
		t = t.In(f.Zone())
	}
	return t, finite
}

// Seconds is the length of an interval cell, with months of 30 days and years of 365.25. It is false for nulls and other types.
func (f *Frame) Seconds(row, column int) (float64, bool) {
	v := f.vectors[column]
	if v.kind != Interval || v.isNull(row) {
		return 0, false
	}
	return intervalSeconds(viewString(v.bytesAt(row)))
}

func (v *vector) float(row int) float64 {
	switch {
	case v.kind == Float:
		return v.floats[row]
	case v.kind == Integer || v.offsets == nil && isSafe(v.ints[row]):
		return float64(v.ints[row]) / float64(powersOfTen[v.decimal.scale])
	default:
		x, _ := strconv.ParseFloat(viewString(v.appendDecimal(nil, row)), 64) // out of range is an infinity
		return x
	}
}

func (v *vector) appendText(out []byte, row int) []byte {
	if v.isNull(row) {
		return out
	}
	switch v.kind {
	case Integer:
		return strconv.AppendInt(out, v.ints[row], 10)
	case Decimal:
		return v.appendDecimal(out, row)
	case Float:
		return appendFloat(out, v.floats[row])
	case Boolean:
		return strconv.AppendBool(out, v.ints[row] != 0)
	case Date, Timestamp, TimestampTZ:
		return v.appendTemporal(out, row)
	case Time:
		return appendClock(out, v.ints[row])
	case Bytes:
		return base64.StdEncoding.AppendEncode(out, v.bytesAt(row))
	default:
		return append(out, v.bytesAt(row)...)
	}
}

// appendFloat writes the shortest digits that read back as x, with an exponent only where JavaScript uses one.
func appendFloat(out []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(out, "Infinity"...)
	case math.IsInf(x, -1):
		return append(out, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, x, 'e', -1, 64)
	default:
		return strconv.AppendFloat(out, x, 'f', -1, 64)
	}
}

func isSafe(n int64) bool     { return -maxSafeInteger <= n && n <= maxSafeInteger }
func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
