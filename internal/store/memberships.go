package store

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

// Standing is how a member stands with the sign-on provider. It is empty until they first come through it.
type Standing string

// The standings.
const (
	// Linked members have the role that an admin gave them.
	Linked Standing = "linked"
	// ByGroups members have what the rules give their groups.
	ByGroups Standing = "groups"
	// Suspended members have lost the groups that let them in. Nothing acts as them, and what is theirs waits for their return.
	Suspended Standing = "suspended"
)

// Person is someone for whom the provider has vouched.
type Person struct {
	Issuer, Subject string
	// VerifiedEmail is empty unless the provider has verified it.
	VerifiedEmail string
	// Groups count only if GroupsAt, the time at which the provider named them, is set.
	Groups   []string
	GroupsAt *time.Time
}

// Membership is a member with their tenant, and what the provider last said of them.
type Membership struct {
	Member
	Tenant    string
	Groups    pq.StringArray
	VouchedAt *time.Time `db:"vouched_at"`
}

// Move is a change that sign-on made to a member. Was has no ID if it added them.
type Move struct {
	Was, Now Membership
	// LastAdmin says that it left the tenant's members without an admin.
	LastAdmin bool
}

const selectMembership = `
	SELECT m.id, email, role, database_role, m.created_at, sign_on, groups, vouched_at, t.name AS tenant
	FROM members m JOIN tenants t ON t.id = m.tenant_id `

// under gives the membership as the rules make it. One that groups never gave is not theirs to take.
func (m Membership) under(rules []GroupRule) Membership {
	if rule := ruleFor(rules, m.Tenant, m.Groups); rule != nil {
		m.SignOn, m.Role, m.DatabaseRole = ByGroups, rule.Role, rule.DatabaseRole
	} else if m.SignOn == ByGroups {
		m.SignOn = Suspended
	}
	return m
}

// Memberships lists a person's places in all tenants, suspended ones too: first those that groups gave, then the oldest.
func (s *Store) Memberships(ctx context.Context, person Person) ([]Membership, error) {
	return all[Membership](ctx, s.db, "memberships",
		selectMembership+`WHERE issuer = $1 AND subject = $2 ORDER BY sign_on <> 'groups', m.created_at, t.name`, person.Issuer, person.Subject)
}

// Recognize brings a person's memberships in line with what the provider says. A verified email claims the members of that
// address whom no other subject of this issuer has claimed, and is needed to become a member by a rule.
func (s *Store) Recognize(ctx context.Context, person Person) (moves []Move, err error) {
	email := NormalEmail(person.VerifiedEmail)
	err = s.locked(ctx, "sign a member on", signOnLock, func(tx *sqlx.Tx) error {
		settings, err := signOnSettings(ctx, tx)
		if err != nil {
			return err
		}
		members, err := all[Membership](ctx, tx, "memberships", selectMembership+`
			WHERE issuer = $1 AND subject = $2 OR email = $3 AND $3 <> '' AND issuer IS DISTINCT FROM $1
				AND NOT EXISTS (SELECT FROM members WHERE tenant_id = m.tenant_id AND issuer = $1 AND subject = $2)
			FOR UPDATE OF m`, person.Issuer, person.Subject, email)
		if err != nil {
			return err
		}
		for _, was := range members {
			now, err := link(ctx, tx, was, person)
			if err != nil {
				return err
			}
			if person.GroupsAt != nil {
				now = now.under(settings.Rules)
			}
			if moves, err = move(ctx, tx, moves, was, now); err != nil {
				return err
			}
		}
		if email == "" {
			return nil
		}
		joined, err := joinByRules(ctx, tx, person, settings.Rules)
		moves = append(moves, joined...)
		return err
	})
	return moves, err
}

// link ties a member to a person. Their email follows the provider's, unless another member has that.
func link(ctx context.Context, tx *sqlx.Tx, member Membership, person Person) (Membership, error) {
	if person.GroupsAt != nil {
		member.Groups, member.VouchedAt = person.Groups, person.GroupsAt
	}
	if member.SignOn == "" {
		member.SignOn = Linked
	}
	err := tx.GetContext(ctx, &member.Email, `
		UPDATE members m SET issuer = $2, subject = $3, groups = coalesce($4, '{}'::text[]), vouched_at = $5,
			email = CASE WHEN $6 = '' OR EXISTS (SELECT FROM members WHERE tenant_id = m.tenant_id AND email = $6) THEN email ELSE $6 END
		WHERE id = $1 RETURNING email`, member.ID, person.Issuer, person.Subject, member.Groups, member.VouchedAt, NormalEmail(person.VerifiedEmail))
	return member, err
}

// joinByRules adds the person to each tenant that a rule opens to them, unless they or their email are in it.
func joinByRules(ctx context.Context, tx *sqlx.Tx, person Person, rules []GroupRule) (moves []Move, err error) {
	var tried []string
	for _, candidate := range rules {
		if !slices.Contains(person.Groups, candidate.Group) || slices.Contains(tried, candidate.Tenant) {
			continue
		}
		tried = append(tried, candidate.Tenant)
		rule := ruleFor(rules, candidate.Tenant, person.Groups)
		added, err := optional[Member](ctx, tx, "a new member", `
			INSERT INTO members (tenant_id, email, role, database_role, password_hash, sign_on, issuer, subject, groups, vouched_at)
			SELECT id, $2, $3, $4, '', 'groups', $5, $6, $7, $8 FROM tenants WHERE name = $1
			ON CONFLICT DO NOTHING RETURNING `+memberColumns, rule.Tenant, NormalEmail(person.VerifiedEmail), rule.Role, rule.DatabaseRole,
			person.Issuer, person.Subject, pq.StringArray(person.Groups), person.GroupsAt)
		if err != nil {
			return nil, err
		}
		if added != nil {
			moves = append(moves, Move{Now: Membership{Member: *added, Tenant: rule.Tenant}})
		}
	}
	return moves, nil
}

// move stores a member's new access and adds it to moves, if it differs. A suspension ends all their sessions, and groups
// taking over ends those that began with a password.
func move(ctx context.Context, tx *sqlx.Tx, moves []Move, was, now Membership) ([]Move, error) {
	if was.Member == now.Member {
		return moves, nil
	}
	var otherAdmins bool
	err := tx.GetContext(ctx, &otherAdmins, `
		WITH ended AS (DELETE FROM sessions WHERE member_id = $1 AND ($2 = 'suspended' OR $2 = 'groups' AND NOT signed_on))
		UPDATE members m SET sign_on = $2, role = $3, database_role = $4 WHERE id = $1
		RETURNING EXISTS (SELECT FROM members WHERE tenant_id = m.tenant_id AND id <> m.id AND role = 'admin' AND sign_on <> 'suspended')`,
		now.ID, now.SignOn, now.Role, now.DatabaseRole)
	return append(moves, Move{Was: was, Now: now, LastAdmin: was.isAdmin() && !now.isAdmin() && !otherAdmins}), err
}

func (m Member) isAdmin() bool { return m.Role == Admin && m.SignOn != Suspended }
