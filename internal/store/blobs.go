package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"
	"github.com/jmoiron/sqlx"
)

const chunkSize = 1 << 20

// Blob is stored bytes. It goes when the conversation or the source that it belongs to does.
type Blob struct {
	ID             string
	TenantID       string `db:"tenant_id"`
	Owner          string
	ConversationID *string `db:"conversation_id"`
	SourceID       *string `db:"source_id"`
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
			return blob, err
		}
		if len(chunk) == 0 {
			break
		}
		blob.Size += int64(len(chunk))
		if _, err := tx.ExecContext(ctx, `INSERT INTO blob_chunks VALUES ($1, $2, $3)`, blob.ID, position, chunk); err != nil {
			return blob, err
		}
	}
	blob.SHA256 = hex.EncodeToString(hash.Sum(nil))
	_, err := tx.NamedExecContext(ctx, `
		INSERT INTO blobs (id, tenant_id, owner, conversation_id, source_id, size, sha256)
		VALUES (:id, :tenant_id, :owner, :conversation_id, :source_id, :size, :sha256)`, blob)
	return blob, err
}

// ReadBlob streams a blob that the caller has found, and holds no connection between reads.
func (s *Store) ReadBlob(ctx context.Context, id string, size int64) io.Reader {
	return &blobReader{ctx: ctx, db: s.db, id: id, left: size}
}

type blobReader struct {
	ctx      context.Context
	db       *sqlx.DB
	id       string
	left     int64
	position int
	chunk    []byte
}

func (r *blobReader) Read(into []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	if len(r.chunk) == 0 {
		err := r.db.GetContext(r.ctx, &r.chunk, `SELECT data FROM blob_chunks WHERE blob_id = $1 AND position = $2`, r.id, r.position)
		if err != nil {
			return 0, errors.Join(fmt.Errorf("read a stored file: %w", err), io.ErrUnexpectedEOF)
		}
		r.position++
	}
	n := copy(into, r.chunk)
	r.chunk, r.left = r.chunk[n:], r.left-int64(n)
	return n, nil
}
