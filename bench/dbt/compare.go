package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

// result is how one query went. Each pair has Quern's median seconds, then MetricFlow's.
type result struct {
	name, sql        string
	rows             int
	difference       error
	writing, running [2]float64
}

func describe(q domain.Query) string {
	name := strings.Join(q.Metrics, ", ")
	if len(q.By) > 0 {
		name += " by " + strings.Join(q.By, ", ")
	}
	if len(q.Where) > 0 {
		name += ", filtered"
	}
	if q.From != "" {
		name += ", from " + q.From
	}
	return name
}

// compile starts from the definitions and the catalog, as each of Quern's queries does.
func (w *warehouse) compile(knowledge domain.Knowledge, q domain.Query) (metrics.Statement, error) {
	return metrics.NewModel(knowledge, w.catalog, w.source.Engine()).Compile(q, metrics.Options{Calendar: period.At(time.Now(), time.UTC, 1)})
}

// fetch runs either side's SQL in the same way.
func (w *warehouse) fetch(ctx context.Context, sql string, values domain.Values) (*frame.Frame, error) {
	return w.source.Query(ctx, sqlstep.Query{SQL: sql, Params: values, MaxRows: 100_000, Timeout: 10 * time.Minute})
}

// compare checks the numbers from each shape of manifest, and times the first.
func (w *warehouse) compare(ctx context.Context, q domain.Query, theirs written, shapes []domain.Knowledge, rounds int) (r result, err error) {
	table, err := w.fetch(ctx, theirs.SQL, nil)
	if err != nil {
		return r, fmt.Errorf("run MetricFlow's SQL: %w", err)
	}
	wanted := numbersOf(table, theirs.columns, len(q.By))
	r = result{name: describe(q), rows: len(wanted)}
	var ours metrics.Statement
	for _, knowledge := range slices.Backward(shapes) {
		if ours, err = w.compile(knowledge, q); err != nil {
			return r, fmt.Errorf("compile: %w", err)
		}
		if table, err = w.fetch(ctx, ours.SQL, ours.Values); err != nil {
			return r, fmt.Errorf("run Quern's SQL: %w", err)
		}
		if difference := wanted.differenceFrom(numbersOf(table, slices.Concat(q.By, q.Metrics), len(q.By))); difference != nil {
			r.difference = difference
		}
	}
	r.sql = ours.SQL

	const compilations = 25
	writing, err := race(compilations, func() error { _, err := w.compile(shapes[0], q); return err })
	if err != nil {
		return r, err
	}
	running, err := race(rounds,
		func() error { _, err := w.fetch(ctx, ours.SQL, ours.Values); return err },
		func() error { _, err := w.fetch(ctx, theirs.SQL, nil); return err })
	if err != nil {
		return r, err
	}
	r.writing, r.running = [2]float64{writing[0], theirs.Seconds}, [2]float64(running)
	return r, nil
}

// race gives the median seconds of each piece of work. They take turns at going first.
func race(rounds int, works ...func() error) (medians []float64, err error) {
	seconds := make([][]float64, len(works))
	for round := range rounds {
		for turn := range works {
			i, started := (round+turn)%len(works), time.Now()
			if err := works[i](); err != nil {
				return nil, err
			}
			seconds[i] = append(seconds[i], time.Since(started).Seconds())
		}
	}
	for _, samples := range seconds {
		medians = append(medians, median(samples))
	}
	return medians, nil
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// numbers are a table's metrics by its groups, with NaN for null. A row with no number at all is left out.
type numbers map[string][]float64

func numbersOf(table *frame.Frame, columns []string, groups int) numbers {
	all := numbers{}
	for row := range table.NumRows() {
		var key []string
		var values []float64
		for i, name := range columns {
			column := table.Index(name)
			moment, isTime := table.Time(row, column)
			value, isNumber := table.Float(row, column)
			switch {
			case i >= groups && isNumber:
				values = append(values, value)
			case i >= groups:
				values = append(values, math.NaN())
			case isTime:
				key = append(key, moment.Format(time.DateTime))
			default:
				key = append(key, fmt.Sprint(table.Value(row, column)))
			}
		}
		if slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) }) {
			group := strings.Join(key, ", ")
			all[group] = append(all[group], values...) // A repeated group then differs.
		}
	}
	return all
}

func (theirs numbers) differenceFrom(ours numbers) error {
	if len(theirs) == 0 {
		return errors.New("MetricFlow has no numbers, so the query shows nothing")
	}
	isSame := func(a, b float64) bool { return math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-9*math.Abs(a) }
	for _, group := range slices.Concat(slices.Sorted(maps.Keys(theirs)), slices.Sorted(maps.Keys(ours))) {
		if !slices.EqualFunc(theirs[group], ours[group], isSame) {
			return fmt.Errorf("for (%s) Quern has %v and MetricFlow %v", group, ours[group], theirs[group])
		}
	}
	return nil
}
