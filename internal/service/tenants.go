package service

import (
	"cmp"
	"context"
	"fmt"

	"quern/internal/refusal"
	"quern/internal/sources"
)

// TenantChange leaves its nil fields as they were.
type TenantChange struct {
	Plan         *string
	AllowedHosts []string `json:"allowed_hosts"`
}

// Tenants lists the tenants by name.
func (s *Service) Tenants(ctx context.Context, caller Caller, paging Paging) (List[Tenant], error) {
	if err := Require(caller, Operator); err != nil {
		return List[Tenant]{}, err
	}
	return s.store.Tenants(ctx, paging)
}

// Tenant reads one tenant.
func (s *Service) Tenant(ctx context.Context, caller Caller, name string) (Tenant, error) {
	if err := Require(caller, Operator); err != nil {
		return Tenant{}, err
	}
	return s.store.Tenant(ctx, name)
}

// PutTenant creates or changes a tenant.
func (s *Service) PutTenant(ctx context.Context, caller Caller, name string, wanted TenantChange) (Tenant, error) {
	if err := cmp.Or(Require(caller, Operator), checkName("tenant", name)); err != nil {
		return Tenant{}, err
	}
	for _, rule := range wanted.AllowedHosts {
		if err := sources.CheckHostRule(rule); err != nil {
			return Tenant{}, &refusal.Error{Reason: refusal.Invalid, Field: "allowed_hosts", Message: fmt.Sprintf("Field \"allowed_hosts\" is wrong: %v.", err)}
		}
	}
	tenant, err := s.store.PutTenant(ctx, name, wanted.Plan, wanted.AllowedHosts)
	if err == nil {
		detail := fmt.Sprintf("plan %s, allowed hosts %v", tenant.ServicePlan, tenant.AllowedHosts)
		s.audit(ctx, caller, change{tenant: name, action: "putTenant", target: address("admin", "tenants", name), detail: detail})
	}
	return tenant, err
}
