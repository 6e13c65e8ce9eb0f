package service

import (
	"context"
	"fmt"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// Member is a person of a tenant. Warnings are about a change that has just been made.
type Member struct {
	store.Member
	Warnings []domain.Warning `json:"warnings,omitempty"`
}

// NewMember is a member to add.
type NewMember struct {
	Email, Password string
	Role            Role
	DatabaseRole    string `json:"database_role"`
}

// OwnTenant stands for the caller's tenant where a use case takes a tenant's name. Only the operator may name one.
const OwnTenant = ""

// team is the tenant whose members or keys a use case manages.
type team struct {
	id, name string
	// byOperator says that the operator named it, which the audit log words differently.
	byOperator bool
}

func (s *Service) teamOf(ctx context.Context, caller Caller, tenant string) (team, error) {
	if tenant == OwnTenant {
		return team{id: caller.TenantID, name: caller.Tenant}, Require(caller, Admin)
	}
	found, err := s.Tenant(ctx, caller, tenant)
	return team{id: found.ID, name: found.Name, byOperator: true}, err
}

// change words an entry for the team's own log: createMember at /v1/members, or createTenantMember under the tenant's address.
func (t team) change(verb, noun, detail string, path ...string) change {
	if t.byOperator {
		noun, path = "Tenant"+noun, append([]string{"admin", "tenants", t.name}, path...)
	}
	return change{tenant: t.name, action: verb + noun, target: address(path...), detail: detail}
}

func grant(name string, role Role, databaseRole string) string {
	if databaseRole == "" {
		return fmt.Sprintf("%s as %s", name, role)
	}
	return fmt.Sprintf("%s as %s with database role %s", name, role, databaseRole)
}

// Members lists a tenant's members by email.
func (s *Service) Members(ctx context.Context, caller Caller, tenant string, paging Paging) (List[store.Member], error) {
	team, err := s.teamOf(ctx, caller, tenant)
	if err != nil {
		return List[store.Member]{}, err
	}
	return s.store.Members(ctx, team.id, paging)
}

// CreateMember adds a member to a tenant.
func (s *Service) CreateMember(ctx context.Context, caller Caller, tenant string, wanted NewMember) (Member, error) {
	team, err := s.teamOf(ctx, caller, tenant)
	if err != nil {
		return Member{}, err
	}
	if wanted.Password == "" && s.provider == nil {
		return Member{}, &refusal.Error{Reason: refusal.Invalid, Field: "password", Message: "A member needs a password, as single sign-on is not set up."}
	}
	member, err := s.store.CreateMember(ctx, team.id, store.Member{Email: wanted.Email, Role: wanted.Role, DatabaseRole: wanted.DatabaseRole}, wanted.Password)
	if err != nil {
		return Member{}, err
	}
	s.audit(ctx, caller, team.change("create", "Member", grant(member.Email, member.Role, member.DatabaseRole), "members"))
	return Member{Member: member, Warnings: s.checkDatabaseRole(ctx, team.id, member.DatabaseRole)}, nil
}

// UpdateMember changes a member. A new password signs them out everywhere, and lifts a lockout.
func (s *Service) UpdateMember(ctx context.Context, caller Caller, tenant, id string, wanted MemberChange) (Member, error) {
	team, err := s.teamOf(ctx, caller, tenant)
	if err != nil {
		return Member{}, err
	}
	if err := s.requireOwnAccess(ctx, team.id, id); err != nil {
		return Member{}, err
	}
	member, err := s.store.UpdateMember(ctx, team.id, id, wanted, keepsAnAdmin(caller))
	if err != nil {
		return Member{}, err
	}
	changed, detail := Member{Member: member}, grant(member.Email, member.Role, member.DatabaseRole)
	if wanted.Password != nil {
		detail += ", with a new password"
		err = s.store.ResetThrottle(ctx, lockoutOf(team.name, member.Email))
	}
	s.audit(ctx, caller, team.change("update", "Member", detail, "members", member.ID))
	if wanted.DatabaseRole != nil {
		changed.Warnings = s.checkDatabaseRole(ctx, team.id, member.DatabaseRole)
	}
	return changed, err
}

// DeleteMember ends a membership. What the member shared or saved stays.
func (s *Service) DeleteMember(ctx context.Context, caller Caller, id string) error {
	team, err := s.teamOf(ctx, caller, OwnTenant)
	if err != nil {
		return err
	}
	member, err := s.store.DeleteMember(ctx, team.id, id, keepsAnAdmin(caller))
	if err == nil {
		s.audit(ctx, caller, team.change("delete", "Member", member.Email, "members", member.ID))
	}
	return err
}

// keepsAnAdmin stops a member from leaving the team without one. A key that does so is still there to undo it.
func keepsAnAdmin(caller Caller) store.MemberCheck {
	return func(adminsLeft int) error {
		if caller.MemberID != nil && adminsLeft == 0 {
			return refusal.New(refusal.Conflict, "You are this team's last admin. Make someone else an admin first.")
		}
		return nil
	}
}
