package importer

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

func fromYAML[T any](t require.TestingT, text string) (value T) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func fixture(t require.TestingT, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func readAsJSON(document any, options Options) (Result, error) {
	text, err := json.Marshal(document)
	if err != nil {
		return Result{}, err
	}
	return Read(strings.NewReader(string(text)), options)
}

func metricNamed(t *testing.T, r Result, name string) domain.Metric {
	at := slices.IndexFunc(r.Knowledge.Metrics, func(m domain.Metric) bool { return m.Name == name })
	require.GreaterOrEqual(t, at, 0, "there is no metric %s; skipped: %v", name, r.Skipped)
	return r.Knowledge.Metrics[at]
}

// said joins the reasons given for an entry.
func said(findings []Finding, kind Kind, name string) (reasons string) {
	for _, finding := range findings {
		if finding.Entry == (Entry{kind, name}) {
			reasons += finding.Reason
		}
	}
	return reasons
}

func TestAnUnusableFileIsRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		" \n":                           "it is empty",
		`{"nodes": {"a": {`:             "breaks off",
		`{"nodes": {"a": nope}}`:        "not valid JSON",
		`{"results": []}`:               "neither a dbt manifest",
		"name: shop\nprofile: shop":     "neither a dbt manifest",
		"[1, 2]":                        "neither a dbt manifest",
		"a: [":                          "not valid YAML: line 1",
		"datasets:\n  - fields: many\n": "line 2: cannot unmarshal !!str `many` here",
	} {
		_, err := Read(strings.NewReader(text), Options{})
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestOnlyAManifestMayBeLarge(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	_, err := Read(strings.NewReader("datasets: "+strings.Repeat(megabyte, 9)), Options{})
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = Read(strings.NewReader(`{"macros": {"a": "`+strings.Repeat(megabyte, 10)+`"}}`), Options{})
	assert.ErrorIs(t, err, ErrTooLarge)

	r, err := Read(io.MultiReader(
		strings.NewReader("\uFEFF"+`{"macros": {`+strings.Repeat(`"a": "`+megabyte+`", `, 10)+`"b": 1}, `),
		strings.NewReader(`"nodes": {"n": {"resource_type": "seed", "name": "last", "description": "Found."}}}`)), Options{})
	require.NoError(t, err)
	assert.Equal(t, []domain.TableNote{{Name: "last", Description: "Found."}}, r.Knowledge.Tables)
}

func TestMergingKeepsWhatPeopleAddedAndChangesNothingTheSecondTime(t *testing.T) {
	r := importFlights(t, `{name: repeats, type: conversion}`)
	stored := fromYAML[domain.Knowledge](t, `
time_zone: Europe/Berlin
tables: [{name: dev.flights, columns: [{name: seats, description: All classes.}]}]
metrics:
  - {name: fares, table: flights, sql: sum(old), filter: paid, format: "$,.0f", synonyms: [income]}
  - {name: repeats, table: flights, sql: count(*)}`)
	merged := r.Merge(stored)

	assert.Equal(t, "Europe/Berlin", merged.Knowledge.TimeZone)
	assert.Equal(t, domain.Metric{
		Name: "fares", Table: "dev.flights", SQL: "sum(flights.fare)", Time: "flights.left_at", Format: "$,.0f", Synonyms: domain.WordsOf("income", "Takings"),
	}, metricNamed(t, merged, "fares"))
	assert.Len(t, merged.Knowledge.Tables[0].Columns, 2)
	assert.Equal(t, []Entry{{Table, "dev.flights"}, {Metric, "fares"}}, merged.Replaced)
	assert.Contains(t, said(merged.Skipped, Metric, "repeats"), "The stored metric of this name stays")
	assert.Equal(t, "sum(old)", stored.Metrics[0].SQL, "the stored knowledge is not written to")

	again := r.Merge(merged.Knowledge)
	assert.Equal(t, merged.Knowledge, again.Knowledge)
	assert.Empty(t, slices.Concat(again.Added, again.Replaced))
}

func TestCheckingSkipsWhatTheSourceLacksAndAllThatRestsOnIt(t *testing.T) {
	r := importShop(t, "")
	catalog := &sqlstep.Catalog{Tables: []sqlstep.Table{{Schema: "public", Name: "sale", SQLName: "sale"}}}
	for _, name := range []string{"gross", "tax", "day"} {
		catalog.Tables[0].Columns = append(catalog.Tables[0].Columns, sqlstep.Column{Name: name, SQLName: name})
	}
	source := Source{
		Model: metrics.NewModel(r.Knowledge, catalog, "postgres"), Calendar: period.At(time.Now(), time.UTC, 1),
		Try: func(trial metrics.Trial) (string, error) {
			return map[string]string{`dimension "size"`: "it does not run"}[trial.What], nil
		},
	}
	checked, err := r.Check(source)
	require.NoError(t, err)
	assert.Contains(t, said(checked.Skipped, Table, "public.person"), "not among those that may be read")
	assert.Contains(t, said(checked.Skipped, Key, "public.sale"), `no column "id"`)
	assert.Contains(t, said(checked.Skipped, Dimension, "size"), "does not run")
	assert.Contains(t, said(checked.Skipped, Metric, "sales_per_buyer"), "rests on sales_per_buyer_part_2")
	assert.Empty(t, checked.Knowledge.Joins)
	_, problems := metrics.NewModel(checked.Knowledge, catalog, "postgres").Trials(source.Calendar)
	assert.Empty(t, problems)
	metricNamed(t, checked, "sales")

	source.Try = func(metrics.Trial) (string, error) { return "", errors.New("the source is down") }
	_, err = r.Check(source)
	assert.ErrorContains(t, err, "down")
}

// damage replaces or removes one value somewhere in a document.
func damage(t *rapid.T, value any) any {
	if rapid.IntRange(0, 7).Draw(t, "stop") > 0 {
		switch value := value.(type) {
		case []any:
			if len(value) > 0 {
				i := rapid.IntRange(0, len(value)-1).Draw(t, "item")
				value[i] = damage(t, value[i])
				return value
			}
		case map[string]any:
			if len(value) > 0 {
				key := rapid.SampledFrom(slices.Sorted(maps.Keys(value))).Draw(t, "key")
				value[key] = damage(t, value[key])
				return value
			}
		}
	}
	return rapid.SampledFrom([]any{nil, "", " ", "-- x", "(", "a.", "sum(", "fares", "{{ Dimension() }}", 1, true, []any{}, []any{nil}, map[string]any{}}).Draw(t, "value")
}

func TestADamagedFileGivesAnErrorOrKnowledgeWhoseFormulasAreWhole(t *testing.T) {
	texts := []string{fixture(t, "shop.yaml"), fixture(t, "flights.yaml") + `
  - {name: a, type: derived, filter: {where_sql_template: "{{ Dimension('plane__age') }} = 'old'"},
     type_params: {expr: b / c, metrics: [{name: b}, {name: flights, alias: c, offset_window: {count: 1, granularity: week}}]}}
  - {name: b, type: cumulative, type_params: {cumulative_type_params: {metric: {name: fares}, grain_to_date: year}}}`}
	rapid.Check(t, func(t *rapid.T) {
		document := fromYAML[any](t, rapid.SampledFrom(texts).Draw(t, "file"))
		for range rapid.IntRange(1, 6).Draw(t, "damages") {
			document = damage(t, document)
		}
		r, err := readAsJSON(document, Options{})
		if err != nil {
			require.Empty(t, r.Format, "the knowledge is not valid: %v", err)
		}
		var earlier []string
		for _, metric := range r.Knowledge.Metrics {
			require.Subset(t, earlier, namesIn(metric.Formula))
			earlier = append(earlier, metric.Name)
		}
	})
}
