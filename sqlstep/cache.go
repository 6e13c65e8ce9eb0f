package sqlstep

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"quern/internal/memory"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/values"
)

const (
	// Rows change without any sign in the schema, so values older than this are read again in the background.
	valuesLifetime = 10 * time.Minute
	deepenPatience = 3 * time.Second
	// A version that took longer than slowVersion to get is trusted for versionTrust times as long as it took.
	slowVersion  = 250 * time.Millisecond
	versionTrust = 20
)

// snapshot is what one role could read at one version of the schema.
type snapshot struct {
	catalog *Catalog
	profile *values.Profile
	version string
	read    time.Time

	renewal, deepening sync.Once
	matchable          chan struct{} // closed when deepening has ended, or has been waited for long enough
}

// outline is a role's tables without their values, which take far longer to read.
type outline struct {
	tables []Table
	read   time.Time
}

// catalogCache keeps a snapshot for each role.
type catalogCache struct {
	engine     engine.Engine
	background context.Context
	stop       context.CancelFunc

	mu         sync.Mutex
	snapshots  map[string]*snapshot
	outlines   map[string]outline
	loading    map[string]chan struct{} // held, by role, while a snapshot is read
	version    string
	trustUntil time.Time
}

func newCatalogCache(source engine.Engine) *catalogCache {
	background, stop := context.WithCancel(context.Background())
	return &catalogCache{
		engine: source, background: background, stop: stop,
		snapshots: map[string]*snapshot{}, outlines: map[string]outline{}, loading: map[string]chan struct{}{},
	}
}

func (c *catalogCache) close() { c.stop() }

// after is the context of work that outlasts the call that caused it.
func (c *catalogCache) after(cause context.Context) context.Context {
	return memory.Inherit(c.background, cause)
}

// doubt makes the next look at a catalog ask for the schema's version, however slow that is.
func (c *catalogCache) doubt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trustUntil = time.Time{}
}

func (c *catalogCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A read under way keeps the old map, so it cannot bring back what was forgotten.
	c.snapshots, c.outlines, c.trustUntil = map[string]*snapshot{}, map[string]outline{}, time.Time{}
}

func (c *catalogCache) cached(role string) (found *snapshot, replace func(*snapshot)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	snapshots := c.snapshots
	found = snapshots[role]
	return found, func(fresh *snapshot) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if snapshots[role] == found {
			snapshots[role] = fresh
		}
	}
}

// latest is the cached snapshot, taken on trust, or else the current one.
func (c *catalogCache) latest(ctx context.Context, role string) (*snapshot, error) {
	if found, _ := c.cached(role); found != nil {
		return found, nil
	}
	return c.current(ctx, role)
}

// structure is a role's tables as they were at most valuesLifetime ago. It reads no values, so a source that only
// reruns saved queries is never profiled.
func (c *catalogCache) structure(ctx context.Context, role string) ([]Table, error) {
	c.mu.Lock()
	outlines := c.outlines
	known := outlines[role]
	if found := c.snapshots[role]; found != nil && found.read.After(known.read) {
		known = outline{found.catalog.Tables, found.read}
	}
	c.mu.Unlock()
	if time.Since(known.read) < valuesLifetime {
		return known.tables, nil
	}
	catalog, err := c.readTables(ctx, role)
	if err != nil {
		return known.tables, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	outlines[role] = outline{catalog.Tables, time.Now()}
	return catalog.Tables, nil
}

func (c *catalogCache) current(ctx context.Context, role string) (*snapshot, error) {
	version, err := c.schemaVersion(ctx)
	if err != nil {
		return nil, err
	}
	release, err := c.takeTurn(ctx, role)
	if err != nil {
		return nil, err
	}
	defer release()
	found, replace := c.cached(role)
	if found != nil && found.version == version {
		if time.Since(found.read) > valuesLifetime {
			found.renewal.Do(func() { go c.renew(c.after(ctx), role, found, replace) })
		}
		return found, nil
	}
	fresh, err := c.load(ctx, role, version, found)
	if err == nil {
		replace(fresh)
	}
	return fresh, err
}

func (c *catalogCache) schemaVersion(ctx context.Context) (string, error) {
	c.mu.Lock()
	version, trusted := c.version, time.Now().Before(c.trustUntil)
	c.mu.Unlock()
	if trusted {
		return version, nil
	}
	began := time.Now()
	version, err := c.engine.Version(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	// The first call also pays for connecting, which says nothing of the next.
	if took := time.Since(began); err == nil && took > slowVersion && c.version != "" {
		c.trustUntil = time.Now().Add(min(versionTrust*took, time.Minute))
	}
	if err == nil {
		c.version = version
	}
	return version, err
}

// takeTurn lets one caller at a time read a role's catalog, so that the others find it cached.
func (c *catalogCache) takeTurn(ctx context.Context, role string) (release func(), err error) {
	c.mu.Lock()
	if c.loading[role] == nil {
		c.loading[role] = make(chan struct{}, 1)
	}
	turn := c.loading[role]
	c.mu.Unlock()
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *catalogCache) readTables(ctx context.Context, role string) (*Catalog, error) {
	tables, err := c.engine.Tables(ctx, role)
	if err != nil {
		return nil, err
	}
	// An engine may hand out the same lists each time.
	tables = slices.Clone(tables)
	for i, table := range tables {
		tables[i].Columns, tables[i].ForeignKeys = slices.Clone(table.Columns), slices.Clone(table.ForeignKeys)
	}
	return tidy(tables), nil
}

func (c *catalogCache) load(ctx context.Context, role, version string, previous *snapshot) (*snapshot, error) {
	catalog, err := c.readTables(ctx, role)
	if err != nil {
		return nil, err
	}
	fresh := &snapshot{catalog: catalog, version: version, read: time.Now(), matchable: make(chan struct{})}
	fresh.profile = values.Sample(ctx, values.Reader{Engine: c.engine, Role: role}, catalog.Tables)
	if previous != nil && reflect.DeepEqual(previous.catalog, fresh.catalog) {
		fresh.catalog = previous.catalog
	}
	return fresh, ctx.Err()
}

// renew replaces an old snapshot. If that fails it drops it, and the next caller gets the cause.
func (c *catalogCache) renew(background context.Context, role string, old *snapshot, replace func(*snapshot)) {
	fresh, err := c.load(background, role, old.version, old)
	if err != nil {
		replace(nil)
		return
	}
	select {
	case <-old.matchable:
		<-c.deepen(background, fresh)
	default:
	}
	replace(fresh)
}

func (c *catalogCache) deepen(cause context.Context, s *snapshot) <-chan struct{} {
	s.deepening.Do(func() {
		release := sync.OnceFunc(func() { close(s.matchable) })
		impatience := time.AfterFunc(deepenPatience, release)
		go func() {
			s.profile.Deepen(c.after(cause))
			impatience.Stop()
			release()
		}()
	})
	return s.matchable
}
