package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
)

// Source is where imported knowledge is tried.
type Source struct {
	// Model has the imported definitions, and any that they are to be merged with.
	Model    *metrics.Model
	Calendar period.Calendar
	// Try gives what is wrong with a definition, if anything is. Its error is a failure of the source itself.
	Try func(metrics.Trial) (problem string, err error)
}

var errNotInSource = errors.New("is not among those that may be read in the source; if its schema has another name there, rename it with schemas")

// Check skips all that does not run on the source, so that the rest can be saved. It comes before Merge.
func (r Result) Check(source Source) (Result, error) {
	problems := map[Entry]error{}
	for _, name := range tablesOf(r.Knowledge) {
		if _, err := source.Model.DimensionTrial(domain.Dimension{Name: "one", Table: name, SQL: "1"}); err != nil {
			problems[Entry{Table, name}] = fmt.Errorf("table %s %w", name, errNotInSource)
		}
	}
	for _, note := range r.Knowledge.Tables {
		problems[Entry{Key, note.Name}] = source.Model.CheckKey(note)
	}
	var failure error
	run := func(trial metrics.Trial, uncompiled error) error {
		if uncompiled != nil || failure != nil {
			return uncompiled
		}
		var problem string
		if problem, failure = source.Try(trial); problem != "" {
			return errors.New(problem)
		}
		return nil
	}
	for _, dimension := range r.Knowledge.Dimensions {
		problems[Entry{Dimension, dimension.Name}] = cmp.Or(problems[Entry{Table, dimension.Table}], run(source.Model.DimensionTrial(dimension)))
	}
	for _, metric := range r.Knowledge.Metrics {
		problems[Entry{Metric, metric.Name}] = cmp.Or(problems[Entry{Table, metric.Table}], run(source.Model.MetricTrial(metric.Name, source.Calendar)))
	}
	return r.without(problems), failure
}

func tablesOf(k domain.Knowledge) (names []string) {
	for _, note := range k.Tables {
		names = append(names, note.Name)
	}
	for _, join := range k.Joins {
		names = append(names, join.Left, join.Right)
	}
	for _, dimension := range k.Dimensions {
		names = append(names, dimension.Table)
	}
	for _, metric := range k.Metrics {
		if metric.Table != "" {
			names = append(names, metric.Table)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// without moves tables, keys, dimensions and metrics from the knowledge to Skipped. With them go the joins of such a
// table, and the formulas over such a metric.
func (r Result) without(problems map[Entry]error) Result {
	r.Skipped = slices.Clone(r.Skipped)
	fails := func(kind Kind, name string) bool {
		problem := problems[Entry{kind, name}]
		if problem != nil {
			r.skip(kind, name, problem)
		}
		return problem != nil
	}
	k := &r.Knowledge
	k.Tables = slices.DeleteFunc(slices.Clone(k.Tables), func(t domain.TableNote) bool { return fails(Table, t.Name) })
	for i, t := range k.Tables {
		if fails(Key, t.Name) {
			k.Tables[i].PrimaryKey = nil
		}
	}
	k.Joins = slices.DeleteFunc(slices.Clone(k.Joins), func(j domain.Join) bool {
		problem := cmp.Or(problems[Entry{Table, j.Left}], problems[Entry{Table, j.Right}])
		if problem != nil {
			r.skip(Join, joinName(j), problem)
		}
		return problem != nil
	})
	k.Dimensions = slices.DeleteFunc(slices.Clone(k.Dimensions), func(d domain.Dimension) bool { return fails(Dimension, d.Name) })

	gone := map[string]bool{}
	var kept []domain.Metric
	for _, metric := range k.Metrics { // A formula comes after its parts.
		parts := namesIn(metric.Formula)
		lost := slices.IndexFunc(parts, func(part string) bool { return gone[part] })
		switch {
		case lost >= 0:
			gone[metric.Name] = true
			r.skip(Metric, metric.Name, errRestsOn(parts[lost]))
		case fails(Metric, metric.Name):
			gone[metric.Name] = true
		default:
			kept = append(kept, metric)
		}
	}
	k.Metrics = kept
	r.Notes = slices.DeleteFunc(slices.Clone(r.Notes), func(note Finding) bool { return note.Kind == Metric && gone[note.Name] })
	return r
}

func errRestsOn(part string) error { return fmt.Errorf("it rests on %.80s, which was skipped", part) }
