package store

import (
	"context"
)

// Feedback is an analyst's verdict on an answer. Giving it shows the question and its code to the tenant's admins.
type Feedback struct {
	Run             Run
	Comment, Sender string
	// Handled says that an admin has dealt with it.
	Handled bool
}

// Rate sets or, with an empty rating, withdraws a verdict on a run that the caller's right to has been checked.
func (s *Store) Rate(ctx context.Context, caller Caller, runID, rating, comment string) error {
	return change(ctx, s.db, named("run", runID), `
		UPDATE runs SET feedback = $3, feedback_comment = $4, feedback_sender = $5, feedback_handled = false WHERE tenant_id = $1 AND id = $2`,
		caller.TenantID, runID, rating, storable(comment), storable(caller.Name))
}

// Feedback lists a tenant's rated runs, newest first.
func (s *Store) Feedback(ctx context.Context, tenantID string, paging Paging) (List[Feedback], error) {
	type row struct {
		runRow
		Comment, Sender string
		Handled         bool
	}
	rows, err := list(ctx, s.db, "feedback", paging, row.key, `
		SELECT `+ownColumns+`, feedback_comment AS comment, feedback_sender AS sender, feedback_handled AS handled FROM runs r
		WHERE tenant_id = $3 AND feedback <> '' AND ($1::bigint IS NULL OR seq < $1) ORDER BY seq DESC LIMIT $2`, tenantID)
	return MapList(rows, func(r row) Feedback {
		return Feedback{Run: r.run(), Comment: r.Comment, Sender: r.Sender, Handled: r.Handled}
	}), err
}

// SetFeedbackHandled marks a rated run as dealt with, or not.
func (s *Store) SetFeedbackHandled(ctx context.Context, tenantID, runID string, handled bool) error {
	return change(ctx, s.db, "feedback on "+named("run", runID),
		`UPDATE runs SET feedback_handled = $3 WHERE tenant_id = $1 AND id = $2 AND feedback <> ''`, tenantID, storable(runID), handled)
}

// MarkPromoted notes that a run became a verified pair, which also deals with its feedback.
func (s *Store) MarkPromoted(ctx context.Context, run Run) error {
	return change(ctx, s.db, named("run", run.ID),
		`UPDATE runs SET promoted = true, feedback_handled = true WHERE tenant_id = $1 AND id = $2`, run.TenantID, run.ID)
}

// ReviewableRun reads a run that an admin may promote: one that they may read, or one that was rated.
func (s *Store) ReviewableRun(ctx context.Context, caller Caller, id string) (Run, error) {
	return s.run(ctx, id, `r.id = $3 AND (`+readableRun+` OR r.tenant_id = $1 AND r.feedback <> '')`, caller.TenantID, caller.Owner(), storable(id))
}
