package frame

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const replacement = "\uFFFD"

// Appender adds values to one column. It copies what it is given, and allocates only to grow.
// The first value that does not suit the column becomes the builder's error.
type Appender struct {
	vector
	name string
	err  error
}

func (a *Appender) fail(err error) {
	if a.err == nil {
		a.err = fmt.Errorf("column %q: %w", a.name, err)
	}
}

func (a *Appender) refuse(value string) {
	a.fail(fmt.Errorf("%.60q is not a valid %s", value, a.kind))
}

// Null appends a missing value.
func (a *Appender) Null() { a.pushNull() }

// Int appends to a numeric or text column.
func (a *Appender) Int(n int64) {
	if a.kind == Integer {
		a.pushInt(n)
		return
	}
	var digits [20]byte
	a.parse(strconv.AppendInt(digits[:0], n, 10))
}

// Float appends to a numeric or text column. An integer column takes only whole numbers.
func (a *Appender) Float(x float64) {
	if a.kind == Float {
		a.pushFloat(x)
		return
	}
	a.parse(appendFloat(nil, x))
}

// Bool appends to a boolean or text column.
func (a *Appender) Bool(b bool) {
	switch {
	case a.kind != Boolean:
		a.Text(strconv.FormatBool(b))
	case b:
		a.pushInt(1)
	default:
		a.pushInt(0)
	}
}

// Time appends t's instant to a timestamptz column, and its wall clock to a date, timestamp or time column.
// In a time column, midnight of 2 January of year 0 is 24:00:00, which is how lib/pq gives it.
func (a *Appender) Time(t time.Time) {
	seconds := t.Unix()
	if a.kind != TimestampTZ {
		_, offset := t.Zone()
		seconds += int64(offset)
	}
	micros := int64(t.Nanosecond() / 1000)
	switch {
	case a.kind == Text:
		a.Text(t.Format(time.RFC3339Nano))
	case a.kind == Date && abs(seconds/secondsPerDay) < infiniteDays-1:
		a.pushInt(floorDiv(seconds, secondsPerDay))
	case a.kind == Time && seconds == endOfDay && micros == 0:
		a.pushInt(microsPerDay)
	case a.kind == Time:
		a.pushInt((seconds-floorDiv(seconds, secondsPerDay)*secondsPerDay)*1e6 + micros)
	case (a.kind == Timestamp || a.kind == TimestampTZ) && abs(seconds) < infiniteMicros/1_000_000:
		a.pushInt(seconds*1e6 + micros)
	default:
		a.refuse(t.String())
	}
}

// Interval appends to an interval column. The three parts are independent, as in PostgreSQL.
func (a *Appender) Interval(months, days, microseconds int64) {
	var text [64]byte
	a.parse(appendInterval(text[:0], months, days, microseconds))
}

// Text is [Appender.Bytes] for a string.
func (a *Appender) Text(s string) { a.Bytes(viewBytes(s)) }

// Bytes appends b itself to a bytes column. Any other column parses it as text: digits (with an exponent, NaN or
// Infinity where the type has them), true or t, ISO 8601 (a space may stand for T), infinity, or JSON.
// Invalid UTF-8 becomes U+FFFD.
func (a *Appender) Bytes(b []byte) {
	if a.kind == Bytes {
		a.pushString(b)
		return
	}
	a.parse(b)
}

// Value appends nil, a bool, any number, a string, a []byte, a time.Time or a time.Duration. It takes back whatever
// [Frame.Value] returns, so a string for a bytes column is base64. Array and json columns marshal other values.
func (a *Appender) Value(value any) {
	switch v := value.(type) {
	case nil:
		a.pushNull()
	case int64:
		a.Int(v)
	case []byte:
		a.Bytes(v)
	case string:
		a.encodedText(v)
	case float64:
		a.Float(v)
	case time.Time:
		a.Time(v)
	case bool:
		a.Bool(v)
	case json.Number:
		a.Text(string(v))
	case json.RawMessage:
		a.Bytes(v)
	case time.Duration:
		a.Interval(0, 0, v.Microseconds())
	case float32, *big.Int:
		a.Text(fmt.Sprint(v)) // widening a float32 would invent digits
	default:
		a.otherValue(value)
	}
}

func (a *Appender) encodedText(s string) {
	if a.kind != Bytes {
		a.Text(s)
	} else if b, err := base64.StdEncoding.DecodeString(s); err == nil {
		a.pushString(b)
	} else {
		a.fail(fmt.Errorf("%.60q is not base64", s))
	}
}

func (a *Appender) otherValue(value any) {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		a.Int(v.Int())
	case v.CanUint():
		a.Text(strconv.FormatUint(v.Uint(), 10))
	case a.kind == Array || a.kind == JSONValue:
		encoded, err := json.Marshal(value)
		if err != nil {
			a.fail(err)
			return
		}
		a.parse(encoded)
	default:
		a.fail(fmt.Errorf("a %T is not a valid %s", value, a.kind))
	}
}

func (a *Appender) parse(b []byte) {
	var ok bool
	switch s := viewString(b); a.kind {
	case Text:
		a.pushString(validUTF8(b))
		return
	case Decimal:
		ok = a.pushDecimal(s)
	case Float:
		x, err := strconv.ParseFloat(s, 64)
		ok = err == nil
		a.pushFloat(x)
	case Interval:
		_, ok = intervalSeconds(s)
		a.pushString(b)
	case Array, JSONValue:
		ok = a.pushJSON(b)
	case Date, Timestamp, TimestampTZ:
		ok = a.pushTemporal(s)
	default:
		var n int64
		n, ok = parseWhole(a.kind, s)
		a.pushInt(n)
	}
	if !ok {
		a.refuse(string(b))
	}
}

// parseWhole reads the types that are kept as a plain count.
func parseWhole(kind Type, s string) (int64, bool) {
	switch kind {
	case Integer:
		n, err := strconv.ParseInt(s, 10, 64)
		return n, err == nil
	case Time:
		return parseClock(s)
	case Boolean:
		b, err := strconv.ParseBool(s)
		if b {
			return 1, true
		}
		return 0, err == nil
	default:
		return 0, false
	}
}

func (a *Appender) pushTemporal(s string) bool {
	infinity := int64(infiniteMicros)
	if a.kind == Date {
		infinity = infiniteDays
	}
	switch {
	case strings.EqualFold(s, "infinity"):
		a.pushInt(infinity)
	case strings.EqualFold(s, "-infinity"):
		a.pushInt(-infinity)
	default:
		t, ok := parseTimestamp(s)
		if !ok {
			return false
		}
		a.Time(t)
	}
	return true
}

func (a *Appender) pushJSON(b []byte) bool {
	var compact bytes.Buffer
	if json.Compact(&compact, validUTF8(b)) != nil || a.kind == Array && compact.Bytes()[0] != '[' {
		return false
	}
	a.pushString(compact.Bytes())
	return true
}

func (a *Appender) pushString(b []byte) {
	if len(a.data)+len(b) > math.MaxInt32 {
		a.fail(errors.New("its values exceed 2 GB"))
		return
	}
	a.pushBytes(b)
}

func validUTF8(b []byte) []byte {
	if utf8.Valid(b) {
		return b
	}
	return bytes.ToValidUTF8(b, []byte(replacement))
}
