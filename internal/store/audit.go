package store

import (
	"context"
	"strconv"
	"time"
)

// AuditEntry records who changed what. It never holds a secret.
type AuditEntry struct {
	ID     int64     `json:"id"`
	Tenant string    `json:"tenant"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Target string    `json:"target"`
	Detail string    `json:"detail"`
	At     time.Time `json:"at"`
}

// Audit appends to the log of the entry's tenant, if there is such a tenant.
func (s *Store) Audit(ctx context.Context, entry AuditEntry) error {
	return exec(ctx, s.db, "write to the audit log", `
		INSERT INTO audit_log (tenant_id, actor, action, target, detail) SELECT id, $2, $3, $4, $5 FROM tenants WHERE name = $1`,
		storable(entry.Tenant), storable(entry.Actor), entry.Action, storable(entry.Target), storable(entry.Detail))
}

// AuditLog lists a tenant's entries, newest first.
func (s *Store) AuditLog(ctx context.Context, tenantID string, paging Paging) (List[AuditEntry], error) {
	return s.auditLog(ctx, paging, `tenant_id = $3`, tenantID)
}

// WholeAuditLog lists every tenant's entries for the operator, and none for anyone else.
func (s *Store) WholeAuditLog(ctx context.Context, caller Caller, paging Paging) (List[AuditEntry], error) {
	return s.auditLog(ctx, paging, `$3`, caller.Operator)
}

func (s *Store) auditLog(ctx context.Context, paging Paging, where string, arg any) (List[AuditEntry], error) {
	return list(ctx, s.db, "the audit log", paging, func(e AuditEntry) string { return strconv.FormatInt(e.ID, 10) }, `
		SELECT a.id, t.name AS tenant, actor, action, target, detail, at FROM audit_log a JOIN tenants t ON t.id = a.tenant_id
		WHERE `+where+` AND ($1::bigint IS NULL OR a.id < $1)
		ORDER BY a.id DESC LIMIT $2`, arg)
}
