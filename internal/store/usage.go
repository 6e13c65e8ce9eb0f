package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"quern/internal/refusal"
)

// Usage is what a tenant has used in this calendar month.
type Usage struct {
	Tenant      string   `json:"tenant"`
	ServicePlan string   `json:"plan" db:"service_plan"`
	Runs        int64    `json:"runs"`
	Tokens      int64    `json:"tokens"`
	Cost        float64  `json:"cost"` // in US dollars
	TokenQuota  *int64   `json:"tokens_per_month" db:"token_quota"`
	Failures    Failures `json:"failures"`
	// StoredBytes and QueuedRuns are as they stand now.
	StoredBytes int64  `json:"stored_bytes" db:"stored_bytes"`
	StoredQuota *int64 `json:"stored_mb" db:"stored_quota"`
	QueuedRuns  int64  `json:"queued_runs" db:"queued_runs"`
	QueueQuota  *int64 `json:"max_queued_runs" db:"queue_quota"`
}

// Failures counts failed runs by error class.
type Failures map[string]int64

// Scan reads a JSON object.
func (f *Failures) Scan(column any) error { return scanJSON(column, f) }

const selectUsage = `
	SELECT t.name AS tenant, t.service_plan, coalesce(u.runs, 0) AS runs, coalesce(u.tokens, 0) AS tokens,
		coalesce(u.cost, 0) AS cost,
		(p.limits->>'tokens_per_month')::bigint AS token_quota,
		(p.limits->>'stored_mb')::bigint AS stored_quota, (p.limits->>'queued_runs')::bigint AS queue_quota,
		(SELECT coalesce(sum(bytes), 0) FROM stored_bytes WHERE tenant_id = t.id) AS stored_bytes,
		(SELECT count(*) FROM runs WHERE tenant_id = t.id AND finished_at IS NULL AND admitted_at IS NULL) AS queued_runs,
		(SELECT coalesce(json_object_agg(class, count), '{}') FROM failures WHERE tenant_id = t.id AND month = ` + thisMonth + `) AS failures
	FROM tenants t
	JOIN service_plans p ON p.name = t.service_plan
	LEFT JOIN usage u ON u.tenant_id = t.id AND u.month = ` + thisMonth

// Usage reads one tenant's usage.
func (s *Store) Usage(ctx context.Context, tenantID string) (Usage, error) {
	return one[Usage](ctx, s.db, "such tenant", selectUsage+` WHERE t.id = $1`, tenantID)
}

// UsageByTenant lists every tenant's totals, by name.
func (s *Store) UsageByTenant(ctx context.Context, paging Paging) (List[Usage], error) {
	return list(ctx, s.db, "usage", paging, func(u Usage) string { return u.Tenant },
		selectUsage+` WHERE $1::text IS NULL OR t.name > $1 ORDER BY t.name LIMIT $2`)
}

// CheckRoom refuses to store that many more bytes if the tenant's tables and files would then pass its service plan's stored_mb.
func (s *Store) CheckRoom(ctx context.Context, tenantID string, limits Limits, bytes int64) error {
	return checkRoom(ctx, s.db, tenantID, limits, bytes)
}

func checkRoom(ctx context.Context, db sqlx.QueryerContext, tenantID string, limits Limits, bytes int64) error {
	if limits.StoredMB == nil {
		return nil
	}
	stored, err := one[int64](ctx, db, "count of stored bytes", `SELECT coalesce(sum(bytes), 0) FROM stored_bytes WHERE tenant_id = $1`, tenantID)
	if err != nil || stored+bytes <= *limits.StoredMB<<20 {
		return err
	}
	return refusal.OverLimit("stored_mb",
		"The team's tables and files have reached the service plan's limit of %d MB (stored_mb). Delete conversations, runs or uploads to make room.",
		*limits.StoredMB)
}
