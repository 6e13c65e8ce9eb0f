package worker

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/semaphore"

	"quern/internal/ingest"
	"quern/internal/store"
	"quern/sqlstep"
)

// readers bounds the uploads that this process reads at once, as each takes a core.
var readers = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// AddUpload reads the file at path into a source's tables. If it fails, the source is as it was.
func (w *Worker) AddUpload(ctx context.Context, caller store.Caller, source, filename, path string) (store.Upload, error) {
	dir, remove, err := w.sources.scratch.newFolder()
	if err != nil {
		return store.Upload{}, err
	}
	defer remove()
	reading, err := readUpload(ctx, path, filename, dir, caller.Limits, map[string]ingest.Correction{})
	if err != nil {
		return store.Upload{}, err
	}
	return w.store.AddUpload(ctx, caller, source, filename, path, reading)
}

// CorrectUpload reads an upload's original again, with these corrections in place of any earlier ones.
func (w *Worker) CorrectUpload(
	ctx context.Context, caller store.Caller, source string, upload store.Upload, corrections map[string]ingest.Correction,
) (store.Upload, error) {
	dir, remove, err := w.sources.scratch.newFolder()
	if err != nil {
		return store.Upload{}, err
	}
	defer remove()
	original := filepath.Join(dir, "original")
	if err := saveAs(original, w.store.ReadBlob(ctx, upload.ID, upload.Size)); errors.Is(err, sql.ErrNoRows) {
		return store.Upload{}, store.Refuse(store.Conflict, "%q has just been replaced or deleted.", upload.Filename)
	} else if err != nil {
		return store.Upload{}, err
	}
	reading, err := readUpload(ctx, original, upload.Filename, dir, caller.Limits, corrections)
	if err != nil {
		return store.Upload{}, err
	}
	return w.store.CorrectUpload(ctx, caller, source, upload.ID, reading)
}

func readUpload(
	ctx context.Context, path, filename, dir string, limits store.Limits, corrections map[string]ingest.Correction,
) (store.Reading, error) {
	if err := readers.Acquire(ctx, 1); err != nil {
		return store.Reading{}, err
	}
	defer readers.Release(1)
	result, err := ingest.Read(ctx, path, filename, dir, ingest.Options{
		MaxBytes: int64(limits.UploadMB) << 20, MaxUnpackedBytes: int64(limits.UnpackedMB) << 20, MaxColumns: limits.MaxColumns,
		Corrections: corrections,
	})
	if unreadable, ok := errors.AsType[*ingest.Error](err); ok && unreadable.TooLarge {
		return store.Reading{}, errors.Join(store.Refuse(store.TooLarge, "%s.", unreadable.Message), err)
	} else if ok {
		return store.Reading{}, store.Refuse(store.Invalid, "%s.", unreadable.Message)
	} else if err != nil {
		return store.Reading{}, err
	}
	// One table that DuckDB cannot open would take the source's other tables with it.
	if err := checkFolder(ctx, dir); err != nil {
		return store.Reading{}, store.Refuse(store.Invalid, "%s cannot be queried: %s.", filename, messageOf(err))
	}
	reading := store.Reading{Tables: result.Tables, Warnings: result.Warnings, Corrections: corrections, Parquet: map[string]string{}}
	for _, table := range result.Tables {
		reading.Parquet[table.Name] = ingest.TablePath(dir, table.Name)
	}
	return reading, nil
}

func openFolder(dir string) (*sqlstep.Source, error) {
	return sqlstep.Open((&url.URL{Scheme: "duckdb", Path: dir}).String(), sqlstep.Options{})
}

func checkFolder(ctx context.Context, dir string) error {
	db, err := openFolder(dir)
	if err != nil {
		return err
	}
	_, err = db.Check(ctx)
	return errors.Join(err, db.Close())
}

// openFiles copies a source's tables from the store into dir, where DuckDB reads them.
func (s *sources) openFiles(ctx context.Context, source store.Source, dir string) (*sqlstep.Source, error) {
	err := s.copyTables(ctx, source, dir)
	// An upload may replace a table while it is being copied.
	for tries := 1; errors.Is(err, sql.ErrNoRows) && tries < 5; tries++ {
		err = s.copyTables(ctx, source, dir)
	}
	if err != nil {
		return nil, err
	}
	return openFolder(dir)
}

func (s *sources) copyTables(ctx context.Context, source store.Source, dir string) error {
	tables, err := s.store.StoredTables(ctx, source.ID)
	if err := errors.Join(err, os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	for _, table := range tables {
		if err := saveAs(ingest.TablePath(dir, table.Name), s.store.ReadBlob(ctx, table.ID, table.Size)); err != nil {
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
