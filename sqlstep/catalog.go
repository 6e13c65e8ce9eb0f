package sqlstep

import (
	"context"
	"slices"

	"quern/fault"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/values"
)

type (
	// Table is anything that a query can select from: its names, Kind, Comment, estimated Rows, Columns and keys.
	Table = engine.Table
	// Column is a column of a Table: its names, Type, Comment, Nullable and Samples.
	Column = engine.Column
	// ForeignKey says that Columns refer to the columns References of the table whose SQLName is Table.
	ForeignKey = engine.ForeignKey
	// ValueMatch is a stored Value that a question seems to mention, with its Column and its Table's SQLName.
	ValueMatch = values.Match
)

// Catalog is what a role may read. It is shared, so it must not be changed.
type Catalog struct {
	Tables []Table `json:"tables"`
}

// Catalog describes what role may read, with a few sample values. It asks the source whether its schema has
// changed, and returns the same pointer while it has not.
func (s *Source) Catalog(ctx context.Context, role string) (*Catalog, error) {
	current, err := s.catalogs.current(ctx, role)
	if err != nil {
		return nil, classified(ctx, err, fault.SourceUnavailable)
	}
	return current.catalog, nil
}

// Refresh forgets the cached catalogs and values.
func (s *Source) Refresh() { s.catalogs.forget() }

// MatchValues finds up to 20 stored values that question mentions, despite case, accents, endings and small typos.
// A word that says what to do, such as "rank", or that names a table or column, matches only a whole value.
// The first call reads further into long tables than Catalog did, and waits three seconds at most for that.
func (s *Source) MatchValues(ctx context.Context, role, question string) ([]ValueMatch, error) {
	latest, err := s.catalogs.latest(ctx, role)
	if err != nil {
		return nil, classified(ctx, err, fault.SourceUnavailable)
	}
	select {
	case <-s.catalogs.deepen(ctx, latest):
		return latest.profile.Match(question), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// tidy drops the keys that name what the role cannot see, and leaves no list nil, so that none is null in JSON.
func tidy(tables []Table) *Catalog {
	byName := make(map[string]*Table, len(tables))
	for i := range tables {
		byName[tables[i].SQLName] = &tables[i]
	}
	for i := range tables {
		table := &tables[i]
		if !hasColumns(table, table.PrimaryKey) {
			table.PrimaryKey = nil
		}
		table.ForeignKeys = orEmpty(slices.DeleteFunc(table.ForeignKeys, func(key ForeignKey) bool {
			return !hasColumns(table, key.Columns) || !hasColumns(byName[key.Table], key.References)
		}))
		table.PrimaryKey, table.Columns = orEmpty(table.PrimaryKey), orEmpty(table.Columns)
		for j := range table.Columns {
			table.Columns[j].Samples = orEmpty(table.Columns[j].Samples)
		}
	}
	return &Catalog{Tables: orEmpty(tables)}
}

func hasColumns(table *Table, names []string) bool {
	return table != nil && !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(table.Columns, func(column Column) bool { return column.Name == name })
	})
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
