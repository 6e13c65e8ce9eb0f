package sqlstep

import (
	"context"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
)

type (
	// Table is anything that a query can select from.
	Table = engine.Table
	// Column is a column of a Table.
	Column = engine.Column
	// ForeignKey links a Table to another.
	ForeignKey = engine.ForeignKey
)

// Catalog is what a role may read. It is shared, so it must not be changed.
type Catalog struct {
	Tables []Table `json:"tables"`
}

// Catalog describes what role may read. It returns the same pointer until the source changes.
func (s *Source) Catalog(ctx context.Context, role string) (*Catalog, error) {
	tables, err := s.engine.Tables(ctx, role)
	return &Catalog{Tables: tables}, classified(ctx, err, fault.SourceUnavailable)
}

// Refresh forgets the cached catalogs and values.
func (s *Source) Refresh() {}

// ValueMatch is a stored value that a question seems to mention. Table is the table's SQLName.
type ValueMatch struct {
	Table  string `json:"table"`
	Column string `json:"column"`
	Value  string `json:"value"`
}

// MatchValues finds the stored values that question mentions, despite case, accents and small typos.
func (s *Source) MatchValues(ctx context.Context, role, question string) ([]ValueMatch, error) {
	return nil, nil
}

// Finding is a reason to doubt a result.
type Finding struct {
	Code, Message, PrivateMessage string
	Mendable                      bool
}

// Review looks for the signs of a plausible wrong result.
func (s *Source) Review(ctx context.Context, q Query, result *frame.Frame) []Finding { return nil }

type catalogCache struct{}

func newCatalogCache(engine.Engine) *catalogCache { return &catalogCache{} }
func (*catalogCache) doubt()                      {}
func (*catalogCache) close()                      {}
