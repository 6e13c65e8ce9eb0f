package store

import (
	"context"
	"fmt"
	"time"

	"quern/internal/refusal"

	"github.com/jmoiron/sqlx"
)

const thisMonth = `date_trunc('month', now() AT TIME ZONE 'UTC')::date`

// Throttle counts one use of name, for all replicas, and refuses it if the window has had its share. what is a plural noun.
func (s *Store) Throttle(ctx context.Context, name string, allowed int, window time.Duration, what string) error {
	return throttle(ctx, s.db, name, allowed, window, what)
}

func throttle(ctx context.Context, db sqlx.QueryerContext, name string, allowed int, window time.Duration, what string) error {
	var count int
	var endsAt time.Time
	err := db.QueryRowxContext(ctx, `
		INSERT INTO rate_windows AS w (name, ends_at, count) VALUES (md5($1), now() + make_interval(secs => $2), 1)
		ON CONFLICT (name) DO UPDATE
		SET count = CASE WHEN w.ends_at > now() THEN w.count + 1 ELSE 1 END,
			ends_at = CASE WHEN w.ends_at > now() THEN w.ends_at ELSE excluded.ends_at END
		RETURNING count, ends_at`, storable(name), window.Seconds()).Scan(&count, &endsAt)
	if err != nil || count <= allowed {
		return failed("count "+what, err)
	}
	return Spent(fmt.Sprintf("The limit of %d %s", allowed, what), "", endsAt)
}

// ResetThrottle forgets the uses of name.
func (s *Store) ResetThrottle(ctx context.Context, name string) error {
	return exec(ctx, s.db, "reset a rate limit", `DELETE FROM rate_windows WHERE name = md5($1)`, storable(name))
}

// Spent refuses a request until a quota is whole again. limit is the service plan's field, if the quota is one.
func Spent(quota, limit string, resetsAt time.Time) error {
	message := fmt.Sprintf("%s is spent. It resets in %s.", quota, roughly(time.Until(resetsAt)))
	return &refusal.Error{Reason: refusal.TooMany, Message: message, Limit: limit, ResetsAt: resetsAt}
}

// roughly rounds a wait up to a unit that a person would use.
func roughly(wait time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case wait > 48*time.Hour:
		unit, name = 24*time.Hour, "day"
	case wait > 2*time.Hour:
		unit, name = time.Hour, "hour"
	case wait > 2*time.Minute:
		unit, name = time.Minute, "minute"
	}
	if wait <= unit {
		return "a " + name
	}
	return fmt.Sprintf("%d %ss", (wait+unit-1)/unit, name)
}

// Meter reads and spends a tenant's quotas within the transaction that accepts a run, so that requests cannot race past them.
type Meter struct {
	tx       *sqlx.Tx
	tenantID string
}

// TokensThisMonth counts the model's tokens in this UTC month.
func (m Meter) TokensThisMonth(ctx context.Context) (int64, error) {
	return one[int64](ctx, m.tx, "count of tokens", selectTokens, m.tenantID)
}

// TokensThisMonth is the Meter's, outside the transaction that accepts a run.
func (s *Store) TokensThisMonth(ctx context.Context, tenantID string) (int64, error) {
	return one[int64](ctx, s.db, "count of tokens", selectTokens, tenantID)
}

const selectTokens = `SELECT coalesce(sum(tokens), 0) FROM usage WHERE tenant_id = $1 AND month = ` + thisMonth

// QueuedRuns counts the runs that wait for their turn, those of schedules aside.
func (m Meter) QueuedRuns(ctx context.Context) (int, error) {
	return one[int](ctx, m.tx, "count of queued runs",
		`SELECT count(*) FROM runs WHERE tenant_id = $1 AND finished_at IS NULL AND admitted_at IS NULL AND NOT `+isScheduled, m.tenantID)
}

// CheckRoom refuses a run if the tenant has no room left for its tables.
func (m Meter) CheckRoom(ctx context.Context, limits Limits) error {
	return checkRoom(ctx, m.tx, m.tenantID, limits, 1)
}

// SpendRequest counts work on a source that is not a run against the same quota as a run.
func (s *Store) SpendRequest(ctx context.Context, tenantID string, allowed int) error {
	return s.inTenant(ctx, "count a request", tenantID, func(tx *sqlx.Tx) error { return Meter{tx: tx, tenantID: tenantID}.SpendRequest(ctx, allowed) })
}

// SpendRequest counts a request that starts a run, and refuses it if this minute has had its share.
func (m Meter) SpendRequest(ctx context.Context, allowed int) error {
	err := throttle(ctx, m.tx, "runs "+m.tenantID, allowed, time.Minute, "requests a minute")
	if refused := refusal.In(err); refused != nil {
		refused.Limit = "requests_per_minute"
	}
	return err
}

// CountRefusal notes that a limit, named as in Limits' JSON, turned a request away.
func (s *Store) CountRefusal(ctx context.Context, tenantID, limit string) error {
	return exec(ctx, s.db, "count a refusal", `
		INSERT INTO refusals AS r (tenant_id, day, limit_name, count) VALUES ($1, current_date, $2, 1)
		ON CONFLICT (tenant_id, day, limit_name) DO UPDATE SET count = r.count + 1`, tenantID, limit)
}
