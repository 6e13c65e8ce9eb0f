-- $1 is a service plan, and $2 a number of days. Each row of `measured` is one use of a limit, or a count of refusals.
WITH on_plan AS (SELECT id FROM tenants WHERE service_plan = $1),
recent AS (
    SELECT id, seq, tenant_id, conversation_id, limits, error_class, turns, created_at, admitted_at, finished_at FROM runs
    WHERE service_plan = $1 AND owner NOT LIKE 'schedule:%' AND created_at > now() - make_interval(days => $2)
),
-- A lifetime matters when someone comes back to a conversation: its sandbox has waited since the last run, and its
-- oldest table since the first.
comebacks AS (
    SELECT r.limits, c.sandbox_replica IS NOT NULL AS had_sandbox,
        greatest(0, extract(epoch FROM r.created_at - previous.finished_at)) AS pause,
        extract(epoch FROM r.created_at - c.created_at) AS age
    FROM recent r JOIN conversations c ON c.id = r.conversation_id,
        LATERAL (SELECT finished_at FROM runs WHERE conversation_id = c.id AND seq < r.seq ORDER BY seq DESC LIMIT 1) previous
),
measured (limit_name, used, hits) AS (
    SELECT m.limit_name, m.used, coalesce(m.hit, false)::int
    FROM recent r JOIN steps s ON s.run_id = r.id, LATERAL (VALUES
        ('timeout_seconds', s.kind <> 'sql', s.duration_ms / 1000, s.error_class = 'TIMEOUT'),
        ('memory_mb', s.kind <> 'sql', s.peak_memory / 1048576.0, s.error_class = 'MEMORY_LIMIT'),
        ('output_mb', s.kind <> 'sql', s.output_bytes / 1048576.0, s.error_class = 'OUTPUT_LIMIT'),
        -- More cores would not help a step that ends within a second.
        ('cpu_cores', s.cpu_ms > 0, s.cpu_ms / nullif(s.duration_ms, 0),
            s.duration_ms >= 1000 AND s.cpu_ms >= 0.9 * s.duration_ms * (r.limits->>'cpu_cores')::float),
        ('query_timeout_seconds', s.kind = 'sql', s.duration_ms / 1000, s.error_class = 'TIMEOUT'),
        ('max_rows', s.kind = 'sql', s.row_count, s.truncated)
    ) m (limit_name, applies, used, hit) WHERE m.applies
    UNION ALL
    SELECT m.limit_name, m.used, coalesce(m.used > (limits->>m.limit_name)::float, false)::int
    FROM comebacks, LATERAL (VALUES
        ('sandbox_minutes', had_sandbox, pause / 60),
        ('workspace_hours', had_sandbox, pause / 3600),
        ('result_days', true, age / 86400)
    ) m (limit_name, applies, used) WHERE m.applies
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
    SELECT 'tokens_per_month', tokens, 0 FROM usage
    WHERE tenant_id IN (TABLE on_plan) AND month = date_trunc('month', now() AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT 'disk_mb', sum(b.size) / 1048576.0, 0 FROM files f JOIN blobs b USING (id)
    WHERE f.current AND f.tenant_id IN (TABLE on_plan) GROUP BY f.conversation_id
    UNION ALL
    SELECT 'stored_mb', sum(bytes) / 1048576.0, 0 FROM stored_bytes WHERE tenant_id IN (TABLE on_plan) GROUP BY tenant_id
    UNION ALL
    SELECT 'queued_runs', sum(change) OVER (PARTITION BY tenant_id ORDER BY at, change), waits
    FROM recent, LATERAL (VALUES (created_at, 1, 0), (coalesce(admitted_at, finished_at), -1, NULL)) e (at, change, waits)
    WHERE admitted_at IS DISTINCT FROM created_at AND at IS NOT NULL
    UNION ALL
    SELECT 'schedules', count(*), 0 FROM schedules WHERE tenant_id IN (TABLE on_plan) GROUP BY tenant_id
    UNION ALL
    SELECT limit_name, NULL, count FROM refusals WHERE tenant_id IN (TABLE on_plan) AND day > current_date - $2::int
)
SELECT limit_name, sum(hits) AS hits, count(used) AS samples, max(used) AS max,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY used) AS median, percentile_cont(0.95) WITHIN GROUP (ORDER BY used) AS p95
FROM measured WHERE hits IS NOT NULL GROUP BY 1 ORDER BY 1
