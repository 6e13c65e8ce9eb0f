package sources

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"runtime"

	"golang.org/x/sync/semaphore"

	"quern/fault"
	"quern/internal/ingest"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/sqlstep"
)

// readers bounds the uploads that this process reads at once, as each takes a core.
var readers = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// ReadFile turns the file at path into tables in dir, within a service plan's limits, which it sets in options.
// A file that cannot be read or queried is a refusal.
func ReadFile(ctx context.Context, path, filename, dir string, limits store.Limits, options ingest.Options) (ingest.Result, error) {
	if err := readers.Acquire(ctx, 1); err != nil {
		return ingest.Result{}, err
	}
	defer readers.Release(1)
	options.MaxBytes, options.MaxUnpackedBytes, options.MaxColumns = int64(limits.UploadMB)<<20, int64(limits.UnpackedMB)<<20, limits.MaxColumns
	result, err := ingest.Read(ctx, path, filename, dir, options)
	unreadable, isUnreadable := errors.AsType[*ingest.Error](err)
	switch {
	case isUnreadable && unreadable.TooLarge:
		return result, refusal.OverLimit(unreadable.Limit, "%s.", unreadable.Message)
	case isUnreadable:
		return result, refusal.New(refusal.Invalid, "%s.", unreadable.Message)
	case err != nil:
		return result, fmt.Errorf("read %s: %w", filename, err)
	}
	// One table that DuckDB cannot open would take the source's other tables with it.
	if err := checkFolder(ctx, dir); err != nil {
		return result, refusal.New(refusal.Invalid, "%s cannot be queried: %s.", filename, fault.From(err, fault.SourceUnavailable).Message)
	}
	return result, nil
}

// FolderURL is the address of a folder that ReadFile has filled.
func FolderURL(dir string) string { return (&url.URL{Scheme: "duckdb", Path: dir}).String() }

func checkFolder(ctx context.Context, dir string) error {
	db, err := sqlstep.Open(FolderURL(dir), sqlstep.Options{})
	if err != nil {
		return err
	}
	_, err = db.Check(ctx)
	return errors.Join(err, db.Close())
}

// openFiles copies a source's tables from the store into dir, where DuckDB reads them.
func (p *Pool) openFiles(ctx context.Context, source store.Source, dir string) (*sqlstep.Source, error) {
	err := p.copyTables(ctx, source, dir)
	// An upload may replace a table while it is being copied.
	for tries := 1; errors.Is(err, store.ErrBlobGone) && tries < 5; tries++ {
		err = p.copyTables(ctx, source, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("copy the tables of source %q: %w", source.Name, err)
	}
	return sqlstep.Open(FolderURL(dir), p.base)
}

func (p *Pool) copyTables(ctx context.Context, source store.Source, dir string) error {
	tables, err := p.store.StoredTables(ctx, source)
	if err := errors.Join(err, os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	for _, table := range tables {
		if err := saveAs(ingest.TablePath(dir, table.Name), p.store.ReadBlob(ctx, source.TenantID, table.ID, table.Size)); err != nil {
			return err
		}
	}
	return nil
}

func saveAs(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
