package importer

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
)

// `make test-dbt` compares the numbers with MetricFlow's. These tests hold the definitions, and what it cannot show.

func importFlights(t *testing.T, metrics ...string) Result {
	return importFlightsFor(t, Options{}, metrics...)
}

func importFlightsFor(t *testing.T, options Options, metrics ...string) Result {
	text := fixture(t, "flights.yaml")
	for _, metric := range metrics {
		text += "  - " + metric + "\n"
	}
	r, err := readAsJSON(fromYAML[any](t, text), options)
	require.NoError(t, err)
	return r
}

func filtered(measure, template string) string {
	return fmt.Sprintf(`{name: m, type: simple, type_params: {measure: {name: %s}}, filter: {where_filters: [{where_sql_template: %q}]}}`, measure, template)
}

func derived(expr, inputs string) string {
	return fmt.Sprintf(`{name: m, type: derived, type_params: {expr: %q, metrics: [%s]}}`, expr, inputs)
}

func cumulative(params string) string {
	return `{name: m, type: cumulative, type_params: {cumulative_type_params: {` + params + `}}}`
}

func TestTablesKeysAndJoinsComeFromModelsTestsAndEntities(t *testing.T) {
	r := importFlightsFor(t, Options{Schemas: map[string]string{"dev": "air"}})
	want := fromYAML[domain.Knowledge](t, `
tables:
  - {name: air.flights, description: One for each take-off., columns: [{name: fare, description: In euros.}], primary_key: [id]}
  - {name: air.airports, primary_key: [code]}
  - {name: air.makers, primary_key: [code]}
  - {name: 'air."Plane Fleet"', primary_key: [id]}
  - {name: air.crews, primary_key: [badge]}
joins:
  - {left: air.flights, right: 'air."Plane Fleet"', on: 'flights.plane_id = "Plane Fleet".id', cardinality: many_to_one, preferred: true}
  - {left: air.flights, right: air.airports, on: flights.origin_code = airports.code, cardinality: many_to_one, preferred: true}
  - {left: air.flights, right: air.airports, on: flights.destination_code = airports.code, cardinality: many_to_one, preferred: true}
  - {left: 'air."Plane Fleet"', right: air.makers, on: 'lower("Plane Fleet".maker) = makers.code', cardinality: many_to_one, preferred: true}
  - {left: raw.shift_log, right: air.crews, on: shift_log.crew_name = crews.name}
  - {left: air.crews, right: 'air."Plane Fleet"', on: 'crews.plane_id = "Plane Fleet".id', cardinality: many_to_one}`)
	assert.Equal(t, want.Tables, r.Knowledge.Tables)
	assert.Equal(t, want.Joins, r.Knowledge.Joins)
	for entry, reason := range map[Entry]string{
		{Table, "legs"}:                      "ephemeral",
		{Key, "unique_when_active"}:          "only of the rows where active",
		{Join, "flights to pilots by pilot"}: "versions of a row",
		{Dimension, "pilots.rank"}:           "versions of a row",
		{Measure, "booked_fuel"}:             "No metric",
		{SavedQuery, "daily"}:                "not imported",
		{Metric, "old_fares"}:                "disabled",
	} {
		assert.Contains(t, said(r.Skipped, entry.Kind, entry.Name), reason, entry)
	}
}

func TestDimensionsGetNamesOfTheirOwnAndOneForEachRole(t *testing.T) {
	want := fromYAML[[]domain.Dimension](t, `
- {name: destination_city, table: dev.airports, sql: airports.city, via: dev.flights.destination_code}
- {name: left_at, table: dev.flights, sql: CAST(flights.left_at AS date)}
- {name: booked_in, table: dev.flights, sql: "CAST(date_trunc('month', flights.booked_in) AS date)"}
- {name: is_full, table: dev.flights, sql: seats = sold, synonyms: [Sold out]}
- {name: flight_kind, table: dev.flights, sql: flights.kind}
- {name: country, table: dev.makers, sql: makers.country}
- {name: origin_city, table: dev.airports, sql: airports.city, via: dev.flights.origin_code}
- {name: plane_kind, table: 'dev."Plane Fleet"', sql: '"Plane Fleet".kind'}
- {name: age, table: 'dev."Plane Fleet"', sql: "case when extract(year from built) < 2000 then 'old' else 'new' end"}`)
	assert.Equal(t, want, importFlights(t).Knowledge.Dimensions)
}

func TestAFilterFindsItsFieldsAsDBTDoes(t *testing.T) {
	for template, want := range map[string]string{
		"{{ Dimension('flight__kind') }} = 'x'\n":                               "flights.kind = 'x'",
		"{{Dimension(\"plane__kind\")}} = 'x' -- why":                           `dev."Plane Fleet".kind = 'x'`,
		"not {{ Dimension('flight__is_full') }}":                                "not (seats = sold)",
		"{{ Dimension('plane__maker__country') }} is null":                      "dev.makers.country is null",
		"{{ Dimension('maker__country', entity_path=['plane']) }} in ('a')":     "dev.makers.country in ('a')",
		"{{ Entity('plane') }} > 3":                                             "flights.plane_id > 3",
		"{{ Dimension('flight__left_at') }} <= date '2024-01-31'":               "date_trunc('day', flights.left_at) <= date '2024-01-31'",
		"{{ TimeDimension('metric_time', 'week') }} < current_date":             "date_trunc('week', flights.left_at) < current_date",
		"{{ Dimension('flight__left_at__year') }} > now() - interval '2' year":  "date_trunc('year', flights.left_at) > now() - interval '2' year",
		"{{ Dimension('metric_time').grain('month') }} is not distinct from ''": "date_trunc('month', flights.left_at) is not distinct from ''",
		"{{ Dimension('plane__age') }} = 'new'": `CASE WHEN dev."Plane Fleet".id IS NOT NULL THEN ` +
			`case when extract(year from dev."Plane Fleet".built) < 2000 then 'old' else 'new' end END = 'new'`,
	} {
		assert.Equal(t, want, metricNamed(t, importFlights(t, filtered("one", template)), "m").Filter, template)
	}
}

func TestBothShapesOfAMetricGiveOneDefinition(t *testing.T) {
	r := importFlights(t,
		`{name: by_measure, type: simple, type_params: {expr: ignored, measure: {name: fare, fill_nulls_with: 0}}}`,
		`{name: fare, type: simple, type_params: {fill_nulls_with: 0, is_private: true, metric_aggregation_params: {semantic_model: flights, agg: sum}}}`)
	for _, name := range []string{"by_measure", "fare"} {
		assert.Equal(t, domain.Metric{Name: name, Formula: "coalesce(" + name + "_or_null, 0)", KeepNulls: true, Hidden: name == "fare"}, metricNamed(t, r, name))
		assert.Equal(t, domain.Metric{Name: name + "_or_null", Table: "dev.flights", SQL: "sum(flights.fare)", Time: "flights.left_at", Hidden: true},
			metricNamed(t, r, name+"_or_null"))
	}
}

func TestAFormulasFiltersAndOffsetsBecomeHiddenMetrics(t *testing.T) {
	r := importFlights(t, `{name: m, type: derived, filter: {where_sql_template: "{{ Dimension('flight__kind') }} = 'a' or false"}, type_params: {
      expr: "ifnull(NOW, 0) - then_::float / cast(2 + then_ as double precision)", metrics: [
      {name: fares, alias: now, filter: {where_sql_template: "{{ Entity('plane') }} = 1"}},
      {name: flights, alias: then_, offset_window: {count: 2, granularity: weeks}}]}}`)
	assert.Equal(t, fromYAML[[]domain.Metric](t, `
- {name: m_now, table: dev.flights, sql: sum(flights.fare), time: flights.left_at, filter: "flights.plane_id = 1 AND (flights.kind = 'a' or false)", hidden: true}
- {name: m_then_, table: dev.flights, sql: count(*), time: flights.left_at, filter: "flights.kind = 'a' or false", hidden: true, keep_nulls: true}
- {name: m_then__2, formula: m_then_, offset: 2 weeks, hidden: true}
- {name: m, formula: "coalesce(m_now, 0) - m_then__2 / (2 + m_then__2)", keep_nulls: true}`), r.Knowledge.Metrics[3:])
}

func TestAMetricThatCanGiveAnotherNumberSaysSoInItsDescription(t *testing.T) {
	for metric, difference := range map[string]string{
		cumulative("metric: {name: fares}"): "dbt gives that of the first day",
		cumulative("metric: {name: fares}, period_agg: last, window: {count: 1, granularity: year}"): "whole months",
		derived("fares / flights", "{name: fares}, {name: flights}"):                                 "drops the fraction",
		derived("fares", "{name: fares, offset_window: {count: 1, granularity: month}}"):             "each earlier day counts once",
		derived("2 * fuel", "{name: fuel}"):                                                          "dbt applies them before",
		derived("1.0 * fares / flights", "{name: fares}, {name: flights}"):                           "",
		cumulative("metric: {name: fares}, period_agg: last, grain_to_date: year"):                   "",
	} {
		r := importFlights(t, metric)
		description := metricNamed(t, r, "m").Description
		assert.Contains(t, description, difference, metric)
		assert.Equal(t, difference == "", description == "", metric)
		assert.Equal(t, description, said(r.Notes, Metric, "m"), metric)
	}
}

func TestAMetricThatWouldMeanSomethingElseIsSkipped(t *testing.T) {
	const byTime = `filter: {where_sql_template: "{{ TimeDimension('metric_time') }} > '2024-01-01'"}`
	for metric, reason := range map[string]string{
		`{name: m, type: conversion}`:                                                              "conversion",
		`{name: m, calculation_method: sum}`:                                                       "since 1.6",
		filtered("one", "{{ Metric('fares', ['plane']) }} > 1"):                                    "another metric",
		filtered("one", "{{ Dimension('origin__city') }} = 'a'"):                                   "one of several ways",
		filtered("one", "{{ Dimension('pilot__rank') }} = 'a'"):                                    "0 of those",
		filtered("one", "{{ var('x') }}"):                                                          "var('x')",
		filtered("one", "{% if x %} true {% endif %}"):                                             "Jinja",
		filtered("one", "fare > 1"):                                                                "outside a template",
		filtered("one", "{{ TimeDimension('metric_time', 'q') }}"):                                 "custom granularity",
		filtered("fuel", "{{ Entity('plane') }} = 1"):                                              "balance with a filter",
		filtered("booked_fuel", "true"):                                                            "one time for both",
		filtered("nothing", "true"):                                                                "measure nothing",
		derived("round(fares, 2)", "{name: fares}"):                                                `uses "round"`,
		derived("case when fares > 0 then 1 end", "{name: fares}"):                                 `uses "case"`,
		derived("cast(fares as numeric(9, 2))", "{name: fares}"):                                   "rounds",
		derived("m + 1", "{name: m}"):                                                              "back to itself",
		derived("a", "{name: old_fares, alias: a}"):                                                "old_fares",
		derived("fares", "{name: fares, offset_to_grain: month}"):                                  "offset_to_grain",
		derived("fares", "{name: fares, offset_window: {count: 1, granularity: hour}}"):            "1 hour",
		derived("fares", "{name: fares, offset_window: {count: 1, granularity: day}, "+byTime+"}"): "its own time",
		cumulative("metric: {name: fares, " + byTime + "}"):                                        "its own time",
		cumulative("metric: {name: fares}, period_agg: average"):                                   "period_agg",
		cumulative("metric: {name: fuel}"):                                                         "accumulates a balance",
	} {
		r := importFlights(t, metric, `{name: over_m, type: ratio, type_params: {numerator: {name: m}, denominator: {name: fares}}}`)
		assert.Contains(t, said(r.Skipped, Metric, "m"), reason, metric)
		assert.NotEmpty(t, said(r.Skipped, Metric, "over_m"), metric)
		assert.Len(t, r.Knowledge.Metrics, 3, metric)
	}
}

func TestAPercentileIsExactOrSkipped(t *testing.T) {
	const median = `{name: m, type: simple, type_params: {expr: fare, metric_aggregation_params: {semantic_model: flights, agg: median}}}`
	assert.Equal(t, "percentile_cont(0.5) WITHIN GROUP (ORDER BY flights.fare)", metricNamed(t, importFlights(t, median), "m").SQL)
	r := importFlightsFor(t, Options{Engine: "mysql"}, median)
	assert.Contains(t, said(r.Skipped, Metric, "m"), "mysql has no exact aggregate")
	assert.Contains(t, said(r.Notes, File, "manifest"), "built for postgres")
}

func TestAShortcutThatDBTWouldNotTakeIsNoted(t *testing.T) {
	manifest := fromYAML[map[string]any](t, fixture(t, "flights.yaml")+"  - "+filtered("one", "{{ Dimension('plane__maker__country') }} = 'a'"))
	nodes := manifest["nodes"].(map[string]any)
	nodes["model.air.makers"] = fromYAML[any](t, `{unique_id: model.air.makers, resource_type: model, name: makers, schema: dev}`)
	nodes["test.air.6"] = fromYAML[any](t, `{resource_type: test, attached_node: model.air.flights, depends_on: {nodes: [model.air.makers, model.air.flights]},
  test_metadata: {name: relationships, kwargs: {column_name: sponsor, to: "ref('makers')", field: code}}}`)
	r, err := readAsJSON(manifest, Options{})
	require.NoError(t, err)
	assert.Contains(t, said(r.Notes, Join, "dev.flights (sponsor) to dev.makers (code)"), "dbt goes through planes")
	assert.Contains(t, said(r.Skipped, Metric, "m"), "one of several ways")
}
