// Package signon asks an OpenID Connect provider who someone is. It decides nothing about what they may do.
package signon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"quern/internal/refusal"
)

// Settings name a provider, and Quern as its client.
type Settings struct {
	Issuer, ClientID, ClientSecret string
	// PublicURL, with no slash at its end, is where people reach Quern.
	PublicURL string
	// Scopes replace the usual ones, and GroupsClaim the claim "groups".
	Scopes      []string
	GroupsClaim string
}

// RedirectURL is the UI's page to which the provider sends a browser back.
func (s Settings) RedirectURL() string { return s.PublicURL + "/login/callback" }

// Resource is the address of Quern's MCP server, which is the audience of an agent's access token.
func (s Settings) Resource() string { return s.PublicURL + "/mcp" }

// Provider is safe for concurrent use. Its errors are refusals for the person who signs in, some of which wrap a cause for the operator.
type Provider struct {
	Settings
	client *http.Client
	found  atomic.Pointer[discovered]
}

type discovered struct {
	*oidc.Provider
	oauth *oauth2.Config
}

// New calls nobody, so that a provider that is down does not stop the server.
func New(settings Settings) *Provider {
	return &Provider{Settings: settings, client: &http.Client{Timeout: 10 * time.Second}}
}

// Check asks the provider for its configuration anew, and returns the plain cause if that fails.
func (p *Provider) Check(ctx context.Context) error {
	_, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	return err
}

func (p *Provider) discover(ctx context.Context) (*discovered, error) {
	if found := p.found.Load(); found != nil {
		return found, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	if err != nil {
		return nil, p.unavailable(err)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, p.unavailable(err)
	}
	p.found.CompareAndSwap(nil, &discovered{Provider: provider, oauth: &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: p.RedirectURL(), Scopes: p.scopes(offered.Scopes),
	}})
	return p.found.Load(), nil
}

// scopes asks for groups only where they are offered, as a provider may refuse a scope that it does not know.
func (p *Provider) scopes(offered []string) []string {
	wanted := p.Scopes
	if len(wanted) == 0 {
		wanted = []string{"email", "profile"}
		if slices.Contains(offered, "groups") {
			wanted = append(wanted, "groups")
		}
	}
	if slices.Contains(wanted, oidc.ScopeOpenID) {
		return wanted
	}
	return append([]string{oidc.ScopeOpenID}, wanted...)
}

// AgentScopes are those that an agent should ask for, so that its token names an email and groups.
func (p *Provider) AgentScopes(ctx context.Context) []string {
	if found, err := p.discover(ctx); err == nil {
		return found.oauth.Scopes
	}
	return p.scopes(nil)
}

func (p *Provider) unavailable(cause error) error {
	return fmt.Errorf("%w: %w", refusal.New(refusal.Unavailable,
		"The sign-on provider at %s does not answer as it should. Try again soon; the operator finds the cause in Quern's log.", p.Issuer), cause)
}

func refused(format string, args ...any) error {
	return refusal.New(refusal.Unauthenticated, format, args...)
}

// Attempt holds the secrets that tie a provider's answer to one visit.
type Attempt struct{ State, Nonce, Verifier string }

// Begin gives the address at which a browser signs in.
func (p *Provider) Begin(ctx context.Context) (address string, attempt Attempt, err error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", attempt, err
	}
	attempt = Attempt{State: oauth2.GenerateVerifier(), Nonce: oauth2.GenerateVerifier(), Verifier: oauth2.GenerateVerifier()}
	return found.oauth.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

// Finish trades the code that a browser brought back for who signed in.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (Identity, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := found.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return Identity{}, p.exchangeFailure(err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, said, err := p.verify(ctx, found, raw, "ID token")
	switch {
	case err != nil:
		return Identity{}, err
	case !slices.Contains(token.Audience, p.ClientID), said["azp"] != nil && said["azp"] != p.ClientID:
		return Identity{}, refused("The ID token is meant for another audience than Quern's client %q.", p.ClientID)
	case token.Nonce != attempt.Nonce:
		return Identity{}, refused("The ID token belongs to another sign-in: its nonce is wrong. Sign in again.")
	}
	if err := p.complete(ctx, found, tokens, token.Subject, said); err != nil {
		return Identity{}, err
	}
	return p.identity(token, said)
}

func (p *Provider) exchangeFailure(err error) error {
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !answered || answer.ErrorCode == "" || answer.Response.StatusCode >= http.StatusInternalServerError:
		return p.unavailable(err)
	case answer.ErrorCode == "invalid_grant":
		return refused("The provider refused this sign-in's code, which has been used or has expired. Sign in again.")
	}
	return refused("The provider refused Quern with %q. The operator should check the client's id and secret.", answer.ErrorCode)
}

// complete adds what some providers leave out of an ID token and give only when asked. A failure ends the sign-in,
// or it would read as the loss of every group.
func (p *Provider) complete(ctx context.Context, found *discovered, tokens *oauth2.Token, subject string, said claims) error {
	_, hasGroups := said.groups(p.groupsClaim())
	if hasGroups && said.emailVerified() || found.UserInfoEndpoint() == "" {
		return nil
	}
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return p.unavailable(err)
	}
	if info.Subject != subject {
		return refused("The provider's user info is about someone else than its ID token.")
	}
	var more claims
	if err := info.Claims(&more); err != nil {
		return p.unavailable(err)
	}
	said.fillFrom(more)
	return nil
}

// Bearer says whose an agent's access token is. Its audience must be Quern's MCP server or Quern's client.
func (p *Provider) Bearer(ctx context.Context, raw string) (Identity, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	token, said, err := p.verify(ctx, found, raw, "access token")
	if err != nil {
		return Identity{}, err
	}
	forServer := slices.Contains(token.Audience, p.Resource())
	switch {
	case !forServer && !slices.Contains(token.Audience, p.ClientID):
		return Identity{}, refused("The access token is meant for another audience than %s.", p.Resource())
	// ID tokens and logout tokens are made out to the client too.
	case !forServer && token.Nonce != "", said["typ"] == "ID", said["events"] != nil:
		return Identity{}, refused("This token of the provider's is not an access token.")
	}
	return p.identity(token, said)
}

// verify checks a token's signature, issuer and time. Its audience is the caller's to check.
func (p *Provider) verify(ctx context.Context, found *discovered, raw, kind string) (token *oidc.IDToken, said claims, err error) {
	token, err = found.Verifier(&oidc.Config{SkipClientIDCheck: true}).Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, nil, refused("The %s has expired.", kind)
	}
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys"): // The library gives this no type.
		return nil, nil, p.unavailable(err)
	case err != nil:
		return nil, nil, fmt.Errorf("%w: %w", refused("The %s is not a valid one of %s.", kind, p.Issuer), err)
	case token.Subject == "":
		return nil, nil, refused("The %s names no subject.", kind)
	}
	err = token.Claims(&said)
	return token, said, err
}
