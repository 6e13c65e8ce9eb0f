package metrics

import (
	"context"
	"fmt"
	"slices"

	"quern/internal/domain"
	"quern/sqlstep"
)

// Open gives a database role's model and catalog. The definitions keep the meaning that they have in the whole source: a
// query that needs a table or a join which the role cannot see is refused, rather than answered from another.
func Open(ctx context.Context, db *sqlstep.Source, role string, knowledge domain.Knowledge) (*Model, *sqlstep.Catalog, error) {
	catalog, err := db.Catalog(ctx, role)
	if err != nil {
		return nil, nil, err
	}
	model := NewModel(knowledge, catalog, db.Engine())
	if role != "" {
		whole, err := db.Catalog(ctx, "")
		if err != nil {
			return nil, nil, err
		}
		model.whole = NewModel(knowledge, whole, db.Engine())
	}
	return model, catalog, nil
}

// twin is this model's table for another model's. It is nil if there is none.
func (m *Model) twin(other *table) *table {
	if i := slices.IndexFunc(m.tables, func(t *table) bool { return t.Schema == other.Schema && t.Name == other.Name }); i >= 0 {
		return m.tables[i]
	}
	return nil
}

func (m *Model) lacksHop(other hop) bool {
	origin, target := m.twin(other.origin()), m.twin(other.target())
	return origin == nil || !slices.ContainsFunc(origin.hops, func(h hop) bool {
		return h.target() == target && h.sortedCondition() == other.sortedCondition()
	})
}

// checkWaysAreOpen refuses if the role cannot follow one of the ways that find gives in the whole source. Its error names
// nothing that the role cannot see.
func (m *Model) checkWaysAreOpen(from, to *table, find func(from, to *table) []path) error {
	if m.whole == nil {
		return nil
	}
	start, goal := m.whole.twin(from), m.whole.twin(to)
	if start != nil && goal != nil && slices.ContainsFunc(slices.Concat(find(start, goal)...), m.lacksHop) {
		return fmt.Errorf("the join from %s to %s needs a table or a column that your database role may not read", from.SQLName, to.SQLName)
	}
	return nil
}

// checkTableIsMeant refuses a table of another schema that stands in for one which the role cannot see. One that the role
// finds without its schema is no stand-in, as each role may have a schema of its own.
func (m *Model) checkTableIsMeant(name []string, found *table) error {
	if m.whole == nil || m.needsNoSchema(found) {
		return nil
	}
	if meant, err := m.whole.tableAt(name); err == nil && m.twin(meant) == nil {
		return fmt.Errorf("your database role may not read the table that %.80q stands for", found.Name)
	}
	return nil
}
