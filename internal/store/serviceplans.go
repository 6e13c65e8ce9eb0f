package store

import (
	"context"
	"database/sql/driver"

	"github.com/jmoiron/sqlx"

	"quern/internal/refusal"
)

// plansLock guards service plans, and the models that they name.
const plansLock = "service plans"

// Limits are what a service plan allows. A nil limit is no limit, except that QueryTimeoutSeconds then follows TimeoutSeconds.
type Limits struct {
	TimeoutSeconds      float64  `json:"timeout_seconds"`
	MemoryMB            int      `json:"memory_mb"`
	CPUCores            float64  `json:"cpu_cores"`
	OutputMB            int      `json:"output_mb"`
	RepairBudget        int      `json:"repair_budget"`
	MaxRows             int      `json:"max_rows"`
	Sandbox             string   `json:"sandbox"`
	QueryTimeoutSeconds *float64 `json:"query_timeout_seconds"`
	SandboxMinutes      float64  `json:"sandbox_minutes"`
	WorkspaceHours      float64  `json:"workspace_hours"`
	DiskMB              int      `json:"disk_mb"`
	Processes           int      `json:"processes"`
	ConcurrentRuns      int      `json:"concurrent_runs"`
	RequestsPerMinute   *int     `json:"requests_per_minute"`
	TokensPerMonth      *int64   `json:"tokens_per_month"`
	ResultDays          *float64 `json:"result_days"`
	UploadMB            int      `json:"upload_mb"`
	UnpackedMB          int      `json:"unpacked_mb"`
	MaxColumns          int      `json:"max_columns"`
	StoredMB            *int64   `json:"stored_mb"`
	QueuedRuns          *int     `json:"queued_runs"`
	Schedules           int      `json:"schedules"`
	ScheduleMinutes     int      `json:"schedule_minutes"`
	// Model names a connected model. Empty is the default one.
	Model string `json:"model,omitempty"`
}

// DefaultLimits fill in whatever a service plan leaves out.
func DefaultLimits() Limits {
	return Limits{
		TimeoutSeconds: 30, MemoryMB: 512, CPUCores: 1, OutputMB: 10, RepairBudget: 3, MaxRows: 1_000_000,
		Sandbox: "analysis", SandboxMinutes: 30, WorkspaceHours: 168, DiskMB: 256, Processes: 128, ConcurrentRuns: 8,
		UploadMB: 200, UnpackedMB: 4096, MaxColumns: 4096, Schedules: 100, ScheduleMinutes: 1,
	}
}

// Scan reads stored limits over the defaults.
func (l *Limits) Scan(column any) error {
	*l = DefaultLimits()
	return scanJSON(column, l)
}

// Value stores every limit.
func (l Limits) Value() (driver.Value, error) { return jsonText(l) }

// ServicePlan is a named set of limits that tenants are put on.
type ServicePlan struct {
	Name string `json:"name"`
	Limits
}

// servicePlanRow exists because ServicePlan inherits Scan, and sqlx would take it for a single column.
type servicePlanRow struct {
	Name   string
	Limits Limits
}

func (r servicePlanRow) plan() ServicePlan { return ServicePlan{Name: r.Name, Limits: r.Limits} }

// ServicePlan reads one plan.
func (s *Store) ServicePlan(ctx context.Context, name string) (ServicePlan, error) {
	row, err := one[servicePlanRow](ctx, s.db, named("service plan", name), `SELECT name, limits FROM service_plans WHERE name = $1`, name)
	return row.plan(), err
}

// ServicePlans lists the plans by name.
func (s *Store) ServicePlans(ctx context.Context, paging Paging) (List[ServicePlan], error) {
	rows, err := list(ctx, s.db, "service plans", paging, func(r servicePlanRow) string { return r.Name },
		`SELECT name, limits FROM service_plans WHERE $1::text IS NULL OR name > $1 ORDER BY name LIMIT $2`)
	return MapList(rows, servicePlanRow.plan), err
}

// PutServicePlan creates or replaces a plan, if check accepts the limits that it has now, which are nil for a new one.
// Runs that were already accepted keep their limits.
func (s *Store) PutServicePlan(ctx context.Context, plan ServicePlan, check func(current *Limits) error) error {
	return s.locked(ctx, "save a service plan", plansLock, func(tx *sqlx.Tx) error {
		current, err := optional[Limits](ctx, tx, "a service plan", `SELECT limits FROM service_plans WHERE name = $1`, plan.Name)
		if err != nil {
			return err
		}
		if err := check(current); err != nil {
			return err
		}
		if err := checkModelExists(ctx, tx, plan.Model); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO service_plans (name, limits) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET limits = excluded.limits`, plan.Name, plan.Limits)
		return err
	})
}

// DeleteServicePlan removes a plan that no tenant is on.
func (s *Store) DeleteServicePlan(ctx context.Context, name string) error {
	if name == DefaultName {
		return refusal.New(refusal.Conflict, "The default service plan always exists.")
	}
	err := change(ctx, s.db, named("service plan", name), `DELETE FROM service_plans WHERE name = $1`, name)
	if hasCode(err, foreignKeyViolation) {
		return refusal.New(refusal.Conflict, "A tenant is still on service plan %q.", name)
	}
	return err
}
