package store

import (
	"context"
	"strconv"
	"time"

	"quern/internal/domain"
)

// Run is one question or plan, and all that has come of it so far.
type Run struct {
	ID             string
	Seq            int64
	TenantID       string
	Owner          string
	ConversationID *string
	Request        Request
	Limits         Limits
	domain.Outcome
	// Notice says what a running run is waiting for.
	Notice   string
	Feedback string
	// Promoted says that the run became a verified pair.
	Promoted   bool
	CreatedAt  time.Time
	StartedAt  *time.Time
	FinishedAt *time.Time
}

// Ended reports whether the run has its last status.
func (r Run) Ended() bool { return r.FinishedAt != nil }

type runRow struct {
	ID             string
	Seq            int64
	TenantID       string `db:"tenant_id"`
	Owner          string
	ConversationID *string `db:"conversation_id"`
	Request        Request
	Limits         Limits
	Status         domain.Status
	Outcome        outcomeColumn
	Steps          stepsColumn
	Turns          turnsColumn
	Notice         string
	Feedback       string
	Promoted       bool
	CreatedAt      time.Time  `db:"created_at"`
	StartedAt      *time.Time `db:"started_at"`
	FinishedAt     *time.Time `db:"finished_at"`
}

type (
	outcomeColumn domain.Outcome
	stepsColumn   []domain.Step
	turnsColumn   []domain.Turn
)

func (o *outcomeColumn) Scan(column any) error { return scanJSON(column, (*domain.Outcome)(o)) }
func (s *stepsColumn) Scan(column any) error   { return scanJSON(column, s) }
func (t *turnsColumn) Scan(column any) error   { return scanJSON(column, t) }

const runColumns = `r.id, r.seq, r.tenant_id, r.owner, r.conversation_id, r.request, r.limits, r.status, r.outcome, r.turns,
	r.notice, r.feedback, r.promoted, r.created_at, r.started_at, r.finished_at,
	(SELECT '[' || string_agg(body, ',' ORDER BY position) || ']' FROM steps WHERE run_id = r.id) AS steps`

// readableRun takes the caller's tenant as $1 and owner as $2.
const readableRun = `r.tenant_id = $1 AND (r.owner = $2 OR EXISTS (SELECT FROM conversations WHERE id = r.conversation_id AND shared))`

func (r runRow) key() string { return strconv.FormatInt(r.Seq, 10) }

func (r runRow) run() Run {
	run := Run{
		ID: r.ID, Seq: r.Seq, TenantID: r.TenantID, Owner: r.Owner, ConversationID: r.ConversationID, Request: r.Request, Limits: r.Limits,
		Outcome: domain.Outcome(r.Outcome), Notice: r.Notice, Feedback: r.Feedback, Promoted: r.Promoted,
		CreatedAt: r.CreatedAt, StartedAt: r.StartedAt, FinishedAt: r.FinishedAt,
	}
	run.Status, run.Steps, run.Turns = r.Status, r.Steps, r.Turns
	for i := range run.Steps {
		// A replica that died could not end its step.
		if step := &run.Steps[i]; run.Ended() && step.Status == domain.Running {
			step.Status, step.Error = run.Status, run.Error
		}
	}
	return run
}

func (s *Store) run(ctx context.Context, id, where string, args ...any) (Run, error) {
	row, err := one[runRow](ctx, s.db, named("run", id), `SELECT `+runColumns+` FROM runs r WHERE `+where, args...)
	return row.run(), err
}

// Run reads a run that is the caller's own, or in a shared conversation.
func (s *Store) Run(ctx context.Context, caller Caller, id string) (Run, error) {
	return s.run(ctx, id, readableRun+` AND r.id = $3`, caller.TenantID, caller.Owner(), storable(id))
}

// RunProgress is a cheap look at a run that the caller may read.
func (s *Store) RunProgress(ctx context.Context, caller Caller, id string) (Progress, error) {
	return one[Progress](ctx, s.db, named("run", id), `
		SELECT id, last_event, finished_at IS NOT NULL AS ended FROM runs r WHERE `+readableRun+` AND r.id = $3`,
		caller.TenantID, caller.Owner(), storable(id))
}

// Runs lists the caller's own runs, newest first.
func (s *Store) Runs(ctx context.Context, caller Caller, paging Paging) (List[Run], error) {
	rows, err := list(ctx, s.db, "runs", paging, runRow.key, `
		SELECT `+runColumns+` FROM runs r WHERE tenant_id = $3 AND owner = $4 AND ($1::bigint IS NULL OR seq < $1)
		ORDER BY seq DESC LIMIT $2`, caller.TenantID, caller.Owner())
	return MapList(rows, runRow.run), err
}

// ConversationRuns lists a conversation's runs, oldest first. The caller's right to it has been checked.
func (s *Store) ConversationRuns(ctx context.Context, tenantID, id string, paging Paging) (List[Run], error) {
	rows, err := list(ctx, s.db, "a conversation's runs", paging, runRow.key, `
		SELECT `+runColumns+` FROM runs r WHERE tenant_id = $3 AND conversation_id = $4 AND NOT replaced AND seq > coalesce($1::bigint, 0)
		ORDER BY seq LIMIT $2`, tenantID, id)
	return MapList(rows, runRow.run), err
}

// History gives the runs that came before one: its conversation's, or else those that it continues.
func (s *Store) History(ctx context.Context, run Run) ([]Run, error) {
	if run.ConversationID == nil && run.Request.Continues == nil {
		return nil, nil
	}
	return s.runs(ctx, run.TenantID, `thread_id = (SELECT thread_id FROM runs WHERE id = $2) AND seq < $3`, run.ID, run.Seq)
}

// WholeConversation gives every run, replaced ones too, of a conversation that the caller's right to has been checked.
func (s *Store) WholeConversation(ctx context.Context, tenantID, id string) ([]Run, error) {
	return s.runs(ctx, tenantID, `conversation_id = $2`, id)
}

func (s *Store) runs(ctx context.Context, tenantID, where string, args ...any) ([]Run, error) {
	rows, err := all[runRow](ctx, s.db, "earlier runs",
		`SELECT `+runColumns+` FROM runs r WHERE tenant_id = $1 AND `+where+` ORDER BY seq`, append([]any{tenantID}, args...)...)
	return MapList(List[runRow]{Items: rows}, runRow.run).Items, err
}
