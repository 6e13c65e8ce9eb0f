package store

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"quern/internal/refusal"
)

// signOnLock orders all changes to the rules, and all that follows from them for a member.
const signOnLock = "sign-on"

// GroupRule gives those in one of the provider's groups a place in a tenant.
type GroupRule struct {
	Group        string `json:"group" db:"group_name"`
	Tenant       string `json:"tenant"`
	Role         Role   `json:"role"`
	DatabaseRole string `json:"database_role" db:"database_role"`
}

// SignOnSettings are the operator's, for the whole server.
type SignOnSettings struct {
	Passwords bool        `json:"passwords"`
	Rules     []GroupRule `json:"rules"`
}

// ruleFor picks the rule with the highest role that the groups meet in a tenant, and of equals the first. It is nil if they meet none.
func ruleFor(rules []GroupRule, tenant string, groups []string) (best *GroupRule) {
	for _, rule := range rules {
		if rule.Tenant == tenant && slices.Contains(groups, rule.Group) &&
			(best == nil || slices.Index(ranking, rule.Role) > slices.Index(ranking, best.Role)) {
			best = &rule
		}
	}
	return best
}

// SignOnSettings reads the settings.
func (s *Store) SignOnSettings(ctx context.Context) (SignOnSettings, error) {
	return signOnSettings(ctx, s.db)
}

func signOnSettings(ctx context.Context, db sqlx.QueryerContext) (settings SignOnSettings, err error) {
	if settings.Passwords, err = one[bool](ctx, db, "setting for passwords", `SELECT passwords FROM sign_on_settings`); err != nil {
		return settings, err
	}
	settings.Rules, err = all[GroupRule](ctx, db, "the rules for groups", `
		SELECT group_name, t.name AS tenant, role, database_role FROM group_rules r JOIN tenants t ON t.id = r.tenant_id ORDER BY position`)
	return settings, err
}

// PutSignOnSettings replaces the settings if check allows. Members who follow groups get what the new rules give
// the groups that they were last seen in, and turning passwords off ends the sessions that began with one.
func (s *Store) PutSignOnSettings(ctx context.Context, wanted SignOnSettings, check func(current SignOnSettings) error) (moves []Move, err error) {
	err = s.locked(ctx, "save the sign-on settings", signOnLock, func(tx *sqlx.Tx) error {
		current, err := signOnSettings(ctx, tx)
		if err != nil {
			return err
		}
		if err := check(current); err != nil {
			return err
		}
		if err := writeSignOnSettings(ctx, tx, wanted); err != nil {
			return err
		}
		members, err := all[Membership](ctx, tx, "members", selectMembership+`WHERE sign_on = 'groups' FOR UPDATE OF m`)
		if err != nil {
			return err
		}
		for _, was := range members {
			if moves, err = move(ctx, tx, moves, was, was.under(wanted.Rules)); err != nil {
				return err
			}
		}
		return nil
	})
	return moves, err
}

func writeSignOnSettings(ctx context.Context, tx *sqlx.Tx, settings SignOnSettings) error {
	_, err := tx.ExecContext(ctx, `
		WITH ended AS (DELETE FROM sessions WHERE member_id IS NOT NULL AND NOT signed_on AND NOT $1), cleared AS (DELETE FROM group_rules)
		UPDATE sign_on_settings SET passwords = $1`, settings.Passwords)
	if err != nil {
		return err
	}
	for position, rule := range settings.Rules {
		err := change(ctx, tx, named("tenant", rule.Tenant), `
			INSERT INTO group_rules (position, group_name, tenant_id, role, database_role) SELECT $1, $2, id, $4, $5 FROM tenants WHERE name = $3`,
			position, rule.Group, rule.Tenant, rule.Role, rule.DatabaseRole)
		if refusal.Is(err, refusal.NotFound) {
			return refusal.New(refusal.Invalid, "The rule for group %q names the tenant %q, and there is none.", rule.Group, rule.Tenant)
		} else if err != nil {
			return err
		}
	}
	return nil
}
