package store

import (
	"context"
	"database/sql/driver"
	"time"

	"quern/planner"
)

// Analysis is a plan saved under a name, which everyone in its tenant can run again.
type Analysis struct {
	Name       string
	Definition Definition
	UpdatedAt  time.Time `db:"updated_at"`
}

// Definition is all that a rerun needs.
type Definition struct {
	Title      string       `json:"title"`
	Question   string       `json:"question"`
	Source     string       `json:"source"`
	Plan       planner.Plan `json:"plan"`
	Parameters []Parameter  `json:"parameters"`
	// Ready marks a plan that ships with the demo, and that no model wrote.
	Ready bool `json:"ready"`
}

// Scan reads JSON.
func (d *Definition) Scan(column any) error { return scanJSON(column, d) }

// Value writes JSON.
func (d Definition) Value() (driver.Value, error) { return jsonText(d) }

// Analysis reads one saved analysis.
func (s *Store) Analysis(ctx context.Context, tenantID, name string) (analysis Analysis, err error) {
	err = s.db.GetContext(ctx, &analysis, `SELECT name, definition, updated_at FROM analyses WHERE tenant_id = $1 AND name = $2`,
		tenantID, storable(name))
	return analysis, orNotFound(err, named("saved analysis", name))
}

// Analyses lists a tenant's saved analyses by name.
func (s *Store) Analyses(ctx context.Context, tenantID string, paging Paging) (List[Analysis], error) {
	return list(ctx, s.db, paging, func(a Analysis) string { return a.Name }, `
		SELECT name, definition, updated_at FROM analyses WHERE tenant_id = $3 AND ($1::text IS NULL OR name > $1)
		ORDER BY name LIMIT $2`, tenantID)
}

// PutAnalysis saves an analysis. Only its owner or an admin may replace one.
func (s *Store) PutAnalysis(ctx context.Context, caller Caller, name string, definition Definition) error {
	return ownerOrAdmin(change(ctx, s.db, "", `
		INSERT INTO analyses AS a (tenant_id, owner, name, definition) VALUES ($1, $2, $3, $5)
		ON CONFLICT (tenant_id, name) DO UPDATE SET definition = excluded.definition, updated_at = now() WHERE a.owner = $2 OR $4`,
		caller.TenantID, caller.Owner(), name, caller.Has(Admin), definition), named("Saved analysis", name))
}

// DeleteAnalysis removes an analysis, for its owner or an admin.
func (s *Store) DeleteAnalysis(ctx context.Context, caller Caller, name string) error {
	if _, err := s.Analysis(ctx, caller.TenantID, name); err != nil {
		return err
	}
	return ownerOrAdmin(change(ctx, s.db, "", `DELETE FROM analyses WHERE tenant_id = $1 AND name = $3 AND (owner = $2 OR $4)`,
		caller.TenantID, caller.Owner(), name, caller.Has(Admin)), named("Saved analysis", name))
}

// ownerOrAdmin explains why a guarded change to a row that exists touched nothing.
func ownerOrAdmin(err error, what string) error {
	if Refused(err, NotFound) {
		return Refuse(Forbidden, "%s is someone else's. Only they or an admin can change it.", what)
	}
	return err
}
