package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
)

// Key describes an API key. Only its hash is stored.
type Key struct {
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	Role         Role       `json:"role"`
	DatabaseRole string     `json:"database_role" db:"database_role"`
	Scope        Scope      `json:"scope"`
	Prefix       string     `json:"prefix"`
	CreatedAt    time.Time  `json:"created_at" db:"created_at"`
	RevokedAt    *time.Time `json:"revoked_at" db:"revoked_at"`
	// Secret is set only on a key that was just made.
	Secret string `json:"key,omitempty" db:"-"`
}

const (
	keyColumns = `id, name, role, database_role, scope, prefix, created_at, revoked_at`
	keyPrefix  = "qk_"
)

// CreateKey makes a key with the name, role, database role and scope of the one given.
func (s *Store) CreateKey(ctx context.Context, tenantID string, key Key) (Key, error) {
	key.Secret = newToken(keyPrefix)
	err := s.db.GetContext(ctx, &key, `
		INSERT INTO api_keys (tenant_id, name, role, database_role, scope, prefix, hash) VALUES ($1, $2, $3, $4, $5, $6, $7)
		RETURNING `+keyColumns,
		tenantID, key.Name, key.Role, key.DatabaseRole, key.Scope, key.Secret[:len(keyPrefix)+5], hashToken(key.Secret))
	return key, failed("create a key", err)
}

// Keys lists a tenant's keys, oldest first. The operator's key is not the tenant's to see or revoke.
func (s *Store) Keys(ctx context.Context, tenantID string, paging Paging) (List[Key], error) {
	return list(ctx, s.db, "keys", paging, func(k Key) string { return k.ID }, `
		SELECT `+keyColumns+` FROM api_keys
		WHERE tenant_id = $3 AND NOT operator
			AND ($1::uuid IS NULL OR (created_at, id) > (SELECT created_at, id FROM api_keys WHERE id = $1))
		ORDER BY created_at, id LIMIT $2`, tenantID)
}

// RevokeKey ends a key and the browser sessions that were started with it.
func (s *Store) RevokeKey(ctx context.Context, tenantID, id string) (Key, error) {
	return s.updateKey(ctx, tenantID, id, `revoked_at = coalesce(revoked_at, now())`)
}

// NarrowKey gives a key the scope SavedOnly.
func (s *Store) NarrowKey(ctx context.Context, tenantID, id string) (Key, error) {
	return s.updateKey(ctx, tenantID, id, `scope = 'saved'`)
}

func (s *Store) updateKey(ctx context.Context, tenantID, id, set string) (Key, error) {
	return one[Key](ctx, s.db, named("key", id),
		`UPDATE api_keys SET `+set+` WHERE tenant_id = $1 AND id = $2 AND NOT operator RETURNING `+keyColumns, tenantID, storable(id))
}

// EnsureOperatorKey makes supplied the only operator key. With none supplied it keeps the stored one,
// or else generates one and returns it, which is the only time that it can be shown.
func (s *Store) EnsureOperatorKey(ctx context.Context, supplied string) (generated string, err error) {
	err = s.locked(ctx, "set the operator's key", "operator key", func(tx *sqlx.Tx) error {
		key := supplied
		if key == "" {
			var exists bool
			if err := tx.GetContext(ctx, &exists, `SELECT EXISTS (SELECT FROM api_keys WHERE operator)`); err != nil || exists {
				return err
			}
			generated = newToken(keyPrefix)
			key = generated
		}
		_, err := tx.ExecContext(ctx, `
			WITH earlier AS (DELETE FROM api_keys WHERE operator AND hash <> $1)
			INSERT INTO api_keys (tenant_id, name, role, operator, prefix, hash)
			SELECT id, 'operator', 'admin', true, '', $1 FROM tenants WHERE name = 'default'
			ON CONFLICT (hash) DO UPDATE SET operator = true, revoked_at = NULL, role = 'admin', scope = '', tenant_id = excluded.tenant_id`,
			hashToken(key))
		return err
	})
	return generated, err
}
