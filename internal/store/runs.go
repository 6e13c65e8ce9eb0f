package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"strconv"
	"time"

	"quern/planner"
	"quern/pyexec"
)

// Request is what a run was asked to do.
type Request struct {
	Question    string                     `json:"question,omitempty"`
	Title       string                     `json:"title,omitempty"`
	Plan        *planner.Plan              `json:"plan,omitempty"`
	Params      map[string]json.RawMessage `json:"params,omitempty"`
	ParamTypes  []Parameter                `json:"param_types,omitempty"`
	Source      string                     `json:"source,omitempty"`
	Chart       *bool                      `json:"chart,omitempty"`
	Effort      string                     `json:"effort,omitempty"`
	Attachments []pyexec.File              `json:"attachments,omitempty"`
	Continues   *string                    `json:"continues,omitempty"`
	// DatabaseRole is the caller's when they asked.
	DatabaseRole string `json:"database_role,omitempty"`
}

// Scan reads JSON.
func (r *Request) Scan(column any) error { return scanJSON(column, r) }

// Value writes JSON.
func (r Request) Value() (driver.Value, error) { return jsonText(r) }

// Run is one question or plan, and all that has come of it so far.
type Run struct {
	ID             string
	Seq            int64
	TenantID       string
	Owner          string
	ConversationID *string
	Request        Request
	Limits         Limits
	planner.Outcome
	Feedback   string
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
	Status         planner.Status
	Outcome        outcomeColumn
	Steps          stepsColumn
	Turns          turnsColumn
	Feedback       string
	CreatedAt      time.Time  `db:"created_at"`
	StartedAt      *time.Time `db:"started_at"`
	FinishedAt     *time.Time `db:"finished_at"`
}

type (
	outcomeColumn planner.Outcome
	stepsColumn   []planner.Step
	turnsColumn   []planner.Turn
)

func (o *outcomeColumn) Scan(column any) error { return scanJSON(column, (*planner.Outcome)(o)) }
func (s *stepsColumn) Scan(column any) error   { return scanJSON(column, s) }
func (t *turnsColumn) Scan(column any) error   { return scanJSON(column, t) }

const runColumns = `r.id, r.seq, r.tenant_id, r.owner, r.conversation_id, r.request, r.limits, r.status, r.outcome, r.turns,
	r.feedback, r.created_at, r.started_at, r.finished_at,
	(SELECT '[' || string_agg(body, ',' ORDER BY position) || ']' FROM steps WHERE run_id = r.id) AS steps`

// readableRun takes the caller's tenant as $1 and owner as $2.
const readableRun = `r.tenant_id = $1 AND (r.owner = $2 OR EXISTS (SELECT FROM conversations WHERE id = r.conversation_id AND shared))`

func (r runRow) key() string { return strconv.FormatInt(r.Seq, 10) }

func (r runRow) run() Run {
	run := Run{
		ID: r.ID, Seq: r.Seq, TenantID: r.TenantID, Owner: r.Owner, ConversationID: r.ConversationID, Request: r.Request, Limits: r.Limits,
		Outcome: planner.Outcome(r.Outcome), Feedback: r.Feedback, CreatedAt: r.CreatedAt, StartedAt: r.StartedAt, FinishedAt: r.FinishedAt,
	}
	run.Status, run.Steps, run.Turns = r.Status, r.Steps, r.Turns
	for i := range run.Steps {
		// A replica that died could not end its step.
		if step := &run.Steps[i]; run.Ended() && step.Status == planner.Running {
			step.Status, step.Error = run.Status, run.Error
		}
	}
	return run
}

func (s *Store) run(ctx context.Context, id, where string, args ...any) (Run, error) {
	var row runRow
	err := s.db.GetContext(ctx, &row, `SELECT `+runColumns+` FROM runs r WHERE `+where, args...)
	return row.run(), orNotFound(err, named("run", id))
}

// Run reads a run that is the caller's own, or in a shared conversation.
func (s *Store) Run(ctx context.Context, caller Caller, id string) (Run, error) {
	return s.run(ctx, id, readableRun+` AND r.id = $3`, caller.TenantID, caller.Owner(), storable(id))
}

// OwnRun reads a run that the caller may stop, continue or rate.
func (s *Store) OwnRun(ctx context.Context, caller Caller, id string) (Run, error) {
	run, err := s.Run(ctx, caller, id)
	if err == nil && run.Owner != caller.Owner() {
		err = Refuse(Forbidden, "This run was shared for reading. Only its owner can change it.")
	}
	return run, err
}

// RunEnded is a cheap look at a run that the caller may read.
func (s *Store) RunEnded(ctx context.Context, caller Caller, id string) (ended bool, err error) {
	err = s.db.GetContext(ctx, &ended, `SELECT finished_at IS NOT NULL FROM runs r WHERE `+readableRun+` AND r.id = $3`,
		caller.TenantID, caller.Owner(), storable(id))
	return ended, orNotFound(err, named("run", id))
}

// Runs lists the caller's own runs, newest first.
func (s *Store) Runs(ctx context.Context, caller Caller, paging Paging) (List[Run], error) {
	rows, err := list(ctx, s.db, paging, runRow.key, `
		SELECT `+runColumns+` FROM runs r WHERE tenant_id = $3 AND owner = $4 AND ($1::bigint IS NULL OR seq < $1)
		ORDER BY seq DESC LIMIT $2`, caller.TenantID, caller.Owner())
	return MapList(rows, runRow.run), err
}

// ConversationRuns lists the runs of a conversation that the caller may read, oldest first.
func (s *Store) ConversationRuns(ctx context.Context, caller Caller, id string, paging Paging) (List[Run], error) {
	if _, err := s.Conversation(ctx, caller, id); err != nil {
		return List[Run]{}, err
	}
	rows, err := list(ctx, s.db, paging, runRow.key, `
		SELECT `+runColumns+` FROM runs r WHERE conversation_id = $3 AND NOT replaced AND seq > coalesce($1::bigint, 0)
		ORDER BY seq LIMIT $2`, id)
	return MapList(rows, runRow.run), err
}

// History gives the runs that came before one: its conversation's, or else those that it continues.
func (s *Store) History(ctx context.Context, run Run) ([]Run, error) {
	if run.ConversationID == nil && run.Request.Continues == nil {
		return nil, nil
	}
	return s.runs(ctx, `thread_id = (SELECT thread_id FROM runs WHERE id = $1) AND seq < $2`, run.ID, run.Seq)
}

// WholeConversation gives every run, replaced ones too, of a conversation that the caller's right to has been checked.
func (s *Store) WholeConversation(ctx context.Context, id string) ([]Run, error) {
	return s.runs(ctx, `conversation_id = $1`, id)
}

func (s *Store) runs(ctx context.Context, where string, args ...any) ([]Run, error) {
	var rows []runRow
	err := s.db.SelectContext(ctx, &rows, `SELECT `+runColumns+` FROM runs r WHERE `+where+` ORDER BY seq`, args...)
	return MapList(List[runRow]{Items: rows}, runRow.run).Items, err
}
