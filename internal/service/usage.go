package service

import "context"

// Usage reads the tenant's usage and failures in this month.
func (s *Service) Usage(ctx context.Context, caller Caller) (Usage, error) {
	if err := Require(caller, Admin); err != nil {
		return Usage{}, err
	}
	return s.store.Usage(ctx, caller.TenantID)
}

// UsageByTenant lists every tenant's usage.
func (s *Service) UsageByTenant(ctx context.Context, caller Caller, paging Paging) (List[Usage], error) {
	if err := Require(caller, Operator); err != nil {
		return List[Usage]{}, err
	}
	return s.store.UsageByTenant(ctx, paging)
}

// AuditLog lists the tenant's audit log, newest first.
func (s *Service) AuditLog(ctx context.Context, caller Caller, paging Paging) (List[AuditEntry], error) {
	if err := Require(caller, Admin); err != nil {
		return List[AuditEntry]{}, err
	}
	return s.store.AuditLog(ctx, caller.TenantID, paging)
}

// WholeAuditLog lists every tenant's audit log, newest first.
func (s *Service) WholeAuditLog(ctx context.Context, caller Caller, paging Paging) (List[AuditEntry], error) {
	if err := Require(caller, Operator); err != nil {
		return List[AuditEntry]{}, err
	}
	return s.store.WholeAuditLog(ctx, caller, paging)
}
