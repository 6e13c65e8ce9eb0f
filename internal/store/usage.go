package store

import (
	"context"
)

// Usage is what a tenant has used in this calendar month.
type Usage struct {
	Tenant      string   `json:"tenant"`
	ServicePlan string   `json:"plan" db:"service_plan"`
	Runs        int64    `json:"runs"`
	Tokens      int64    `json:"tokens"`
	TokenQuota  *int64   `json:"tokens_per_month" db:"token_quota"`
	Failures    Failures `json:"failures"`
}

// Failures counts failed runs by error class.
type Failures map[string]int64

// Scan reads a JSON object.
func (f *Failures) Scan(column any) error { return scanJSON(column, f) }

const selectUsage = `
	SELECT t.name AS tenant, t.service_plan, coalesce(u.runs, 0) AS runs, coalesce(u.tokens, 0) AS tokens,
		(p.limits->>'tokens_per_month')::bigint AS token_quota,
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
