package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/sqlstep"
)

// Source is a database, or a set of uploads, that a tenant can ask about.
type Source struct {
	Name        string           `json:"name"`
	Engine      string           `json:"engine"`
	URL         string           `json:"url"`
	Private     bool             `json:"private"`
	Warnings    []domain.Warning `json:"warnings"`
	Suggestions []string         `json:"suggestions"`
	CanChange   bool             `json:"can_change"`
	CreatedAt   time.Time        `json:"created_at"`
}

func viewSource(caller Caller, source store.Source) Source {
	return Source{
		Name: source.Name, Engine: source.Engine, URL: source.ShownURL, Private: source.Private, Warnings: sources.Warnings(source.Warnings),
		Suggestions: orEmpty(source.Knowledge.Suggestions), CanChange: mayChangeSource(caller, source), CreatedAt: source.CreatedAt,
	}
}

// mayChangeSource leaves databases to the admins, and a source of uploads also to whoever created it.
func mayChangeSource(caller Caller, source store.Source) bool {
	return caller.Has(Admin) || source.Engine == store.FilesEngine && mayChange(caller, source.Owner)
}

// source finds the source that a caller of at least that role names.
func (s *Service) source(ctx context.Context, caller Caller, role Role, name string) (store.Source, error) {
	if err := Require(caller, role); err != nil {
		return store.Source{}, err
	}
	return s.store.Source(ctx, caller.TenantID, name)
}

func (s *Service) changeableSource(ctx context.Context, caller Caller, name string) (store.Source, error) {
	source, err := s.source(ctx, caller, Analyst, name)
	if err == nil && !mayChangeSource(caller, source) {
		err = refusal.New(refusal.Forbidden, "Source %q needs the role admin to change, unless it is made of your own uploads.", name)
	}
	return source, err
}

// Sources lists the tenant's sources by name.
func (s *Service) Sources(ctx context.Context, caller Caller, paging Paging) (List[Source], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[Source]{}, err
	}
	page, err := s.store.Sources(ctx, caller.TenantID, paging)
	return store.MapList(page, func(source store.Source) Source { return viewSource(caller, source) }), err
}

// Source reads one source.
func (s *Service) Source(ctx context.Context, caller Caller, name string) (Source, error) {
	source, err := s.source(ctx, caller, Viewer, name)
	return viewSource(caller, source), err
}

// NewSource is a database to add.
type NewSource struct {
	Name, URL string
	Private   bool
}

// CreateSource connects to a database, and saves it if that works.
func (s *Service) CreateSource(ctx context.Context, caller Caller, wanted NewSource) (Source, error) {
	if err := cmp.Or(Require(caller, Admin), checkName("source", wanted.Name)); err != nil {
		return Source{}, err
	}
	connection, err := s.sources.Try(ctx, caller, wanted.URL)
	if err != nil {
		return Source{}, err
	}
	if err := s.store.CreateSource(ctx, caller, wanted.Name, connection, wanted.Private); err != nil {
		return Source{}, err
	}
	s.audit(ctx, caller, change{action: "createSource", target: address("sources"), detail: wanted.Name + " at " + connection.ShownURL})
	return s.Source(ctx, caller, wanted.Name)
}

// ConnectionTest is what trying a URL showed.
type ConnectionTest struct {
	Engine   string           `json:"engine"`
	Warnings []domain.Warning `json:"warnings"`
}

// TestConnection tries a URL without saving it. If passwordOf names a source, the URL gets that source's password.
func (s *Service) TestConnection(ctx context.Context, caller Caller, url, passwordOf string) (ConnectionTest, error) {
	connection, err := s.tryConnection(ctx, caller, url, passwordOf)
	if err != nil {
		return ConnectionTest{}, err
	}
	s.audit(ctx, caller, change{action: "testConnection", target: address("connection-tests"), detail: connection.ShownURL})
	return ConnectionTest{Engine: connection.Engine, Warnings: sources.Warnings(connection.Warnings)}, nil
}

func (s *Service) tryConnection(ctx context.Context, caller Caller, url, passwordOf string) (store.Connection, error) {
	if err := Require(caller, Admin); err != nil {
		return store.Connection{}, err
	}
	if passwordOf != "" {
		source, err := s.source(ctx, caller, Admin, passwordOf)
		if err != nil {
			return store.Connection{}, err
		}
		if url, err = s.sources.WithStoredPassword(caller, source, url); err != nil {
			return store.Connection{}, err
		}
	}
	return s.sources.Try(ctx, caller, url)
}

// SourceChange leaves its nil fields as they were.
type SourceChange struct {
	URL *string
	// KeepPassword gives URL the stored password.
	KeepPassword bool `json:"keep_password"`
	Private      *bool
}

// UpdateSource points a source at another URL, or sets its privacy switch. Only an admin turns that off.
func (s *Service) UpdateSource(ctx context.Context, caller Caller, name string, wanted SourceChange) (Source, error) {
	source, err := s.changeableSource(ctx, caller, name)
	if err != nil {
		return Source{}, err
	}
	if wanted.Private != nil && source.Private && !*wanted.Private && !caller.Has(Admin) {
		return Source{}, refusal.New(refusal.Forbidden, "Only an admin can show a private source's values to the model again.")
	}
	if wanted.URL != nil {
		if err := s.reconnect(ctx, caller, source, *wanted.URL, wanted.KeepPassword); err != nil {
			return Source{}, err
		}
	}
	if wanted.Private != nil {
		if err := s.store.SetSourcePrivate(ctx, source, *wanted.Private); err != nil {
			return Source{}, err
		}
	}
	changed, err := s.Source(ctx, caller, name)
	s.audit(ctx, caller, change{action: "updateSource", target: address("sources", name), detail: fmt.Sprintf("at %s, private %t", changed.URL, changed.Private)})
	return changed, err
}

func (s *Service) reconnect(ctx context.Context, caller Caller, source store.Source, url string, keepPassword bool) error {
	if source.Engine == store.FilesEngine {
		return invalid("Source %q is made of uploads, and has no URL.", source.Name)
	}
	passwordOf := ""
	if keepPassword {
		passwordOf = source.Name
	}
	connection, err := s.tryConnection(ctx, caller, url, passwordOf)
	if err != nil {
		return err
	}
	return s.store.SetSourceConnection(ctx, source, connection)
}

// DeleteSource removes a source with its knowledge and uploads, whatever rests on it.
func (s *Service) DeleteSource(ctx context.Context, caller Caller, name string) error {
	source, err := s.changeableSource(ctx, caller, name)
	if err != nil {
		return err
	}
	if err := s.store.DeleteSource(ctx, source); err != nil {
		return err
	}
	s.sources.Forget(source)
	s.audit(ctx, caller, change{action: "deleteSource", target: address("sources", name)})
	return nil
}

// Catalog describes the tables that the caller's database role may read.
func (s *Service) Catalog(ctx context.Context, caller Caller, name string) (sqlstep.Catalog, error) {
	source, err := s.source(ctx, caller, Viewer, name)
	if err != nil {
		return sqlstep.Catalog{}, err
	}
	db, release, err := s.sources.Acquire(ctx, source)
	defer release()
	if err != nil {
		return sqlstep.Catalog{}, err
	}
	catalog, err := db.Catalog(s.budgeted(ctx, caller), caller.DatabaseRole)
	if err != nil {
		return sqlstep.Catalog{}, err
	}
	if !seesData(caller) {
		return sqlstep.Catalog{Tables: withoutSamples(catalog.Tables)}, nil
	}
	return *catalog, nil
}

// withoutSamples copies the tables, since a catalog is shared.
func withoutSamples(shared []sqlstep.Table) []sqlstep.Table {
	tables := slices.Clone(shared)
	for i := range tables {
		tables[i].Columns = slices.Clone(tables[i].Columns)
		for j := range tables[i].Columns {
			tables[i].Columns[j].Samples = nil
		}
	}
	return tables
}

// RefreshCatalog makes every replica read a source's catalog again.
func (s *Service) RefreshCatalog(ctx context.Context, caller Caller, name string) (sqlstep.Catalog, error) {
	source, err := s.source(ctx, caller, Analyst, name)
	if err == nil {
		err = s.store.RefreshSource(ctx, source)
	}
	if err != nil {
		return sqlstep.Catalog{}, err
	}
	return s.Catalog(ctx, caller, name)
}
