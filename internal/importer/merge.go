package importer

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"quern/internal/domain"
)

// Merge lays what was imported over stored knowledge. An entry replaces the one of its name, but for what only a person
// can have added to that, such as a metric's format. Nothing is removed.
func (r Result) Merge(stored domain.Knowledge) Result {
	imported := r.Knowledge
	r.Knowledge = stored
	k := &r.Knowledge
	k.Description = cmp.Or(stored.Description, imported.Description)
	k.Suggestions = union(stored.Suggestions, imported.Suggestions)
	k.Tables = overlay(&r, Table, stored.Tables, imported.Tables, func(t domain.TableNote) string { return t.Name }, mergeTable)
	k.Joins = overlay(&r, Join, stored.Joins, imported.Joins, joinName, mergeJoin)
	k.Dimensions = overlay(&r, Dimension, stored.Dimensions, imported.Dimensions, func(d domain.Dimension) string { return d.Name }, mergeDimension)
	k.Metrics = overlay(&r, Metric, stored.Metrics, imported.Metrics, func(m domain.Metric) string { return m.Name }, mergeMetric)

	r.Skipped = slices.Clone(r.Skipped)
	for i, skipped := range r.Skipped {
		isNamed := func(m domain.Metric) bool { return strings.EqualFold(m.Name, skipped.Name) }
		if skipped.Kind == Metric && slices.ContainsFunc(stored.Metrics, isNamed) && !slices.ContainsFunc(imported.Metrics, isNamed) {
			r.Skipped[i].Reason += " The stored metric of this name stays as it is."
		}
	}
	return r
}

func overlay[T any](r *Result, kind Kind, stored, imported []T, nameOf func(T) string, merge func(stored, imported T) T) []T {
	all := slices.Clone(stored)
	at := map[string]int{}
	for i, entry := range stored {
		at[strings.ToLower(nameOf(entry))] = i
	}
	for _, entry := range imported {
		i, exists := at[strings.ToLower(nameOf(entry))]
		if !exists {
			all, r.Added = append(all, entry), append(r.Added, Entry{kind, nameOf(entry)})
			continue
		}
		if merged := merge(all[i], entry); !reflect.DeepEqual(merged, all[i]) {
			all[i], r.Replaced = merged, append(r.Replaced, Entry{kind, nameOf(entry)})
		}
	}
	return all
}

func union(first, second []string) []string {
	all := slices.Clone(first)
	for _, item := range second {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func joinName(j domain.Join) string { return fmt.Sprintf("%s to %s on %s", j.Left, j.Right, j.On) }

func mergeTable(stored, imported domain.TableNote) domain.TableNote {
	stored.Description = cmp.Or(imported.Description, stored.Description)
	if len(imported.PrimaryKey) > 0 {
		stored.PrimaryKey = imported.PrimaryKey
	}
	stored.Columns = overlay(&Result{}, Table, stored.Columns, imported.Columns, func(c domain.ColumnNote) string { return c.Name },
		func(_, imported domain.ColumnNote) domain.ColumnNote { return imported })
	return stored
}

func mergeJoin(stored, imported domain.Join) domain.Join {
	imported.Cardinality = cmp.Or(imported.Cardinality, stored.Cardinality)
	imported.Preferred = imported.Preferred || stored.Preferred
	return imported
}

func mergeDimension(stored, imported domain.Dimension) domain.Dimension {
	imported.Description = cmp.Or(imported.Description, stored.Description)
	imported.Synonyms = domain.WordsOf(union(stored.Synonyms.List(), imported.Synonyms.List())...)
	return imported
}

func mergeMetric(stored, imported domain.Metric) domain.Metric {
	imported.Format = stored.Format
	imported.Synonyms = domain.WordsOf(union(stored.Synonyms.List(), imported.Synonyms.List())...)
	if imported.Table != "" && imported.Table == stored.Table {
		imported.Time = cmp.Or(imported.Time, stored.Time)
	}
	return imported
}
