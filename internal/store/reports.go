package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/jmoiron/sqlx"
)

// Report is a page of saved analyses, which everyone in its tenant can open.
type Report struct {
	Name      string
	Owner     string
	Layout    Layout
	UpdatedAt time.Time `db:"updated_at"`
}

// Layout is what a report shows.
type Layout struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Params are the values that the report's filters start with, in place of the analyses' own defaults.
	Params map[string]json.RawMessage `json:"params,omitempty"`
	Items  []ReportItem               `json:"items"`
}

// ReportItem is one part of a report.
type ReportItem struct {
	Analysis string `json:"analysis"`
	// Title takes the place of the analysis's own.
	Title string `json:"title,omitempty"`
	// Params are fixed, whatever the report's filters say.
	Params map[string]json.RawMessage `json:"params,omitempty"`
	// Width is in twelfths of the page.
	Width int `json:"width"`
}

// Scan reads JSON.
func (l *Layout) Scan(column any) error { return scanJSON(column, l) }

// Value writes JSON.
func (l Layout) Value() (driver.Value, error) { return jsonText(l) }

const selectReport = `SELECT name, owner, layout, updated_at FROM reports `

// Report reads one report.
func (s *Store) Report(ctx context.Context, tenantID, name string) (Report, error) {
	return one[Report](ctx, s.db, named("report", name), selectReport+`WHERE tenant_id = $1 AND name = $2`, tenantID, storable(name))
}

// Reports lists a tenant's reports by name.
func (s *Store) Reports(ctx context.Context, tenantID string, paging Paging) (List[Report], error) {
	return list(ctx, s.db, "reports", paging, func(r Report) string { return r.Name },
		selectReport+`WHERE tenant_id = $3 AND ($1::text IS NULL OR name > $1) ORDER BY name LIMIT $2`, tenantID)
}

// AllReports reads all of a tenant's reports, by name.
func (s *Store) AllReports(ctx context.Context, tenantID string) ([]Report, error) {
	return all[Report](ctx, s.db, "reports", selectReport+`WHERE tenant_id = $1 ORDER BY name`, tenantID)
}

// PutReport saves a layout, if check accepts the report that has the name, which is nil if there is none.
func (s *Store) PutReport(ctx context.Context, caller Caller, name string, layout Layout, check func(current *Report) error) (saved Report, err error) {
	err = s.onReport(ctx, caller.TenantID, name, func(tx *sqlx.Tx, current *Report) (err error) {
		if err := check(current); err != nil {
			return err
		}
		saved, err = one[Report](ctx, tx, named("report", name), `
			INSERT INTO reports (tenant_id, owner, name, layout) VALUES ($1, $2, $3, $4)
			ON CONFLICT (tenant_id, name) DO UPDATE SET layout = $4, updated_at = now()
			RETURNING name, owner, layout, updated_at`, caller.TenantID, caller.Owner(), name, layout)
		return err
	})
	return saved, err
}

// DeleteReport removes a report, if check accepts it.
func (s *Store) DeleteReport(ctx context.Context, tenantID, name string, check func(Report) error) error {
	return s.onReport(ctx, tenantID, name, func(tx *sqlx.Tx, current *Report) error {
		if current == nil {
			return notFound(named("report", name))
		}
		if err := check(*current); err != nil {
			return err
		}
		return exec(ctx, tx, "remove a report", `DELETE FROM reports WHERE tenant_id = $1 AND name = $2`, tenantID, name)
	})
}

func (s *Store) onReport(ctx context.Context, tenantID, name string, work func(*sqlx.Tx, *Report) error) error {
	return s.locked(ctx, "change a report", "report "+tenantID+" "+name, func(tx *sqlx.Tx) error {
		current, err := optional[Report](ctx, tx, "a report", selectReport+`WHERE tenant_id = $1 AND name = $2`, tenantID, storable(name))
		if err != nil {
			return err
		}
		return work(tx, current)
	})
}
