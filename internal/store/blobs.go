package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"io"
	"sync"

	"quern/internal/domain"

	"github.com/google/uuid"
	"github.com/jmoiron/sqlx"
)

const chunkSize = 1 << 20

// Blob is stored bytes. It goes when the conversation, source or analysis that it belongs to does.
type Blob struct {
	ID             string
	TenantID       string `db:"tenant_id"`
	Owner          string
	ConversationID *string `db:"conversation_id"`
	SourceID       *string `db:"source_id"`
	Analysis       *string
	Size           int64
	SHA256         string
}

// writeBlob stores content a chunk at a time, and fills in the blob's id, size and hash.
// The transaction holds a connection meanwhile, so content must not wait on a client.
func writeBlob(ctx context.Context, tx *sqlx.Tx, blob Blob, content io.Reader) (Blob, error) {
	blob.ID = uuid.NewString()
	hash := sha256.New()
	content = io.TeeReader(content, hash)
	for position := 0; ; position++ {
		chunk, err := io.ReadAll(io.LimitReader(content, chunkSize))
		if err != nil {
			return blob, failed("read the file to store", err)
		}
		if len(chunk) == 0 {
			break
		}
		blob.Size += int64(len(chunk))
		if err := exec(ctx, tx, "store a chunk", `INSERT INTO blob_chunks VALUES ($1, $2, $3)`, blob.ID, position, chunk); err != nil {
			return blob, err
		}
	}
	blob.SHA256 = hex.EncodeToString(hash.Sum(nil))
	_, err := tx.NamedExecContext(ctx, `
		INSERT INTO blobs (id, tenant_id, owner, conversation_id, source_id, analysis, size, sha256)
		VALUES (:id, :tenant_id, :owner, :conversation_id, :source_id, :analysis, :size, :sha256)`, blob)
	return blob, failed("store a file", err)
}

// copyBlob is writeBlob for the content of one of the same tenant's files. The bytes stay in the database.
func copyBlob(ctx context.Context, tx *sqlx.Tx, blob Blob, from domain.File) (Blob, error) {
	blob.ID, blob.Size, blob.SHA256 = uuid.NewString(), from.Size, from.SHA256
	return blob, change(ctx, tx, named("file", from.Path), `
		WITH original AS (SELECT id, size, sha256 FROM blobs WHERE tenant_id = $2 AND id = $6),
			chunks AS (INSERT INTO blob_chunks SELECT $1, position, data FROM blob_chunks WHERE blob_id = (SELECT id FROM original))
		INSERT INTO blobs (id, tenant_id, owner, conversation_id, analysis, size, sha256) SELECT $1, $2, $3, $4, $5, size, sha256 FROM original`,
		blob.ID, blob.TenantID, blob.Owner, blob.ConversationID, blob.Analysis, from.ID)
}

// ErrBlobGone means that a blob was deleted or replaced while it was being read.
var ErrBlobGone = errors.New("it has been deleted")

// ReadBlob reads a tenant's blob, in order or not, and holds no connection between reads.
func (s *Store) ReadBlob(ctx context.Context, tenantID, id string, size int64) *io.SectionReader {
	return io.NewSectionReader(&blobReader{ctx: ctx, db: s.db, tenantID: tenantID, id: id}, 0, size)
}

// blobReader keeps the chunk that it read last, as most reads are much shorter than one.
type blobReader struct {
	ctx          context.Context
	db           *sqlx.DB
	tenantID, id string

	mu       sync.Mutex
	position int64
	chunk    []byte
}

func (r *blobReader) ReadAt(into []byte, offset int64) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n < len(into) {
		at := offset + int64(n)
		if err := r.load(at / chunkSize); err != nil {
			return n, err
		}
		if at%chunkSize >= int64(len(r.chunk)) {
			return n, io.ErrUnexpectedEOF
		}
		n += copy(into[n:], r.chunk[at%chunkSize:])
	}
	return n, nil
}

func (r *blobReader) load(position int64) error {
	if r.chunk != nil && r.position == position {
		return nil
	}
	r.position, r.chunk = position, nil
	err := r.db.GetContext(r.ctx, &r.chunk, `
		SELECT data FROM blob_chunks c JOIN blobs b ON b.id = c.blob_id WHERE b.tenant_id = $1 AND b.id = $2 AND position = $3`,
		r.tenantID, r.id, position)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrBlobGone
	}
	return failed("read a stored file", err)
}
