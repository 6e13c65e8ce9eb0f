package store

import (
	"context"
	"time"

	"quern/internal/refusal"
)

// SignOnAttempt is what must be kept while a browser is at the provider.
type SignOnAttempt struct{ Nonce, Verifier string }

// KeepSignOnAttempt stores an attempt under a secret name.
func (s *Store) KeepSignOnAttempt(ctx context.Context, name string, attempt SignOnAttempt, lifetime time.Duration) error {
	return exec(ctx, s.db, "begin a sign-on", `
		INSERT INTO sign_on_attempts (hash, nonce, verifier, expires_at) VALUES ($1, $2, $3, now() + make_interval(secs => $4))`,
		hashToken(name), attempt.Nonce, attempt.Verifier, lifetime.Seconds())
}

// TakeSignOnAttempt gives an attempt once, and nil after that or after its time.
func (s *Store) TakeSignOnAttempt(ctx context.Context, name string) (*SignOnAttempt, error) {
	return optional[SignOnAttempt](ctx, s.db, "a sign-on", `
		DELETE FROM sign_on_attempts WHERE hash = $1 AND expires_at > now() RETURNING nonce, verifier`, hashToken(name))
}

// CallerByMembership is the member as a caller.
func (s *Store) CallerByMembership(ctx context.Context, member Membership) (Caller, error) {
	return s.caller(ctx, "Your membership has just ended.", `WHERE who.member_id = $1`, member.ID)
}

// StartSignOnSession is StartSession for a member who came through the provider.
func (s *Store) StartSignOnSession(ctx context.Context, caller Caller, lifetime time.Duration) (string, error) {
	token := newToken("")
	return token, exec(ctx, s.db, "start a session", `
		INSERT INTO sessions (hash, tenant_id, member_id, link, signed_on, expires_at) VALUES ($1, $2, $3, false, true, now() + make_interval(secs => $4))`,
		hashToken(token), caller.TenantID, caller.MemberID, lifetime.Seconds())
}

// sessionsMemberships are those of the person behind the session $1. A password proves no person, as an admin of one tenant can set it.
const sessionsMemberships = `
	SELECT m.id, m.tenant_id, t.name FROM sessions s JOIN members own ON own.id = s.member_id
	JOIN members m ON m.issuer = own.issuer AND m.subject = own.subject AND m.sign_on <> 'suspended' JOIN tenants t ON t.id = m.tenant_id
	WHERE s.hash = $1 AND s.signed_on`

// SessionTenants names the tenants that a session may move between.
func (s *Store) SessionTenants(ctx context.Context, token string) ([]string, error) {
	return all[string](ctx, s.db, "a session's tenants", `SELECT name FROM (`+sessionsMemberships+`) places ORDER BY name`, hashToken(token))
}

// MoveSession makes a session stand for the same person in another tenant, for the rest of its time.
func (s *Store) MoveSession(ctx context.Context, token, tenant string) error {
	err := change(ctx, s.db, "session", `
		UPDATE sessions SET member_id = place.id, tenant_id = place.tenant_id FROM (`+sessionsMemberships+`) place
		WHERE hash = $1 AND place.name = $2`, hashToken(token), tenant)
	if refusal.Is(err, refusal.NotFound) {
		return refusal.New(refusal.Invalid, "This sign-in does not reach the tenant %q. Sign in to it anew.", tenant)
	}
	return err
}

// PasswordRights are what decides whether a member's password signs them in.
type PasswordRights struct {
	// Allowed is the operator's setting, and Set says that the member has a password.
	Allowed, Set bool
	SignOn       Standing `db:"sign_on"`
}

// PasswordRights reads them for a tenant's member.
func (s *Store) PasswordRights(ctx context.Context, tenantID, id string) (PasswordRights, error) {
	return one[PasswordRights](ctx, s.db, named("member", id), `
		SELECT passwords AS allowed, password_hash <> '' AS set, sign_on FROM members, sign_on_settings WHERE tenant_id = $1 AND id = $2`,
		tenantID, storable(id))
}
