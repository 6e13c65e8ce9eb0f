package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
)

// ErrNotHeld means that the run is not this replica's to write: it has ended, was deleted, or was claimed elsewhere.
var ErrNotHeld = errors.New("the run is no longer held by this replica")

// Claim is a run that a replica has started.
type Claim struct {
	Run
	Replica string
	// SandboxReplica made the conversation's latest sandbox. It is empty if there has been none.
	SandboxReplica string
}

// Claim starts a queued run. Of several jobs for one run, one wins and the others get ErrNotHeld.
func (s *Store) Claim(ctx context.Context, tenantID, runID, replica string) (Claim, error) {
	var row struct {
		runRow
		SandboxReplica string `db:"sandbox_replica"`
	}
	err := s.db.GetContext(ctx, &row, `
		WITH r AS (
			UPDATE runs SET status = 'running', replica_id = $2, started_at = now(), last_event = 1
			WHERE id = $1 AND tenant_id = $3 AND status = 'queued' RETURNING *
		), event AS (
			INSERT INTO events (run_id, seq, tenant_id, owner, kind) SELECT id, 1, tenant_id, owner, 'run_started' FROM r
		)
		SELECT `+runColumns+`, coalesce((SELECT sandbox_replica::text FROM conversations WHERE id = r.conversation_id), '') AS sandbox_replica
		FROM r`, runID, replica, tenantID)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotHeld
	}
	return Claim{Run: row.run(), Replica: replica, SandboxReplica: row.SandboxReplica}, failed("claim a run", err)
}

// NoteSandbox records that this replica is making a sandbox for the run's conversation, whose later runs must be told if it is lost.
func (s *Store) NoteSandbox(ctx context.Context, claim Claim) error {
	return exec(ctx, s.db, "note a conversation's sandbox",
		`UPDATE conversations SET sandbox_replica = $2 WHERE id = $1`, claim.ConversationID, claim.Replica)
}

// record runs a statement that begins by numbering the run's next event, which only its holder can do.
func record(ctx context.Context, db sqlx.ExecerContext, claim Claim, set, statement string, args ...any) error {
	err := change(ctx, db, "the run's progress", `
		WITH r AS (
			UPDATE runs SET last_event = last_event + 1`+set+` WHERE id = $1 AND replica_id = $2 AND status = 'running'
			RETURNING id, tenant_id, owner, last_event
		), `+statement, append([]any{claim.ID, claim.Replica}, args...)...)
	return orNotHeld(err)
}

func orNotHeld(err error) error {
	if refusal.Is(err, refusal.NotFound) {
		return ErrNotHeld
	}
	return err
}

// RecordNotice commits what the run is waiting for. An empty text says that the wait is over.
func (s *Store) RecordNotice(ctx context.Context, claim Claim, text string) error {
	return record(ctx, s.db, claim, `, notice = $3`, `said AS (SELECT $3::text AS notice)
		INSERT INTO events (run_id, seq, tenant_id, owner, kind, notice) SELECT id, last_event, tenant_id, owner, 'notice', notice FROM r, said`,
		storable(text))
}

// RecordTurn commits a model call with its event, and charges its tokens and cost to the tenant.
func (s *Store) RecordTurn(ctx context.Context, claim Claim, turn domain.Turn) error {
	turn.Model, turn.Problem = storable(turn.Model), storable(turn.Problem)
	body, err := jsonText(turn)
	if err != nil {
		return failed("encode a turn", err)
	}
	return record(ctx, s.db, claim, `, turns = turns || $3::jsonb`, `charged AS (
			INSERT INTO usage AS u (tenant_id, month, tokens, cost) SELECT tenant_id, `+thisMonth+`, $4, $5 FROM r
			ON CONFLICT (tenant_id, month) DO UPDATE SET tokens = u.tokens + excluded.tokens, cost = u.cost + excluded.cost
		)
		INSERT INTO events (run_id, seq, tenant_id, owner, kind, turn) SELECT id, last_event, tenant_id, owner, 'turn', $3 FROM r`,
		body, turn.PromptTokens+turn.CompletionTokens, turn.Cost)
}

// Finish ends a claimed run. sandboxFor is how long this replica keeps the conversation's sandbox, and zero if it has none.
func (s *Store) Finish(ctx context.Context, claim Claim, outcome domain.Outcome, sandboxFor time.Duration) (ready []Ready, err error) {
	if claim.Request.Transient {
		outcome = asExpired(outcome)
	}
	err = s.inTenant(ctx, "finish a run", claim.TenantID, func(tx *sqlx.Tx) error {
		othersWait, err := end(ctx, tx, claim.ID, domain.Running, outcome)
		if err != nil {
			return err
		}
		if claim.ConversationID != nil {
			_, err := tx.ExecContext(ctx, `
				UPDATE conversations SET sandbox_expires_at = now() + make_interval(secs => $2) WHERE id = $1`, claim.ConversationID, sandboxFor.Seconds())
			if err != nil {
				return err
			}
		}
		if othersWait {
			ready, err = admit(ctx, tx, claim.TenantID)
		}
		return err
	})
	return ready, err
}

// Cancel ends a queued run, or asks the replica that holds a running one to end it.
func (s *Store) Cancel(ctx context.Context, run Run) (ready []Ready, err error) {
	err = s.inTenant(ctx, "cancel a run", run.TenantID, func(tx *sqlx.Tx) error {
		othersWait, err := end(ctx, tx, run.ID, domain.Queued, domain.Outcome{Status: domain.Cancelled})
		if errors.Is(err, ErrNotHeld) {
			_, err = tx.ExecContext(ctx, `UPDATE runs SET cancel_requested = true WHERE id = $1 AND finished_at IS NULL`, run.ID)
			return err
		}
		if othersWait {
			ready, err = admit(ctx, tx, run.TenantID)
		}
		return err
	})
	return ready, err
}

// end commits the last status with the last event, if the run still has the status that the caller expects.
// It reports whether any run of the tenant waits to be admitted.
func end(ctx context.Context, tx *sqlx.Tx, runID string, from domain.Status, outcome domain.Outcome) (othersWait bool, err error) {
	cause := causeOf(outcome)
	stored, err := storedOutcomeOf(outcome)
	if err != nil {
		return false, err
	}
	othersWait, err = one[bool](ctx, tx, "run", `
		WITH r AS (
			UPDATE runs SET status = $3, outcome = $4, error_class = $5, chart = nullif($7, ''), blocks = nullif($8, ''), notice = '',
				finished_at = clock_timestamp(), last_event = last_event + 1
			WHERE id = $1 AND status = $2 RETURNING id, tenant_id, owner, last_event
		), counted AS (
			INSERT INTO failures AS f (tenant_id, month, class, count) SELECT tenant_id, `+thisMonth+`, $6, 1 FROM r WHERE $6::text IS NOT NULL
			ON CONFLICT (tenant_id, month, class) DO UPDATE SET count = f.count + 1
		), event AS (
			INSERT INTO events (run_id, seq, tenant_id, owner, kind) SELECT id, last_event, tenant_id, owner, 'run_ended' FROM r
		)
		SELECT EXISTS (SELECT FROM runs WHERE tenant_id = r.tenant_id AND finished_at IS NULL AND admitted_at IS NULL) FROM r`,
		runID, from, outcome.Status, stored.body, errorClass(outcome.Error), cause, stored.chart, stored.blocks)
	return othersWait, orNotHeld(err)
}

// causeOf is the class under which usage counts a failed run. A model that ran out of repairs against a limit counts
// under that limit, since that is what an admin can change.
func causeOf(outcome domain.Outcome) *fault.Class {
	if outcome.Error != nil && outcome.Error.Class == fault.PlanFailure && len(outcome.Steps) > 0 {
		last := outcome.Steps[len(outcome.Steps)-1].Error
		if last != nil && slices.Contains([]fault.Class{fault.Timeout, fault.MemoryLimit, fault.OutputLimit, fault.RowLimit}, last.Class) {
			return &last.Class
		}
	}
	return errorClass(outcome.Error)
}

func errorClass(failure *fault.Error) *fault.Class {
	if failure == nil {
		return nil
	}
	return &failure.Class
}
