// Package metrics compiles a source's definitions and a query into one SQL statement. It reads no rows.
//
// Each metric is aggregated over the rows of its own table, in a scan. Joins to at most one row are plain left joins. What
// lies across any other join is reduced to its distinct groups first, or tested with EXISTS, so that no row is counted
// twice. The scans are then combined by their groups, and formulas are worked out last.
package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/sqlstep"
)

// Model is a source's definitions, set against what one role may read of it. It is safe for concurrent use.
type Model struct {
	dialect    dialect
	metrics    []domain.Metric
	dimensions []domain.Dimension
	tables     []*table
	byName     map[string][]*table // by the bare name in lower case
	keys       []domain.TableNote  // those that declare a primary key
	unusable   []error             // why each of some declared joins cannot be followed
	whole      *Model              // the same with no role; may be nil
}

type table struct {
	*sqlstep.Table
	key  []string // the database's primary key, or else the declared one
	hops []hop
}

// NewModel never fails: a definition that does not fit the catalog fails only the queries that use it.
// engine is that of sqlstep.Source.Engine. For a database role, use Open.
func NewModel(knowledge domain.Knowledge, catalog *sqlstep.Catalog, engine string) *Model {
	m := &Model{dialect: dialect(engine), dimensions: knowledge.Dimensions, byName: map[string][]*table{}}
	for _, metric := range knowledge.Metrics {
		if domain.IsCompiled(metric) {
			m.metrics = append(m.metrics, metric)
		}
	}
	for i := range catalog.Tables {
		t := &table{Table: &catalog.Tables[i], key: catalog.Tables[i].PrimaryKey}
		m.tables = append(m.tables, t)
		m.byName[strings.ToLower(t.Name)] = append(m.byName[strings.ToLower(t.Name)], t)
	}
	for _, note := range knowledge.Tables {
		if len(note.PrimaryKey) == 0 {
			continue
		}
		m.keys = append(m.keys, note)
		if t, key, err := m.declaredKey(note); err == nil && len(t.key) == 0 {
			t.key = key
		}
	}
	m.link(knowledge.Joins)
	return m
}

func (m *Model) declaredKey(note domain.TableNote) (t *table, key []string, err error) {
	if t, err = m.table(note.Name); err != nil {
		return nil, nil, err
	}
	for _, name := range note.PrimaryKey {
		column := t.column(name)
		if column == nil {
			return nil, nil, t.lacks(name)
		}
		key = append(key, column.Name)
	}
	return t, key, nil
}

// CheckKey tells whether a note's table has the columns of its primary key.
func (m *Model) CheckKey(note domain.TableNote) error {
	_, _, err := m.declaredKey(note)
	return err
}

// Metrics are the compiled metrics that are not hidden.
func (m *Model) Metrics() []domain.Metric {
	return slices.DeleteFunc(slices.Clone(m.metrics), func(metric domain.Metric) bool { return metric.Hidden })
}

// Dimensions are the declared dimensions.
func (m *Model) Dimensions() []domain.Dimension { return slices.Clone(m.dimensions) }

// DimensionsOf are the dimensions that a metric can be grouped by. A metric that does not compile has none.
func (m *Model) DimensionsOf(metric string) []domain.Dimension {
	measures := m.measuresOf(metric)
	return slices.DeleteFunc(m.Dimensions(), func(dimension domain.Dimension) bool {
		f, err := m.dimensionField(dimension)
		return err != nil || len(measures) == 0 || slices.ContainsFunc(measures, func(part *measure) bool {
			_, err := m.route(part.table, f)
			return err != nil
		})
	})
}

// HasTime reports whether a metric compiles and can be put in periods.
func (m *Model) HasTime(metric string) bool {
	measures := m.measuresOf(metric)
	return len(measures) > 0 && !slices.ContainsFunc(measures, func(part *measure) bool { return part.metric.Time == "" })
}

func (m *Model) measuresOf(metric string) []*measure {
	expanded, err := (&expander{model: m}).metric(metric, setting{})
	if err != nil {
		return nil
	}
	return expanded.measures()
}

func (m *Model) metric(name string) (domain.Metric, error) {
	name = strings.TrimSpace(name)
	if i := slices.IndexFunc(m.metrics, func(metric domain.Metric) bool { return strings.EqualFold(metric.Name, name) }); i >= 0 {
		return m.metrics[i], nil
	}
	if len(m.metrics) == 0 {
		return domain.Metric{}, fmt.Errorf("there is no metric %.80q: this source has no compiled metrics", name)
	}
	return domain.Metric{}, fmt.Errorf("there is no metric %.80q; the metrics are: %s", name,
		choices(name, m.Metrics(), func(metric domain.Metric) string { return metric.Name }))
}

// table finds a table by its name, which may be quoted and may have its schema.
func (m *Model) table(name string) (*table, error) {
	if path, isName := m.dialect.splitName(name); isName {
		return m.tableAt(path)
	}
	return m.tableAt([]string{name})
}

var errNoTable = errors.New("there is no table")

// tableAt looks up a name's parts. As in SQL, a bare name means the table that needs no schema, if there is one.
func (m *Model) tableAt(path []string) (*table, error) {
	name := path[len(path)-1]
	found := slices.DeleteFunc(slices.Clone(m.byName[strings.ToLower(name)]), func(t *table) bool {
		return len(path) > 1 && !strings.EqualFold(t.Schema, path[len(path)-2])
	})
	for _, isBetter := range []func(*table) bool{
		func(t *table) bool { return t.Name == name },
		m.needsNoSchema,
	} {
		if slices.ContainsFunc(found, isBetter) {
			found = slices.DeleteFunc(found, func(t *table) bool { return !isBetter(t) })
		}
	}
	sqlName := func(t *table) string { return t.SQLName }
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%w %.80q; the tables are: %s", errNoTable, strings.Join(path, "."), choices(name, m.tables, sqlName))
	case 1:
		return found[0], m.checkTableIsMeant(path, found[0])
	}
	return nil, fmt.Errorf("several tables are called %.80q; write one of: %s", name, choices(name, found, sqlName))
}

func (m *Model) needsNoSchema(t *table) bool { return m.dialect.lastName(t.SQLName) == t.SQLName }

// column returns nil for an unknown name. Case matters only between columns that differ in nothing else.
func (t *table) column(name string) *sqlstep.Column {
	var found *sqlstep.Column
	for i, column := range t.Columns {
		if column.Name == name || found == nil && strings.EqualFold(column.Name, name) {
			found = &t.Columns[i]
		}
	}
	return found
}

func (t *table) spell(column *sqlstep.Column) string { return t.SQLName + "." + column.SQLName }

func (t *table) lacks(column string) error {
	return fmt.Errorf("table %s has no column %.80q; its columns are: %s", t.SQLName, column,
		choices(column, t.Columns, func(c sqlstep.Column) string { return c.Name }))
}

// choices lists names for a message. Of a long list it keeps those that begin most like the one that was sought.
func choices[T any](sought string, items []T, nameOf func(T) string) string {
	const most = 40
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	shared := func(name string) (n int) {
		for n < min(len(name), len(sought)) && name[n]|0x20 == sought[n]|0x20 {
			n++
		}
		return n
	}
	slices.SortStableFunc(names, func(a, b string) int { return shared(b) - shared(a) })
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
