package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"quern/internal/domain"
	"quern/internal/refusal"
)

// EditCharts stores what edit makes of an ended run's outcome. Nothing changes it in between.
func (s *Store) EditCharts(ctx context.Context, run Run, edit func(*domain.Outcome)) error {
	return s.transact(ctx, "change a run's chart", func(tx *sqlx.Tx) error {
		row, err := optional[runRow](ctx, tx, "a run", `SELECT `+ownColumns+`, r.chart, r.blocks FROM runs r
			WHERE tenant_id = $1 AND id = $2 AND NOT results_expired FOR UPDATE`, run.TenantID, run.ID)
		if err != nil {
			return err
		}
		if row == nil {
			return refusal.New(refusal.Gone, "This run's tables and charts are no longer kept.")
		}
		outcome := row.run().Outcome
		edit(&outcome)
		stored, err := storedOutcomeOf(outcome)
		if err != nil {
			return err
		}
		return exec(ctx, tx, "store a run's chart", `UPDATE runs SET outcome = $2, chart = nullif($3, ''), blocks = nullif($4, '') WHERE id = $1`,
			run.ID, stored.body, stored.chart, stored.blocks)
	})
}

// storedOutcome is an outcome as its columns hold it. The chart and the blocks are empty if there are none.
type storedOutcome struct{ body, chart, blocks string }

func storedOutcomeOf(outcome domain.Outcome) (stored storedOutcome, err error) {
	stored.chart = string(outcome.Chart)
	if len(outcome.Blocks) > 0 {
		if stored.blocks, err = jsonText(outcome.Blocks); err != nil {
			return stored, err
		}
	}
	outcome.Steps, outcome.Turns, outcome.Chart, outcome.Blocks = nil, nil, nil, nil // Steps and turns are stored as they happen.
	stored.body, err = jsonText(outcome)
	return stored, err
}
