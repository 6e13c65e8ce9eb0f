package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"quern/internal/refusal"
)

// Role is what a caller may do.
type Role string

// Each role may do all that the one before it may. No member or key is given Operator: it comes with the operator's key.
const (
	Viewer   Role = "viewer"
	Analyst  Role = "analyst"
	Admin    Role = "admin"
	Operator Role = "operator"
)

var ranking = []Role{Viewer, Analyst, Admin, Operator}

// Scope narrows what a key sees. The empty scope is none.
type Scope string

// SavedOnly keys see what was saved or shared, and the runs that they started.
const SavedOnly Scope = "saved"

// Caller is a signed-in member or a key, with their tenant's service plan as it is now.
type Caller struct {
	TenantID     string `db:"tenant_id"`
	Tenant       string
	Name         string
	Role         Role
	Operator     bool
	MemberID     *string `db:"member_id"`
	KeyID        *string `db:"key_id"`
	DatabaseRole string  `db:"database_role"`
	Scope        Scope
	ServicePlan  string `db:"service_plan"`
	Limits       Limits
	// PersonalKey is the name of the key that a member came with, if they came with one.
	PersonalKey string `db:"-"`
	// ScheduleID is set while a schedule runs as them. Its runs are its own, and wait apart from the analysts'.
	ScheduleID string `db:"-"`
}

// Has reports whether the caller may do what needs that role.
func (c Caller) Has(role Role) bool {
	needed := slices.Index(ranking, role)
	return c.Operator || (needed >= 0 && slices.Index(ranking, c.Role) >= needed)
}

// Owner says whose a new row is. Keys belong to their tenant, so that replacing one loses nothing,
// but keys with different database roles must not read each other's results, and a narrowed key nobody's.
func (c Caller) Owner() string {
	switch {
	case c.ScheduleID != "":
		return "schedule:" + c.ScheduleID
	case c.MemberID != nil:
		return "member:" + *c.MemberID
	case c.Scope == SavedOnly:
		return "key:" + *c.KeyID
	}
	return "keys:" + c.DatabaseRole
}

const selectCaller = `
	SELECT t.id AS tenant_id, t.name AS tenant, t.service_plan, p.limits,
		who.name, who.role, who.operator, who.database_role, who.scope, who.member_id, who.key_id
	FROM (
		SELECT tenant_id, name, role, operator, database_role, scope, NULL::uuid AS member_id, id AS key_id, hash
		FROM api_keys WHERE revoked_at IS NULL
		UNION ALL
		SELECT tenant_id, email, role, false, database_role, '', id, NULL, NULL FROM members WHERE sign_on <> 'suspended'
	) who
	JOIN tenants t ON t.id = who.tenant_id
	JOIN service_plans p ON p.name = t.service_plan `

func (s *Store) caller(ctx context.Context, ifUnknown, where string, args ...any) (Caller, error) {
	var caller Caller
	err := s.db.GetContext(ctx, &caller, selectCaller+where+` LIMIT 1`, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return caller, refusal.New(refusal.Unauthenticated, "%s", ifUnknown)
	}
	return caller, failed("identify the caller", err)
}

// CallerByKey finds who holds an API key.
func (s *Store) CallerByKey(ctx context.Context, key string) (Caller, error) {
	caller, err := s.caller(ctx, "The API key is wrong or has been revoked.", `WHERE who.hash = $1`, hashToken(key))
	if refusal.Is(err, refusal.Unauthenticated) && strings.HasPrefix(key, personalPrefix) {
		return s.callerByPersonalKey(ctx, key)
	}
	return caller, err
}

// OperatorCaller is the operator, for what the server does on their behalf.
func (s *Store) OperatorCaller(ctx context.Context) (Caller, error) {
	return s.caller(ctx, "There is no operator key.", `WHERE who.operator`)
}

// SessionKind tells a cookie from the token of a sign-in link. Neither works as the other.
type SessionKind bool

// The kinds of session.
const (
	Cookie SessionKind = false
	Link   SessionKind = true
)

// CallerBySession finds who holds a cookie or a link.
func (s *Store) CallerBySession(ctx context.Context, kind SessionKind, token string) (Caller, error) {
	const session = ` FROM sessions WHERE hash = $1 AND link = $2 AND expires_at > now())`
	return s.caller(ctx, "The sign-in has expired. Sign in again.",
		`WHERE who.member_id = (SELECT member_id`+session+` OR who.key_id = (SELECT key_id`+session, hashToken(token), bool(kind))
}

// StartSession returns a token that stands for the caller until it expires, or their key or membership ends.
func (s *Store) StartSession(ctx context.Context, caller Caller, kind SessionKind, lifetime time.Duration) (string, error) {
	token := newToken("")
	err := exec(ctx, s.db, "start a session", `
		INSERT INTO sessions (hash, tenant_id, member_id, key_id, link, expires_at)
		VALUES ($1, $2, $3, $4, $5, now() + make_interval(secs => $6))`,
		hashToken(token), caller.TenantID, caller.MemberID, caller.KeyID, bool(kind), lifetime.Seconds())
	return token, err
}

// EndSession makes a token worthless.
func (s *Store) EndSession(ctx context.Context, token string) error {
	return exec(ctx, s.db, "end a session", `DELETE FROM sessions WHERE hash = $1`, hashToken(token))
}
