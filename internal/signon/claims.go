package signon

import (
	"cmp"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"quern/internal/refusal"
)

// Identity is what a provider said of a person. Issuer and Subject together are who they are.
type Identity struct {
	Issuer, Subject string
	Email           string
	EmailVerified   bool
	Groups          []string
	// NamesGroups is false if the token has no claim for groups, which for some providers means none.
	NamesGroups bool
	IssuedAt    time.Time
}

type claims map[string]any

func (p *Provider) groupsClaim() string { return cmp.Or(p.GroupsClaim, "groups") }

func (p *Provider) identity(token *oidc.IDToken, said claims) (Identity, error) {
	who := Identity{Issuer: p.Issuer, Subject: token.Subject, EmailVerified: said.emailVerified(), IssuedAt: token.IssuedAt}
	who.Email, _ = said["email"].(string)
	who.Groups, who.NamesGroups = said.groups(p.groupsClaim())
	if elsewhere, _ := said["_claim_names"].(map[string]any); !who.NamesGroups && elsewhere[p.groupsClaim()] != nil {
		return who, refusal.New(refusal.Forbidden,
			"You are in more groups than the provider puts in a token. The operator can have it send only those that are assigned to Quern.")
	}
	return who, nil
}

// emailVerified also reads Cognito's text for true, and Entra ID's own claim.
func (c claims) emailVerified() bool {
	email, _ := c["email"].(string)
	return email != "" && (c["email_verified"] == true || c["email_verified"] == "true" || c["xms_edov"] == true)
}

// groups reads the claim of that name, or else a path such as realm_access.roles.
func (c claims) groups(name string) (groups []string, named bool) {
	switch value := c[name].(type) {
	case string:
		return []string{value}, true
	case []any:
		for _, item := range value {
			if group, ok := item.(string); ok {
				groups = append(groups, group)
			}
		}
		return groups, true
	}
	outer, inner, _ := strings.Cut(name, ".")
	if nested, ok := c[outer].(map[string]any); ok {
		return claims(nested).groups(inner)
	}
	return nil, false
}

// fillFrom adds the claims that c lacks. An email and the word that it is verified are only ever taken together.
func (c claims) fillFrom(more claims) {
	if !c.emailVerified() && more.emailVerified() {
		c["email"], c["email_verified"] = more["email"], true
	}
	for name, value := range more {
		if c[name] == nil && name != "email" && name != "email_verified" && name != "xms_edov" {
			c[name] = value
		}
	}
}
