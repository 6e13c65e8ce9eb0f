package store

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"unicode"

	"quern/internal/domain"
	"quern/internal/refusal"

	"github.com/jmoiron/sqlx"
)

// Files is a conversation's working directory. It is a pyexec.FileStore.
type Files struct {
	store                           *Store
	tenantID, owner, conversationID string
	limits                          Limits
}

// Files opens the working directory of a conversation that the owner's right to has been checked.
func (s *Store) Files(tenantID, owner, conversationID string, limits Limits) *Files {
	return &Files{store: s, tenantID: tenantID, owner: owner, conversationID: conversationID, limits: limits}
}

const selectFile = `SELECT f.id, f.path, b.size, b.sha256 FROM files f JOIN blobs b USING (id) `

// CheckPath refuses a path that could lead out of the working directory, or that no file system would take.
func CheckPath(path string) error {
	tooLong := len(path) > 1024
	for part := range strings.SplitSeq(path, "/") {
		tooLong = tooLong || len(part) > 255
	}
	if !fs.ValidPath(path) || path == "." || tooLong || strings.ContainsFunc(path, unicode.IsControl) {
		return refusal.New(refusal.Invalid, "%q is not a file's path: it must be relative, with no .. or control character, and 255 bytes a name at most.", path)
	}
	return nil
}

// List gives every file.
func (f *Files) List(ctx context.Context) ([]domain.File, error) {
	return all[domain.File](ctx, f.store.db, "files",
		selectFile+`WHERE f.tenant_id = $1 AND f.conversation_id = $2 AND current ORDER BY path`, f.tenantID, f.conversationID)
}

// Page lists the files by path.
func (f *Files) Page(ctx context.Context, paging Paging) (List[domain.File], error) {
	return list(ctx, f.store.db, "files", paging, func(file domain.File) string { return file.Path },
		selectFile+`WHERE f.tenant_id = $3 AND f.conversation_id = $4 AND current AND ($1::text IS NULL OR path > $1) ORDER BY path LIMIT $2`,
		f.tenantID, f.conversationID)
}

// Stat finds one file.
func (f *Files) Stat(ctx context.Context, path string) (domain.File, error) {
	return one[domain.File](ctx, f.store.db, named("file", path),
		selectFile+`WHERE f.tenant_id = $1 AND f.conversation_id = $2 AND current AND path = $3`, f.tenantID, f.conversationID, storable(path))
}

// Open reads one file.
func (f *Files) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := f.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(f.store.ReadBlob(ctx, f.tenantID, file.ID, file.Size)), nil
}

// Save stores what a step made. Its card stays downloadable until newer files need the room.
// The sandbox has already held it to the disk limit, and may remove others only afterwards.
func (f *Files) Save(ctx context.Context, path string, content io.Reader) (domain.File, error) {
	return f.write(ctx, path, true, func(tx *sqlx.Tx, blob Blob) (Blob, error) { return writeBlob(ctx, tx, blob, content) })
}

// Put stores what a caller sent, within the service plan's disk_mb.
func (f *Files) Put(ctx context.Context, path string, content io.Reader) (domain.File, error) {
	return f.write(ctx, path, false, func(tx *sqlx.Tx, blob Blob) (Blob, error) { return writeBlob(ctx, tx, blob, content) })
}

// Copy puts a copy of one of the tenant's stored files here, within the service plan's disk_mb.
func (f *Files) Copy(ctx context.Context, file domain.File) error {
	_, err := f.write(ctx, file.Path, false, func(tx *sqlx.Tx, blob Blob) (Blob, error) { return copyBlob(ctx, tx, blob, file) })
	return err
}

func (f *Files) write(ctx context.Context, path string, byStep bool, fill func(*sqlx.Tx, Blob) (Blob, error)) (file domain.File, err error) {
	if err := CheckPath(path); err != nil {
		return file, err
	}
	err = f.store.transact(ctx, "save a file", func(tx *sqlx.Tx) error {
		blob, err := fill(tx, Blob{TenantID: f.tenantID, Owner: f.owner, ConversationID: &f.conversationID})
		if err != nil {
			return err
		}
		file = domain.File{ID: blob.ID, Path: path, Size: blob.Size, SHA256: blob.SHA256}
		// This also locks the conversation, which orders writes to its files.
		err = change(ctx, tx, named("conversation", f.conversationID), `
			UPDATE conversations SET files_expire_at = now() + $3 * interval '1 hour' WHERE tenant_id = $1 AND id = $2 AND deleted_at IS NULL`,
			f.tenantID, f.conversationID, f.limits.WorkspaceHours)
		if err == nil && !byStep {
			err = f.checkFits(ctx, tx, file)
		}
		if err == nil {
			err = f.retire(ctx, tx, path)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `
				INSERT INTO files (id, tenant_id, owner, conversation_id, path, current, kept) VALUES ($1, $2, $3, $4, $5, true, $6)`,
				file.ID, f.tenantID, f.owner, f.conversationID, path, byStep)
		}
		if err == nil {
			err = f.dropOldVersions(ctx, tx)
		}
		if err == nil && !byStep {
			err = checkRoom(ctx, tx, f.tenantID, f.limits, 0)
		}
		return err
	})
	return file, err
}

// dropOldVersions removes the oldest of the versions that are no longer in the working directory, until the conversation's
// files fit in disk_mb together.
func (f *Files) dropOldVersions(ctx context.Context, tx *sqlx.Tx) error {
	return exec(ctx, tx, "remove old versions of files", `
		DELETE FROM blobs WHERE id IN (
			SELECT id FROM (
				SELECT id, current, sum(b.size) OVER (ORDER BY current DESC, seq DESC) AS with_newer
				FROM blobs b JOIN files USING (id) WHERE b.conversation_id = $1
			) versions WHERE NOT current AND with_newer > $2
		)`, f.conversationID, int64(f.limits.DiskMB)<<20)
}

func (f *Files) checkFits(ctx context.Context, tx *sqlx.Tx, file domain.File) error {
	var used int64
	var clash *string
	err := tx.QueryRowContext(ctx, `
		SELECT coalesce(sum(b.size), 0), min(path) FILTER (WHERE starts_with(path, $2 || '/') OR starts_with($2, path || '/'))
		FROM files f JOIN blobs b USING (id) WHERE f.conversation_id = $1 AND current AND path <> $2`,
		f.conversationID, file.Path).Scan(&used, &clash)
	switch {
	case err != nil:
		return err
	case clash != nil:
		return refusal.New(refusal.Conflict, "%q cannot lie beside %q: a name is either a file or a folder.", file.Path, *clash)
	case used+file.Size > int64(f.limits.DiskMB)<<20:
		return refusal.OverLimit("disk_mb", "With %q, the conversation's files would pass the service plan's limit of %d MB (disk_mb).", file.Path, f.limits.DiskMB)
	}
	return nil
}

// Remove takes a file out of the working directory, if it is there.
func (f *Files) Remove(ctx context.Context, path string) error {
	return f.retire(ctx, f.store.db, path)
}

func (f *Files) retire(ctx context.Context, db sqlx.ExecerContext, path string) error {
	return exec(ctx, db, "remove a file", `
		WITH shelved AS (UPDATE files SET current = false WHERE conversation_id = $1 AND path = $2 AND current AND kept)
		DELETE FROM blobs WHERE id = (SELECT id FROM files WHERE conversation_id = $1 AND path = $2 AND current AND NOT kept)`,
		f.conversationID, path)
}

// FileVersion finds a version of a file in any conversation that the caller may read.
func (s *Store) FileVersion(ctx context.Context, caller Caller, id string) (domain.File, error) {
	return one[domain.File](ctx, s.db, named("file", id), selectFile+`
		JOIN conversations c ON c.id = f.conversation_id WHERE f.id = $3 AND c.tenant_id = $1 AND (c.owner = $2 OR c.shared)`,
		caller.TenantID, caller.Owner(), storable(id))
}
