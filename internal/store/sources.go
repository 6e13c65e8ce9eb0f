package store

import (
	"context"
	"database/sql/driver"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
)

// FilesEngine marks a source that is made of uploads, and so has no URL.
const FilesEngine = "files"

// Source is a database that a tenant can ask about.
type Source struct {
	ID        string
	TenantID  string `db:"tenant_id"`
	Owner     string
	Name      string
	Engine    string
	ShownURL  string `db:"shown_url"`
	SealedURL []byte `db:"sealed_url"`
	// Trusted says that the operator supplied the URL, so that AllowedHosts do not bind it.
	Trusted      bool
	AllowedHosts pq.StringArray `db:"allowed_hosts"`
	Private      bool
	Warnings     pq.StringArray
	Knowledge    Knowledge
	// Version changes when every replica must connect and read the catalog anew.
	Version   int64
	CreatedAt time.Time `db:"created_at"`
}

// Knowledge is a source's knowledge as a column.
type Knowledge domain.Knowledge

// Scan reads JSON.
func (k *Knowledge) Scan(column any) error { return scanJSON(column, k) }

// Value writes JSON.
func (k Knowledge) Value() (driver.Value, error) { return jsonText(k) }

// Connection is a URL that has been tried.
type Connection struct {
	URL, ShownURL, Engine string
	Trusted               bool
	Warnings              []string
}

const selectSource = `
	SELECT s.id, tenant_id, owner, s.name, engine, shown_url, sealed_url, trusted, allowed_hosts, private, warnings, knowledge, version, s.created_at
	FROM sources s JOIN tenants t ON t.id = s.tenant_id `

// seal binds the URL to its tenant, so that it cannot be moved to another's row.
func (s *Store) seal(tenantID, url string) []byte {
	return s.sealer.Seal(nil, nil, []byte(url), []byte(tenantID))
}

// SourceURL decrypts a source's URL.
func (s *Store) SourceURL(source Source) (string, error) {
	url, err := s.sealer.Open(nil, nil, source.SealedURL, []byte(source.TenantID))
	if err != nil {
		return "", fault.New(fault.SourceUnavailable,
			"The URL of source %q was encrypted with another QUERN_SECRET_KEY. Start Quern with that key, or enter the URL again.", source.Name)
	}
	return string(url), nil
}

// CreateSource adds a database.
func (s *Store) CreateSource(ctx context.Context, caller Caller, name string, connection Connection, private bool) error {
	_, err := s.db.ExecContext(ctx, `
		INSERT INTO sources (tenant_id, owner, name, engine, shown_url, sealed_url, trusted, warnings, private)
		VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8, '{}'::text[]), $9)`,
		caller.TenantID, caller.Owner(), name, connection.Engine, connection.ShownURL, s.seal(caller.TenantID, connection.URL),
		connection.Trusted, pq.StringArray(connection.Warnings), private)
	if hasCode(err, uniqueViolation) {
		return refusal.New(refusal.Conflict, "There is a source %q already.", name)
	}
	return failed("add a source", err)
}

// Source reads one source.
func (s *Store) Source(ctx context.Context, tenantID, name string) (Source, error) {
	return one[Source](ctx, s.db, named("source", name), selectSource+`WHERE tenant_id = $1 AND s.name = $2`, tenantID, storable(name))
}

// Sources lists a tenant's sources by name.
func (s *Store) Sources(ctx context.Context, tenantID string, paging Paging) (List[Source], error) {
	return list(ctx, s.db, "sources", paging, func(s Source) string { return s.Name },
		selectSource+`WHERE tenant_id = $3 AND ($1::text IS NULL OR s.name > $1) ORDER BY s.name LIMIT $2`, tenantID)
}

// SourcesNamed reads those of the names that exist, or with nil all of a tenant's sources.
func (s *Store) SourcesNamed(ctx context.Context, tenantID string, names []string) ([]Source, error) {
	names = slices.Clone(names)
	for i := range names {
		names[i] = storable(names[i])
	}
	return all[Source](ctx, s.db, "sources", selectSource+`
		WHERE tenant_id = $1 AND ($2::text[] IS NULL OR s.name = ANY ($2)) ORDER BY s.name`, tenantID, pq.StringArray(names))
}

// SetSourceConnection points a source at another URL.
func (s *Store) SetSourceConnection(ctx context.Context, source Source, connection Connection) error {
	return s.updateSource(ctx, source,
		`engine = $3, shown_url = $4, sealed_url = $5, trusted = $6, warnings = coalesce($7, '{}'::text[]), version = version + 1`,
		connection.Engine, connection.ShownURL, s.seal(source.TenantID, connection.URL), connection.Trusted, pq.StringArray(connection.Warnings))
}

// SetSourcePrivate sets the switch that keeps a source's values from the model.
func (s *Store) SetSourcePrivate(ctx context.Context, source Source, private bool) error {
	return s.updateSource(ctx, source, `private = $3`, private)
}

// RefreshSource makes every replica read a source's catalog again.
func (s *Store) RefreshSource(ctx context.Context, source Source) error {
	return s.updateSource(ctx, source, `version = version + 1`)
}

func (s *Store) updateSource(ctx context.Context, source Source, set string, args ...any) error {
	return change(ctx, s.db, named("source", source.Name), `UPDATE sources SET `+set+` WHERE tenant_id = $1 AND id = $2`,
		append([]any{source.TenantID, source.ID}, args...)...)
}

// EditKnowledge changes a source's knowledge under a lock, so that two edits do not lose one another, and returns the result.
func (s *Store) EditKnowledge(ctx context.Context, source Source, edit func(*domain.Knowledge) error) (domain.Knowledge, error) {
	var knowledge Knowledge
	err := s.transact(ctx, "save knowledge", func(tx *sqlx.Tx) (err error) {
		knowledge, err = one[Knowledge](ctx, tx, named("source", source.Name),
			`SELECT knowledge FROM sources WHERE tenant_id = $1 AND id = $2 FOR UPDATE`, source.TenantID, source.ID)
		if err != nil {
			return err
		}
		if err := edit((*domain.Knowledge)(&knowledge)); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE sources SET knowledge = $2 WHERE id = $1`, source.ID, knowledge)
		return err
	})
	return domain.Knowledge(knowledge), err
}

// DeleteSource removes a source. The runs that used it keep their results.
func (s *Store) DeleteSource(ctx context.Context, source Source) error {
	return change(ctx, s.db, named("source", source.Name), `DELETE FROM sources WHERE tenant_id = $1 AND id = $2`, source.TenantID, source.ID)
}
