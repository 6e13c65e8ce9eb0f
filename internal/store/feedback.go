package store

import (
	"context"
)

// Feedback is an analyst's verdict on an answer. Giving it shows the question and its code to the tenant's admins.
type Feedback struct {
	Run     Run
	Comment string
}

// Rate sets or, with an empty rating, withdraws the caller's verdict on one of their runs.
func (s *Store) Rate(ctx context.Context, caller Caller, runID, rating, comment string) error {
	if _, err := s.OwnRun(ctx, caller, runID); err != nil {
		return err
	}
	return change(ctx, s.db, named("run", runID), `UPDATE runs SET feedback = $2, feedback_comment = $3 WHERE id = $1`,
		runID, rating, storable(comment))
}

// Feedback lists a tenant's rated runs, newest first.
func (s *Store) Feedback(ctx context.Context, tenantID string, paging Paging) (List[Feedback], error) {
	type row struct {
		runRow
		Comment string
	}
	rows, err := list(ctx, s.db, paging, row.key, `
		SELECT `+runColumns+`, feedback_comment AS comment FROM runs r
		WHERE tenant_id = $3 AND feedback <> '' AND ($1::bigint IS NULL OR seq < $1) ORDER BY seq DESC LIMIT $2`, tenantID)
	return MapList(rows, func(r row) Feedback { return Feedback{Run: r.run(), Comment: r.Comment} }), err
}

// ReviewableRun reads a run that an admin may promote: one that they may read, or one that was rated.
func (s *Store) ReviewableRun(ctx context.Context, caller Caller, id string) (Run, error) {
	return s.run(ctx, id, `r.id = $3 AND (`+readableRun+` OR r.tenant_id = $1 AND r.feedback <> '')`, caller.TenantID, caller.Owner(), storable(id))
}
