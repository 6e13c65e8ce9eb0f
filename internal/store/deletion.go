package store

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"

	"quern/internal/domain"
)

// DeleteConversation ends a conversation's runs, empties them, and removes its files.
func (s *Store) DeleteConversation(ctx context.Context, tenantID, id string) (ready []Ready, err error) {
	err = s.inTenant(ctx, "delete a conversation", tenantID, func(tx *sqlx.Tx) error {
		err := change(ctx, tx, named("conversation", id), `
			UPDATE conversations SET deleted_at = now(), owner = '', shared = false, title = '', source = '', source_id = NULL,
				sandbox_expires_at = NULL, files_expire_at = NULL
			WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL`, tenantID, id)
		if err != nil {
			return err
		}
		if err := endUnfinished(ctx, tx, id); err != nil {
			return err
		}
		if err := exec(ctx, tx, "remove a conversation's files", `DELETE FROM blobs WHERE conversation_id = $1`, id); err != nil {
			return err
		}
		if err := emptyRuns(ctx, tx, `conversation_id = $1`, id); err != nil {
			return err
		}
		ready, err = admit(ctx, tx, tenantID)
		return err
	})
	return ready, err
}

// DeleteRun empties a run that has ended.
func (s *Store) DeleteRun(ctx context.Context, run Run) error {
	return s.inTenant(ctx, "delete a run", run.TenantID, func(tx *sqlx.Tx) error {
		return emptyRuns(ctx, tx, `id = $1 AND finished_at IS NOT NULL`, run.ID)
	})
}

func endUnfinished(ctx context.Context, tx *sqlx.Tx, conversationID string) error {
	type run struct {
		ID     string
		Status domain.Status
	}
	// The row lock keeps a replica from claiming a queued run, or from recording a step, until the run has ended.
	unfinished, err := all[run](ctx, tx, "unfinished runs",
		`SELECT id, status FROM runs WHERE conversation_id = $1 AND finished_at IS NULL FOR UPDATE`, conversationID)
	for _, run := range unfinished {
		_, errEnd := end(ctx, tx, run.ID, run.Status, domain.Outcome{Status: domain.Cancelled})
		err = errors.Join(err, errEnd)
	}
	return err
}

// emptyRuns removes all that was asked, written or computed in the runs that a condition picks. What stays belongs to nobody:
// the times and sizes that the statistics on limits need, and what feedback showed to the admins.
func emptyRuns(ctx context.Context, tx *sqlx.Tx, which, id string) error {
	type ratedRun struct {
		ID      string
		Outcome outcomeColumn
	}
	rated, err := all[ratedRun](ctx, tx, "rated runs", `
		WITH its AS (SELECT id FROM runs WHERE `+which+`),
			events AS (DELETE FROM events WHERE run_id IN (TABLE its)),
			chunks AS (DELETE FROM step_chunks WHERE step_id IN (SELECT id FROM steps WHERE run_id IN (TABLE its))),
			steps AS (
				UPDATE steps SET owner = '', name = '', body = '{}', preview = NULL, parquet = NULL, table_bytes = NULL WHERE run_id IN (TABLE its)
			),
			emptied AS (
				UPDATE runs SET owner = '', question = '', idempotency_key = NULL, results_expired = true, chart = NULL, blocks = NULL,
					turns = (SELECT coalesce(jsonb_agg(turn - 'problem'), '[]') FROM jsonb_array_elements(turns) turn),
					request = CASE WHEN feedback <> '' THEN request ELSE '{}' END, outcome = CASE WHEN feedback <> '' THEN outcome END
				WHERE id IN (TABLE its) RETURNING id, outcome
			)
		SELECT id, outcome FROM emptied WHERE outcome IS NOT NULL`, id)
	if err != nil {
		return err
	}
	for _, run := range rated {
		shown, err := jsonText(domain.Outcome{Answer: run.Outcome.Answer, Plan: run.Outcome.Plan})
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET outcome = $2 WHERE id = $1`, run.ID, shown); err != nil {
			return err
		}
	}
	return nil
}
