package store

import (
	"context"

	"quern/internal/refusal"
)

// Result is a step's whole table.
type Result struct {
	StepID    string `db:"id"`
	Name      string
	Parquet   []byte
	Truncated bool
	Expired   bool
}

// Result finds a step by id, or the latest by name, in a run that the caller may read or else in its history,
// as a figure can come from there.
func (s *Store) Result(ctx context.Context, caller Caller, runID, step string) (Result, error) {
	var result Result
	err := s.db.GetContext(ctx, &result, `
		SELECT s.id, s.name, s.parquet, s.truncated, home.results_expired AS expired
		FROM runs r JOIN runs home ON home.thread_id = r.thread_id AND home.seq <= r.seq JOIN steps s ON s.run_id = home.id
		WHERE `+readableRun+` AND r.id = $3 AND (s.id::text = $4 OR s.name = $4)
		ORDER BY home.seq DESC, s.position DESC LIMIT 1`, caller.TenantID, caller.Owner(), storable(runID), storable(step))
	if err != nil {
		return result, orNotFound(err, named("step", step)+" in "+named("run", runID))
	}
	return result, result.missing()
}

// StepTable reads the table of a step that the planner knows from a run's history.
func (s *Store) StepTable(ctx context.Context, tenantID, stepID string) ([]byte, error) {
	var result Result
	err := s.db.GetContext(ctx, &result, `
		SELECT s.id, s.name, s.parquet, r.results_expired AS expired FROM steps s JOIN runs r ON r.id = s.run_id
		WHERE s.id = $2 AND s.tenant_id = $1`, tenantID, stepID)
	if err != nil {
		return nil, orNotFound(err, named("step", stepID))
	}
	return result.Parquet, result.missing()
}

func (r Result) missing() error {
	switch {
	case r.Expired:
		return refusal.New(refusal.Gone, "The table of step %q has expired. Run the step again.", r.Name)
	case len(r.Parquet) == 0:
		return refusal.New(refusal.NotFound, "Step %q has no table.", r.Name)
	}
	return nil
}
