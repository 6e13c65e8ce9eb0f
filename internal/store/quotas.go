package store

import (
	"context"
	"fmt"
	"time"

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
		return err
	}
	return spent(fmt.Sprintf("The limit of %d %s", allowed, what), endsAt)
}

// ResetThrottle forgets the uses of name.
func (s *Store) ResetThrottle(ctx context.Context, name string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM rate_windows WHERE name = md5($1)`, storable(name))
	return err
}

func spent(quota string, resetsAt time.Time) error {
	message := fmt.Sprintf("%s is spent. It resets at %s.", quota, resetsAt.UTC().Format(time.RFC3339))
	return &Refusal{Reason: TooMany, Message: message, ResetsAt: resetsAt}
}

// checkQuotas returns the name of the limit that refuses a new run, with the refusal. Only a question needs tokens.
func checkQuotas(ctx context.Context, tx *sqlx.Tx, caller Caller, needsModel bool) (limit string, err error) {
	if quota := caller.Limits.TokensPerMonth; quota != nil && needsModel {
		var used int64
		err := tx.GetContext(ctx, &used, `SELECT coalesce(sum(tokens), 0) FROM usage WHERE tenant_id = $1 AND month = `+thisMonth, caller.TenantID)
		if err != nil {
			return "", err
		}
		if used >= *quota {
			year, month, _ := time.Now().UTC().Date()
			return "tokens_per_month", spent(fmt.Sprintf("The quota of %d model tokens a month", *quota), time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC))
		}
	}
	if rate := caller.Limits.RequestsPerMinute; rate != nil {
		return "requests_per_minute", throttle(ctx, tx, "runs "+caller.TenantID, *rate, time.Minute, "requests a minute")
	}
	return "", nil
}

// CountRefusal notes that a limit, named as in Limits' JSON, turned a request away.
func (s *Store) CountRefusal(ctx context.Context, tenantID, limit string) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO refusals AS r (tenant_id, day, limit_name, count) VALUES ($1, current_date, $2, 1)
		ON CONFLICT (tenant_id, day, limit_name) DO UPDATE SET count = r.count + 1`, tenantID, limit)
	return err
}
