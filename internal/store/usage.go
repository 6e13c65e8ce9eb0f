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

// Usage lists one tenant's usage, or with nil everyone's, by name.
func (s *Store) Usage(ctx context.Context, tenantID *string, paging Paging) (List[Usage], error) {
	return list(ctx, s.db, paging, func(u Usage) string { return u.Tenant }, `
		WITH failed AS (
			SELECT tenant_id, error_class, count(*) FROM runs
			WHERE error_class IS NOT NULL AND created_at >= date_trunc('month', now(), 'UTC') GROUP BY 1, 2
		)
		SELECT t.name AS tenant, t.service_plan, coalesce(u.runs, 0) AS runs, coalesce(u.tokens, 0) AS tokens,
			(p.limits->>'tokens_per_month')::bigint AS token_quota,
			(SELECT coalesce(json_object_agg(error_class, count), '{}') FROM failed WHERE tenant_id = t.id) AS failures
		FROM tenants t
		JOIN service_plans p ON p.name = t.service_plan
		LEFT JOIN usage u ON u.tenant_id = t.id AND u.month = `+thisMonth+`
		WHERE ($3::uuid IS NULL OR t.id = $3) AND ($1::text IS NULL OR t.name > $1)
		ORDER BY t.name LIMIT $2`, tenantID)
}
