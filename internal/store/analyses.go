package store

import (
	"context"
	"database/sql/driver"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/internal/domain"
)

// Analysis is a plan saved under a name, which everyone in its tenant can run again.
type Analysis struct {
	Name       string
	Owner      string
	Definition Definition
	UpdatedAt  time.Time `db:"updated_at"`
}

// Definition is all that a rerun needs.
type Definition struct {
	Title      string      `json:"title"`
	Question   string      `json:"question"`
	Source     string      `json:"source"`
	Plan       domain.Plan `json:"plan"`
	Parameters []Parameter `json:"parameters"`
	// Ready marks a plan that ships with the demo, and that no model wrote.
	Ready bool `json:"ready"`
	// MaxAgeSeconds is how long a result may be served again to programs that ask for it.
	MaxAgeSeconds int `json:"max_age_seconds,omitempty"`
	// SourceIDs says which source each name meant when the analysis was saved.
	SourceIDs map[string]string `json:"source_ids,omitempty"`
	// WrittenFor says which of the plan's words a model wrote for the results of one day.
	WrittenFor domain.WrittenFor `json:"written_for,omitempty"`
	// Files are those that its code reads. The analysis has a copy of each.
	Files []domain.File `json:"files,omitempty"`
}

// Scan reads JSON.
func (d *Definition) Scan(column any) error { return scanJSON(column, d) }

// Value writes JSON.
func (d Definition) Value() (driver.Value, error) { return jsonText(d) }

const selectAnalysis = `SELECT name, owner, definition, updated_at FROM analyses `

// Analysis reads one saved analysis.
func (s *Store) Analysis(ctx context.Context, tenantID, name string) (Analysis, error) {
	return one[Analysis](ctx, s.db, named("saved analysis", name), selectAnalysis+`WHERE tenant_id = $1 AND name = $2`, tenantID, storable(name))
}

// Analyses lists a tenant's saved analyses by name.
func (s *Store) Analyses(ctx context.Context, tenantID string, paging Paging) (List[Analysis], error) {
	return list(ctx, s.db, "saved analyses", paging, func(a Analysis) string { return a.Name },
		selectAnalysis+`WHERE tenant_id = $3 AND ($1::text IS NULL OR name > $1) ORDER BY name LIMIT $2`, tenantID)
}

// AllAnalyses reads all of a tenant's saved analyses, by name.
func (s *Store) AllAnalyses(ctx context.Context, tenantID string) ([]Analysis, error) {
	return all[Analysis](ctx, s.db, "saved analyses", selectAnalysis+`WHERE tenant_id = $1 ORDER BY name`, tenantID)
}

// AnalysesNamed reads those of a tenant's saved analyses that have one of the names.
func (s *Store) AnalysesNamed(ctx context.Context, tenantID string, names []string) ([]Analysis, error) {
	return all[Analysis](ctx, s.db, "saved analyses", selectAnalysis+`WHERE tenant_id = $1 AND name = ANY ($2::text[])`, tenantID, pq.StringArray(names))
}

// PutAnalysis saves what define makes of the analysis of that name, which is nil if there is none. Nothing changes it in between.
func (s *Store) PutAnalysis(ctx context.Context, caller Caller, name string, define func(current *Analysis) (Definition, error)) (Analysis, error) {
	var saved Analysis
	err := s.onAnalysis(ctx, caller.TenantID, name, func(tx *sqlx.Tx, current *Analysis) error {
		definition, err := define(current)
		if err != nil {
			return err
		}
		var own []domain.File
		if current != nil {
			own = current.Definition.Files
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO analyses (tenant_id, owner, name, definition) VALUES ($1, $2, $3, '{}') ON CONFLICT DO NOTHING`,
			caller.TenantID, caller.Owner(), name)
		if err != nil {
			return err
		}
		whose := Blob{TenantID: caller.TenantID, Owner: caller.Owner(), Analysis: &name}
		if definition.Files, err = keepFiles(ctx, tx, whose, definition.Files, own); err != nil {
			return err
		}
		saved, err = one[Analysis](ctx, tx, named("saved analysis", name), `
			UPDATE analyses SET definition = $3, updated_at = now() WHERE tenant_id = $1 AND name = $2
			RETURNING name, owner, definition, updated_at`, caller.TenantID, name, definition)
		return err
	})
	return saved, err
}

// keepFiles gives an analysis a copy of each wanted file that is not its own already, and drops those that it no longer needs.
func keepFiles(ctx context.Context, tx *sqlx.Tx, whose Blob, wanted, own []domain.File) (kept []domain.File, err error) {
	ids := pq.StringArray{}
	for _, file := range wanted {
		if !slices.Contains(own, file) {
			copied, err := copyBlob(ctx, tx, whose, file)
			if err != nil {
				return nil, err
			}
			file.ID = copied.ID
		}
		kept, ids = append(kept, file), append(ids, file.ID)
	}
	return kept, exec(ctx, tx, "drop an analysis's old files",
		`DELETE FROM blobs WHERE tenant_id = $1 AND analysis = $2 AND id <> ALL ($3::uuid[])`, whose.TenantID, whose.Analysis, ids)
}

// DeleteAnalysis removes an analysis, if check accepts it.
func (s *Store) DeleteAnalysis(ctx context.Context, tenantID, name string, check func(Analysis) error) error {
	return s.onAnalysis(ctx, tenantID, name, func(tx *sqlx.Tx, current *Analysis) error {
		if current == nil {
			return notFound(named("saved analysis", name))
		}
		if err := check(*current); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM analyses WHERE tenant_id = $1 AND name = $2`, tenantID, name)
		return err
	})
}

// onAnalysis locks a name, since a row that does not exist yet cannot be locked.
func (s *Store) onAnalysis(ctx context.Context, tenantID, name string, work func(*sqlx.Tx, *Analysis) error) error {
	return s.locked(ctx, "change a saved analysis", "analysis "+tenantID+" "+name, func(tx *sqlx.Tx) error {
		current, err := optional[Analysis](ctx, tx, "a saved analysis", selectAnalysis+`WHERE tenant_id = $1 AND name = $2`, tenantID, storable(name))
		if err != nil {
			return err
		}
		return work(tx, current)
	})
}
