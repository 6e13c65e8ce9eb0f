package sources

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"quern/internal/lazy"
	"quern/internal/scratch"
	"quern/internal/store"
	"quern/sqlstep"
)

// Pool keeps each source open between runs, for its connections and its cached catalog.
type Pool struct {
	store   *store.Store
	scratch *scratch.Dir
	// base is what the operator has set for every source.
	base sqlstep.Options

	mu   sync.Mutex
	open map[string]*openSource
}

// openSource is one version of a source. It is closed when it has been retired and its last user is done.
type openSource struct {
	version  string
	dir      string // has the tables of a source of uploads
	opening  *lazy.Value[*sqlstep.Source]
	users    int
	lastUsed time.Time
	retired  bool
}

// NewPool opens nothing yet. Each source gets base, with its own rules on what it may reach.
func NewPool(s *store.Store, dir *scratch.Dir, base sqlstep.Options) *Pool {
	return &Pool{store: s, scratch: dir, base: base, open: map[string]*openSource{}}
}

// Acquire opens a source if its version is not open yet. Call release even after an error.
func (p *Pool) Acquire(ctx context.Context, source store.Source) (db *sqlstep.Source, release func(), err error) {
	version := fmt.Sprint(source.Version, source.AllowedHosts)
	p.mu.Lock()
	entry := p.open[source.ID]
	if entry == nil || entry.version != version {
		entry = p.replace(source, version)
	}
	entry.users++
	p.mu.Unlock()
	db, err = entry.opening.Get(ctx)
	return db, func() { p.release(entry) }, err
}

func (p *Pool) replace(source store.Source, version string) *openSource {
	if older := p.open[source.ID]; older != nil {
		older.retire()
	}
	dir := p.scratch.NewPath()
	p.open[source.ID] = &openSource{version: version, dir: dir, opening: lazy.New(context.Background(), 0, func(ctx context.Context) (*sqlstep.Source, error) {
		if source.Engine == store.FilesEngine {
			return p.openFiles(ctx, source, dir)
		}
		return p.connect(source)
	})}
	return p.open[source.ID]
}

func (p *Pool) release(entry *openSource) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry.users--
	entry.lastUsed = time.Now()
	if entry.retired {
		entry.retire()
	}
}

func (p *Pool) retireIf(unwanted func(id string, entry *openSource) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, entry := range p.open {
		if unwanted(id, entry) {
			delete(p.open, id)
			entry.retire()
		}
	}
}

// Forget lets go of a source's connections and copied tables. Other replicas do so once it has gone unused.
func (p *Pool) Forget(source store.Source) {
	p.retireIf(func(id string, _ *openSource) bool { return id == source.ID })
}

// CloseUnused closes the sources that nothing has used for an hour.
func (p *Pool) CloseUnused() {
	p.retireIf(func(_ string, entry *openSource) bool {
		return entry.users == 0 && time.Since(entry.lastUsed) > time.Hour
	})
}

// Close closes every source, each once its last user is done.
func (p *Pool) Close() { p.retireIf(func(string, *openSource) bool { return true }) }

// retire is called with the pool's lock held, so it closes in the background.
func (o *openSource) retire() {
	o.retired = true
	if o.users > 0 {
		return
	}
	go func() {
		if db, ok := o.opening.Settle(); ok {
			_ = db.Close()
		}
		_ = os.RemoveAll(o.dir)
	}()
}
