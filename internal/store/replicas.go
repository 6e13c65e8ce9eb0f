package store

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/fault"
	"quern/planner"
)

// A replica that has missed its heartbeats for this long counts as dead.
const (
	silence      = `interval '10 seconds'`
	liveReplicas = `SELECT id FROM replicas WHERE seen_at > now() - ` + silence
)

// Heartbeat says that a replica lives.
func (s *Store) Heartbeat(ctx context.Context, replica string) error {
	_, err := s.queue.ExecContext(ctx, `
		INSERT INTO replicas AS r (id, seen_at, heard_since) VALUES ($1, now(), now()) ON CONFLICT (id) DO UPDATE
		SET seen_at = now(), heard_since = CASE WHEN r.seen_at > now() - `+silence+` / 2 THEN r.heard_since ELSE now() END`, replica)
	return err
}

// Retire says that a replica has stopped, so that nothing waits for it.
func (s *Store) Retire(ctx context.Context, replica string) error {
	_, err := s.queue.ExecContext(ctx, `DELETE FROM replicas WHERE id = $1`, replica)
	return err
}

// Unwanted picks, from runs that a replica is working on, those that were cancelled, deleted or given up for lost.
func (s *Store) Unwanted(ctx context.Context, runIDs []string) (unwanted []string, err error) {
	err = s.queue.SelectContext(ctx, &unwanted, `
		SELECT given FROM unnest($1::uuid[]) given
		WHERE NOT EXISTS (SELECT FROM runs WHERE id = given AND finished_at IS NULL AND NOT cancel_requested)`, pq.StringArray(runIDs))
	return unwanted, err
}

// DeletedConversations picks the ids that name no conversation any more.
func (s *Store) DeletedConversations(ctx context.Context, ids []string) (deleted []string, err error) {
	err = s.db.SelectContext(ctx, &deleted, `
		SELECT given FROM unnest($1::uuid[]) given WHERE NOT EXISTS (SELECT FROM conversations WHERE id = given)`, pq.StringArray(ids))
	return deleted, err
}

// InterruptOrphans fails the runs of dead replicas, and those that this replica claimed without learning of it.
// It returns their ids. working lists the runs that this replica does know of.
// Others count as dead only once this replica has been heard for as long, since an outage of the store silences all alike.
func (s *Store) InterruptOrphans(ctx context.Context, replica string, working []string) (interrupted []string, err error) {
	var orphans []struct {
		ID        string
		TenantID  string `db:"tenant_id"`
		Cancelled bool
	}
	err = s.db.SelectContext(ctx, &orphans, `
		SELECT id, tenant_id, cancel_requested AS cancelled FROM runs WHERE finished_at IS NULL AND status = 'running' AND (
			replica_id NOT IN (`+liveReplicas+`) AND $1 IN (`+liveReplicas+` AND heard_since < now() - `+silence+`)
			OR replica_id = $1 AND started_at < now() - `+silence+` AND id <> ALL (coalesce($2::uuid[], '{}'))
		)`, replica, pq.StringArray(working))
	if err != nil {
		return nil, err
	}
	for _, orphan := range orphans {
		outcome := Interrupted()
		if orphan.Cancelled {
			outcome = planner.Outcome{Status: planner.Cancelled}
		}
		err := s.inTenant(ctx, orphan.TenantID, func(tx *sqlx.Tx) error { return end(ctx, tx, orphan.ID, planner.Running, outcome) })
		if err != nil && !errors.Is(err, ErrNotHeld) {
			return interrupted, err
		}
		interrupted = append(interrupted, orphan.ID)
	}
	return interrupted, nil
}

// Interrupted is the outcome of a run whose server stopped under it.
func Interrupted() planner.Outcome {
	failure := fault.New(fault.Interrupted, "The server stopped during this run. Its finished steps are kept: continue it, or run it again.")
	return planner.Outcome{Status: planner.Failed, Error: failure}
}

// QueueDepth counts the runs that wait, on all replicas.
func (s *Store) QueueDepth(ctx context.Context) (waiting int, err error) {
	err = s.db.GetContext(ctx, &waiting, `SELECT count(*) FROM runs WHERE finished_at IS NULL AND status = 'queued'`)
	return waiting, err
}
