package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
)

// Conversation is a series of runs that share a sandbox, files and tables.
type Conversation struct {
	ID               string     `json:"id"`
	Title            string     `json:"title"`
	Source           string     `json:"source"`
	Shared           bool       `json:"shared"`
	Mine             bool       `json:"mine"`
	SandboxExpiresAt *time.Time `json:"sandbox_expires_at" db:"sandbox_expires_at"`
	FilesExpireAt    *time.Time `json:"files_expire_at" db:"files_expire_at"`
	CreatedAt        time.Time  `json:"created_at" db:"created_at"`
	UpdatedAt        time.Time  `json:"updated_at" db:"updated_at"`
}

const conversationColumns = `id, title, source, shared, created_at, updated_at,
	CASE WHEN sandbox_expires_at > now() AND sandbox_replica IN (` + liveReplicas + `) THEN sandbox_expires_at END AS sandbox_expires_at,
	CASE WHEN EXISTS (SELECT FROM files WHERE conversation_id = c.id AND current) THEN files_expire_at END AS files_expire_at`

// CreateConversation starts an empty conversation.
func (s *Store) CreateConversation(ctx context.Context, caller Caller, title string) (Conversation, error) {
	conversation := Conversation{Mine: true}
	err := s.db.GetContext(ctx, &conversation, `
		INSERT INTO conversations AS c (tenant_id, owner, title) VALUES ($1, $2, $3) RETURNING `+conversationColumns,
		caller.TenantID, caller.Owner(), storable(title))
	return conversation, err
}

// Conversation reads a conversation that is the caller's own, or shared.
func (s *Store) Conversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	var conversation Conversation
	err := s.db.GetContext(ctx, &conversation, `
		SELECT `+conversationColumns+`, owner = $2 AS mine FROM conversations c
		WHERE id = $3 AND tenant_id = $1 AND (owner = $2 OR shared)`, caller.TenantID, caller.Owner(), storable(id))
	return conversation, orNotFound(err, named("conversation", id))
}

// OwnConversation reads a conversation that the caller may change.
func (s *Store) OwnConversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	conversation, err := s.Conversation(ctx, caller, id)
	if err == nil && !conversation.Mine {
		err = Refuse(Forbidden, "This conversation was shared for reading. Only its owner can change it.")
	}
	return conversation, err
}

// Conversations lists those that the caller may read and whose title or questions hold the text, most recently used first.
func (s *Store) Conversations(ctx context.Context, caller Caller, text string, paging Paging) (List[Conversation], error) {
	key := func(c Conversation) string { return c.UpdatedAt.Format(time.RFC3339Nano) + " " + c.ID }
	return list(ctx, s.db, paging, key, `
		SELECT `+conversationColumns+`, owner = $4 AS mine FROM conversations c
		WHERE tenant_id = $3 AND (owner = $4 OR shared)
			AND ($1::text IS NULL OR (updated_at, id) < (split_part($1, ' ', 1)::timestamptz, split_part($1, ' ', 2)::uuid))
			AND (strpos(lower(title), lower($5)) > 0
				OR EXISTS (SELECT FROM runs WHERE conversation_id = c.id AND strpos(lower(question), lower($5)) > 0))
		ORDER BY updated_at DESC, id DESC LIMIT $2`, caller.TenantID, caller.Owner(), storable(text))
}

// UpdateConversation renames or shares one of the caller's conversations. A nil field stays as it was.
func (s *Store) UpdateConversation(ctx context.Context, caller Caller, id string, title *string, shared *bool) (Conversation, error) {
	conversation, err := s.OwnConversation(ctx, caller, id)
	if err != nil {
		return conversation, err
	}
	err = s.db.GetContext(ctx, &conversation, `
		UPDATE conversations c SET title = coalesce($2, title), shared = coalesce($3, shared) WHERE id = $1
		RETURNING `+conversationColumns, id, title, shared)
	return conversation, orNotFound(err, named("conversation", id))
}

// DeleteConversation removes one of the caller's conversations with all that it holds. A run in it stops.
func (s *Store) DeleteConversation(ctx context.Context, caller Caller, id string) error {
	if _, err := s.OwnConversation(ctx, caller, id); err != nil {
		return err
	}
	return s.inTenant(ctx, caller.TenantID, func(tx *sqlx.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM conversations WHERE id = $1`, id)
		return err
	})
}
