package sqlstep_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/fault"
	"quern/frame"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

const awkwardSettings = `
CREATE TYPE mood AS ENUM ('glad', 'so so'); CREATE DOMAIN price AS numeric(8,2); CREATE DOMAIN pair AS int[];
DO $$ DECLARE setting text; BEGIN
  FOREACH setting IN ARRAY ARRAY['DateStyle = ''German, DMY''', 'IntervalStyle = sql_standard', 'bytea_output = escape',
    'extra_float_digits = -10', 'TimeZone = ''Asia/Kathmandu''', 'standard_conforming_strings = off', 'client_encoding = LATIN1'] LOOP
    EXECUTE format('ALTER DATABASE %I SET %s', current_database(), setting);
  END LOOP; END $$`

func TestPostgresValuesSurviveAnyServerSettings(t *testing.T) {
	source := open(t, pgtest.Database(t, awkwardSettings))
	for _, c := range []struct {
		expression string
		kind       frame.Type
		want       string
	}{
		{`9007199254740993`, frame.Integer, `"9007199254740993"`},
		{`4000000000::oid`, frame.Integer, `4000000000`},
		{`1e40 + 0.5`, frame.Decimal, `"10000000000000000000000000000000000000000.5"`},
		{`'NaN'::numeric`, frame.Decimal, `"NaN"`},
		{`12.25::price`, frame.Decimal, `12.25`},
		{`(-1234567.05)::money`, frame.Decimal, `-1234567.05`},
		{`0.1::float8 + 0.2`, frame.Float, `0.30000000000000004`},
		{`0.1::float4`, frame.Float, `0.1`},
		{`'-Infinity'::float8`, frame.Float, `"-Infinity"`},
		{`'数量\'`, frame.Text, `"数量\\"`},
		{`'so so'::mood`, frame.Text, `"so so"`},
		{`daterange('2024-01-01', '2024-02-01')`, frame.Text, `"[2024-01-01,2024-02-01)"`},
		{`'18:00:00.5+05:30'::timetz`, frame.Text, `"18:00:00.5+05:30"`},
		{`'24:00-08'::timetz`, frame.Text, `"24:00:00-08"`},
		{`'24:00'::time`, frame.Time, `"24:00:00"`},
		{`'01/02/2024'::date`, frame.Date, `"2024-02-01"`},
		{`'0044-03-15 BC'::date`, frame.Date, `"-0043-03-15"`},
		{`'5874897-12-31'::date`, frame.Date, `"5874897-12-31"`},
		{`'-infinity'::timestamptz`, frame.TimestampTZ, `"-infinity"`},
		{`'1850-01-01 00:00Z'::timestamptz`, frame.TimestampTZ, `"1850-01-01T00:00:00Z"`},
		{`'2024-10-27 02:30:00.000001'::timestamp`, frame.Timestamp, `"2024-10-27T02:30:00.000001"`},
		{`'-14 months +3 days -00:00:00.5'::interval`, frame.Interval, `"P-1Y-2M3DT-0.5S"`},
		{`'0'::interval`, frame.Interval, `"PT0S"`},
		{`'\xff00'::bytea`, frame.Bytes, `"/wA="`},
		{`'{"k": [1, null]}'::json`, frame.JSONValue, `{"k":[1,null]}`},
		{`ARRAY[[1, NULL], [3, 4]]`, frame.Array, `[[1,null],[3,4]]`},
		{`'[0:1]={t,f}'::bool[]`, frame.Array, `[true,false]`},
		{`'{}'::text[]`, frame.Array, `[]`},
		{`ARRAY['glad', 'so so']::mood[]`, frame.Array, `["glad","so so"]`},
		{`ARRAY[1.25]::price[]`, frame.Array, `[1.25]`},
		{`ARRAY['{1,2}'::pair]`, frame.Array, `[[1,2]]`},
		{`ARRAY['\xff00'::bytea]`, frame.Array, `["/wA="]`},
		{`ARRAY[1000.25::money]`, frame.Array, `[1000.25]`},
		{`ARRAY['2024-10-27 02:30+02'::timestamptz]`, frame.Array, `["2024-10-27T00:30:00Z"]`},
		{`ARRAY['1 day'::interval]`, frame.Array, `["P1D"]`},
		{`ARRAY['NaN'::float8]`, frame.Array, `["NaN"]`},
		{`ARRAY['{"a": 1}'::jsonb]`, frame.Array, `[{"a":1}]`},
		{`ARRAY[box '(1,1),(0,0)', box '(2,2),(0,0)']`, frame.Array, `["(1,1),(0,0)","(2,2),(0,0)"]`},
	} {
		result := query(t, source, sql("SELECT "+c.expression))
		got, err := json.Marshal(result.Value(0, 0))
		require.NoError(t, err)
		assert.Equal(t, c.want, string(got), c.expression)
		assert.Equal(t, c.kind, result.Columns()[0].Type, c.expression)
		assert.Equal(t, "[["+c.want+",true]]", rows(t, source, sql("SELECT "+c.expression+", true FROM generate_series(1, 1)")), "in binary, if it can be")
	}
}

func TestPostgresArraysAndIntervalsRoundTrip(t *testing.T) {
	source := open(t, pgtest.Database(t, ""))
	text := rapid.OneOf(rapid.StringOf(rapid.RuneFrom([]rune(`{}",\ a;é`))), rapid.Just("NULL"))
	rapid.Check(t, func(r *rapid.T) {
		a, b := text.Draw(r, "a"), text.Draw(r, "b")
		months, days, micros := rapid.Int16().Draw(r, "months"), rapid.Int32().Draw(r, "days"), rapid.Int64Range(-1e14, 1e14).Draw(r, "micros")
		want, err := json.Marshal([][]any{{[]any{a, nil, b}, intervalText(r, int64(months), int64(days), micros)}})
		require.NoError(r, err)
		require.Equal(r, string(want), rows(t, source, sqlstep.Query{
			SQL:    "SELECT ARRAY[:a, NULL, :b], :span::interval",
			Params: map[string]any{"a": a, "b": b, "span": fmt.Sprintf("%d months %d days %d microseconds", months, days, micros)},
		}))
	})
}

// A small LIMIT has rows read as text, and without it they are read in binary.
func TestPostgresBinaryRowsEqualTextRows(t *testing.T) {
	source := open(t, pgtest.Database(t, ""))
	const each = `SELECT n::numeric AS quern_row, NULL::date, DATE '2000-01-01' + :days, TIMESTAMP '2000-01-01' + :micros * INTERVAL '1 microsecond', :x::float8, 'é'::char(3)
		FROM (VALUES (1, :n), (2, '0.00'), (3, '-Infinity')) t(i, n) ORDER BY i DESC`
	rapid.Check(t, func(r *rapid.T) {
		params := map[string]any{
			"n":      rapid.StringMatching(`-?[0-9]{1,25}(\.[0-9]{1,25})?(e-?[0-9]{1,2})?`).Draw(r, "n"),
			"days":   rapid.Int64Range(-2e6, 2e9).Draw(r, "days"),
			"micros": rapid.Int64Range(-2e17, 9e18).Draw(r, "micros"),
			"x":      rapid.Float64Range(-1e300, 1e300).Draw(r, "x"),
		}
		require.Equal(r, query(t, source, sqlstep.Query{SQL: each + " LIMIT 9", Params: params}).Head(9),
			query(t, source, sqlstep.Query{SQL: each + "; -- end", Params: params}).Head(9))
	})
}

func intervalText(t require.TestingT, months, days, micros int64) string {
	builder := frame.NewBuilder([]frame.Column{{Type: frame.Interval}})
	builder.Column(0).Interval(months, days, micros)
	built, err := builder.Frame(false)
	require.NoError(t, err)
	return built.Text(0, 0)
}

func TestPostgresParametersActLikeLiterals(t *testing.T) {
	source := open(t, pgtest.Database(t, ""))
	params := map[string]any{
		"n": 2, "day": "2024-02-28", "none": nil, "rate": 2.0, "exact": json.Number("0.10000000000000000001"),
		"at": time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC),
	}
	for text, want := range map[string]string{
		`SELECT :day::date + :n, 1 / :rate, :exact, :at`:                        `[["2024-03-01",0.5,"0.10000000000000000001","2024-01-02T03:04:05Z"]]`,
		`SELECT 1 WHERE (:none IS NULL OR 1 = :none) AND current_date > :day`:   `[[1]]`,
		`SELECT (ARRAY[7,8,9])[1:n], ARRAY[:n] FROM (SELECT 1 AS n) t LIMIT :n`: `[[[7],[2]]]`,
		`SELECT ':n', $q$:n$q$, E'\':n' AS ":n" /* /* :x */ :y */ -- :z`:        `[[":n",":n","':n"]]`,
	} {
		assert.JSONEq(t, want, rows(t, source, sqlstep.Query{SQL: text, Params: params}), text)
	}
	assert.ErrorContains(t, failure(t, source, sql("SELECT :absent"), fault.SQLRejected), ":absent")
	assert.ErrorContains(t, failure(t, source, sql("SELECT $1"), fault.SQLRejected), ":name")
}
