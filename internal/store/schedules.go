package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/internal/domain"
	"quern/internal/refusal"
)

// Schedule sends something at set times, as whoever saved it last.
type Schedule struct {
	ID         string
	TenantID   string `db:"tenant_id"`
	Name       string
	Owner      string
	OwnerName  string  `db:"owner_name"`
	MemberID   *string `db:"member_id"`
	KeyID      *string `db:"key_id"`
	Operator   bool
	Definition ScheduleDefinition
	SealedTo   []byte `db:"sealed_to"`
	// NextAt is nil while it is paused.
	NextAt *time.Time `db:"next_at"`
	// AlertState is what the last check found. It is empty if all was well.
	AlertState string `db:"alert_state"`
	// FailureTold says that someone has been told of the failures since the last delivery that worked.
	FailureTold bool      `db:"failure_told"`
	UpdatedAt   time.Time `db:"updated_at"`

	// OwnerRole is empty once the owner has been removed.
	OwnerRole      Role `db:"owner_role"`
	SubjectRemoved bool `db:"subject_removed"`
	// Limits are the tenant's as they are now.
	Limits Limits
}

// Stopped reports whether it has lost its owner or what it sends.
func (s Schedule) Stopped() bool {
	return s.SubjectRemoved || !Caller{Role: s.OwnerRole}.Has(Analyst)
}

// ScheduleDefinition says what is sent and when. It has one of Report, Analysis and Unusual.
type ScheduleDefinition struct {
	Report   string                     `json:"report,omitempty"`
	Analysis string                     `json:"analysis,omitempty"`
	Unusual  *WatchedMetric             `json:"unusual,omitempty"`
	Params   map[string]json.RawMessage `json:"params,omitempty"`
	When     string                     `json:"when,omitempty"`
	Cron     string                     `json:"cron"`
	TimeZone string                     `json:"time_zone"`
}

// WatchedMetric is a metric whose last whole day, week or month is compared with those before.
type WatchedMetric struct {
	Source string             `json:"source"`
	Metric string             `json:"metric"`
	Period string             `json:"period"`
	Where  []domain.Condition `json:"where,omitempty"`
}

// Scan reads JSON.
func (d *ScheduleDefinition) Scan(column any) error { return scanJSON(column, d) }

// Value writes JSON.
func (d ScheduleDefinition) Value() (driver.Value, error) { return jsonText(d) }

// Recipient is where a schedule sends. It is stored encrypted, as a webhook's address is all that it takes to post there.
type Recipient struct {
	ID      string `json:"id"`
	Channel string `json:"channel"`
	Address string `json:"address"`
	// Secret signs what is sent, where the channel does that.
	Secret string `json:"secret,omitempty"`
}

const selectSchedule = `
	SELECT s.id, s.tenant_id, s.name, s.owner, s.owner_name, s.member_id, s.key_id, s.operator, s.definition, s.sealed_to, s.next_at,
		s.alert_state, s.failure_told, s.updated_at, num_nonnulls(s.analysis, s.report, s.source_id) = 0 AS subject_removed,
		coalesce((SELECT role FROM members WHERE id = s.member_id AND sign_on <> 'suspended'), (SELECT role FROM api_keys WHERE id = s.key_id AND revoked_at IS NULL),
			CASE WHEN s.operator THEN 'admin' ELSE '' END) AS owner_role,
		(SELECT p.limits FROM tenants t JOIN service_plans p ON p.name = t.service_plan WHERE t.id = s.tenant_id) AS limits
	FROM schedules s `

const scheduleNamed = selectSchedule + `WHERE s.tenant_id = $1 AND s.name = $2`

// Schedule reads one schedule.
func (s *Store) Schedule(ctx context.Context, tenantID, name string) (Schedule, error) {
	return one[Schedule](ctx, s.db, named("schedule", name), scheduleNamed, tenantID, storable(name))
}

// Schedules lists a tenant's schedules by name.
func (s *Store) Schedules(ctx context.Context, tenantID string, paging Paging) (List[Schedule], error) {
	return list(ctx, s.db, "schedules", paging, func(s Schedule) string { return s.Name },
		selectSchedule+`WHERE s.tenant_id = $3 AND ($1::text IS NULL OR s.name > $1) ORDER BY s.name LIMIT $2`, tenantID)
}

// AllSchedules reads those of a tenant's schedules that still have something to send, by name.
func (s *Store) AllSchedules(ctx context.Context, tenantID string) ([]Schedule, error) {
	return all[Schedule](ctx, s.db, "schedules",
		selectSchedule+`WHERE s.tenant_id = $1 AND num_nonnulls(s.analysis, s.report, s.source_id) > 0 ORDER BY s.name`, tenantID)
}

// Recipients decrypts where a schedule sends.
func (s *Store) Recipients(schedule Schedule) (to []Recipient, err error) {
	text, err := s.sealer.Open(nil, nil, schedule.SealedTo, []byte(schedule.TenantID))
	if err != nil {
		return nil, refusal.New(refusal.Conflict,
			"The recipients of schedule %q were encrypted with another QUERN_SECRET_KEY. Start Quern with that key, or enter them again.", schedule.Name)
	}
	return to, failed("read a schedule's recipients", json.Unmarshal(text, &to))
}

// ScheduleChange is all that a caller sets of a schedule.
type ScheduleChange struct {
	Definition ScheduleDefinition
	To         []Recipient
	NextAt     *time.Time
	AlertState string
}

// PutSchedule saves what define makes of the schedule of that name, which is nil if there is none. The caller becomes its owner.
func (s *Store) PutSchedule(ctx context.Context, caller Caller, name string, define func(current *Schedule) (ScheduleChange, error)) (saved Schedule, err error) {
	err = s.onSchedule(ctx, caller.TenantID, name, func(tx *sqlx.Tx, current *Schedule) error {
		wanted, err := define(current)
		if err == nil && current == nil {
			err = checkScheduleCount(ctx, tx, caller)
		}
		if err != nil {
			return err
		}
		if err := s.writeSchedule(ctx, tx, caller, name, wanted); err != nil {
			return err
		}
		saved, err = one[Schedule](ctx, tx, named("schedule", name), scheduleNamed, caller.TenantID, name)
		return err
	})
	return saved, err
}

func checkScheduleCount(ctx context.Context, tx *sqlx.Tx, caller Caller) error {
	count, err := one[int](ctx, tx, "count of schedules", `SELECT count(*) FROM schedules WHERE tenant_id = $1`, caller.TenantID)
	if err != nil || count < caller.Limits.Schedules {
		return err
	}
	refused := refusal.New(refusal.Invalid, "The team has %d schedules, and its service plan allows %d (schedules).", count, caller.Limits.Schedules)
	refusal.In(refused).Limit = "schedules"
	return refused
}

func (s *Store) writeSchedule(ctx context.Context, tx *sqlx.Tx, caller Caller, name string, wanted ScheduleChange) error {
	to, err := jsonText(wanted.To)
	if err != nil {
		return err
	}
	definition, source := wanted.Definition, ""
	if definition.Unusual != nil {
		source = definition.Unusual.Source
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO schedules (tenant_id, name, owner, owner_name, member_id, key_id, operator, subject_tenant, analysis, report, source_id,
			definition, sealed_to, next_at, alert_state)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $1, nullif($8, ''), nullif($9, ''), (SELECT id FROM sources WHERE tenant_id = $1 AND name = $10),
			$11, $12, $13, $14)
		ON CONFLICT (tenant_id, name) DO UPDATE
		SET (owner, owner_name, member_id, key_id, operator, subject_tenant, analysis, report, source_id, definition, sealed_to, next_at,
			alert_state, failure_told, updated_at)
		= ($3, $4, $5, $6, $7, $1, excluded.analysis, excluded.report, excluded.source_id, $11, $12, $13, $14, false, now())`,
		caller.TenantID, name, caller.Owner(), caller.Name, caller.MemberID, caller.KeyID, caller.Operator, definition.Analysis, definition.Report,
		source, definition, s.seal(caller.TenantID, to), wanted.NextAt, wanted.AlertState)
	if hasCode(err, foreignKeyViolation) {
		return notFound("such report or analysis any more")
	}
	return err
}

// SetNextTime gives a schedule the next time that decide chooses for it. Nil pauses it.
func (s *Store) SetNextTime(ctx context.Context, tenantID, name string, decide func(Schedule) (*time.Time, error)) (changed Schedule, err error) {
	err = s.onSchedule(ctx, tenantID, name, func(tx *sqlx.Tx, current *Schedule) error {
		if current == nil {
			return notFound(named("schedule", name))
		}
		changed = *current
		if changed.NextAt, err = decide(*current); err != nil {
			return err
		}
		return exec(ctx, tx, "pause or resume a schedule", `UPDATE schedules SET next_at = $2 WHERE id = $1`, current.ID, changed.NextAt)
	})
	return changed, err
}

// DeleteSchedule removes a schedule and its deliveries, if check accepts it.
func (s *Store) DeleteSchedule(ctx context.Context, tenantID, name string, check func(Schedule) error) error {
	return s.onSchedule(ctx, tenantID, name, func(tx *sqlx.Tx, current *Schedule) error {
		if current == nil {
			return notFound(named("schedule", name))
		}
		if err := check(*current); err != nil {
			return err
		}
		return exec(ctx, tx, "remove a schedule", `DELETE FROM schedules WHERE id = $1`, current.ID)
	})
}

// onSchedule locks all of a tenant's schedules, as they are counted, and the row, so that it does not fire meanwhile.
func (s *Store) onSchedule(ctx context.Context, tenantID, name string, work func(*sqlx.Tx, *Schedule) error) error {
	return s.locked(ctx, "change a schedule", "schedules "+tenantID, func(tx *sqlx.Tx) error {
		current, err := optional[Schedule](ctx, tx, "a schedule", scheduleNamed+` FOR UPDATE OF s`, tenantID, storable(name))
		if err != nil {
			return err
		}
		return work(tx, current)
	})
}

// ScheduleCaller is a schedule's owner as they are now, with runs that belong to the schedule.
func (s *Store) ScheduleCaller(ctx context.Context, schedule Schedule) (Caller, error) {
	caller, err := s.caller(ctx, "The schedule's owner has been removed.",
		`WHERE t.id = $1 AND (who.member_id = $2 OR who.key_id = $3 OR who.operator AND $4)`,
		schedule.TenantID, schedule.MemberID, schedule.KeyID, schedule.Operator)
	caller.ScheduleID = schedule.ID
	return caller, err
}

// ChangedByOtherRoles names what has changed since a schedule was saved, among its report and the given analyses, and
// belongs to someone who has a database role other than this one.
func (s *Store) ChangedByOtherRoles(ctx context.Context, schedule Schedule, analyses []string, role string) ([]string, error) {
	return all[string](ctx, s.db, "what changed under a schedule", `
		SELECT name FROM (
			SELECT name, owner, updated_at FROM analyses WHERE tenant_id = $1 AND name = ANY ($2)
			UNION ALL
			SELECT name, owner, updated_at FROM reports WHERE tenant_id = $1 AND name = $3
		) sent
		WHERE updated_at > $4 AND coalesce(
			(SELECT database_role FROM members WHERE tenant_id = $1 AND 'member:' || id = sent.owner),
			(SELECT database_role FROM api_keys WHERE tenant_id = $1 AND 'key:' || id = sent.owner),
			substring(owner FROM '^keys:(.*)')
		) NOT IN ('', $5)
		ORDER BY name`, schedule.TenantID, pq.StringArray(analyses), schedule.Definition.Report, schedule.UpdatedAt, role)
}

// Audience is who a tenant's schedules may send to.
type Audience struct {
	Members, Admins pq.StringArray
	MailDomains     pq.StringArray `db:"mail_domains"`
	AllowedHosts    pq.StringArray `db:"allowed_hosts"`
}

// Audience reads it as it is now.
func (s *Store) Audience(ctx context.Context, tenantID string) (Audience, error) {
	return one[Audience](ctx, s.db, "such tenant", `
		SELECT allowed_hosts, coalesce((SELECT domains FROM mail_domains WHERE tenant_id = $1), '{}') AS mail_domains,
			ARRAY(SELECT email FROM members WHERE tenant_id = $1 AND sign_on <> 'suspended') AS members,
			ARRAY(SELECT email FROM members WHERE tenant_id = $1 AND role = 'admin' AND sign_on <> 'suspended' ORDER BY email) AS admins
		FROM tenants WHERE id = $1`, tenantID)
}

// SetMailDomains replaces the domains that a tenant's schedules may mail to.
func (s *Store) SetMailDomains(ctx context.Context, tenantID string, domains []string) error {
	return exec(ctx, s.db, "save the domains for mail", `
		INSERT INTO mail_domains VALUES ($1, coalesce($2, '{}'::text[])) ON CONFLICT (tenant_id) DO UPDATE SET domains = excluded.domains`,
		tenantID, pq.StringArray(domains))
}
