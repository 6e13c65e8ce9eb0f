package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
)

// importShop adds a metric, if one is given.
func importShop(t *testing.T, metric string) Result {
	text := fixture(t, "shop.yaml")
	if metric != "" {
		text += "      - " + metric
	}
	r, err := Read(strings.NewReader(text), Options{Engine: "postgres"})
	require.NoError(t, err)
	return r
}

func TestAnOssieModelBecomesKnowledge(t *testing.T) {
	r := importShop(t, "")
	assert.Equal(t, fromYAML[domain.Knowledge](t, `
description: "A small shop.\nAmounts are in euros."
suggestions: ["What were sales last month?"]
tables:
  - {name: public.sale, description: "One row for each sale.\nAlso called: receipts.", columns: [{name: gross, description: With tax.}], primary_key: [id]}
  - {name: public.person, primary_key: [id]}
joins: [{left: public.sale, right: public.person, on: sale.person_id = person.id, cardinality: many_to_one, preferred: true}]
metrics:
  - {name: sales, description: All that was paid., table: public.sale, sql: SUM(sale.gross), time: sale.day, synonyms: [takings]}
  - {name: sales_per_buyer_part_1, table: public.sale, sql: SUM((sale.gross - sale.tax)), time: sale.day, hidden: true}
  - {name: sales_per_buyer_part_2, table: public.person, sql: COUNT(person.id), hidden: true}
  - {name: sales_per_buyer, formula: "sales_per_buyer_part_1 / nullif(sales_per_buyer_part_2, 0)", keep_nulls: true}
dimensions:
  - {name: sold_on, table: public.sale, sql: sale.day}
  - {name: size, table: public.sale, sql: "CASE WHEN gross > 200 THEN 'large' ELSE 'small' END", synonyms: [bracket]}
  - {name: town, table: public.person, sql: person.city}`), r.Knowledge)
	assert.Contains(t, said(r.Skipped, Table, "recent"), "make a view")
	assert.Contains(t, said(r.Skipped, Dimension, "buyers.initial"), "only in TABLEAU")
	assert.Contains(t, said(r.Notes, Metric, "sales_per_buyer"), "give sales_per_buyer_part_2 a time")
}

func TestTheOssieThatDBTWritesIsNoted(t *testing.T) {
	r, err := Read(strings.NewReader(`{"semantic_model": [{"name": "semantic_model", "datasets": [{"name": "a", "source": "a"}]}]}`), Options{})
	require.NoError(t, err)
	assert.Contains(t, said(r.Notes, File, "semantic_model"), "manifest.json")
}

func TestAModelMayBeAtTheTopOrInJSON(t *testing.T) {
	model := fromYAML[map[string]any](t, fixture(t, "shop.yaml"))["semantic_model"].([]any)[0]
	for _, document := range []any{model, map[string]any{"semantic_model": model}} {
		r, err := readAsJSON(document, Options{Engine: "postgres"})
		require.NoError(t, err)
		assert.Equal(t, importShop(t, ""), r)
	}
}

func TestAnOssieMetricIsOnTheFinestDatasetThatItReads(t *testing.T) {
	for expression, want := range map[string]string{
		`"SUM(CASE WHEN town = 'Oslo' THEN amount END)"`:                       "SUM(CASE WHEN public.person.city = 'Oslo' THEN sale.gross END)",
		`"round(avg(amount) filter (where amount > 0) / count(*), 2)"`:         "round(avg(sale.gross) filter (where sale.gross > 0) / count(*), 2)",
		`"percentile_cont(0.9) within group (order by purchases.gross desc)"`:  "percentile_cont(0.9) within group (order by sale.gross desc)",
		`{dialects: [{dialect: SNOWFLAKE, expression: "MAX(purchases.tax)"}]}`: "MAX(sale.tax)",
	} {
		metric := metricNamed(t, importShop(t, "{name: m, expression: "+expression+"}"), "m")
		assert.Equal(t, [2]string{"public.sale", want}, [2]string{metric.Table, metric.SQL})
	}
	assert.Equal(t, "sales * 0.19", metricNamed(t, importShop(t, "{name: m, expression: sales * 0.19}"), "m").Formula)
}

func TestAnOssieMetricInDoubtIsSkipped(t *testing.T) {
	for keys, reason := range map[string]string{
		`expression: "COUNT(*)"`:                                                                 "which dataset",
		`expression: "SUM(recent.gross)"`:                                                        "rests on recent",
		`expression: "SUM(purchases.gross) OVER ()"`:                                             "window function",
		`expression: "round(SUM(purchases.gross) / COUNT(buyers.id))"`:                           `uses "round"`,
		`expression: "purchases.gross"`:                                                          "outside any aggregate",
		`expression: "MAX(buyers.initial)"`:                                                      "only in TABLEAU",
		`expression: "SUM((SELECT 1))"`:                                                          "subquery",
		`expression: "SUM(purchases.gross)", filter: paid`:                                       `key "filter"`,
		`expression: {dialects: [{dialect: SNOWFLAKE, expression: "SUM(purchases.gross / 2)"}]}`: "only in SNOWFLAKE",
	} {
		assert.Contains(t, said(importShop(t, fmt.Sprintf("{name: m, %s}", keys)).Skipped, Metric, "m"), reason, keys)
	}
}

func TestDatasetsOfOneTableAreToldApart(t *testing.T) {
	r, err := Read(strings.NewReader(`
datasets:
  - {name: trips, source: trips, metrics: [{name: trips, expression: count(*)}]}
  - {name: starts, source: places, fields: [{name: city, expression: '"the city"'}]}
  - {name: ends, source: places, fields: [{name: city, expression: '"the city"'}]}
relationships:
  - {from: trips, to: starts, from_columns: [start_id], to_columns: [id]}
  - {from: trips, to: ends, from_columns: [end_id], to_columns: [id]}
metrics:
  - {name: climb, expression: sum(trips.riders * ends.height)}
  - {name: goals, expression: count(distinct ends.city)}`), Options{Engine: "mysql"})
	require.NoError(t, err)
	assert.Equal(t, []domain.Dimension{
		{Name: "starts_city", Table: "places", SQL: "places.`the city`", Via: "trips.start_id"},
		{Name: "ends_city", Table: "places", SQL: "places.`the city`", Via: "trips.end_id"},
	}, r.Knowledge.Dimensions)
	assert.Equal(t, []domain.Metric{{Name: "trips", Table: "trips", SQL: "count(*)"}}, r.Knowledge.Metrics)
	assert.Contains(t, said(r.Skipped, Metric, "climb"), "just one way")
	assert.Contains(t, said(r.Skipped, Metric, "goals"), "several datasets of its table")
}
