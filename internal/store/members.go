package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// Member is a person who signs in with a password.
type Member struct {
	ID           string    `json:"id"`
	Email        string    `json:"email"`
	Role         Role      `json:"role"`
	DatabaseRole string    `json:"database_role" db:"database_role"`
	CreatedAt    time.Time `json:"created_at" db:"created_at"`
}

// MemberChange leaves its nil fields as they were.
type MemberChange struct {
	Role         *Role   `json:"role"`
	DatabaseRole *string `json:"database_role"`
	Password     *string `json:"password"`
}

const memberColumns = `id, email, role, database_role, created_at`

// NormalEmail is the form in which addresses are stored and compared.
func NormalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// CreateMember adds a member with the email, role and database role of the one given.
func (s *Store) CreateMember(ctx context.Context, tenantID string, member Member, password string) (Member, error) {
	err := s.db.GetContext(ctx, &member, `
		INSERT INTO members (tenant_id, email, role, database_role, password_hash) VALUES ($1, $2, $3, $4, $5)
		RETURNING `+memberColumns, tenantID, NormalEmail(member.Email), member.Role, member.DatabaseRole, hashPassword(password))
	if hasCode(err, uniqueViolation) {
		return member, Refuse(Conflict, "%s is a member already.", member.Email)
	}
	return member, err
}

// Members lists a tenant's members by email.
func (s *Store) Members(ctx context.Context, tenantID string, paging Paging) (List[Member], error) {
	return list(ctx, s.db, paging, func(m Member) string { return m.Email }, `
		SELECT `+memberColumns+` FROM members WHERE tenant_id = $3 AND ($1::text IS NULL OR email > $1) ORDER BY email LIMIT $2`, tenantID)
}

// UpdateMember changes a member. A new password signs them out everywhere.
func (s *Store) UpdateMember(ctx context.Context, tenantID, id string, change MemberChange) (Member, error) {
	var hash *string
	if change.Password != nil {
		hash = new(hashPassword(*change.Password))
	}
	var member Member
	err := s.db.GetContext(ctx, &member, `
		WITH ended AS (DELETE FROM sessions WHERE tenant_id = $1 AND member_id = $2 AND $5::text IS NOT NULL)
		UPDATE members
		SET role = coalesce($3, role), database_role = coalesce($4, database_role), password_hash = coalesce($5, password_hash)
		WHERE tenant_id = $1 AND id = $2
		RETURNING `+memberColumns, tenantID, id, change.Role, change.DatabaseRole, hash)
	return member, orNotFound(err, named("member", id))
}

// DeleteMember ends a membership. What the member shared or saved stays.
func (s *Store) DeleteMember(ctx context.Context, tenantID, id string) error {
	return change(ctx, s.db, named("member", id), `DELETE FROM members WHERE tenant_id = $1 AND id = $2`, tenantID, id)
}

// CallerByPassword checks a member's password. The refusal does not say which part was wrong.
func (s *Store) CallerByPassword(ctx context.Context, tenant, email, password string) (Caller, error) {
	const refusal = "The tenant, email or password is wrong."
	var id, hash string
	err := s.db.QueryRowContext(ctx, `
		SELECT m.id, m.password_hash FROM members m JOIN tenants t ON t.id = m.tenant_id WHERE t.name = $1 AND m.email = $2`,
		storable(tenant), storable(NormalEmail(email))).Scan(&id, &hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Caller{}, err
	}
	if !passwordMatches(hash, password) {
		return Caller{}, Refuse(Unauthenticated, refusal)
	}
	return s.caller(ctx, refusal, `WHERE who.member_id = $1`, id)
}
