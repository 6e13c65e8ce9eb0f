package store

import (
	"context"
	"time"

	"quern/internal/refusal"

	"github.com/lib/pq"
)

// DefaultName names the tenant and the service plan that always exist.
const DefaultName = "default"

// Tenant is a team whose data no other team sees.
type Tenant struct {
	ID           string         `json:"-"`
	Name         string         `json:"name"`
	ServicePlan  string         `json:"plan" db:"service_plan"`
	AllowedHosts pq.StringArray `json:"allowed_hosts" db:"allowed_hosts"`
	CreatedAt    time.Time      `json:"created_at" db:"created_at"`
}

// Tenant reads one tenant.
func (s *Store) Tenant(ctx context.Context, name string) (Tenant, error) {
	return one[Tenant](ctx, s.db, named("tenant", name), `SELECT * FROM tenants WHERE name = $1`, name)
}

// TenantName gives the name of the tenant that someone means by typing it in any case, or else what they typed.
func (s *Store) TenantName(ctx context.Context, typed string) (string, error) {
	return one[string](ctx, s.db, named("tenant", typed), `
		SELECT coalesce((SELECT name FROM tenants WHERE lower(name) = lower($1) ORDER BY name = $1 DESC, created_at LIMIT 1), $1)`, storable(typed))
}

// Tenants lists the tenants by name.
func (s *Store) Tenants(ctx context.Context, paging Paging) (List[Tenant], error) {
	return list(ctx, s.db, "tenants", paging, func(t Tenant) string { return t.Name },
		`SELECT * FROM tenants WHERE $1::text IS NULL OR name > $1 ORDER BY name LIMIT $2`)
}

// PutTenant creates or changes a tenant. A nil plan or host list stays as it was.
func (s *Store) PutTenant(ctx context.Context, name string, plan *string, allowedHosts []string) (Tenant, error) {
	var tenant Tenant
	err := s.db.GetContext(ctx, &tenant, `
		INSERT INTO tenants AS t (name, service_plan, allowed_hosts) VALUES ($1, coalesce($2, 'default'), coalesce($3, '{}'::text[]))
		ON CONFLICT (name) DO UPDATE
		SET service_plan = coalesce($2, t.service_plan), allowed_hosts = coalesce($3, t.allowed_hosts)
		RETURNING *`, name, plan, pq.StringArray(allowedHosts))
	if hasCode(err, foreignKeyViolation) {
		return tenant, refusal.New(refusal.Invalid, "There is no service plan %q.", *plan)
	}
	return tenant, failed("save a tenant", err)
}
