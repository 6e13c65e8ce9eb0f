// Package sources says which source a name means, and connects to it.
//
// A name can be given to another source once its first holder is removed. So whatever rests on a source keeps a Ref,
// and Directory.Resolve is the one place that decides whether the name still means that source.
package sources

import (
	"context"
	"slices"
	"strings"
	"time"

	"quern/internal/store"
	"quern/sqlstep"
)

// Ref is a source as something once named it.
type Ref struct {
	Name string
	// ID is the source that the name meant.
	ID string
	// At stands in for ID in what was stored without one: a source that was created later is another.
	// With neither, the Ref means whichever source has the name now.
	At time.Time
}

// Standing is what has become of the source that a Ref meant.
type Standing int

// The standings.
const (
	Present Standing = iota
	// Replaced means that it was removed, and that another source has its name.
	Replaced
	Removed
)

// Directory is some of a tenant's sources as they are now, by name.
type Directory []store.Source

// Named reads the sources that have these names.
func (p *Pool) Named(ctx context.Context, tenantID string, names ...string) (Directory, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return p.store.SourcesNamed(ctx, tenantID, names)
}

// All reads all of a tenant's sources.
func (p *Pool) All(ctx context.Context, tenantID string) (Directory, error) {
	return p.store.SourcesNamed(ctx, tenantID, nil)
}

// Resolve gives the source that has ref's name now, if any does, and whether that is the one that ref meant.
func (d Directory) Resolve(ref Ref) (store.Source, Standing) {
	i := slices.IndexFunc(d, func(source store.Source) bool { return source.Name == ref.Name })
	if i < 0 {
		return store.Source{}, Removed
	}
	source := d[i]
	if ref.ID != "" && ref.ID != source.ID || ref.ID == "" && !ref.At.IsZero() && source.CreatedAt.After(ref.At) {
		return source, Replaced
	}
	return source, Present
}

const filesDialect = "duckdb"

// Dialect names the engine that reads a source's SQL.
func Dialect(source store.Source) string {
	if source.Engine == store.FilesEngine {
		return filesDialect
	}
	return source.Engine
}

// ReadsUploaded reports whether a query on a source of uploads names a table.
func ReadsUploaded(sql, table string) bool {
	return slices.ContainsFunc(sqlstep.TablesNamed(filesDialect, sql), func(name string) bool { return strings.EqualFold(name, table) })
}
