package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jmoiron/sqlx"

	"quern/internal/domain"
)

// Expire removes what has outlived its time: results, polls, working files, sessions and bookkeeping. Any replica may call it.
func (s *Store) Expire(ctx context.Context) error {
	err := exec(ctx, s.db, "remove what has expired", `
		WITH lapsed AS (UPDATE conversations SET files_expire_at = NULL WHERE files_expire_at < now() RETURNING id),
			dropped AS (DELETE FROM blobs WHERE id IN (SELECT id FROM files WHERE conversation_id IN (TABLE lapsed) AND current AND NOT kept)),
			shelved AS (UPDATE files SET current = false WHERE conversation_id IN (TABLE lapsed) AND current AND kept),
			signed_out AS (DELETE FROM sessions WHERE expires_at < now()),
			abandoned AS (DELETE FROM sign_on_attempts WHERE expires_at < now()),
			closed AS (DELETE FROM rate_windows WHERE ends_at < now())
		DELETE FROM replicas WHERE seen_at < now() - interval '1 hour'`)
	for more := true; more && err == nil; {
		err = s.transact(ctx, "expire results", func(tx *sqlx.Tx) (err error) {
			more, err = expireResults(ctx, tx)
			return err
		})
	}
	return errors.Join(err, s.forgetRuns(ctx), s.forgetDeliveries(ctx))
}

// forgetRuns removes what was deleted once the statistics no longer look back to it, and all but an analysis's latest polls:
// 100 that succeeded and 100 that did not, for a month at most.
func (s *Store) forgetRuns(ctx context.Context) error {
	return s.locked(ctx, "remove old runs", "old runs", func(tx *sqlx.Tx) error {
		_, err := tx.ExecContext(ctx, `
			WITH conversations AS (
				DELETE FROM conversations c WHERE deleted_at < now() - interval '366 days'
					AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = c.id AND feedback <> '')
			), polls AS (
				SELECT id, finished_at, results_expired, row_number() OVER (PARTITION BY tenant_id, polled, status = 'succeeded' ORDER BY seq DESC) AS age
				FROM runs WHERE polled IS NOT NULL AND finished_at IS NOT NULL
			)
			DELETE FROM runs WHERE feedback = '' AND id = ANY (ARRAY(
				SELECT id FROM polls WHERE results_expired AND finished_at < now() - CASE WHEN age > 100 THEN interval '10 seconds' ELSE '31 days' END
				UNION ALL
				SELECT id FROM runs WHERE owner = '' AND conversation_id IS NULL AND created_at < now() - interval '366 days'
			))`)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			WITH folded AS (
				DELETE FROM stored_bytes WHERE tenant_id IN (SELECT tenant_id FROM stored_bytes GROUP BY 1 HAVING count(*) > 1) RETURNING *
			)
			INSERT INTO stored_bytes SELECT tenant_id, sum(bytes) FROM folded GROUP BY 1`)
		return err
	})
}

// expireResults drops the tables, previews, output, charts and blocks of a batch of runs. Questions, code and answers stay.
// A shared result outlasts its maximum age by a minute, for those who have just found it.
func expireResults(ctx context.Context, tx *sqlx.Tx) (more bool, err error) {
	rows, err := all[runRow](ctx, tx, "expired runs", `
		SELECT `+outlineColumns+` FROM runs r WHERE NOT results_expired AND id = ANY (ARRAY(
			SELECT r.id FROM tenants t JOIN service_plans p ON p.name = t.service_plan JOIN runs r ON r.tenant_id = t.id
			WHERE p.limits->>'result_days' IS NOT NULL AND NOT r.results_expired
				AND r.finished_at < now() - (p.limits->>'result_days')::float * interval '1 day'
			UNION ALL
			SELECT id FROM runs WHERE share_key IS NOT NULL AND NOT results_expired
				AND finished_at < now() - make_interval(secs => greatest(share_seconds + 60, keep_seconds))
			LIMIT 100
		)) FOR UPDATE OF r SKIP LOCKED`)
	if err != nil {
		return false, err
	}
	for _, row := range rows {
		if err := expireRun(ctx, tx, row.run()); err != nil {
			return false, err
		}
	}
	return len(rows) > 0, nil
}

func expireRun(ctx context.Context, tx *sqlx.Tx, run Run) error {
	for _, step := range run.Steps {
		body, err := jsonText(withoutResults(step))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			WITH chunks AS (DELETE FROM step_chunks WHERE step_id = $1)
			UPDATE steps SET body = $2, preview = NULL, parquet = NULL, table_bytes = NULL WHERE id = $1`, step.ID, body)
		if err != nil {
			return err
		}
	}
	outcome := asExpired(run.Outcome)
	outcome.Steps, outcome.Turns = nil, nil
	body, err := jsonText(outcome)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE runs SET outcome = $2, chart = NULL, blocks = NULL, results_expired = true WHERE id = $1`, run.ID, body)
	return err
}

func withoutResults(step domain.Step) domain.Step {
	step.Result, step.Stdout, step.Stderr = nil, "", ""
	return step
}

func asExpired(outcome domain.Outcome) domain.Outcome {
	outcome.Chart, outcome.Blocks = nil, nil
	outcome.Warnings = append(slices.Clone(outcome.Warnings), domain.Warning{
		Code: "RESULTS_EXPIRED", Message: "This run's tables and chart are no longer kept.",
	})
	return outcome
}
