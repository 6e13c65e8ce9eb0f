package store

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/fault"
	"quern/internal/domain"
)

// A replica that has missed its heartbeats for this long counts as dead.
const (
	silence      = `interval '10 seconds'`
	liveReplicas = `SELECT id FROM replicas WHERE seen_at > now() - ` + silence
)

// Heartbeat says that a replica lives.
func (s *Store) Heartbeat(ctx context.Context, replica string) error {
	return exec(ctx, s.queue, "send a heartbeat", `
		INSERT INTO replicas AS r (id, seen_at, heard_since) VALUES ($1, now(), now()) ON CONFLICT (id) DO UPDATE
		SET seen_at = now(), heard_since = CASE WHEN r.seen_at > now() - `+silence+` / 2 THEN r.heard_since ELSE now() END`, replica)
}

// Retire says that a replica has stopped, so that nothing waits for it.
func (s *Store) Retire(ctx context.Context, replica string) error {
	return exec(ctx, s.queue, "retire a replica", `DELETE FROM replicas WHERE id = $1`, replica)
}

// Unwanted picks, from runs that a replica is working on, those that were cancelled, deleted or given up for lost.
func (s *Store) Unwanted(ctx context.Context, runIDs []string) ([]string, error) {
	return all[string](ctx, s.queue, "cancelled runs", `
		SELECT given FROM unnest($1::uuid[]) given
		WHERE NOT EXISTS (SELECT FROM runs WHERE id = given AND finished_at IS NULL AND NOT cancel_requested)`, pq.StringArray(runIDs))
}

// DeletedConversations picks the ids that name no conversation any more.
func (s *Store) DeletedConversations(ctx context.Context, ids []string) ([]string, error) {
	return all[string](ctx, s.db, "deleted conversations", `
		SELECT given FROM unnest($1::uuid[]) given
		WHERE NOT EXISTS (SELECT FROM conversations WHERE id = given AND deleted_at IS NULL)`, pq.StringArray(ids))
}

// InterruptOrphans fails the runs of dead replicas, and those that this replica claimed without learning of it.
// It returns their ids. working lists the runs that this replica does know of.
// Others count as dead only once this replica has been heard for as long, since an outage of the store silences all alike.
func (s *Store) InterruptOrphans(ctx context.Context, replica string, working []string) (interrupted []string, err error) {
	type orphan struct {
		ID        string
		TenantID  string `db:"tenant_id"`
		Cancelled bool
	}
	orphans, err := all[orphan](ctx, s.db, "the runs of dead replicas", `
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
			outcome = domain.Outcome{Status: domain.Cancelled}
		}
		err := s.inTenant(ctx, "interrupt a run", orphan.TenantID, func(tx *sqlx.Tx) error {
			_, err := end(ctx, tx, orphan.ID, domain.Running, outcome)
			return err
		})
		if err == nil {
			interrupted = append(interrupted, orphan.ID)
		} else if !errors.Is(err, ErrNotHeld) {
			return interrupted, err
		}
	}
	return interrupted, nil
}

// Interrupted is the outcome of a run whose server stopped under it.
func Interrupted() domain.Outcome {
	failure := fault.New(fault.Interrupted, "The server stopped during this run. Its finished steps are kept: continue it, or run it again.")
	return domain.Outcome{Status: domain.Failed, Error: failure}
}

// QueueDepth counts the runs that wait, on all replicas.
func (s *Store) QueueDepth(ctx context.Context) (int, error) {
	return one[int](ctx, s.db, "count of queued runs", `SELECT count(*) FROM runs WHERE finished_at IS NULL AND status = 'queued'`)
}
