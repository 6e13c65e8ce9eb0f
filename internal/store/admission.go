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
	// Replica is the one that holds the conversation's sandbox, if one does.
	Replica *string
}

const readyColumns = `r.id, r.tenant_id, (
	SELECT sandbox_replica FROM conversations
	WHERE id = r.conversation_id AND sandbox_expires_at > now() AND sandbox_replica IN (` + liveReplicas + `)
) AS replica`

// inTenant orders all changes to a tenant's queue. Taking this lock before any row's also rules out deadlocks among them.
func (s *Store) inTenant(ctx context.Context, operation, tenantID string, work func(*sqlx.Tx) error) error {
	return s.locked(ctx, operation, tenantID, work)
}

func admit(ctx context.Context, tx *sqlx.Tx, tenantID string) ([]Ready, error) {
	return all[Ready](ctx, tx, "the runs whose turn it is", `
		WITH unfinished AS MATERIALIZED (
			SELECT id, seq, admitted_at, conversation_id IS NULL OR seq = min(seq) OVER (PARTITION BY conversation_id) AS its_turn
			FROM runs WHERE tenant_id = $1 AND finished_at IS NULL
		)
		UPDATE runs r SET admitted_at = now() WHERE id = ANY (ARRAY(
			SELECT id FROM unfinished WHERE admitted_at IS NULL AND its_turn ORDER BY seq
			LIMIT greatest(0, (
				SELECT coalesce((limits->>'concurrent_runs')::int, $2) FROM tenants t JOIN service_plans p ON p.name = t.service_plan WHERE t.id = $1
			) - (SELECT count(admitted_at) FROM unfinished))
		))
		RETURNING `+readyColumns, tenantID, DefaultLimits().ConcurrentRuns)
}

// Stalled finds the runs that ought to be in the queue and are not: their turn came with no run ending,
// as when a limit was raised, or their job was lost in a crash or waits for a replica that is gone.
func (s *Store) Stalled(ctx context.Context) ([]Ready, error) {
	ready, err := all[Ready](ctx, s.db, "the runs that have no job", `
		SELECT `+readyColumns+` FROM runs r
		WHERE finished_at IS NULL AND status = 'queued' AND admitted_at < now() - interval '3 seconds' AND NOT EXISTS (
			SELECT FROM river_job WHERE state = 'available' AND args->>'run' = r.id::text
				AND (queue = 'default' OR queue IN (SELECT id::text FROM (`+liveReplicas+`) live))
		)`)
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
