package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"quern/internal/domain"
)

// Expire removes what has outlived its time: results, working files, sessions and bookkeeping. Any replica may call it.
func (s *Store) Expire(ctx context.Context) error {
	err := exec(ctx, s.db, "remove what has expired", `
		WITH lapsed AS (UPDATE conversations SET files_expire_at = NULL WHERE files_expire_at < now() RETURNING id),
			dropped AS (DELETE FROM blobs WHERE id IN (SELECT id FROM files WHERE conversation_id IN (TABLE lapsed) AND current AND NOT kept)),
			shelved AS (UPDATE files SET current = false WHERE conversation_id IN (TABLE lapsed) AND current AND kept),
			signed_out AS (DELETE FROM sessions WHERE expires_at < now()),
			closed AS (DELETE FROM rate_windows WHERE ends_at < now()),
			forgotten AS (
				DELETE FROM conversations c WHERE deleted_at < now() - interval '366 days'
					AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = c.id AND feedback <> '')
			)
		DELETE FROM replicas WHERE seen_at < now() - interval '1 hour'`)
	for more := true; more && err == nil; {
		err = s.transact(ctx, "expire results", func(tx *sqlx.Tx) (err error) {
			more, err = expireResults(ctx, tx)
			return err
		})
	}
	return err
}

// expireResults drops the tables, previews, output and charts of a batch of runs. Questions, code and answers stay.
func expireResults(ctx context.Context, tx *sqlx.Tx) (more bool, err error) {
	var rows []runRow
	err = tx.SelectContext(ctx, &rows, `
		SELECT `+runColumns+` FROM tenants t JOIN service_plans p ON p.name = t.service_plan JOIN runs r ON r.tenant_id = t.id
		WHERE p.limits->>'result_days' IS NOT NULL AND NOT r.results_expired
			AND r.finished_at < now() - (p.limits->>'result_days')::float * interval '1 day'
		LIMIT 100 FOR UPDATE OF r SKIP LOCKED`)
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

// ExpireResults drops the tables of an ended run now.
func (s *Store) ExpireResults(ctx context.Context, run Run) error {
	return s.transact(ctx, "drop a run's tables", func(tx *sqlx.Tx) error { return expireRun(ctx, tx, run) })
}

func expireRun(ctx context.Context, tx *sqlx.Tx, run Run) error {
	for _, step := range run.Steps {
		step.Result, step.Stdout, step.Stderr = nil, "", ""
		body, err := jsonText(step)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE steps SET body = $2, parquet = NULL WHERE id = $1`, step.ID, body); err != nil {
			return err
		}
	}
	outcome := run.Outcome
	outcome.Steps, outcome.Turns, outcome.Chart = nil, nil, nil
	outcome.Warnings = append(outcome.Warnings, domain.Warning{
		Code: "RESULTS_EXPIRED", Message: "This run's tables and chart are no longer kept.",
	})
	body, err := jsonText(outcome)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE runs SET outcome = $2, results_expired = true WHERE id = $1`, run.ID, body)
	return err
}
