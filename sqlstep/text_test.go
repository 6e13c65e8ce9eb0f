package sqlstep_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/sqlstep"
)

func TestParameters(t *testing.T) {
	for engine, cases := range map[string]map[string]string{
		"postgres": {
			"SELECT :a::int, b::text, ':x', $$:x$$ /* :x */ FROM t WHERE c=:b AND:c LIMIT :a":  "a b c",
			"SELECT a[1:n], a[lo:hi], a[lo :hi], a[:n], a[f(x):n], a[first:last], a[t.key :n]": "",
			"SELECT a[:lo + 1: :hi], a[1 + :i], ARRAY[:j, :k], a[CASE WHEN :l THEN :m END]":    "hi i j k l m",
			"SELECT JSON_OBJECT('k':v, 'l' :w, k :x, 'm': :a), f(n := :b), f(n:=c)":            "a b",
			"SELECT DISTINCT ON (x) :a, lambda, :b FROM t WHERE lambda LIKE :c":                "a b c",
		},
		"duckdb": {
			"SELECT list_transform(l, lambda n:n * :a), list_reduce(l, lambda x, y :x + y), list_filter(l, lambda n: :b)": "a b",
			`SELECT {'k':v, k :w, "q":x, n: {m:y}, p: :a}, MAP {1:z}, [:b, :c], l[::2], l[1:n:step]`:                      "a b c",
			"SELECT list_reduce(l, lambda first, next:first + next), list_filter(l, lambda value :value > :a), key:k":     "a",
			"SELECT total:sum(x) FROM o:orders": "",
		},
		"mysql": {"SELECT `a:x`, \"\\\":x\", n DIV :a FROM t WHERE s RLIKE :b # :x": "a b"},
		"trino": {"SELECT JSON_OBJECT('k':v), JSON_OBJECT(KEY :a VALUE :b), m[:c || 'x']": "a b"},
	} {
		for text, want := range cases {
			assert.Equal(t, want, strings.Join(sqlstep.Parameters(engine, text), " "), text)
		}
	}
}

func TestTablesNamed(t *testing.T) {
	for engine, cases := range map[string]map[string]string{
		"postgres": {
			`SELECT x, y FROM a, shop."B b" AS b JOIN ONLY c ON c.x = b.x, d WHERE z IN (SELECT n FROM e) ORDER BY x, y`:     "a|B b|c|d|e",
			"SELECT extract(year FROM at), trim(both 'x' FROM s), p IS DISTINCT FROM q, t.from, 'FROM x' FROM t -- JOIN y":   "t",
			"WITH a AS (SELECT * FROM a), w(n, m) AS MATERIALIZED (TABLE b) SELECT n, m FROM a, w, public.w":                 "a|b|w",
			"WITH RECURSIVE r AS (SELECT 1 UNION SELECT n FROM r) SELECT * FROM r, (WITH v AS (SELECT 1) TABLE v) s, u":      "u",
			"SELECT * FROM (a JOIN b USING (x, y)), generate_series(1, n) g, LATERAL (SELECT p, q FROM c) s, (VALUES (k)) v": "a|b|c",
			"SELECT * FROM unnest(ARRAY[p, q]) WITH ORDINALITY u(n, i), a UNION SELECT x, y FROM b":                          "a|b",
		},
		"duckdb": {
			"FROM a SELECT x, y": "a", "PIVOT a ON x, y USING sum(z), max(w)": "a", "SUMMARIZE a": "a", "FROM o:orders, 都市": "orders|都市",
			"WITH w AS (FROM a) PIVOT w ON x": "a", "FROM (UNPIVOT a ON x, y), b PIVOT (sum(z) FOR k IN (p, q)), c": "a|b|c",
		},
		"mysql": {"SELECT 1 FROM `shop`.`order` o USE INDEX (i, j) STRAIGHT_JOIN b WHERE s = \"FROM x\" UNION SELECT 1 FROM DUAL": "order|b"},
		"trino": {"SELECT * FROM tpch.tiny.nation CROSS JOIN UNNEST(l) AS t(x)": "nation"},
	} {
		for text, want := range cases {
			assert.Equal(t, want, strings.Join(sqlstep.TablesNamed(engine, text), "|"), text)
		}
	}
}
