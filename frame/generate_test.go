package frame

import (
	"bytes"
	"encoding/json"
	"math"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var allTypes = []Type{Integer, Decimal, Float, Boolean, Text, Date, Timestamp, TimestampTZ, Time, Interval, Array, JSONValue, Bytes}

func anyValue(kind Type) *rapid.Generator[any] {
	instants := rapid.Map(rapid.Int64Range(-1e17, 1e18), func(n int64) any { return time.UnixMicro(n).UTC() })
	switch kind {
	case Integer:
		return rapid.Int64().AsAny()
	case Decimal:
		return rapid.OneOf(rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{1,4})?`), rapid.StringMatching(`-?[0-9]{1,22}\.[0-9]{1,20}|NaN`)).AsAny()
	case Float:
		return rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1)})).AsAny()
	case Boolean:
		return rapid.Bool().AsAny()
	case Date, Timestamp, TimestampTZ:
		return rapid.OneOf(instants, rapid.SampledFrom([]any{"infinity", "-infinity", "2024-02-29"}))
	case Time:
		return rapid.OneOf(instants, rapid.Just[any]("24:00:00"))
	case Interval:
		return rapid.Map(rapid.Int64(), func(n int64) any { return time.Duration(n) })
	case Array, JSONValue:
		return rapid.Map(rapid.SliceOfN(rapid.String(), 0, 3), func(s []string) any { return append([]string{}, s...) })
	case Bytes:
		return rapid.SliceOf(rapid.Byte()).AsAny()
	default:
		return rapid.String().AsAny()
	}
}

func anyFrame(t *rapid.T) *Frame {
	columns := make([]Column, rapid.IntRange(1, 5).Draw(t, "width"))
	for i := range columns {
		columns[i] = Column{rapid.StringN(0, 4, -1).Draw(t, "name"), rapid.SampledFrom(allTypes).Draw(t, "type")}
	}
	b, rows := NewBuilder(columns), rapid.IntRange(0, 20).Draw(t, "rows")
	for i, c := range columns {
		for _, value := range rapid.SliceOfN(rapid.OneOf(anyValue(c.Type), anyValue(c.Type), rapid.Just[any](nil)), rows, rows).Draw(t, "values") {
			b.Column(i).Value(value)
		}
	}
	f, err := b.Frame(rapid.Bool().Draw(t, "truncated"))
	require.NoError(t, err)
	return f
}

func column(t require.TestingT, kind Type, values ...any) *Frame {
	b := NewBuilder([]Column{{"v", kind}})
	for _, value := range values {
		b.Column(0).Value(value)
	}
	f, err := b.Frame(false)
	require.NoError(t, err)
	return f
}

func encode(t require.TestingT, f *Frame, format Format) []byte {
	var out bytes.Buffer
	require.NoError(t, f.Write(&out, WriteOptions{Format: format}))
	return out.Bytes()
}

func whole(f *Frame) Page { return f.Head(f.NumRows()) }

func marshal(t require.TestingT, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// everyType has each type, each form of decimal, and a row of nulls.
func everyType(t require.TestingT, repeats int) *Frame {
	b := NewBuilder([]Column{
		{"n", Integer}, {"narrow", Decimal}, {"wide", Decimal}, {"special", Decimal}, {"x", Float}, {"yes", Boolean},
		{"word", Text}, {"day", Date}, {"wall", Timestamp}, {"at", TimestampTZ}, {"clock", Time}, {"span", Interval},
		{"list", Array}, {"doc", JSONValue}, {"raw", Bytes},
	})
	rows := [][]any{
		{1<<53 + 1, "-2.50", "12345678901234567890.125", "NaN", 0.1, true, "März", "2024-02-29", "2024-10-27T02:30:00",
			"2024-02-29T23:00:00Z", "24:00:00", "P1Y2M5DT6H30M", "[1,null]", `{"a":[1]}`, []byte{0, 255}},
		make([]any, 15),
		{-7, "3", "1", "1.5", "-Infinity", false, "", "infinity", "-infinity",
			"1999-12-31T23:59:59.999999Z", "00:00:00.5", "PT0S", "[]", "7", []byte{}},
	}
	for i := range len(rows) * repeats {
		require.NoError(t, b.appendRow(rows[i/repeats]))
	}
	f, err := b.Frame(true)
	require.NoError(t, err)
	return f
}
