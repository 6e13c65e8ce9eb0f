package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
)

const (
	// AttemptTime is the longest that one try at a delivery may take. A minute later, any replica may take it over.
	AttemptTime = 20 * time.Minute
	// deliveriesAtOnce is a tenant's share, so that one tenant's Monday morning does not hold up another's.
	deliveriesAtOnce = 4
)

// Times says, of a schedule whose next time has come, which time to send and which comes next. A nil next pauses it.
type Times func(schedule Schedule, now time.Time) (due time.Time, next *time.Time)

// Fire adds a delivery for each schedule whose time has come by now, and moves its next time on in the same commit.
// Several replicas may call it at once.
//
// A delivery that has not been made yet would send the same figures as a new one, so it takes the later time instead.
// While one is being made, its schedule waits.
func (s *Store) Fire(ctx context.Context, now time.Time, times Times) error {
	const unmade = `status = 'pending' AND cause = 'schedule' AND content IS NULL`
	return s.transact(ctx, "fire schedules", func(tx *sqlx.Tx) error {
		schedules, err := all[Schedule](ctx, tx, "the schedules that are due", selectSchedule+`
			WHERE s.next_at <= $1 AND NOT EXISTS (SELECT FROM deliveries WHERE schedule_id = s.id AND `+unmade+` AND replica_id IN (`+liveReplicas+`))
			ORDER BY s.next_at LIMIT 500 FOR UPDATE OF s SKIP LOCKED`, now)
		if err != nil {
			return err
		}
		for _, schedule := range schedules {
			due, next := times(schedule, now)
			_, err := tx.ExecContext(ctx, `
				WITH moved AS (UPDATE schedules SET next_at = $4 WHERE id = $2),
					overtaken AS (
						UPDATE deliveries SET due_at = $3, try_at = least(try_at, now())
						WHERE schedule_id = $2 AND `+unmade+` AND (replica_id IS NULL OR replica_id NOT IN (`+liveReplicas+`)) RETURNING id
					)
				INSERT INTO deliveries (tenant_id, schedule_id, cause, due_at) SELECT $1, $2, 'schedule', $3 WHERE NOT EXISTS (TABLE overtaken)`,
				schedule.TenantID, schedule.ID, due, next)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Now is the store's clock, by which all replicas fire.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return one[time.Time](ctx, s.db, "time", `SELECT now()`)
}

// isFree holds of a pending delivery that replica $1 may try now: its time has come and nobody has it, or its replica is
// dead as InterruptOrphans judges that, or its try has gone on for longer than $2 seconds.
const isFree = `(replica_id IS NULL AND try_at <= now() OR replica_id IS NOT NULL AND (try_at < now() - make_interval(secs => $2)
	OR replica_id NOT IN (` + liveReplicas + `) AND $1 IN (` + liveReplicas + ` AND heard_since < now() - ` + silence + `)))`

var abandonedAfter = (AttemptTime + time.Minute).Seconds()

// WaitingDeliveries gives the ids of those that a replica could try now, within their tenants' shares, and that have no job.
// What someone asked for by hand goes first.
func (s *Store) WaitingDeliveries(ctx context.Context, replica string) ([]string, error) {
	return all[string](ctx, s.db, "the deliveries that wait", `
		WITH pending AS (SELECT id, seq, tenant_id, cause, try_at, replica_id, `+isFree+` AS free FROM deliveries WHERE status = 'pending'),
			ranked AS (
				SELECT id, free, row_number() OVER (PARTITION BY tenant_id ORDER BY free, cause = 'schedule', try_at, seq) AS place
				FROM pending WHERE free OR replica_id IS NOT NULL
			)
		SELECT id FROM ranked WHERE free AND place <= $3
			AND NOT EXISTS (SELECT FROM river_job WHERE state = 'available' AND args->>'delivery' = ranked.id::text)
		ORDER BY place`, replica, abandonedAfter, deliveriesAtOnce)
}

// Attempt is one replica's try at a delivery. Once another has begun, its writes give ErrNotHeld.
type Attempt struct {
	Delivery
	// Content is what an earlier try made, if one did.
	Content  []byte
	Schedule Schedule `db:"-"`
}

// ClaimDelivery begins a try. Of several jobs for one delivery, one wins and the others get ErrNotHeld.
func (s *Store) ClaimDelivery(ctx context.Context, id, replica string) (attempt Attempt, err error) {
	err = s.transact(ctx, "claim a delivery", func(tx *sqlx.Tx) (err error) {
		attempt, err = one[Attempt](ctx, tx, named("delivery", id), `
			UPDATE deliveries SET replica_id = $1, try_at = now(), attempts = attempts + 1 WHERE id = $3 AND status = 'pending' AND `+isFree+`
			RETURNING content, `+deliveryColumns, replica, abandonedAfter, id)
		if err != nil {
			return err
		}
		attempt.Schedule, err = one[Schedule](ctx, tx, "such schedule", selectSchedule+`WHERE s.id = $1`, attempt.ScheduleID)
		return err
	})
	return attempt, orNotHeld(err)
}

// onAttempt locks the schedule before the delivery, as all that change both do.
func (s *Store) onAttempt(ctx context.Context, operation string, attempt Attempt, work func(*sqlx.Tx, Schedule) error) error {
	return orNotHeld(s.transact(ctx, operation, func(tx *sqlx.Tx) error {
		schedule, err := one[Schedule](ctx, tx, "such schedule", selectSchedule+`WHERE s.id = $1 FOR UPDATE OF s`, attempt.ScheduleID)
		if err != nil {
			return err
		}
		return work(tx, schedule)
	}))
}

// recordAttempt writes an attempt's detail and receipts, and what set adds. Its own arguments begin at $5.
func recordAttempt(ctx context.Context, db sqlx.ExecerContext, attempt Attempt, set string, args ...any) error {
	return orNotHeld(change(ctx, db, "delivery", `
		UPDATE deliveries SET detail = $3, receipts = $4`+set+` WHERE id = $1 AND attempts = $2 AND status = 'pending'`,
		append([]any{attempt.ID, attempt.Attempts, storable(attempt.Detail), attempt.Receipts}, args...)...))
}

// RecordCheck commits what an alert found together with the attempt's Content, so that no crash can fall between the two.
// If another delivery has found the same first, this one has no news and commits nothing. Nor does one that made no
// content because the state was known when it began: the alert has been armed again since, and the next check must send it.
func (s *Store) RecordCheck(ctx context.Context, attempt Attempt, state string) (news bool, err error) {
	err = s.onAttempt(ctx, "record an alert's check", attempt, func(tx *sqlx.Tx, schedule Schedule) error {
		if news = schedule.AlertState != state && (state == "" || attempt.Content != nil); !news {
			return nil
		}
		if err := exec(ctx, tx, "note an alert's state", `UPDATE schedules SET alert_state = $2 WHERE id = $1`, schedule.ID, state); err != nil {
			return err
		}
		return recordAttempt(ctx, tx, attempt, `, content = nullif($5, ''::bytea)`, attempt.Content)
	})
	return news, err
}

// RecordContent commits what every try will send.
func (s *Store) RecordContent(ctx context.Context, attempt Attempt) error {
	return recordAttempt(ctx, s.db, attempt, `, content = $5`, attempt.Content)
}

// RecordReceipts commits who has had it, so that a later try leaves them out.
func (s *Store) RecordReceipts(ctx context.Context, attempt Attempt) error {
	return recordAttempt(ctx, s.db, attempt, ``)
}

// RetryLater ends an attempt and leaves its delivery pending.
func (s *Store) RetryLater(ctx context.Context, attempt Attempt, after time.Duration) error {
	return recordAttempt(ctx, s.db, attempt, `, replica_id = NULL, try_at = now() + make_interval(secs => $5)`, after.Seconds())
}

// Ending is what a delivery's end means for its schedule.
type Ending struct {
	// FailureTold is Schedule.FailureTold from now on.
	FailureTold bool
	// Rearm forgets what an alert found, as nobody heard of it.
	Rearm bool
}

// FinishDelivery gives a delivery the attempt's Status for good.
func (s *Store) FinishDelivery(ctx context.Context, attempt Attempt, ending Ending) error {
	return s.onAttempt(ctx, "finish a delivery", attempt, func(tx *sqlx.Tx, schedule Schedule) error {
		err := recordAttempt(ctx, tx, attempt, `, status = $5, content = NULL, replica_id = NULL, finished_at = now()`, attempt.Status)
		if err != nil || attempt.Cause == AsTest {
			return err
		}
		return exec(ctx, tx, "note how a delivery ended",
			`UPDATE schedules SET failure_told = $2, alert_state = CASE WHEN $3 THEN '' ELSE alert_state END WHERE id = $1`,
			schedule.ID, ending.FailureTold, ending.Rearm)
	})
}
