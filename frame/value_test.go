package frame

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestValuesInJSON(t *testing.T) {
	berlin := time.Date(2024, 10, 27, 2, 30, 0, 0, time.FixedZone("", 7200))
	for _, c := range []struct {
		kind   Type
		values []any
		want   string
	}{
		{Integer, []any{1 << 53, 1<<53 + 1, math.MinInt64, nil, "7", 3.0}, `9007199254740992,"9007199254740993","-9223372036854775808",null,7,3`},
		{Decimal, []any{"2.50", "NaN", nil, "-0.00", "1e3", ".5", "-inf"}, `2.5,"NaN",null,0,1000,0.5,"-Infinity"`},
		{Decimal, []any{"0.000000000000314", "0.66666666666666666667", "2.5000000000000000"}, `0.000000000000314,"0.66666666666666666667",2.5`},
		{Decimal, []any{"10000000000000000000000000000000000000000.5", "1e23"}, `"10000000000000000000000000000000000000000.5","100000000000000000000000"`},
		{Float, []any{math.NaN(), math.Inf(-1), float32(0.1), "Infinity"}, `"NaN","-Infinity",0.1,"Infinity"`},
		{Boolean, []any{"t", false}, `true,false`},
		{Text, []any{[]byte("a\xffb"), 5}, `"a�b","5"`},
		{Date, []any{berlin, []byte("infinity"), "9999-12-31", "0044-03-15 BC", "1969-12-31 23:00"}, `"2024-10-27","infinity","9999-12-31","-0043-03-15","1969-12-31"`},
		{Timestamp, []any{berlin, "2024-01-02 03:04:05.250", "-infinity"}, `"2024-10-27T02:30:00","2024-01-02T03:04:05.25","-infinity"`},
		{TimestampTZ, []any{berlin, "2024-10-27 02:30:00+01", "12024-01-01T00:00:00-0530"}, `"2024-10-27T00:30:00Z","2024-10-27T01:30:00Z","12024-01-01T05:30:00Z"`},
		{Time, []any{"18:00", time.Date(0, 1, 2, 0, 0, 0, 0, time.UTC), "00:00:00.000001"}, `"18:00:00","24:00:00","00:00:00.000001"`},
		{Interval, []any{"P1Y2M5DT6H30M", -1500 * time.Millisecond, time.Duration(0)}, `"P1Y2M5DT6H30M","PT-1.5S","PT0S"`},
		{Array, []any{[]any{"a,b", "NULL", nil}}, `["a,b","NULL",null]`},
		{JSONValue, []any{`{"k": [12345678901234567890, "one"]}`}, `{"k":[12345678901234567890,"one"]}`},
		{Bytes, []any{[]byte{0xff, 0}}, `"/wA="`},
	} {
		var cells []string
		for _, row := range whole(column(t, c.kind, c.values...)).Rows {
			cells = append(cells, marshal(t, row[0]))
		}
		require.Equal(t, c.want, strings.Join(cells, ","))
	}
}

func TestBadValuesNameTheirColumn(t *testing.T) {
	for kind, values := range map[Type][]any{
		Integer: {"1.5", 1.5, uint64(math.MaxUint64), struct{}{}}, Decimal: {"", "-", "1e99999", "1,5", "0x1p2"}, Float: {"x"},
		Boolean: {"maybe"}, Date: {"2023-02-29", "2024-13-01", "24-01-01"}, Timestamp: {"2024-01-01 25:00", "2024-01-01 10:00+1"},
		Time: {"24:00:01"}, Interval: {"1 day", "P", "P1e9D"}, Array: {"{}", ""}, JSONValue: {"{"}, Bytes: {"?"}, "uuid": {nil},
	} {
		for _, value := range values {
			_, err := New([]Column{{"price", kind}}, [][]any{{value}})
			require.ErrorContains(t, err, `row 0: column "price"`, "%s %v", kind, value)
		}
	}
}

func TestUnevenColumnsAreRefused(t *testing.T) {
	b := NewBuilder([]Column{{"a", Integer}, {"b", Integer}})
	require.ErrorContains(t, b.appendRow([]any{1}), "1 values for 2 columns")
	b.Column(0).Int(1)
	_, err := b.Frame(false)
	require.ErrorContains(t, err, `column "b" has 0 values`)
}

func TestRepeatedNamesBecomeUnique(t *testing.T) {
	var names []string
	for _, c := range uniqueNames([]Column{{Name: "n"}, {Name: "n"}, {Name: ""}, {Name: "n_2"}, {Name: "n"}}) {
		names = append(names, c.Name)
	}
	require.Equal(t, []string{"n", "n_3", "column_3", "n_2", "n_4"}, names)
}

func TestDecimalsStayExactAndSort(t *testing.T) {
	rational := func(s string) *big.Rat {
		r, ok := new(big.Rat).SetString(s)
		require.True(t, ok, s)
		return r
	}
	rapid.Check(t, func(t *rapid.T) {
		given := rapid.SliceOf(rapid.StringMatching(`-?[0-9]{1,20}(\.[0-9]{1,20})?(e-?[0-9])?`).AsAny()).Draw(t, "values")
		f := column(t, Decimal, given...)
		for row, value := range given {
			exact := rational(value.(string))
			require.Zero(t, exact.Cmp(rational(f.Text(row, 0))))
			nearest, _ := exact.Float64()
			got, _ := f.Float(row, 0)
			require.Equal(t, nearest, got)
		}
		require.True(t, slices.IsSortedFunc(f.vectors[0].firstRows(len(given), false), func(a, b int32) int {
			return rational(f.Text(int(a), 0)).Cmp(rational(f.Text(int(b), 0)))
		}))
	})
}

func TestSortOrders(t *testing.T) {
	for kind, sorted := range map[Type][]any{
		Text:     {"apple", "Banana", "cherry"},
		Float:    {"-Infinity", 2.0, 10.0, "NaN"},
		Decimal:  {"-Infinity", "-0.66666666666666666667", "Infinity", "NaN"},
		Interval: {"PT36H", "P2D", "P1M"},
		Date:     {"-infinity", "2024-01-01", "infinity"},
	} {
		reversed := slices.Clone(sorted)
		slices.Reverse(reversed)
		f := column(t, kind, append([]any{nil}, reversed...)...)
		for descending, want := range map[bool][]any{false: sorted, true: reversed} {
			page, err := f.Page(PageOptions{SortBy: "v", Descending: descending})
			require.NoError(t, err)
			require.Equal(t, append(want, nil), slices.Concat(page.Rows...))
		}
	}
}

func TestPagesTileTheSortedTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyFrame(t)
		options := PageOptions{SortBy: f.columns[0].Name, Descending: rapid.Bool().Draw(t, "descending")}
		all, err := f.Page(options)
		require.NoError(t, err)
		joined := [][]any{}
		for options.Limit = rapid.IntRange(1, 4).Draw(t, "limit"); options.Offset < f.NumRows()+9; options.Offset += options.Limit {
			page, err := f.Page(options)
			require.NoError(t, err)
			joined = append(joined, page.Rows...)
		}
		require.Equal(t, all.Rows, joined)
	})
	_, err := orders(t, 1).Page(PageOptions{SortBy: "nope"})
	require.ErrorContains(t, err, `"nope"`)
	_, err = orders(t, 1).Page(PageOptions{Offset: -1})
	require.ErrorContains(t, err, "negative")
}

func TestRowsAreAppendedWithoutAllocating(t *testing.T) {
	require.Less(t, testing.AllocsPerRun(1, func() { orders(t, 20_000) }), 500.0)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-1.50e3", "2024-02-29 10:00:00.5+05:30 BC", "P1Y-2MT0.5S", "24:00", `[1,"\u0000"]`, "NaN"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range allTypes {
			if parsed, err := New([]Column{{"v", kind}}, [][]any{{text}}); err == nil {
				require.Equal(t, parsed.Text(0, 0), column(t, kind, parsed.Text(0, 0)).Text(0, 0), kind)
			}
		}
	})
}
