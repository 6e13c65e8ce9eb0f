package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"quern/internal/refusal"
)

// PersonalKey describes a key that acts as its member. Only its hash is stored.
type PersonalKey struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Member    string    `json:"member"`
	Prefix    string    `json:"prefix"`
	CreatedAt time.Time `json:"created_at" db:"created_at"`
	ExpiresAt time.Time `json:"expires_at" db:"expires_at"`
	// Secret is set only on a key that was just made.
	Secret string `json:"key,omitempty" db:"-"`
}

const (
	personalPrefix     = "qp_"
	personalKeyColumns = `k.id, k.name, m.email AS member, k.prefix, k.created_at, k.expires_at`
)

// CreatePersonalKey makes a key for the caller, who is a member, unless they have the most already.
func (s *Store) CreatePersonalKey(ctx context.Context, caller Caller, name string, lifetime time.Duration, most int) (PersonalKey, error) {
	key := PersonalKey{Member: caller.Name, Secret: newToken(personalPrefix)}
	err := s.locked(ctx, "create a personal key", "personal keys "+*caller.MemberID, func(tx *sqlx.Tx) error {
		count, err := one[int](ctx, tx, "count of personal keys", `SELECT count(*) FROM personal_keys WHERE member_id = $1`, caller.MemberID)
		if err != nil {
			return err
		}
		if count >= most {
			return refusal.New(refusal.Conflict, "You have %d personal keys, which is the most. Revoke one first.", count)
		}
		return tx.GetContext(ctx, &key, `
			INSERT INTO personal_keys (member_id, name, prefix, hash, expires_at) VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
			RETURNING id, name, prefix, created_at, expires_at`,
			caller.MemberID, name, key.Secret[:len(personalPrefix)+5], hashToken(key.Secret), lifetime.Seconds())
	})
	return key, err
}

// PersonalKeys lists the caller's personal keys, or everyone's in their tenant, oldest first.
func (s *Store) PersonalKeys(ctx context.Context, caller Caller, everyone bool, paging Paging) (List[PersonalKey], error) {
	return list(ctx, s.db, "personal keys", paging, func(k PersonalKey) string { return k.ID }, `
		SELECT `+personalKeyColumns+` FROM personal_keys k, members m
		WHERE m.id = k.member_id AND m.tenant_id = $3 AND (m.id = $4 OR $5)
			AND ($1::uuid IS NULL OR (k.created_at, k.id) > (SELECT created_at, id FROM personal_keys WHERE id = $1))
		ORDER BY k.created_at, k.id LIMIT $2`, caller.TenantID, caller.MemberID, everyone)
}

// DeletePersonalKey ends one of the caller's personal keys, or anyone's in their tenant.
func (s *Store) DeletePersonalKey(ctx context.Context, caller Caller, anyone bool, id string) (PersonalKey, error) {
	return one[PersonalKey](ctx, s.db, named("personal key", id), `
		DELETE FROM personal_keys k USING members m
		WHERE k.id = $1 AND m.id = k.member_id AND m.tenant_id = $2 AND (m.id = $3 OR $4) RETURNING `+personalKeyColumns,
		storable(id), caller.TenantID, caller.MemberID, anyone)
}

func (s *Store) callerByPersonalKey(ctx context.Context, secret string) (Caller, error) {
	const wrong = "The personal key is wrong or has been revoked."
	type held struct {
		Name      string
		MemberID  string    `db:"member_id"`
		ExpiresAt time.Time `db:"expires_at"`
		Expired   bool
	}
	keys, err := all[held](ctx, s.db, "a personal key",
		`SELECT name, member_id, expires_at, expires_at <= now() AS expired FROM personal_keys WHERE hash = $1`, hashToken(secret))
	switch {
	case err != nil:
		return Caller{}, err
	case len(keys) == 0:
		return Caller{}, refusal.New(refusal.Unauthenticated, wrong)
	case keys[0].Expired:
		return Caller{}, refusal.New(refusal.Unauthenticated, "The personal key expired on %s. Make a new one.", keys[0].ExpiresAt.UTC().Format(time.DateOnly))
	}
	caller, err := s.caller(ctx, wrong, `WHERE who.member_id = $1`, keys[0].MemberID)
	caller.PersonalKey = keys[0].Name
	return caller, err
}
