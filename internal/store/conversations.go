package store

import (
	"context"
	"time"

	"github.com/lib/pq"
)

// Conversation is a series of runs that share a sandbox, files and tables.
type Conversation struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Source string `json:"source"`
	// SourceID is the source that Source named when the conversation last used it.
	SourceID      string `json:"-" db:"source_id"`
	SourceRemoved bool   `json:"source_removed" db:"source_removed"`
	Shared        bool   `json:"shared"`
	Mine          bool   `json:"mine"`
	// Orphaned says that its owner is no longer a member, or is a key that was revoked.
	Orphaned         bool       `json:"orphaned"`
	SandboxExpiresAt *time.Time `json:"sandbox_expires_at" db:"sandbox_expires_at"`
	FilesExpireAt    *time.Time `json:"files_expire_at" db:"files_expire_at"`
	CreatedAt        time.Time  `json:"created_at" db:"created_at"`
	UpdatedAt        time.Time  `json:"updated_at" db:"updated_at"`
}

const conversationColumns = `id, title, source, coalesce(source_id::text, '') AS source_id, shared, created_at, updated_at,
	source <> '' AND NOT EXISTS (SELECT FROM sources WHERE tenant_id = c.tenant_id AND name = c.source) AS source_removed,
	shared AND owner NOT LIKE 'keys:%'
		AND NOT EXISTS (SELECT FROM members WHERE tenant_id = c.tenant_id AND 'member:' || id = c.owner)
		AND NOT EXISTS (SELECT FROM api_keys WHERE tenant_id = c.tenant_id AND 'key:' || id = c.owner AND revoked_at IS NULL) AS orphaned,
	CASE WHEN sandbox_expires_at > now() AND sandbox_replica IN (` + liveReplicas + `) THEN sandbox_expires_at END AS sandbox_expires_at,
	CASE WHEN EXISTS (SELECT FROM files WHERE conversation_id = c.id AND current) THEN files_expire_at END AS files_expire_at`

// CreateConversation starts an empty conversation.
func (s *Store) CreateConversation(ctx context.Context, caller Caller, title string) (Conversation, error) {
	return one[Conversation](ctx, s.db, "new conversation", `
		INSERT INTO conversations AS c (tenant_id, owner, title) VALUES ($1, $2, $3) RETURNING `+conversationColumns+`, true AS mine`,
		caller.TenantID, caller.Owner(), storable(title))
}

// Conversation reads a conversation that is the caller's own, or shared.
func (s *Store) Conversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	return one[Conversation](ctx, s.db, named("conversation", id), `
		SELECT `+conversationColumns+`, owner = $2 AS mine FROM conversations c
		WHERE id = $3 AND tenant_id = $1 AND (owner = $2 OR shared)`, caller.TenantID, caller.Owner(), storable(id))
}

// Conversations lists those that the caller may read and whose title or questions hold the text, most recently used first.
func (s *Store) Conversations(ctx context.Context, caller Caller, text string, paging Paging) (List[Conversation], error) {
	key := func(c Conversation) string { return c.UpdatedAt.Format(time.RFC3339Nano) + " " + c.ID }
	return list(ctx, s.db, "conversations", paging, key, `
		SELECT `+conversationColumns+`, owner = $4 AS mine FROM conversations c
		WHERE tenant_id = $3 AND (owner = $4 OR shared)
			AND ($1::text IS NULL OR (updated_at, id) < (split_part($1, ' ', 1)::timestamptz, split_part($1, ' ', 2)::uuid))
			AND (strpos(lower(title), lower($5)) > 0
				OR EXISTS (SELECT FROM runs WHERE conversation_id = c.id AND strpos(lower(question), lower($5)) > 0))
		ORDER BY updated_at DESC, id DESC LIMIT $2`, caller.TenantID, caller.Owner(), storable(text))
}

// UpdateConversation renames or shares a conversation that the caller's right to has been checked. A nil field stays as it was.
func (s *Store) UpdateConversation(ctx context.Context, caller Caller, id string, title *string, shared *bool) (Conversation, error) {
	return one[Conversation](ctx, s.db, named("conversation", id), `
		UPDATE conversations c SET title = coalesce($4, title), shared = coalesce($5, shared)
		WHERE tenant_id = $1 AND id = $3 AND deleted_at IS NULL
		RETURNING `+conversationColumns+`, owner = $2 AS mine`, caller.TenantID, caller.Owner(), id, title, shared)
}

// ConversationUse is a conversation that rests on something. Its title is given only if the caller may read it.
type ConversationUse struct {
	ID, Title string
	Readable  bool
}

// ConversationsUsing lists a tenant's conversations that last used a source, if sourceID is set, and that have a step
// whose code holds one of the texts, if there are any.
func (s *Store) ConversationsUsing(ctx context.Context, caller Caller, sourceID *string, texts []string) ([]ConversationUse, error) {
	return all[ConversationUse](ctx, s.db, "the conversations that rest on it", `
		SELECT id, owner = $2 OR shared AS readable, CASE WHEN owner = $2 OR shared THEN title ELSE '' END AS title FROM conversations c
		WHERE tenant_id = $1 AND deleted_at IS NULL AND ($3::uuid IS NULL OR source_id = $3) AND ($4::text[] IS NULL OR EXISTS (
			SELECT FROM runs r JOIN steps s ON s.run_id = r.id, unnest($4) wanted
			WHERE r.conversation_id = c.id AND strpos(lower(substring(s.body FROM '"code":"(?:[^"\\]|\\.)*"')), lower(wanted)) > 0
		))
		ORDER BY updated_at DESC`, caller.TenantID, caller.Owner(), sourceID, pq.StringArray(texts))
}
