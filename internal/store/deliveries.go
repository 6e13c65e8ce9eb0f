package store

import (
	"context"
	"database/sql/driver"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/internal/refusal"
)

// DeliveryStatus is the state of a delivery, or of its sending to one recipient.
type DeliveryStatus string

// The statuses. Skipped is an alert that had nothing new to say.
const (
	Pending     DeliveryStatus = "pending"
	Sent        DeliveryStatus = "sent"
	Skipped     DeliveryStatus = "skipped"
	Undelivered DeliveryStatus = "failed"
)

// Cause is what started a delivery.
type Cause string

// The causes. A test is sent whatever an alert finds, and changes nothing of its schedule.
const (
	ByTime Cause = "schedule"
	ByHand Cause = "manual"
	AsTest Cause = "test"
)

// Delivery is one sending of a schedule, over all its tries.
type Delivery struct {
	ID         string         `json:"id"`
	Seq        int64          `json:"-"`
	TenantID   string         `json:"-" db:"tenant_id"`
	ScheduleID string         `json:"-" db:"schedule_id"`
	Cause      Cause          `json:"cause"`
	DueAt      time.Time      `json:"due_at" db:"due_at"`
	Status     DeliveryStatus `json:"status"`
	// Detail says why it failed or was skipped, or what an alert found.
	Detail   string   `json:"detail"`
	Receipts Receipts `json:"to"`
	Attempts int      `json:"attempts"`
	// RetryAt is set while it waits after a try that failed.
	RetryAt    *time.Time `json:"retry_at" db:"retry_at"`
	FinishedAt *time.Time `json:"finished_at" db:"finished_at"`
}

// Receipt is how a delivery went for one recipient. Shown is their address without its secret parts.
type Receipt struct {
	Recipient string         `json:"id"`
	Channel   string         `json:"channel"`
	Shown     string         `json:"address"`
	Status    DeliveryStatus `json:"status"`
	Detail    string         `json:"detail"`
}

// Receipts has one for each recipient, once there is something to send.
type Receipts []Receipt

// Scan reads JSON.
func (r *Receipts) Scan(column any) error { return scanJSON(column, r) }

// Value writes JSON.
func (r Receipts) Value() (driver.Value, error) {
	stored := Receipts{}
	for _, receipt := range r {
		receipt.Detail = storable(receipt.Detail)
		stored = append(stored, receipt)
	}
	return jsonText(stored)
}

const deliveryColumns = `id, seq, tenant_id, schedule_id, cause, due_at, status, detail, receipts, attempts, finished_at,
	CASE WHEN status = 'pending' AND attempts > 0 AND replica_id IS NULL THEN try_at END AS retry_at`

// Delivery reads one delivery.
func (s *Store) Delivery(ctx context.Context, tenantID, id string) (Delivery, error) {
	return one[Delivery](ctx, s.db, named("delivery", id), `SELECT `+deliveryColumns+` FROM deliveries WHERE tenant_id = $1 AND id = $2`, tenantID, id)
}

// Deliveries lists a schedule's deliveries, newest first.
func (s *Store) Deliveries(ctx context.Context, schedule Schedule, paging Paging) (List[Delivery], error) {
	return list(ctx, s.db, "deliveries", paging, func(d Delivery) string { return strconv.FormatInt(d.Seq, 10) }, `
		SELECT `+deliveryColumns+` FROM deliveries WHERE tenant_id = $3 AND schedule_id = $4 AND ($1::bigint IS NULL OR seq < $1)
		ORDER BY seq DESC LIMIT $2`, schedule.TenantID, schedule.ID)
}

// LastDeliveries gives the newest delivery of each schedule that has had one, tests aside.
func (s *Store) LastDeliveries(ctx context.Context, tenantID string, scheduleIDs []string) ([]Delivery, error) {
	return all[Delivery](ctx, s.db, "the last deliveries", `
		SELECT last.* FROM unnest($2::uuid[]) given, LATERAL (
			SELECT `+deliveryColumns+` FROM deliveries WHERE tenant_id = $1 AND schedule_id = given AND cause <> 'test' ORDER BY seq DESC LIMIT 1
		) last`, tenantID, pq.StringArray(scheduleIDs))
}

// maxAskedFor bounds the deliveries of a schedule that were asked for by hand and have not ended.
const maxAskedFor = 10

// AddDelivery has a schedule sent now. It counts as a request that starts a run.
func (s *Store) AddDelivery(ctx context.Context, schedule Schedule, cause Cause) (added Delivery, err error) {
	err = s.onSchedule(ctx, schedule.TenantID, schedule.Name, func(tx *sqlx.Tx, current *Schedule) error {
		if current == nil || current.ID != schedule.ID {
			return notFound(named("schedule", schedule.Name))
		}
		if err := affordDelivery(ctx, tx, *current); err != nil {
			return err
		}
		added, err = one[Delivery](ctx, tx, "new delivery", `
			INSERT INTO deliveries (tenant_id, schedule_id, cause, due_at) VALUES ($1, $2, $3, now()) RETURNING `+deliveryColumns,
			schedule.TenantID, schedule.ID, cause)
		return err
	})
	return added, err
}

func affordDelivery(ctx context.Context, tx *sqlx.Tx, schedule Schedule) error {
	waiting, err := one[int](ctx, tx, "count of deliveries",
		`SELECT count(*) FROM deliveries WHERE schedule_id = $1 AND status = 'pending' AND cause <> 'schedule'`, schedule.ID)
	if err != nil {
		return err
	}
	if waiting >= maxAskedFor {
		return &refusal.Error{Reason: refusal.TooMany, ResetsAt: time.Now().Add(time.Minute),
			Message: "This schedule has " + strconv.Itoa(waiting) + " deliveries under way. Try again when one has ended."}
	}
	if rate := schedule.Limits.RequestsPerMinute; rate != nil {
		return Meter{tx: tx, tenantID: schedule.TenantID}.SpendRequest(ctx, *rate)
	}
	return nil
}

// forgetDeliveries keeps each schedule's latest 200 deliveries that sent or failed, and as many that were skipped.
// It also removes the runs of tries that are over.
func (s *Store) forgetDeliveries(ctx context.Context) error {
	return s.locked(ctx, "remove old deliveries", "old runs", func(tx *sqlx.Tx) error {
		_, err := tx.ExecContext(ctx, `
			WITH used AS (DELETE FROM runs WHERE `+isScheduled+` AND finished_at < now() - make_interval(secs => $1))
			DELETE FROM deliveries WHERE id IN (
				SELECT id FROM (
					SELECT id, row_number() OVER (PARTITION BY schedule_id, status = 'skipped' ORDER BY seq DESC) AS age
					FROM deliveries WHERE status <> 'pending'
				) ended WHERE age > 200
			)`, AttemptTime.Seconds())
		return err
	})
}
