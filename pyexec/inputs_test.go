package pyexec

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/fault"
	"quern/frame"
)

func TestInputsArriveTypedAndComeBack(t *testing.T) {
	cases := []struct {
		kind        frame.Type
		values      []any
		dtype, back string
	}{
		{frame.Integer, []any{int64(1), int64(2)}, "int64", `[[1],[2]]`},
		{frame.Integer, []any{int64(1<<53 + 1), nil}, "int64[pyarrow]", `[["9007199254740993"],[null]]`},
		{frame.Decimal, []any{"19.99", "-0.07"}, "float64", `[[19.99],[-0.07]]`},
		{frame.Decimal, []any{"19.99", nil}, "float64", `[[19.99],[null]]`},
		{frame.Decimal, []any{"NaN", "Infinity"}, "float64", `[[null],["Infinity"]]`},
		{frame.Float, []any{0.5, math.NaN(), nil}, "float64", `[[0.5],[null],[null]]`},
		{frame.Boolean, []any{true, false}, "bool", `[[true],[false]]`},
		{frame.Boolean, []any{true, nil}, "boolean", `[[true],[null]]`},
		{frame.Text, []any{"é", "", nil}, "str", `[["é"],[""],[null]]`},
		{frame.Date, []any{"0001-01-01", "9999-12-31", "infinity", nil}, "datetime64[s]", `[["0001-01-01"],["9999-12-31"],[null],[null]]`},
		{frame.Timestamp, []any{"2024-10-27T00:00:00", "-infinity"}, "datetime64[us]", `[["2024-10-27T00:00:00"],[null]]`},
		{frame.TimestampTZ, []any{"2024-10-27T02:30:00Z", nil}, "datetime64[us, UTC]", `[["2024-10-27T02:30:00Z"],[null]]`},
		{frame.Time, []any{"18:00:00", "24:00:00", nil}, "object", `[["18:00:00"],["23:59:59.999999"],[null]]`},
		{frame.Interval, []any{"PT6H30M", "PT-0.5S", nil}, "timedelta64[us]", `[["PT6H30M"],["PT-0.5S"],[null]]`},
		{frame.Array, []any{"[1,null]", "[2,3]", nil}, "object", `[[[1,null]],[[2,3]],[null]]`},
		{frame.Array, []any{`[1.5,"0.66666666666666666667"]`, `["NaN"]`}, "object", `[[[1.5,0.6666666666666666]],[[null]]]`},
		{frame.Array, []any{`["10115","2.5"]`}, "object", `[[["10115","2.5"]]]`},
		{frame.JSONValue, []any{`{"a":[1]}`, nil}, "object", `[[{"a":[1]}],[null]]`},
		{frame.Bytes, []any{[]byte{0, 255}, nil}, "object", `[["AP8="],[null]]`},
	}
	a := newAnalyst(t, analysis(t), nil)
	for _, c := range cases {
		table := oneColumn(t, c.kind, c.values...)
		for _, input := range []Input{{Name: "df", Frame: table}, {Name: "df", Parquet: asParquet(t, table)}, {Name: "df", Stored: asStored(t, table)}} {
			assert.Equal(t, fmt.Sprintf("[[%q]]", c.dtype), a.rows("df.v.dtype", input))
			// This later step also shows that the frame owns its memory.
			assert.Equal(t, c.back, a.rows("df.iloc[:1, 0] = df.iloc[:1, 0].copy(); df"), c.kind)
		}
		assert.Equal(t, `[[0]]`, a.rows("len(df.v)", Input{Name: "df", Frame: oneColumn(t, c.kind)}))
	}
}

func TestIntegersWithNullsWorkInFormulas(t *testing.T) {
	table, err := frame.New([]frame.Column{{Name: "x", Type: frame.Integer}, {Name: "y", Type: frame.Integer}},
		[][]any{{1, 3}, {2, 5}, {3, nil}, {4, 9}, {nil, 1}})
	require.NoError(t, err)
	assert.Equal(t, `[[2]]`, newAnalyst(t, analysis(t), nil).rows("round(smf.ols('y ~ x', df).fit().params['x'], 9)", Input{Name: "df", Frame: table}))
}

func TestNullsDoNotSpoilEverydayWork(t *testing.T) {
	table, err := frame.New([]frame.Column{{Name: "n", Type: frame.Integer}, {Name: "flag", Type: frame.Boolean}, {Name: "x", Type: frame.Float}},
		[][]any{{1, true, 1.5}, {nil, nil, 2.5}, {4, false, 4.5}, {4, true, 3.5}})
	require.NoError(t, err)
	a := newAnalyst(t, analysis(t), nil)
	for code, want := range map[string]string{
		"df.n.fillna(2.25)":                             `[[1],[2.25],[4],[4]]`,
		"df.n.fillna(0).dtype":                          `[["int64[pyarrow]"]]`,
		"df.fillna({'n': df.x}).n":                      `[[1],[2.5],[4],[4]]`,
		"df.n.clip(1.5, 3.5)":                           `[[1.5],[null],[3.5],[3.5]]`,
		"df.n.where(df.x > 2, 0.5)":                     `[[0.5],[null],[4],[4]]`,
		"df.n.shift(fill_value=0.5)":                    `[[0.5],[1],[null],[4]]`,
		"df.n.mask(df.n > 3, 0)":                        `[[1],[null],[0],[0]]`,
		"df[['n']].mask(df[['n']] > 3, 0)":              `[[1],[null],[0],[0]]`,
		"np.where(df.n > 3, 'high', 'low')":             `[["low"],["low"],["high"],["high"]]`,
		"np.select([df.n > 3, df.flag], [2, 1])":        `[[1],[0],[2],[2]]`,
		"df.n.replace(4, 4.5)":                          `[[1],[null],[4.5],[4.5]]`,
		"df.n.replace({1: 'one', 4: 'four'})":           `[["one"],[null],["four"],["four"]]`,
		"round(df.n.skew(), 6)":                         `[[-1.732051]]`,
		"round(df.n.fillna(2).kurt(), 6)":               `[[-3.901235]]`,
		"df.n.dropna().values.reshape(-1, 1).mean()":    `[[3]]`,
		"df[['n', 'x']].dropna().values.dtype":          `[["float64"]]`,
		"(-df.n / 100).cummax()":                        `[[-0.01],[null],[-0.01],[-0.01]]`,
		"(df.n * (df.x > 2) + 2**53).dtype":             `[["int64[pyarrow]"]]`,
		"-df.n % 3":                                     `[[2],[null],[2],[2]]`,
		"df.flag.fillna(False).cumsum()":                `[[1],[1],[1],[2]]`,
		"smf.ols('x ~ flag', df).fit().params.round(9)": `[["Intercept",4.5],["flag[T.True]",-2]]`,
		"smf.ols('x ~ C(n)', df).fit().params.round(9)": `[["Intercept",1.5],["C(n)[T.4]",2.5]]`,
	} {
		assert.Equal(t, want, a.rows(code, Input{Name: "df", Frame: table}), code)
	}
	a.fails(Step{Code: "df.loc[1, 'n'] = 2.25"}, fault.CodeError, "TypeError")
}

func TestIntegersBesideNullsWorkAsFloatsDo(t *testing.T) {
	listed, err := os.ReadFile("testdata/everyday.txt")
	require.NoError(t, err)
	operations := slices.DeleteFunc(strings.Split(string(listed), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	compare, err := os.ReadFile("testdata/everyday.py")
	require.NoError(t, err)
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: string(compare)})
	for seed := range 8 {
		table := tablesWithNulls.Example(seed)
		outcome := a.succeeds(Step{
			Code: "disagreements(df, params['operations'])", Params: map[string]any{"operations": operations},
			Inputs: []Input{{Name: "df", Frame: table}}, Limits: Limits{Timeout: 2 * time.Minute},
		})
		require.Equal(t, "[]", rowsOf(t, outcome.Table), rowsOf(t, table))
	}
}

// tablesWithNulls have small integers, which bring ties and zeros, or larger ones.
var tablesWithNulls = rapid.Custom(func(t *rapid.T) *frame.Frame {
	b := frame.NewBuilder([]frame.Column{
		{Name: "a", Type: frame.Integer}, {Name: "b", Type: frame.Integer}, {Name: "x", Type: frame.Float}, {Name: "k", Type: frame.Text},
	})
	rows, bound := rapid.IntRange(6, 10).Draw(t, "rows"), rapid.SampledFrom([]int64{3, 500}).Draw(t, "bound")
	for column := range 2 {
		nulls := rapid.SliceOfN(rapid.IntRange(0, rows-1), 1, 2).Draw(t, "nulls")
		for row := range rows {
			if slices.Contains(nulls, row) {
				b.Column(column).Null()
			} else {
				b.Column(column).Int(rapid.Int64Range(-bound, bound).Draw(t, "integer"))
			}
		}
	}
	for range rows {
		b.Column(2).Float((float64(rapid.IntRange(-40, 40).Draw(t, "x")) + 0.5) / 8)
		b.Column(3).Text(rapid.SampledFrom([]string{"p", "q"}).Draw(t, "k"))
	}
	table, err := b.Frame(false)
	require.NoError(t, err)
	return table
})

func TestAStoredTableOfManyGroupsArrivesWhole(t *testing.T) {
	table := orders(t, 30_000)
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Inputs: []Input{{Name: "direct", Frame: table}, {Name: "stored", Stored: asStored(t, table)}}})
	assert.Equal(t, `[[30000,true]]`, a.rows("{'rows': len(stored), 'same': stored.equals(direct)}"))
}

func TestDecimalsBecomeTheNearestDouble(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	rapid.Check(t, func(r *rapid.T) {
		scale, bound := rapid.IntRange(0, 12).Draw(r, "scale"), int64(1)<<rapid.IntRange(10, 62).Draw(r, "bits")
		var digits []any
		for _, n := range rapid.SliceOfN(rapid.Int64Range(-bound, bound), 1, 20).Draw(r, "values") {
			digits = append(digits, fmt.Sprintf("%de-%d", n, scale))
		}
		back := a.succeeds(Step{Code: "df", Inputs: []Input{{Name: "df", Frame: oneColumn(t, frame.Decimal, append(digits, nil)...)}}}).Table
		require.Nil(r, back.Value(len(digits), 0))
		for i, text := range digits {
			want, _ := strconv.ParseFloat(text.(string), 64)
			require.Equal(r, want, back.Value(i, 0))
		}
	})
}

func TestACutTableIsRefused(t *testing.T) {
	builder := frame.NewBuilder([]frame.Column{{Name: "v", Type: frame.Integer}})
	builder.Column(0).Int(1)
	cut, err := builder.Frame(true)
	require.NoError(t, err)
	a := newAnalyst(t, analysis(t), nil)
	a.fails(Step{Code: "df", Inputs: []Input{{Name: "df", Frame: cut}}}, fault.RowLimit, "table df")
	a.fails(Step{Code: "df", Inputs: []Input{{Name: "df", Parquet: asParquet(t, cut)}}}, fault.RowLimit, "table df")
	a.fails(Step{Code: "df", Inputs: []Input{{Name: "df", Stored: asStored(t, cut)}}}, fault.RowLimit, "table df")
}

func TestAnInputHidesAModuleOnlyForItsOwnStep(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	table := oneColumn(t, frame.Integer, 4)
	assert.Equal(t, `[[8]]`, a.rows("stats.v[0] + other.v[0]", Input{Name: "stats", Frame: table}, Input{Name: "other", Frame: table}))
	assert.Equal(t, `[[0.5]]`, a.rows("stats.norm.cdf(0)"))
}

func TestParamsAreValuesNotCode(t *testing.T) {
	params := map[string]any{"name": "'); import os #", "id": json.Number("9007199254740993")}
	outcome := newAnalyst(t, analysis(t), nil).succeeds(Step{Code: "params", Params: params})
	assert.Equal(t, `[["9007199254740993","'); import os #"]]`, rowsOf(t, outcome.Table))
}
