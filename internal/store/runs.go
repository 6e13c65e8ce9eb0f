package store

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/lib/pq"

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
	Chart          *string
	Blocks         blocksColumn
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
	blocksColumn  []domain.Block
	stepsColumn   []storedStep
	turnsColumn   []domain.Turn
)

func (o *outcomeColumn) Scan(column any) error { return scanJSON(column, (*domain.Outcome)(o)) }
func (b *blocksColumn) Scan(column any) error  { return scanJSON(column, b) }
func (s *stepsColumn) Scan(column any) error   { return scanJSON(column, s) }
func (t *turnsColumn) Scan(column any) error   { return scanJSON(column, t) }

const (
	ownColumns = `r.id, r.seq, r.tenant_id, r.owner, r.conversation_id, r.request, r.limits, r.status, r.outcome, r.turns,
		r.notice, r.feedback, r.promoted, r.created_at, r.started_at, r.finished_at`
	runColumns = ownColumns + `, r.chart, r.blocks,
		(SELECT '[' || string_agg(` + stepWithPreview + `, ',' ORDER BY position) || ']' FROM steps s WHERE run_id = r.id) AS steps`
	// outlineColumns leave out the chart, the blocks and the steps' rows.
	outlineColumns = ownColumns + `, ` + stepOutlines
	stepOutlines   = `(SELECT '[' || string_agg(body, ',' ORDER BY position) || ']' FROM steps WHERE run_id = r.id) AS steps`
)

// readableRun takes the caller's tenant as $1 and owner as $2.
const readableRun = `r.tenant_id = $1 AND (r.owner = $2 OR EXISTS (SELECT FROM conversations WHERE id = r.conversation_id AND shared))`

func (r runRow) key() string { return strconv.FormatInt(r.Seq, 10) }

func (r runRow) run() Run {
	run := Run{
		ID: r.ID, Seq: r.Seq, TenantID: r.TenantID, Owner: r.Owner, ConversationID: r.ConversationID, Request: r.Request, Limits: r.Limits,
		Outcome: domain.Outcome(r.Outcome), Notice: r.Notice, Feedback: r.Feedback, Promoted: r.Promoted,
		CreatedAt: r.CreatedAt, StartedAt: r.StartedAt, FinishedAt: r.FinishedAt,
	}
	run.Status, run.Turns, run.Blocks = r.Status, r.Turns, r.Blocks
	if r.Chart != nil {
		run.Chart = json.RawMessage(*r.Chart)
	} else if string(run.Chart) == "null" {
		run.Chart = nil
	}
	for _, stored := range r.Steps {
		step := stored.step()
		// A replica that died could not end its step.
		if run.Ended() && step.Status == domain.Running {
			step.Status, step.Error = run.Status, run.Error
		}
		run.Steps = append(run.Steps, step)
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

// RunEntry is a run in a list, which may be too large to read at once. Bytes is about what reading it takes.
type RunEntry struct {
	ID    string
	Seq   int64
	Bytes int64
}

func (e RunEntry) key() string { return strconv.FormatInt(e.Seq, 10) }

const selectEntry = `
	SELECT id, seq, octet_length(request) + coalesce(octet_length(outcome), 0) + coalesce(octet_length(chart), 0) + coalesce(octet_length(blocks), 0)
		+ (SELECT coalesce(sum(octet_length(body) + coalesce(octet_length(preview), 0)), 0) FROM steps WHERE run_id = r.id) AS bytes
	FROM runs r `

// Runs lists the caller's own runs, newest first.
func (s *Store) Runs(ctx context.Context, caller Caller, paging Paging) (List[RunEntry], error) {
	return list(ctx, s.db, "runs", paging, RunEntry.key, selectEntry+`
		WHERE tenant_id = $3 AND owner = $4 AND ($1::bigint IS NULL OR seq < $1) ORDER BY seq DESC LIMIT $2`, caller.TenantID, caller.Owner())
}

// ConversationRuns lists a conversation's runs, oldest first. The caller's right to it has been checked.
func (s *Store) ConversationRuns(ctx context.Context, tenantID, id string, paging Paging) (List[RunEntry], error) {
	return list(ctx, s.db, "a conversation's runs", paging, RunEntry.key, selectEntry+`
		WHERE tenant_id = $3 AND conversation_id = $4 AND NOT replaced AND seq > coalesce($1::bigint, 0) ORDER BY seq LIMIT $2`, tenantID, id)
}

// ReadRuns reads, in the order given, those of the runs that the caller can still read.
func (s *Store) ReadRuns(ctx context.Context, caller Caller, ids []string) ([]Run, error) {
	return s.runs(ctx, `SELECT `+runColumns+` FROM unnest($3::uuid[]) WITH ORDINALITY given (id, place) JOIN runs r USING (id)
		WHERE `+readableRun+` ORDER BY place`, caller.TenantID, caller.Owner(), pq.StringArray(ids))
}

// How far back History gives runs whole, and with their answers.
const (
	wholeHistory    = 20
	answeredHistory = 50
)

// History gives the runs that came before one: its conversation's, or else those that it continues. No prompt has room for
// all of a long conversation, so older runs come without their rows, and the oldest with only their question and steps.
func (s *Store) History(ctx context.Context, run Run) ([]Run, error) {
	if run.ConversationID == nil && run.Request.Continues == nil {
		return nil, nil
	}
	return s.runs(ctx, `
		SELECT id, status, finished_at,
			CASE WHEN age <= $5 OR request LIKE '%"attachments":%' THEN request ELSE json_build_object('question', question)::text END AS request,
			CASE WHEN age <= $5 THEN outcome END AS outcome,
			(SELECT '[' || string_agg(CASE WHEN age <= $4 THEN `+stepWithPreview+` ELSE body END, ',' ORDER BY position) || ']'
				FROM steps s WHERE run_id = r.id) AS steps
		FROM (
			SELECT *, row_number() OVER (ORDER BY seq DESC) AS age FROM runs
			WHERE tenant_id = $1 AND thread_id = (SELECT thread_id FROM runs WHERE id = $2) AND seq < $3 AND owner <> ''
		) r ORDER BY seq`, run.TenantID, run.ID, run.Seq, wholeHistory, answeredHistory)
}

// WholeConversation gives every run, replaced ones too, of a conversation that the caller's right to has been checked.
func (s *Store) WholeConversation(ctx context.Context, tenantID, id string) ([]Run, error) {
	return s.runs(ctx, `SELECT `+runColumns+` FROM runs r WHERE tenant_id = $1 AND conversation_id = $2 ORDER BY seq`, tenantID, id)
}

// SharedRun gives the run with a share key that is under way, or that succeeded within its maximum age, or else nil.
// It may be anyone's in the tenant, so the key must cover all that a result depends on. Its steps come without their rows.
func (s *Store) SharedRun(ctx context.Context, tenantID, shareKey string) (*Run, error) {
	runs, err := s.runs(ctx, `SELECT `+outlineColumns+`, r.chart FROM runs r WHERE `+isShared, tenantID, shareKey)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}

const isShared = `tenant_id = $1 AND share_key = $2 AND NOT results_expired
	AND (finished_at IS NULL AND NOT cancel_requested OR status = 'succeeded' AND finished_at > now() - make_interval(secs => share_seconds))
	ORDER BY seq DESC LIMIT 1`

// PolledRun reads a run that a poll started or joined, whoever's it is. Its steps come without their rows.
func (s *Store) PolledRun(ctx context.Context, tenantID, id string) (Run, error) {
	row, err := one[runRow](ctx, s.db, named("run", id),
		`SELECT `+outlineColumns+`, r.chart FROM runs r WHERE tenant_id = $1 AND id = $2 AND polled IS NOT NULL`, tenantID, id)
	return row.run(), err
}

func (s *Store) runs(ctx context.Context, query string, args ...any) ([]Run, error) {
	rows, err := all[runRow](ctx, s.db, "runs", query, args...)
	return MapList(List[runRow]{Items: rows}, runRow.run).Items, err
}
