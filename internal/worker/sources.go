package worker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"quern/fault"
	"quern/internal/store"
	"quern/planner"
	"quern/sqlstep"
)

// sources keeps each source open between runs, for its connections and its cached catalog.
type sources struct {
	store   *store.Store
	scratch *scratch

	mu   sync.Mutex
	open map[string]*openSource
}

// openSource is one version of a source. It is closed when it has been retired and its last user is done.
type openSource struct {
	version  string
	dir      string // has the tables of a source of uploads
	opening  *lazy[*sqlstep.Source]
	users    int
	lastUsed time.Time
	retired  bool
}

func newSources(s *store.Store, scratch *scratch) *sources {
	return &sources{store: s, scratch: scratch, open: map[string]*openSource{}}
}

// Catalog describes what a database role may read in a source.
func (w *Worker) Catalog(ctx context.Context, source store.Source, role string) (*sqlstep.Catalog, error) {
	db, release, err := w.sources.acquire(ctx, source)
	defer release()
	if err != nil {
		return nil, err
	}
	return db.Catalog(ctx, role)
}

// CloseSource lets go of a deleted source's connections. Other replicas do so once it has gone unused.
func (w *Worker) CloseSource(id string) {
	w.sources.retireIf(func(key string, _ *openSource) bool { return key == id })
}

// forRun opens the sources that a plan names, or for a question all of the tenant's.
func (s *sources) forRun(ctx context.Context, run store.Run) (opened []planner.Source, release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range releases {
			one()
		}
	}
	named := SourcesOf(run.Request)
	wanted := named
	if run.Request.Plan == nil {
		wanted = nil
	} else if len(named) == 0 {
		return nil, release, nil
	}
	rows, err := s.store.SourcesNamed(ctx, run.TenantID, wanted)
	if err != nil {
		return nil, release, err
	}
	for _, name := range named {
		if !slices.ContainsFunc(rows, func(row store.Source) bool { return row.Name == name }) {
			return nil, release, fault.New(fault.SourceUnavailable, "Source %q has been removed.", name)
		}
	}
	// A question does not wait long for large uploads that it is not about. They go on being copied, for the next one.
	impatient, stop := context.WithTimeout(ctx, 2*time.Second)
	defer stop()
	for _, row := range rows {
		waiting, needed := ctx, slices.Contains(named, row.Name)
		if !needed && row.Engine == store.FilesEngine {
			waiting = impatient
		}
		db, done, err := s.acquire(waiting, row)
		if releases = append(releases, done); err != nil && needed {
			return nil, release, fault.From(err, fault.SourceUnavailable)
		}
		opened = append(opened, planner.Source{
			Name: row.Name, DB: db, Role: run.Request.DatabaseRole, Private: row.Private, Knowledge: planner.Knowledge(row.Knowledge),
		})
	}
	return opened, release, nil
}

// SourcesOf lists the sources that a request names.
func SourcesOf(request store.Request) []string {
	names := []string{request.Source}
	if request.Plan != nil {
		for _, step := range request.Plan.Steps {
			names = append(names, step.Source)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// acquire opens a source if its version is not open yet. Call release even after an error.
func (s *sources) acquire(ctx context.Context, source store.Source) (db *sqlstep.Source, release func(), err error) {
	version := fmt.Sprint(source.Version, source.AllowedHosts)
	s.mu.Lock()
	entry := s.open[source.ID]
	if entry == nil || entry.version != version {
		entry = s.replace(source, version)
	}
	entry.users++
	s.mu.Unlock()
	db, err = entry.opening.get(ctx)
	return db, func() { s.release(entry) }, err
}

func (s *sources) replace(source store.Source, version string) *openSource {
	if older := s.open[source.ID]; older != nil {
		older.retire()
	}
	dir := s.scratch.newPath()
	s.open[source.ID] = &openSource{version: version, dir: dir, opening: newLazy(context.Background(), 0, func(ctx context.Context) (*sqlstep.Source, error) {
		if source.Engine == store.FilesEngine {
			return s.openFiles(ctx, source, dir)
		}
		return s.connect(source)
	})}
	return s.open[source.ID]
}

func (s *sources) connect(source store.Source) (*sqlstep.Source, error) {
	url, err := s.store.SourceURL(source)
	if err != nil {
		return nil, err
	}
	return sqlstep.Open(url, connectOptions(source.Trusted, source.AllowedHosts))
}

func (s *sources) release(entry *openSource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry.users--
	entry.lastUsed = time.Now()
	if entry.retired {
		entry.retire()
	}
}

func (s *sources) retireIf(unwanted func(id string, entry *openSource) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, entry := range s.open {
		if unwanted(id, entry) {
			delete(s.open, id)
			entry.retire()
		}
	}
}

func (s *sources) closeUnused() {
	s.retireIf(func(_ string, entry *openSource) bool {
		return entry.users == 0 && time.Since(entry.lastUsed) > time.Hour
	})
}

func (s *sources) closeAll() { s.retireIf(func(string, *openSource) bool { return true }) }

// retire is called with the sources' lock held, so it closes in the background.
func (o *openSource) retire() {
	if o.retired = true; o.users > 0 {
		return
	}
	go func() {
		if db, ok := o.opening.settle(); ok {
			_ = db.Close()
		}
		_ = os.RemoveAll(o.dir)
	}()
}
