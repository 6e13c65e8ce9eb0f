package store

import (
	"context"

	"github.com/jmoiron/sqlx"
)

// Ready is a run that may start. Only a tenant's share of runs is ever ready or running, so that
// a first-come queue of them is fair, and only the oldest unfinished run of a conversation.
type Ready struct {
	RunID    string `db:"id"`
	TenantID string `db:"tenant_id"`
	// Replica is the one that holds the conversation's sandbox, or that waits for a transient run, if one does.
	Replica *string
	// First says that its tenant has no earlier run of its kind under way, so that it should not wait for other tenants' runs.
	First bool
	// Scheduled says that a schedule started it.
	Scheduled bool
}

const readyColumns = `r.id, r.tenant_id, (
	SELECT id FROM (` + liveReplicas + `) live
	WHERE id = coalesce(r.home_replica, (SELECT sandbox_replica FROM conversations WHERE id = r.conversation_id AND sandbox_expires_at > now()))
) AS replica, NOT EXISTS (
	SELECT FROM runs WHERE tenant_id = r.tenant_id AND finished_at IS NULL AND seq < r.seq AND admitted_at IS NOT NULL AND needs_model = r.needs_model
		AND NOT ` + isScheduled + `
) AS first, r.` + isScheduled + ` AS scheduled`

// isScheduled holds of the runs that schedules start.
const isScheduled = `owner LIKE 'schedule:%'`

// ScheduledQueue is River's queue for those.
const ScheduledQueue = "scheduled"

// ReserveQueue is River's queue for First runs while the shared one has no free worker.
const ReserveQueue = "reserve"

// inTenant orders all changes to a tenant's queue. Taking this lock before any row's also rules out deadlocks among them.
func (s *Store) inTenant(ctx context.Context, operation, tenantID string, work func(*sqlx.Tx) error) error {
	return s.locked(ctx, operation, tenantID, work)
}

// admit lets a tenant's oldest runs start, up to its concurrent_runs. Questions can hold their places for as long as a model
// stays silent, so a quarter as many plans may always run beside them. Schedules have another quarter, and take nobody's place.
func admit(ctx context.Context, tx *sqlx.Tx, tenantID string) ([]Ready, error) {
	return all[Ready](ctx, tx, "the runs whose turn it is", `
		WITH unfinished AS MATERIALIZED (
			SELECT id, seq, admitted_at, needs_model, conversation_id IS NULL OR seq = min(seq) OVER (PARTITION BY conversation_id) AS its_turn,
				`+isScheduled+` AS scheduled
			FROM runs WHERE tenant_id = $1 AND finished_at IS NULL
		), waiting AS (
			SELECT id, needs_model, scheduled, row_number() OVER (PARTITION BY scheduled ORDER BY seq) AS place,
				row_number() OVER (PARTITION BY scheduled, needs_model ORDER BY seq) AS place_in_kind
			FROM unfinished WHERE admitted_at IS NULL AND its_turn
		), under_way AS MATERIALIZED (
			SELECT scheduled, count(admitted_at) AS runs, count(admitted_at) FILTER (WHERE NOT needs_model) AS plans FROM unfinished GROUP BY 1
		)
		UPDATE runs r SET admitted_at = now() WHERE id = ANY (ARRAY(
			SELECT id FROM waiting JOIN under_way USING (scheduled),
				(SELECT coalesce((limits->>'concurrent_runs')::int, $2) AS allowed
					FROM tenants t JOIN service_plans p ON p.name = t.service_plan WHERE t.id = $1) plan
			WHERE NOT scheduled AND place <= allowed - runs OR NOT needs_model AND place_in_kind <= (allowed + 3) / 4 - plans
		))
		RETURNING `+readyColumns, tenantID, DefaultLimits().ConcurrentRuns)
}

// Stalled finds the runs that ought to be in the queue and are not: their turn came with no run ending, as when a limit
// was raised, or their job was lost in a crash or waits for a replica that is gone, or they are First and stuck behind others.
func (s *Store) Stalled(ctx context.Context) ([]Ready, error) {
	ready, err := all[Ready](ctx, s.db, "the runs that have no job", `
		SELECT * FROM (
			SELECT `+readyColumns+` FROM runs r WHERE finished_at IS NULL AND status = 'queued' AND admitted_at < now() - interval '3 seconds'
		) waiting WHERE NOT EXISTS (
			SELECT FROM river_job WHERE state = 'available' AND args->>'run' = waiting.id::text AND (
				queue IN ($1, $2) OR queue = 'default' AND NOT (first AND replica IS NULL) OR queue IN (SELECT id::text FROM (`+liveReplicas+`) live)
			)
		)`, ReserveQueue, ScheduledQueue)
	if err != nil {
		return nil, err
	}
	tenants, err := all[string](ctx, s.db, "the tenants that wait", `SELECT DISTINCT tenant_id FROM runs WHERE finished_at IS NULL AND admitted_at IS NULL`)
	if err != nil {
		return nil, err
	}
	for _, tenant := range tenants {
		err := s.inTenant(ctx, "admit runs", tenant, func(tx *sqlx.Tx) error {
			admitted, err := admit(ctx, tx, tenant)
			ready = append(ready, admitted...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return ready, nil
}
