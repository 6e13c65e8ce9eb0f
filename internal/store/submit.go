package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"

	"quern/internal/refusal"

	"github.com/google/uuid"
	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

// Submission asks for a new run. The caller's right to its conversation has been checked.
type Submission struct {
	Request        Request
	ConversationID *string
	// A submission that repeats an IdempotencyKey gets the earlier run, provided that the Fingerprint is the same too.
	IdempotencyKey *string
	Fingerprint    string
	// Poll is set if a program asked for a saved analysis's result.
	Poll *Poll
	// Afford can refuse the run by the tenant's quotas. It is not called for a repeat.
	Afford func(Meter) error
}

// Poll says what becomes of a run that only a program reads. It is kept for a short while.
type Poll struct {
	// Analysis names what was polled: a saved analysis, or by their address a source's metrics. It is never empty.
	Analysis string
	// With a ShareKey, the submission gets the run that has the same key and is under way, or ended within MaxAgeSeconds.
	ShareKey      string
	MaxAgeSeconds int
	// Fresh makes a new run all the same, which later submissions then get.
	Fresh bool
	// KeepSeconds is how long a run with a ShareKey keeps its tables, if that is longer than its maximum age.
	KeepSeconds int
	// RunID and Home are set for a transient run: its id, and the replica that must run it.
	RunID, Home string
}

// Submit stores a run with a copy of the caller's limits, and returns its id with the runs that may now start.
func (s *Store) Submit(ctx context.Context, caller Caller, submission Submission) (id string, ready []Ready, err error) {
	err = s.inTenant(ctx, "accept a run", caller.TenantID, func(tx *sqlx.Tx) (err error) {
		if id, err = repeated(ctx, tx, caller, submission); err != nil || id != "" {
			return err
		}
		if id, err = shared(ctx, tx, caller, submission.Poll); err != nil || id != "" {
			return err
		}
		if submission.Afford != nil {
			if err := submission.Afford(Meter{tx: tx, tenantID: caller.TenantID}); err != nil {
				return err
			}
		}
		id = cmp.Or(submission.poll().RunID, NewRunID())
		if err := insertRun(ctx, tx, id, caller, submission); err != nil {
			return err
		}
		if submission.ConversationID != nil {
			if err := joinConversation(ctx, tx, caller, submission); err != nil {
				return err
			}
		}
		ready, err = admit(ctx, tx, caller.TenantID)
		return err
	})
	return id, ready, err
}

// NewRunID makes an id that sorts after earlier ones.
func NewRunID() string { return uuid.Must(uuid.NewV7()).String() }

func (s Submission) poll() Poll { return *cmp.Or(s.Poll, &Poll{}) }

func shared(ctx context.Context, tx *sqlx.Tx, caller Caller, poll *Poll) (id string, err error) {
	if poll == nil || poll.ShareKey == "" || poll.Fresh {
		return "", nil
	}
	found, err := optional[string](ctx, tx, "a shared run", `SELECT id FROM runs WHERE `+isShared, caller.TenantID, poll.ShareKey)
	return *cmp.Or(found, &id), err
}

func repeated(ctx context.Context, tx *sqlx.Tx, caller Caller, submission Submission) (id string, err error) {
	if submission.IdempotencyKey == nil {
		return "", nil
	}
	var fingerprint string
	err = tx.QueryRowContext(ctx, `SELECT id, fingerprint FROM runs WHERE tenant_id = $1 AND owner = $2 AND idempotency_key = $3`,
		caller.TenantID, caller.Owner(), submission.IdempotencyKey).Scan(&id, &fingerprint)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return "", nil
	case err == nil && fingerprint != submission.Fingerprint:
		return "", refusal.New(refusal.Invalid, "This Idempotency-Key was used for a different request.")
	}
	return id, err
}

func insertRun(ctx context.Context, tx *sqlx.Tx, id string, caller Caller, submission Submission) error {
	request, poll := submission.Request, submission.poll()
	request.DatabaseRole = caller.DatabaseRole
	_, err := tx.ExecContext(ctx, `
		WITH counted AS (
			INSERT INTO usage AS u (tenant_id, month, runs) VALUES ($2, `+thisMonth+`, 1)
			ON CONFLICT (tenant_id, month) DO UPDATE SET runs = u.runs + 1
		)
		INSERT INTO runs (id, tenant_id, owner, conversation_id, question, request, service_plan, limits, idempotency_key, fingerprint,
			thread_id, needs_model, results_expired, polled, share_key, share_seconds, home_replica, keep_seconds)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, coalesce($4::uuid, (SELECT thread_id FROM runs WHERE id = $11), $1::uuid),
			$12, $13, nullif($14, ''), nullif($15, ''), nullif($16::int, 0), nullif($17, '')::uuid, nullif($18::int, 0))`,
		id, caller.TenantID, caller.Owner(), submission.ConversationID, storable(request.searchText()), request,
		caller.ServicePlan, caller.Limits, submission.IdempotencyKey, submission.Fingerprint, request.Continues,
		request.NeedsModel(), request.Transient, poll.Analysis, poll.ShareKey, poll.MaxAgeSeconds, poll.Home, poll.KeepSeconds)
	if hasCode(err, foreignKeyViolation) {
		return notFound("such conversation")
	}
	return err
}

func joinConversation(ctx context.Context, tx *sqlx.Tx, caller Caller, submission Submission) error {
	request := submission.Request
	attached := make(pq.StringArray, len(request.Attachments))
	for i, file := range request.Attachments {
		attached[i] = file.ID
	}
	var sourceID *string
	if id, ok := request.SourceIDs[request.Source]; ok {
		sourceID = &id
	}
	return change(ctx, tx, "such conversation", `
		WITH hidden AS (UPDATE runs SET replaced = true WHERE conversation_id = $1 AND id = $4),
			attached AS (UPDATE files SET kept = true WHERE id = ANY ($5::uuid[]))
		UPDATE conversations
		SET updated_at = now(), title = coalesce(nullif(title, ''), left($2, 120)), source = coalesce(nullif($3, ''), source),
			source_id = coalesce($7, source_id), files_expire_at = now() + $6 * interval '1 hour'
		WHERE id = $1 AND deleted_at IS NULL`,
		submission.ConversationID, storable(strings.Join(strings.Fields(cmp.Or(request.Question, request.Title)), " ")),
		request.Source, request.Replaces, attached, caller.Limits.WorkspaceHours, sourceID)
}
