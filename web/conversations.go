package web

import (
	"fmt"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/web/internal/api"
)

func (h *handlers) ListConversations(c *fiber.Ctx, params api.ListConversationsParams) error {
	return replyTo(c)(h.store.Conversations(c.UserContext(), callerOf(c), valueOf(params.Q), paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateConversation(c *fiber.Ctx) error {
	var body api.CreateConversationJSONBody
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.store.CreateConversation(c.UserContext(), callerOf(c), valueOf(body.Title)))
}

func (h *handlers) GetConversation(c *fiber.Ctx, id string) error {
	return replyTo(c)(h.store.Conversation(c.UserContext(), callerOf(c), id))
}

func (h *handlers) UpdateConversation(c *fiber.Ctx, id string) error {
	var body api.UpdateConversationJSONBody
	if err := decode(c, &body); err != nil {
		return err
	}
	conversation, err := h.store.UpdateConversation(c.UserContext(), callerOf(c), id, body.Title, body.Shared)
	if err == nil && body.Shared != nil {
		noteForAudit(c, fmt.Sprintf("shared %t", *body.Shared))
		h.audit(c, callerOf(c), "updateConversation")
	}
	return replyTo(c)(conversation, err)
}

func (h *handlers) DeleteConversation(c *fiber.Ctx, id string) error {
	return noContent(c, h.worker.DeleteConversation(c.UserContext(), callerOf(c), id))
}

func (h *handlers) ListConversationRuns(c *fiber.Ctx, id string, params api.ListConversationRunsParams) error {
	runs, err := h.store.ConversationRuns(c.UserContext(), callerOf(c), id, paging(params.Cursor, params.Limit))
	return replyTo(c)(store.MapList(runs, viewRun), err)
}
