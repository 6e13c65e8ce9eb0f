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
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO audit_log (tenant_id, actor, action, target, detail) SELECT id, $2, $3, $4, $5 FROM tenants WHERE name = $1`,
		storable(entry.Tenant), storable(entry.Actor), entry.Action, storable(entry.Target), storable(entry.Detail))
	return err
}

// AuditLog lists one tenant's entries, or with nil everyone's, newest first.
func (s *Store) AuditLog(ctx context.Context, tenantID *string, paging Paging) (List[AuditEntry], error) {
	return list(ctx, s.db, paging, func(e AuditEntry) string { return strconv.FormatInt(e.ID, 10) }, `
		SELECT a.id, t.name AS tenant, actor, action, target, detail, at FROM audit_log a JOIN tenants t ON t.id = a.tenant_id
		WHERE ($3::uuid IS NULL OR tenant_id = $3) AND ($1::bigint IS NULL OR a.id < $1)
		ORDER BY a.id DESC LIMIT $2`, tenantID)
}
