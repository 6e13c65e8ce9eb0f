package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"quern/internal/refusal"
	"quern/internal/runtimes"
	"quern/internal/store"
	"quern/pyexec"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 14 * 24 * time.Hour

// CallerByKey finds who holds an API key.
func (s *Service) CallerByKey(ctx context.Context, key string) (Caller, error) {
	return s.store.CallerByKey(ctx, key)
}

// CallerBySession finds who holds a session's token.
func (s *Service) CallerBySession(ctx context.Context, token string) (Caller, error) {
	return s.store.CallerBySession(ctx, store.Cookie, token)
}

// Credentials are a sign-in link's token, or a key, or a member's email and password.
type Credentials struct {
	Token, Key, Email, Password *string
	Tenant                      string
}

// SignIn starts a session, and returns its token. Guesses are limited for each client's address.
func (s *Service) SignIn(ctx context.Context, given Credentials, clientAddress string) (caller Caller, token string, err error) {
	if err := s.store.Throttle(ctx, "address "+clientAddress, 60, time.Minute, "sign-ins a minute"); err != nil {
		return caller, "", err
	}
	switch {
	case given.Token != nil:
		caller, err = s.store.CallerBySession(ctx, store.Link, *given.Token)
	case given.Key != nil:
		caller, err = s.store.CallerByKey(ctx, *given.Key)
		if caller.PersonalKey != "" { // The session would outlast the key.
			err = refusal.New(refusal.Forbidden, "A personal key cannot sign in. Sign in as its member.")
		}
	case given.Email != nil && given.Password != nil:
		caller, err = s.checkPassword(ctx, cmp.Or(strings.TrimSpace(given.Tenant), store.DefaultName), *given.Email, *given.Password)
	default:
		err = invalid("Give a token, a key, or an email and a password.")
	}
	if err != nil {
		return caller, "", err
	}
	if token, err = s.store.StartSession(ctx, caller, store.Cookie, SessionLifetime); err != nil {
		return caller, "", err
	}
	s.audit(ctx, caller, change{action: "signIn", target: address("session")})
	return caller, token, nil
}

// checkPassword limits guesses by account too, as an attacker can have many addresses.
func (s *Service) checkPassword(ctx context.Context, typedTenant, email, password string) (Caller, error) {
	if err := s.requirePasswords(ctx); err != nil {
		return Caller{}, err
	}
	tenant, err := s.store.TenantName(ctx, typedTenant)
	if err != nil {
		return Caller{}, err
	}
	if err := s.store.Throttle(ctx, lockoutOf(tenant, email), 10, 5*time.Minute, "wrong passwords in five minutes"); err != nil {
		return Caller{}, err
	}
	caller, err := s.store.CallerByPassword(ctx, tenant, email, password)
	if err != nil {
		s.audit(ctx, Caller{Tenant: tenant, Name: store.NormalEmail(email)}, change{action: "signInRefused", target: address("session")})
		return caller, err
	}
	if usable, err := s.hasUsablePassword(ctx, caller); err != nil || !usable {
		return Caller{}, cmp.Or(err, refusal.New(refusal.Forbidden, "Your access follows your groups, so use single sign-on."))
	}
	return caller, s.store.ResetThrottle(ctx, lockoutOf(tenant, email))
}

func lockoutOf(tenant, email string) string {
	return "account " + tenant + " " + store.NormalEmail(email)
}

// SignOut ends the session that has the token.
func (s *Service) SignOut(ctx context.Context, caller Caller, token string) error {
	if err := Require(caller, Viewer); err != nil {
		return err
	}
	return s.store.EndSession(ctx, token)
}

// ChangePassword ends all of the caller's sessions, and returns the token of a new one.
func (s *Service) ChangePassword(ctx context.Context, caller Caller, current, password string) (token string, err error) {
	if err := Require(caller, Viewer); err != nil {
		return "", err
	}
	if caller.MemberID == nil {
		return "", invalid("An API key has no password.")
	}
	_, err = s.checkPassword(ctx, caller.Tenant, caller.Name, current)
	if refusal.Is(err, refusal.Unauthenticated) {
		return "", invalid("The current password is wrong.")
	} else if err != nil {
		return "", err
	}
	if _, err := s.store.UpdateMember(ctx, caller.TenantID, *caller.MemberID, MemberChange{Password: &password}, nil); err != nil {
		return "", err
	}
	s.audit(ctx, caller, change{action: "changePassword", target: address("session", "password")})
	return s.store.StartSession(ctx, caller, store.Cookie, SessionLifetime)
}

// Session says who is calling, and what this server can do for them.
type Session struct {
	Tenant   string `json:"tenant"`
	Name     string `json:"name"`
	Role     Role   `json:"role"`
	Scope    Scope  `json:"scope"`
	Operator bool   `json:"operator"`
	Member   bool   `json:"member"`
	// HasPassword says that they have one that signs them in.
	HasPassword bool `json:"has_password"`
	// CanConnect says that there is a host on which they may add a database.
	CanConnect  bool                  `json:"can_connect"`
	ServicePlan ServicePlan           `json:"service_plan"`
	Model       runtimes.Availability `json:"model"`
	Sandbox     runtimes.Availability `json:"sandbox"`
}

// Session describes the caller.
func (s *Service) Session(ctx context.Context, caller Caller) (Session, error) {
	if err := Require(caller, Viewer); err != nil {
		return Session{}, err
	}
	hasPassword, err := s.hasUsablePassword(ctx, caller)
	if err != nil {
		return Session{}, err
	}
	tenant, err := s.store.Tenant(ctx, caller.Tenant)
	return Session{
		Tenant: caller.Tenant, Name: caller.Name, Role: caller.Role, Scope: caller.Scope, Operator: caller.Operator, Member: caller.MemberID != nil,
		HasPassword: hasPassword,
		CanConnect:  caller.Operator || caller.Has(Admin) && len(tenant.AllowedHosts) > 0,
		ServicePlan: ServicePlan{Name: caller.ServicePlan, Limits: caller.Limits},
		Model:       s.runtimes.ModelAvailability(caller.Limits.Model), Sandbox: s.runtimes.SandboxAvailability(pyexec.Profile(caller.Limits.Sandbox)),
	}, err
}
