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

// Pressure says how often a limit was hit and how near work came to it, in the limit's own unit.
type Pressure struct {
	Limit   string   `json:"limit" db:"limit_name"`
	Hits    int64    `json:"hits"`
	Samples int64    `json:"samples"`
	Median  *float64 `json:"median"`
	P95     *float64 `json:"p95"`
	Max     *float64 `json:"max"`
}

// Pressures measures the last days of the tenants that are on a service plan. A limit with nothing to report is left out.
func (s *Store) Pressures(ctx context.Context, plan string, days int) ([]Pressure, error) {
	pressures := []Pressure{}
	err := s.db.SelectContext(ctx, &pressures, `
		WITH on_plan AS (SELECT id FROM tenants WHERE service_plan = $1),
		recent AS (
			SELECT id, tenant_id, error_class, turns, created_at, admitted_at, finished_at FROM runs
			WHERE service_plan = $1 AND created_at > now() - make_interval(days => $2)
		),
		measured (limit_name, used, hits) AS (
			SELECT m.limit_name, m.used, coalesce(m.hit, false)::int
			FROM recent r JOIN steps s ON s.run_id = r.id, LATERAL (VALUES
				('timeout_seconds', s.kind <> 'sql', s.duration_ms / 1000, s.error_class = 'TIMEOUT'),
				('memory_mb', s.kind <> 'sql', s.peak_memory / 1048576.0, s.error_class = 'MEMORY_LIMIT'),
				('output_mb', s.kind <> 'sql', s.output_bytes / 1048576.0, s.error_class = 'OUTPUT_LIMIT'),
				('query_timeout_seconds', s.kind = 'sql', s.duration_ms / 1000, s.error_class = 'TIMEOUT'),
				('max_rows', s.kind = 'sql', s.row_count, s.truncated)
			) m (limit_name, applies, used, hit) WHERE m.applies
			UNION ALL
			SELECT 'repair_budget', jsonb_array_length(jsonb_path_query_array(turns, '$[*] ? (@.repair == true)')),
				(error_class IS NOT DISTINCT FROM 'PLAN_FAILURE')::int
			FROM recent WHERE turns <> '[]'
			UNION ALL
			SELECT 'concurrent_runs', sum(change) OVER (PARTITION BY tenant_id ORDER BY at, change), waited::int
			FROM recent, LATERAL (VALUES (admitted_at, 1, admitted_at > created_at), (finished_at, -1, NULL)) e (at, change, waited)
			WHERE admitted_at IS NOT NULL AND at IS NOT NULL
			UNION ALL
			SELECT 'requests_per_minute', count(*), 0 FROM recent GROUP BY tenant_id, date_trunc('minute', created_at)
			UNION ALL
			SELECT 'tokens_per_month', tokens, 0 FROM usage WHERE tenant_id IN (TABLE on_plan) AND month = `+thisMonth+`
			UNION ALL
			SELECT 'disk_mb', sum(b.size) / 1048576.0, 0 FROM files f JOIN blobs b USING (id)
			WHERE f.current AND f.tenant_id IN (TABLE on_plan) GROUP BY f.conversation_id
			UNION ALL
			SELECT limit_name, NULL, count FROM refusals WHERE tenant_id IN (TABLE on_plan) AND day > current_date - $2::int
		)
		SELECT limit_name, sum(hits) AS hits, count(used) AS samples, max(used) AS max,
			percentile_cont(0.5) WITHIN GROUP (ORDER BY used) AS median, percentile_cont(0.95) WITHIN GROUP (ORDER BY used) AS p95
		FROM measured WHERE hits IS NOT NULL GROUP BY 1 ORDER BY 1`, plan, days)
	return pressures, err
}
