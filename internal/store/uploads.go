package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"time"

	"quern/internal/refusal"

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
	UploadID string `db:"upload_id"`
	Size     int64
}

const selectUpload = `SELECT u.id, filename, b.size, tables, warnings, corrections, created_at FROM uploads u JOIN blobs b USING (id) `

// UploadTarget is a source of uploads that a caller wants to change. It is made if there is none of that name.
type UploadTarget struct {
	Caller Caller
	Source string
	// Admit can refuse the source that the name turns out to mean, once that is locked.
	Admit func(Source) error
}

// changeFiles runs change on a locked source, notes the tables that it removed, and tells every replica that they are others now.
func (s *Store) changeFiles(ctx context.Context, target UploadTarget, change func(filesChange) error) error {
	caller := target.Caller
	return s.transact(ctx, "change a source's uploads", func(tx *sqlx.Tx) error {
		source, err := one[Source](ctx, tx, named("source", target.Source), `
			INSERT INTO sources AS s (tenant_id, owner, name, engine) VALUES ($1, $2, $3, $4)
			ON CONFLICT (tenant_id, name) DO UPDATE SET version = s.version + 1
			RETURNING id, name, engine, owner`, caller.TenantID, caller.Owner(), target.Source, FilesEngine)
		if err != nil {
			return err
		}
		if err := target.Admit(source); err != nil {
			return err
		}
		// Every table is listed as removed, and those that the source has afterwards are struck off again.
		err = exec(ctx, tx, "note removed tables", `
			INSERT INTO removed_tables (source_id, name, filename, removed_by)
			SELECT t.source_id, name, filename, $2 FROM upload_tables t JOIN uploads u ON u.id = t.upload_id WHERE t.source_id = $1`,
			source.ID, storable(caller.Name))
		if err != nil {
			return err
		}
		if err := change(filesChange{tx: tx, blob: Blob{TenantID: caller.TenantID, Owner: caller.Owner(), SourceID: &source.ID}}); err != nil {
			return err
		}
		return exec(ctx, tx, "note removed tables", `
			DELETE FROM removed_tables WHERE source_id = $1 AND name IN (SELECT name FROM upload_tables WHERE source_id = $1)`, source.ID)
	})
}

// AddUpload stores the file at path and its tables, in place of any upload with the same file name.
func (s *Store) AddUpload(ctx context.Context, target UploadTarget, filename, path string, reading Reading) (upload Upload, err error) {
	err = s.changeFiles(ctx, target, func(c filesChange) error {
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
		if err == nil {
			err = checkRoom(ctx, c.tx, target.Caller.TenantID, target.Caller.Limits, 0)
		}
		return err
	})
	return upload, err
}

// CorrectUpload replaces an upload's tables with those of another reading.
func (s *Store) CorrectUpload(ctx context.Context, target UploadTarget, id string, reading Reading) (upload Upload, err error) {
	err = s.changeFiles(ctx, target, func(c filesChange) error {
		upload, err = c.storeReading(ctx, id, reading)
		return err
	})
	return upload, err
}

const deleteUpload = `
	DELETE FROM blobs WHERE id IN (
		SELECT unnest(ARRAY[u.id, t.id]) FROM uploads u JOIN upload_tables t ON t.upload_id = u.id WHERE u.source_id = $1 AND `

// DeleteUpload removes a file and its tables. The source stays, with its knowledge, even if it is empty then.
func (s *Store) DeleteUpload(ctx context.Context, target UploadTarget, id string) error {
	return s.changeFiles(ctx, target, func(c filesChange) error {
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
		return refusal.New(refusal.Conflict, "The source has a table %s already, from %q. Delete that upload, or give this file another name.", name, rival)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	id, err := c.storeFile(ctx, path)
	if err == nil {
		_, err = c.tx.ExecContext(ctx, `INSERT INTO upload_tables VALUES ($1, $2, $3, $4)`, id, uploadID, c.blob.SourceID, name)
	}
	return err
}

// Upload reads one upload of a source.
func (s *Store) Upload(ctx context.Context, source Source, id string) (Upload, error) {
	return one[Upload](ctx, s.db, named("upload", id),
		selectUpload+`WHERE b.tenant_id = $1 AND u.source_id = $2 AND u.id = $3`, source.TenantID, source.ID, storable(id))
}

// UploadNamed reads the upload that has a file name, or gives nil.
func (s *Store) UploadNamed(ctx context.Context, source Source, filename string) (*Upload, error) {
	return optional[Upload](ctx, s.db, "an upload",
		selectUpload+`WHERE b.tenant_id = $1 AND u.source_id = $2 AND filename = $3`, source.TenantID, source.ID, filename)
}

// Uploads lists the uploads of a source, by file name.
func (s *Store) Uploads(ctx context.Context, source Source, paging Paging) (List[Upload], error) {
	return list(ctx, s.db, "uploads", paging, func(u Upload) string { return u.Filename },
		selectUpload+`WHERE b.tenant_id = $3 AND u.source_id = $4 AND ($1::text IS NULL OR filename > $1) ORDER BY filename LIMIT $2`,
		source.TenantID, source.ID)
}

// StoredTables lists the tables of a source of uploads.
func (s *Store) StoredTables(ctx context.Context, source Source) ([]StoredTable, error) {
	return all[StoredTable](ctx, s.db, "a source's tables", `
		SELECT id, upload_id, name, size FROM upload_tables t JOIN blobs USING (id) WHERE tenant_id = $1 AND t.source_id = $2`,
		source.TenantID, source.ID)
}

// RemovedTable is a table that a source of uploads has lost.
type RemovedTable struct {
	Name, Filename string
	RemovedBy      string    `db:"removed_by"`
	RemovedAt      time.Time `db:"removed_at"`
	// Replaced says that the source still has a file of that name, which no longer gives the table.
	Replaced bool
}

// RemovedTables lists the tables that a source once had.
func (s *Store) RemovedTables(ctx context.Context, tenantID, sourceID string) ([]RemovedTable, error) {
	return all[RemovedTable](ctx, s.db, "a source's removed tables", `
		SELECT r.name, filename, removed_by, removed_at, EXISTS (SELECT FROM uploads WHERE source_id = s.id AND filename = r.filename) AS replaced
		FROM removed_tables r JOIN sources s ON s.id = r.source_id WHERE s.tenant_id = $1 AND s.id = $2`, tenantID, sourceID)
}
