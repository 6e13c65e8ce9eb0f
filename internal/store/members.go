package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"quern/internal/refusal"
)

// Member is a person who signs in with a password, or through the provider.
type Member struct {
	ID           string    `json:"id"`
	Email        string    `json:"email"`
	Role         Role      `json:"role"`
	DatabaseRole string    `json:"database_role" db:"database_role"`
	CreatedAt    time.Time `json:"created_at" db:"created_at"`
	SignOn       Standing  `json:"sign_on,omitempty" db:"sign_on"`
}

// MemberChange leaves its nil fields as they were.
type MemberChange struct {
	Role         *Role   `json:"role"`
	DatabaseRole *string `json:"database_role"`
	Password     *string `json:"password"`
}

const memberColumns = `id, email, role, database_role, created_at, sign_on`

// NormalEmail is the form in which addresses are stored and compared.
func NormalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// CreateMember adds a member with the email, role and database role of the one given. The password may be empty, for none.
func (s *Store) CreateMember(ctx context.Context, tenantID string, member Member, password string) (Member, error) {
	var hash string
	if password != "" {
		hash = hashPassword(password)
	}
	err := s.db.GetContext(ctx, &member, `
		INSERT INTO members (tenant_id, email, role, database_role, password_hash) VALUES ($1, $2, $3, $4, $5)
		RETURNING `+memberColumns, tenantID, NormalEmail(member.Email), member.Role, member.DatabaseRole, hash)
	if hasCode(err, uniqueViolation) {
		return member, refusal.New(refusal.Conflict, "%s is a member already.", member.Email)
	}
	return member, failed("add a member", err)
}

// Members lists a tenant's members by email.
func (s *Store) Members(ctx context.Context, tenantID string, paging Paging) (List[Member], error) {
	return list(ctx, s.db, "members", paging, func(m Member) string { return m.Email }, `
		SELECT `+memberColumns+` FROM members WHERE tenant_id = $3 AND ($1::text IS NULL OR email > $1) ORDER BY email LIMIT $2`, tenantID)
}

// MemberCheck can undo a change to a member, given how many admins the tenant's members would still include.
type MemberCheck func(adminsLeft int) error

// UpdateMember changes a member. A new password signs them out everywhere, and a role lifts a suspension.
func (s *Store) UpdateMember(ctx context.Context, tenantID, id string, change MemberChange, check MemberCheck) (Member, error) {
	var hash *string
	if change.Password != nil {
		hash = new(hashPassword(*change.Password))
	}
	return s.changeMember(ctx, tenantID, id, check, `
		WITH ended AS (DELETE FROM sessions WHERE tenant_id = $1 AND member_id = $2 AND $5::text IS NOT NULL)
		UPDATE members
		SET role = coalesce($3, role), database_role = coalesce($4, database_role), password_hash = coalesce($5, password_hash),
			sign_on = CASE WHEN $3::text IS NULL OR sign_on = '' THEN sign_on ELSE 'linked' END`,
		change.Role, change.DatabaseRole, hash)
}

// DeleteMember ends a membership. What the member shared or saved stays.
func (s *Store) DeleteMember(ctx context.Context, tenantID, id string, check MemberCheck) (Member, error) {
	return s.changeMember(ctx, tenantID, id, check, `DELETE FROM members`)
}

// changeMember holds a lock, or two admins could demote each other at once.
func (s *Store) changeMember(ctx context.Context, tenantID, id string, check MemberCheck, statement string, args ...any) (Member, error) {
	var member Member
	err := s.locked(ctx, "change a member", "members "+tenantID, func(tx *sqlx.Tx) (err error) {
		member, err = one[Member](ctx, tx, named("member", id), statement+` WHERE tenant_id = $1 AND id = $2 RETURNING `+memberColumns,
			append([]any{tenantID, storable(id)}, args...)...)
		if err != nil || check == nil {
			return err
		}
		admins, err := one[int](ctx, tx, "count of admins", `SELECT count(*) FROM members WHERE tenant_id = $1 AND role = 'admin' AND sign_on <> 'suspended'`, tenantID)
		if err != nil {
			return err
		}
		return check(admins)
	})
	return member, err
}

// CallerByPassword checks a member's password. The refusal does not say which part was wrong.
func (s *Store) CallerByPassword(ctx context.Context, tenant, email, password string) (Caller, error) {
	const wrong = "The tenant, email or password is wrong."
	var id, hash string
	err := s.db.QueryRowContext(ctx, `
		SELECT m.id, m.password_hash FROM members m JOIN tenants t ON t.id = m.tenant_id WHERE t.name = $1 AND m.email = $2`,
		storable(tenant), storable(NormalEmail(email))).Scan(&id, &hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Caller{}, failed("check a password", err)
	}
	if !passwordMatches(hash, password) {
		return Caller{}, refusal.New(refusal.Unauthenticated, wrong)
	}
	return s.caller(ctx, wrong, `WHERE who.member_id = $1`, id)
}
