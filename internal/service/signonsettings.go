package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// signOnActor stands in the audit log for what follows from the provider's word.
const signOnActor = "single sign-on"

// SignInMethods are the ways in that a member has. A key always works.
type SignInMethods struct {
	Passwords bool `json:"passwords"`
	Provider  bool `json:"provider"`
}

// SignInMethods tells anyone what the sign-in page should offer. With no provider, passwords work whatever was set.
func (s *Service) SignInMethods(ctx context.Context) (SignInMethods, error) {
	if s.provider == nil {
		return SignInMethods{Passwords: true}, nil
	}
	settings, err := s.store.SignOnSettings(ctx)
	return SignInMethods{Passwords: settings.Passwords, Provider: true}, err
}

// SignOnSettings are the rules for groups, and whether passwords work. Warnings are about a change that has just been made.
type SignOnSettings struct {
	store.SignOnSettings
	Warnings []domain.Warning `json:"warnings,omitempty"`
}

// SignOnSettings reads the settings.
func (s *Service) SignOnSettings(ctx context.Context, caller Caller) (Versioned[SignOnSettings], error) {
	if err := Require(caller, Operator); err != nil {
		return Versioned[SignOnSettings]{}, err
	}
	settings, err := s.store.SignOnSettings(ctx)
	return Versioned[SignOnSettings]{Value: SignOnSettings{SignOnSettings: settings}, Version: versionOf(settings)}, err
}

// PutSignOnSettings replaces the settings, and applies the rules at once to the members who follow groups.
func (s *Service) PutSignOnSettings(ctx context.Context, caller Caller, given SignOnSettings, replacing Replacing) (saved Versioned[SignOnSettings], err error) {
	if err := Require(caller, Operator); err != nil {
		return saved, err
	}
	wanted := store.SignOnSettings{Passwords: given.Passwords, Rules: orEmpty(given.Rules)}
	for i, rule := range wanted.Rules {
		if slices.ContainsFunc(wanted.Rules[:i], func(other store.GroupRule) bool { return other.Group == rule.Group && other.Tenant == rule.Tenant }) {
			return saved, invalid("The group %q has two rules for the tenant %q. Keep one.", rule.Group, rule.Tenant)
		}
	}
	var before store.SignOnSettings
	moves, err := s.store.PutSignOnSettings(ctx, wanted, func(current store.SignOnSettings) error {
		before = current
		if current.Passwords && !wanted.Passwords && s.provider == nil {
			return invalid("Passwords stay on until there is a provider, or no member could sign in. Set QUERN_OIDC_ISSUER first.")
		}
		return replacing.check(versionOf(current), "The sign-on setup")
	})
	if err != nil {
		return saved, err
	}
	s.auditSignOnSettings(ctx, caller, before, wanted)
	s.auditMoves(ctx, caller.Name, moves)
	warnings := s.checkRules(ctx, missingFrom(before.Rules, wanted.Rules))
	for _, move := range moves {
		if move.LastAdmin {
			warnings = append(warnings, domain.Warning{Code: "NO_ADMIN", Message: fmt.Sprintf("No member of the tenant %q is an admin now.", move.Now.Tenant)})
		}
	}
	return Versioned[SignOnSettings]{Value: SignOnSettings{SignOnSettings: wanted, Warnings: warnings}, Version: versionOf(wanted)}, nil
}

func missingFrom(these, rules []store.GroupRule) []store.GroupRule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule store.GroupRule) bool { return slices.Contains(these, rule) })
}

func (s *Service) checkRules(ctx context.Context, rules []store.GroupRule) (warnings []domain.Warning) {
	for _, rule := range rules {
		if tenant, err := s.store.Tenant(ctx, rule.Tenant); err == nil { // The change has been made, with or without its warnings.
			warnings = append(warnings, s.checkDatabaseRole(ctx, tenant.ID, rule.DatabaseRole)...)
		}
	}
	return warnings
}

// auditSignOnSettings puts each rule in the log of the tenant that it opens.
func (s *Service) auditSignOnSettings(ctx context.Context, caller Caller, before, after store.SignOnSettings) {
	target := address("admin", "sign-on")
	detail := fmt.Sprintf("passwords on, %d rules", len(after.Rules))
	if !after.Passwords {
		detail = fmt.Sprintf("passwords off, %d rules", len(after.Rules))
	}
	s.audit(ctx, caller, change{action: "putSignOnSettings", target: target, detail: detail})
	note := func(action string, rules []store.GroupRule) {
		for _, rule := range rules {
			s.audit(ctx, caller, change{tenant: rule.Tenant, action: action, target: target, detail: grant("group "+rule.Group, rule.Role, rule.DatabaseRole)})
		}
	}
	note("removeGroupRule", missingFrom(after.Rules, before.Rules))
	note("addGroupRule", missingFrom(before.Rules, after.Rules))
}

func (s *Service) auditMoves(ctx context.Context, actor string, moves []store.Move) {
	for _, move := range moves {
		was, now := move.Was, move.Now
		action, detail := "updateMember", grant(now.Email, now.Role, now.DatabaseRole)
		switch {
		case was.ID == "":
			action = "createMember"
		case now.SignOn == store.Suspended && was.SignOn != store.Suspended:
			action, detail = "suspendMember", now.Email+" is in no group with a rule"
		case was.SignOn == "":
			action = "linkMember"
		case was.Email != now.Email:
			detail += ", formerly " + was.Email
		}
		if move.LastAdmin {
			detail += "; no admin is left among the members"
		}
		s.audit(ctx, Caller{Tenant: now.Tenant, Name: actor}, change{action: action, target: address("members", now.ID), detail: detail})
	}
}

// SignOnProvider is what the operator needs to register Quern with the provider.
type SignOnProvider struct {
	Issuer      string `json:"issuer"`
	ClientID    string `json:"client_id"`
	RedirectURL string `json:"redirect_url"`
	Audience    string `json:"audience"`
	// Problem is why the provider cannot be used now, if it cannot.
	Problem string `json:"problem"`
}

// SignOnProvider describes the provider, and tries it.
func (s *Service) SignOnProvider(ctx context.Context, caller Caller) (SignOnProvider, error) {
	if err := Require(caller, Operator); err != nil {
		return SignOnProvider{}, err
	}
	if s.provider == nil {
		return SignOnProvider{}, errNoProvider
	}
	provider := SignOnProvider{Issuer: s.provider.Issuer, ClientID: s.provider.ClientID, RedirectURL: s.provider.RedirectURL(), Audience: s.provider.Resource()}
	if err := s.provider.Check(ctx); err != nil {
		provider.Problem = fmt.Sprintf("%.400s", strings.TrimSpace(err.Error())) // It may quote a whole error page.
	}
	return provider, nil
}

// requirePasswords comes before a password is looked at, so that the answer says nothing about it.
func (s *Service) requirePasswords(ctx context.Context) error {
	methods, err := s.SignInMethods(ctx)
	if err == nil && !methods.Passwords {
		return refusal.New(refusal.Forbidden, "Passwords are turned off on this server. Use single sign-on.")
	}
	return err
}

// hasUsablePassword is false for a member who follows groups, or their password would outlast those.
func (s *Service) hasUsablePassword(ctx context.Context, caller Caller) (bool, error) {
	if caller.MemberID == nil {
		return false, nil
	}
	rights, err := s.store.PasswordRights(ctx, caller.TenantID, *caller.MemberID)
	return rights.Set && (s.provider == nil || rights.Allowed && rights.SignOn != store.ByGroups), err
}

// requireOwnAccess refuses an admin's change that the member's next sign-in would undo.
func (s *Service) requireOwnAccess(ctx context.Context, tenantID, id string) error {
	if s.provider == nil {
		return nil
	}
	rights, err := s.store.PasswordRights(ctx, tenantID, id)
	if err == nil && rights.SignOn == store.ByGroups {
		return refusal.New(refusal.Conflict, "This member's access follows their groups. Change those at the provider, or have the operator change the rules.")
	}
	return err
}
