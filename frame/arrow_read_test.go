package frame

import (
	"bytes"
	"encoding/json"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/require"
)

var (
	utf8Type   = arrow.BinaryTypes.String
	dictionary = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: utf8Type}
)

var foreignCases = []struct {
	dataType arrow.DataType
	values   string
	kind     Type
	want     string
}{
	{arrow.PrimitiveTypes.Int8, `[-1,null]`, Integer, `[-1,null]`},
	{arrow.PrimitiveTypes.Uint64, `[1,"18446744073709551615"]`, Decimal, `[1,"18446744073709551615"]`},
	{arrow.PrimitiveTypes.Float32, `[0.1]`, Float, `[0.1]`},
	{&arrow.Decimal256Type{Precision: 50, Scale: 2}, `["-1.25"]`, Decimal, `[-1.25]`},
	{arrow.Null, `[null]`, Text, `[null]`},
	{arrow.BinaryTypes.LargeString, `["a",""]`, Text, `["a",""]`},
	{dictionary, `["b",null,"a","b"]`, Text, `["b",null,"a","b"]`},
	{&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Asia/Kolkata"}, `[-1]`, TimestampTZ, `["1969-12-31T23:59:59.999999Z"]`},
	{arrow.FixedWidthTypes.Time32s, `[3600]`, Time, `["01:00:00"]`},
	{arrow.FixedWidthTypes.Duration_s, `[90000,-1]`, Interval, `["P1DT1H","PT-1S"]`},
	{arrow.ListOf(arrow.ListOf(arrow.FixedWidthTypes.Date32)), `[[["2024-01-01",null],[]],null]`, Array, `[[["2024-01-01",null],[]],null]`},
	{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float64), `[[1,2],[3,4]]`, Array, `[[1,2],[3,4]]`},
	{arrow.StructOf(arrow.Field{Name: "k", Type: utf8Type}), `[{"k":"\""}]`, JSONValue, `[{"k":"\""}]`},
	{arrow.MapOf(arrow.PrimitiveTypes.Int8, utf8Type), `[[{"key":1,"value":"a"}]]`, JSONValue, `[{"1":"a"}]`},
}

func ipcStream(t require.TestingT, values arrow.Array, options ...ipc.Option) []byte {
	var out bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: values.DataType(), Nullable: true}}, nil)
	w := ipc.NewWriter(&out, append(options, ipc.WithSchema(schema))...)
	require.NoError(t, w.Write(array.NewRecord(schema, []arrow.Array{values}, int64(values.Len()))))
	require.NoError(t, w.Close())
	return out.Bytes()
}

func arrayOf(t require.TestingT, dataType arrow.DataType, values string) arrow.Array {
	built, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(values))
	require.NoError(t, err)
	return built
}

func seedStreams(t require.TestingT) [][]byte {
	seeds := [][]byte{encode(t, orders(t, 3), Arrow)}
	for _, c := range foreignCases {
		seeds = append(seeds, ipcStream(t, arrayOf(t, c.dataType, c.values)))
	}
	return seeds
}

func TestReadArrowTakesOrdinaryTypes(t *testing.T) {
	for _, c := range foreignCases {
		f, err := ReadArrow(ipcStream(t, arrayOf(t, c.dataType, c.values)))
		require.NoError(t, err, c.dataType)
		require.Equal(t, c.kind, f.Columns()[0].Type)
		require.Equal(t, c.want, marshal(t, slices.Concat(whole(f).Rows...)))
	}
}

func TestReadArrowRefuses(t *testing.T) {
	deep := arrow.DataType(utf8Type)
	for range 20 {
		deep = arrow.ListOf(deep)
	}
	long := arrayOf(t, utf8Type, `["`+strings.Repeat("x", 10_000)+`"]`)
	repeats := array.NewDictionaryArray(dictionary, arrayOf(t, dictionary.IndexType, "[0"+strings.Repeat(",0", 999)+"]"), long)
	nulls := array.NewData(arrow.FixedSizeListOf(1<<30, arrow.Null), 1, []*memory.Buffer{nil}, []arrow.ArrayData{array.NewNull(1 << 30).Data()}, 0, 0)
	for _, c := range []struct {
		reason string
		data   []byte
	}{
		{"empty", nil},
		{"marker", []byte("not Arrow at all")},
		{"cut short", []byte("\xff\xff\xff\xff\xff\xff\xff\x7f")},
		{"compressed", ipcStream(t, long, ipc.WithZstd())},
		{"not supported", ipcStream(t, arrayOf(t, arrow.BinaryTypes.StringView, `["a"]`))},
		{"nest more than", ipcStream(t, arrayOf(t, deep, `[]`))},
		{"once decoded", ipcStream(t, array.NewNull(1<<40))},
		{"once decoded", ipcStream(t, repeats)},
		{"once decoded", ipcStream(t, array.MakeFromData(nulls))},
	} {
		_, _, err := readArrow(c.data, 1<<20)
		require.ErrorContains(t, err, c.reason)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// checkHostile demands an error or a sound frame, at a small cost in memory.
func checkHostile(t *testing.T, data []byte) {
	const limit = 16 << 10
	before := allocated()
	f, _, err := readArrow(data, limit)
	require.Less(t, allocated()-before, uint64(200*(limit+len(data))))
	if err == nil {
		require.True(t, json.Valid(encode(t, f, JSON)))
	}
}

func TestReadArrowSurvivesEveryDamagedWord(t *testing.T) {
	for _, seed := range seedStreams(t) {
		for at := 0; at < len(seed); at += 4 {
			for _, word := range []string{"\xff\xff\xff\x7f", "\xfc\xff\xff\xff", "\x00\x00\x00\x00"} {
				damaged := bytes.Clone(seed)
				copy(damaged[at:], word)
				checkHostile(t, damaged)
			}
		}
	}
}

func FuzzReadArrow(f *testing.F) {
	for _, seed := range seedStreams(f) {
		f.Add(seed)
	}
	f.Fuzz(checkHostile)
}
