package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/internal/refusal"
	"quern/internal/signon"
	"quern/internal/store"
)

const (
	// SignOnLifetime is how long a sign-in through the provider lasts. It is short, as only the next one shows a lost group.
	SignOnLifetime = 12 * time.Hour
	// SignOnPatience is how long a browser may stay at the provider.
	SignOnPatience = 15 * time.Minute
)

var errNoProvider = refusal.New(refusal.NotFound, "Single sign-on is not set up on this server. The operator sets QUERN_OIDC_ISSUER for it.")

// BeginSignOn gives the provider's address for a browser. browser is a secret that only it holds, and must show again to finish.
func (s *Service) BeginSignOn(ctx context.Context, browser, clientAddress string) (string, error) {
	if s.provider == nil {
		return "", errNoProvider
	}
	if err := s.store.Throttle(ctx, "sign-on "+clientAddress, 300, time.Minute, "sign-ins a minute"); err != nil {
		return "", err
	}
	address, attempt, err := s.provider.Begin(ctx)
	if err != nil {
		return "", s.loggedSignOn(err)
	}
	kept := store.SignOnAttempt{Nonce: attempt.Nonce, Verifier: attempt.Verifier}
	return address, s.store.KeepSignOnAttempt(ctx, browser+" "+attempt.State, kept, SignOnPatience)
}

// SignOnReturn is what a browser brings back from the provider. Tenant is the one to enter, if they belong to it.
type SignOnReturn struct{ Code, State, Tenant string }

// FinishSignOn starts a session for the person whom the provider names, and returns its token.
func (s *Service) FinishSignOn(ctx context.Context, browser string, given SignOnReturn) (caller Caller, token string, err error) {
	if s.provider == nil {
		return caller, "", errNoProvider
	}
	kept, err := s.store.TakeSignOnAttempt(ctx, browser+" "+given.State)
	if err != nil {
		return caller, "", err
	}
	if kept == nil {
		return caller, "", refusal.New(refusal.Unauthenticated,
			"This sign-in has been used, has expired, or began in another browser or at another address than %s. Sign in again.", s.provider.PublicURL)
	}
	who, err := s.provider.Finish(ctx, signon.Attempt{Nonce: kept.Nonce, Verifier: kept.Verifier}, given.Code)
	if err != nil {
		return caller, "", s.refusedSignOn(ctx, who, s.loggedSignOn(err))
	}
	who.NamesGroups = true // The provider has been asked in every way, so its silence means none.
	places, err := s.recognize(ctx, who)
	if err != nil {
		return caller, "", err
	}
	if places, err = activePlaces(who, places); err != nil {
		return caller, "", s.refusedSignOn(ctx, who, err)
	}
	if caller, err = s.store.CallerByMembership(ctx, places[max(0, placeIn(places, given.Tenant))]); err != nil {
		return caller, "", err
	}
	if token, err = s.store.StartSignOnSession(ctx, caller, SignOnLifetime); err != nil {
		return caller, "", err
	}
	s.audit(ctx, caller, change{action: "signIn", target: address("session"), detail: "through " + who.Issuer})
	return caller, token, nil
}

func (s *Service) loggedSignOn(err error) error {
	s.log.Warn("sign-on failed", "issuer", s.provider.Issuer, "cause", err)
	return err
}

// refusedSignOn writes to the log of the operator's own tenant, as the person is in none.
func (s *Service) refusedSignOn(ctx context.Context, who signon.Identity, err error) error {
	if refused := refusal.In(err); refused != nil {
		actor := Caller{Tenant: store.DefaultName, Name: signOnActor}
		detail := refused.Message
		if who.Subject != "" {
			detail = fmt.Sprintf("subject %s: %s", who.Subject, detail)
		}
		s.audit(ctx, actor, change{action: "signInRefused", target: address("sign-on"), detail: detail})
	}
	return err
}

func personOf(who signon.Identity) store.Person {
	person := store.Person{Issuer: who.Issuer, Subject: who.Subject}
	if who.EmailVerified {
		person.VerifiedEmail = who.Email
	}
	if who.NamesGroups {
		person.Groups, person.GroupsAt = who.Groups, &who.IssuedAt
	}
	return person
}

func (s *Service) recognize(ctx context.Context, who signon.Identity) ([]store.Membership, error) {
	moves, err := s.store.Recognize(ctx, personOf(who))
	if err != nil {
		return nil, err
	}
	s.auditMoves(ctx, signOnActor, moves)
	return s.store.Memberships(ctx, personOf(who))
}

// activePlaces leaves out suspended memberships, and says why if none is left.
func activePlaces(who signon.Identity, places []store.Membership) ([]store.Membership, error) {
	active := slices.DeleteFunc(slices.Clone(places), func(place store.Membership) bool { return place.SignOn == store.Suspended })
	switch {
	case len(active) > 0:
		return active, nil
	case len(places) > 0:
		return nil, refusal.New(refusal.Forbidden, "%s is no longer in a group that may use Quern. Ask an admin.", places[0].Email)
	case who.Email == "":
		return nil, refusal.New(refusal.Forbidden, "The provider gave no email for you, and Quern needs a verified one the first time.")
	case !who.EmailVerified:
		return nil, refusal.New(refusal.Forbidden, "The provider has not verified the email %s. Verify it there, and sign in again.", who.Email)
	}
	return nil, refusal.New(refusal.Forbidden,
		"%s has no place in Quern: no group of theirs has a rule and no admin has added them, or the email is tied to another account at the provider. Ask an admin.", who.Email)
}

func placeIn(places []store.Membership, tenant string) int {
	return slices.IndexFunc(places, func(place store.Membership) bool { return place.Tenant == tenant })
}

// CallerByAgentToken finds who holds an API key or, if there is a provider, one of its access tokens.
// A person in several tenants must name one.
func (s *Service) CallerByAgentToken(ctx context.Context, token, tenant string) (Caller, error) {
	caller, err := s.CallerByKey(ctx, token)
	if s.provider == nil || !refusal.Is(err, refusal.Unauthenticated) || strings.Count(token, ".") != 2 {
		return caller, err
	}
	who, err := s.provider.Bearer(ctx, token)
	if refusal.Is(err, refusal.Unavailable) {
		return Caller{}, s.loggedSignOn(err)
	} else if err != nil {
		return Caller{}, err
	}
	places, err := s.placesOfBearer(ctx, who)
	if err != nil {
		return Caller{}, err
	}
	if tenant == "" && len(places) == 1 {
		tenant = places[0].Tenant
	}
	chosen := placeIn(places, tenant)
	switch {
	case chosen < 0:
		var names []string
		for _, place := range places {
			names = append(names, place.Tenant)
		}
		return Caller{}, refusal.New(refusal.Forbidden, "Name one of your tenants (%s) in the address, as in %s?tenant=%s.",
			strings.Join(names, ", "), s.provider.Resource(), names[0])
	case places[chosen].SignOn == store.ByGroups && !who.NamesGroups:
		return Caller{}, refusal.New(refusal.Forbidden,
			"Your place in Quern rests on a group, and this access token names none. The provider must put groups in its access tokens.")
	}
	return s.store.CallerByMembership(ctx, places[chosen])
}

// placesOfBearer heeds a token's groups only if they are news. So most calls write nothing, and an old token brings no role back.
func (s *Service) placesOfBearer(ctx context.Context, who signon.Identity) ([]store.Membership, error) {
	places, err := s.store.Memberships(ctx, personOf(who))
	heardSince := func(place store.Membership) bool {
		return place.VouchedAt != nil && !place.VouchedAt.Before(who.IssuedAt)
	}
	if err == nil && (len(places) == 0 || who.NamesGroups && !slices.ContainsFunc(places, heardSince)) {
		places, err = s.recognize(ctx, who)
	}
	if err != nil {
		return nil, err
	}
	return activePlaces(who, places)
}

// ProtectedResource tells an agent where to get an access token, as RFC 9728 has it.
type ProtectedResource struct {
	Resource             string   `json:"resource"`
	Name                 string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	Scopes               []string `json:"scopes_supported"`
	BearerMethods        []string `json:"bearer_methods_supported"`
}

// ProtectedResource describes the MCP server to anyone.
func (s *Service) ProtectedResource(ctx context.Context) (ProtectedResource, error) {
	if s.provider == nil {
		return ProtectedResource{}, errNoProvider
	}
	return ProtectedResource{
		Resource: s.provider.Resource(), Name: "Quern", AuthorizationServers: []string{s.provider.Issuer},
		Scopes: s.provider.AgentScopes(ctx), BearerMethods: []string{"header"},
	}, nil
}

// SignOnOrigin is the address that the provider knows Quern by, or empty if there is no provider.
func (s *Service) SignOnOrigin() string {
	if s.provider == nil {
		return ""
	}
	return s.provider.PublicURL
}

// SessionTenants names the tenants that the session with this token can switch between. Only sign-on gives it any.
func (s *Service) SessionTenants(ctx context.Context, caller Caller, token string) ([]string, error) {
	if err := Require(caller, Viewer); err != nil {
		return nil, err
	}
	return s.store.SessionTenants(ctx, token)
}

// SwitchTenant moves the session with this token to another of its person's tenants.
func (s *Service) SwitchTenant(ctx context.Context, caller Caller, token, tenant string) (Session, error) {
	if err := Require(caller, Viewer); err != nil {
		return Session{}, err
	}
	if err := s.store.MoveSession(ctx, token, tenant); err != nil {
		return Session{}, err
	}
	moved, err := s.CallerBySession(ctx, token)
	if err != nil {
		return Session{}, err
	}
	s.audit(ctx, moved, change{action: "signIn", target: address("session"), detail: "by switching tenants"})
	return s.Session(ctx, moved)
}
