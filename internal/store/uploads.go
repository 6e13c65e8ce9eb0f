package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
)

// Upload is a file in a source of uploads, and the report on reading it.
type Upload struct {
	ID          string          `json:"id"`
	Filename    string          `json:"filename"`
	Size        int64           `json:"size"`
	Tables      json.RawMessage `json:"tables"`
	Warnings    json.RawMessage `json:"warnings"`
	Corrections json.RawMessage `json:"corrections"`
	CreatedAt   time.Time       `json:"created_at" db:"created_at"`
}

// Reading is what came of reading an upload.
type Reading struct {
	// Tables, Warnings and Corrections are kept as JSON.
	Tables, Warnings, Corrections any
	// Parquet has the path of each table's file, by the table's name.
	Parquet map[string]string
}

// StoredTable is one table of a source of uploads. Its ID is a blob's.
type StoredTable struct {
	ID, Name string
	Size     int64
}

const selectUpload = `SELECT u.id, filename, b.size, tables, warnings, corrections, created_at FROM uploads u JOIN blobs b USING (id) `

// analystsPrefix starts the names of the sources that analysts may create. All other names are the admins' to give.
const analystsPrefix = "upload-"

// CheckUploader refuses a caller who may not change the source's files: only an admin and the source's creator may.
func (s *Store) CheckUploader(ctx context.Context, caller Caller, source string) error {
	var found filesSource
	err := s.db.GetContext(ctx, &found, `SELECT id, engine, owner FROM sources WHERE tenant_id = $1 AND name = $2`, caller.TenantID, storable(source))
	switch {
	case err == nil:
		return found.admit(caller, source)
	case !errors.Is(err, sql.ErrNoRows):
		return err
	case !caller.Has(Admin) && !strings.HasPrefix(source, analystsPrefix):
		return Refuse(Forbidden, "Only an admin may create a source %q. An analyst may create %q.", source, analystsPrefix+source)
	}
	return nil
}

type filesSource struct{ ID, Engine, Owner string }

func (f filesSource) admit(caller Caller, name string) error {
	switch {
	case f.Engine != FilesEngine:
		return Refuse(Conflict, "Source %q is a database, so it takes no files. Upload to a source with another name.", name)
	case f.Owner != caller.Owner() && !caller.Has(Admin):
		return Refuse(Forbidden, "Only an admin, or whoever created source %q, may change its files.", name)
	}
	return nil
}

// changeFiles runs change on a locked source, made if need be, and tells every replica that its tables are others now.
func (s *Store) changeFiles(ctx context.Context, caller Caller, name string, change func(filesChange) error) error {
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		var source filesSource
		err := tx.GetContext(ctx, &source, `
			INSERT INTO sources AS s (tenant_id, owner, name, engine) VALUES ($1, $2, $3, $4)
			ON CONFLICT (tenant_id, name) DO UPDATE SET version = s.version + 1
			RETURNING id, engine, owner`, caller.TenantID, caller.Owner(), name, FilesEngine)
		if err != nil {
			return err
		}
		if err := source.admit(caller, name); err != nil {
			return err
		}
		return change(filesChange{tx: tx, blob: Blob{TenantID: caller.TenantID, Owner: caller.Owner(), SourceID: &source.ID}})
	})
}

// AddUpload stores the file at path and its tables, in place of any upload with the same file name.
func (s *Store) AddUpload(ctx context.Context, caller Caller, source, filename, path string, reading Reading) (upload Upload, err error) {
	err = s.changeFiles(ctx, caller, source, func(c filesChange) error {
		_, err := c.tx.ExecContext(ctx, deleteUpload+`filename = $2)`, c.blob.SourceID, filename)
		if err != nil {
			return err
		}
		original, err := c.storeFile(ctx, path)
		if err != nil {
			return err
		}
		_, err = c.tx.ExecContext(ctx, `INSERT INTO uploads VALUES ($1, $2, $3, '[]', '[]', '{}')`, original, c.blob.SourceID, filename)
		if err == nil {
			upload, err = c.storeReading(ctx, original, reading)
		}
		return err
	})
	return upload, err
}

// CorrectUpload replaces an upload's tables with those of another reading.
func (s *Store) CorrectUpload(ctx context.Context, caller Caller, source, id string, reading Reading) (upload Upload, err error) {
	err = s.changeFiles(ctx, caller, source, func(c filesChange) error {
		upload, err = c.storeReading(ctx, id, reading)
		return err
	})
	return upload, err
}

const deleteUpload = `
	DELETE FROM blobs WHERE id IN (
		SELECT unnest(ARRAY[u.id, t.id]) FROM uploads u JOIN upload_tables t ON t.upload_id = u.id WHERE u.source_id = $1 AND `

// DeleteUpload removes a file and its tables. The source stays, with its knowledge, even if it is empty then.
func (s *Store) DeleteUpload(ctx context.Context, caller Caller, source, id string) error {
	return s.changeFiles(ctx, caller, source, func(c filesChange) error {
		return change(ctx, c.tx, named("upload", id), deleteUpload+`u.id = $2)`, c.blob.SourceID, storable(id))
	})
}

// filesChange is a transaction on one source's uploads.
type filesChange struct {
	tx   *sqlx.Tx
	blob Blob // whose the new blobs are
}

func (c filesChange) storeFile(ctx context.Context, path string) (id string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	blob, err := writeBlob(ctx, c.tx, c.blob, file)
	return blob.ID, err
}

func (c filesChange) storeReading(ctx context.Context, id string, reading Reading) (upload Upload, err error) {
	tables, err1 := jsonText(reading.Tables)
	warnings, err2 := jsonText(reading.Warnings)
	corrections, err3 := jsonText(reading.Corrections)
	if err := errors.Join(err1, err2, err3); err != nil {
		return upload, err
	}
	err = change(ctx, c.tx, named("upload", id), `
		WITH outdated AS (DELETE FROM blobs WHERE source_id = $1 AND id IN (SELECT id FROM upload_tables WHERE upload_id = $2))
		UPDATE uploads SET tables = $3, warnings = $4, corrections = $5 WHERE source_id = $1 AND id = $2`,
		c.blob.SourceID, id, tables, warnings, corrections)
	if err != nil {
		return upload, err
	}
	for name, path := range reading.Parquet {
		if err := c.storeTable(ctx, id, name, path); err != nil {
			return upload, err
		}
	}
	err = c.tx.GetContext(ctx, &upload, selectUpload+`WHERE u.id = $1`, id)
	return upload, err
}

func (c filesChange) storeTable(ctx context.Context, uploadID, name, path string) error {
	var rival string
	err := c.tx.GetContext(ctx, &rival, `
		SELECT filename FROM upload_tables t JOIN uploads u ON u.id = t.upload_id WHERE t.source_id = $1 AND name = $2`, c.blob.SourceID, name)
	if err == nil {
		return Refuse(Conflict, "The source has a table %s already, from %q. Delete that upload, or give this file another name.", name, rival)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	id, err := c.storeFile(ctx, path)
	if err == nil {
		_, err = c.tx.ExecContext(ctx, `INSERT INTO upload_tables VALUES ($1, $2, $3, $4)`, id, uploadID, c.blob.SourceID, name)
	}
	return err
}

// Upload reads one upload of a source that the caller has found.
func (s *Store) Upload(ctx context.Context, sourceID, id string) (upload Upload, err error) {
	err = s.db.GetContext(ctx, &upload, selectUpload+`WHERE u.source_id = $1 AND u.id = $2`, sourceID, storable(id))
	return upload, orNotFound(err, named("upload", id))
}

// Uploads lists the uploads of a source that the caller has found, by file name.
func (s *Store) Uploads(ctx context.Context, sourceID string, paging Paging) (List[Upload], error) {
	return list(ctx, s.db, paging, func(u Upload) string { return u.Filename },
		selectUpload+`WHERE u.source_id = $3 AND ($1::text IS NULL OR filename > $1) ORDER BY filename LIMIT $2`, sourceID)
}

// StoredTables lists the tables of a source of uploads.
func (s *Store) StoredTables(ctx context.Context, sourceID string) (tables []StoredTable, err error) {
	err = s.db.SelectContext(ctx, &tables, `SELECT id, name, size FROM upload_tables t JOIN blobs USING (id) WHERE t.source_id = $1`, sourceID)
	return tables, err
}
