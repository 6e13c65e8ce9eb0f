package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListConversations(c *fiber.Ctx, params api.ListConversationsParams) error {
	return replyTo(c)(h.service.Conversations(c.UserContext(), callerOf(c), valueOf(params.Q), paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateConversation(c *fiber.Ctx) error {
	var body struct{ Title string }
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.service.CreateConversation(c.UserContext(), callerOf(c), body.Title))
}

func (h *handlers) GetConversation(c *fiber.Ctx, id string) error {
	return replyTo(c)(h.service.Conversation(c.UserContext(), callerOf(c), id))
}

func (h *handlers) UpdateConversation(c *fiber.Ctx, id string) error {
	var body service.ConversationChange
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.UpdateConversation(c.UserContext(), callerOf(c), id, body))
}

func (h *handlers) DeleteConversation(c *fiber.Ctx, id string) error {
	return noContent(c, h.service.DeleteConversation(c.UserContext(), callerOf(c), id))
}

func (h *handlers) ListConversationRuns(c *fiber.Ctx, id string, params api.ListConversationRunsParams) error {
	return h.replyRuns(c, params.PreviewKb)(h.service.ConversationRuns(c.UserContext(), callerOf(c), id, paging(params.Cursor, params.Limit)))
}

func (h *handlers) ExportNotebook(c *fiber.Ctx, id string) error {
	notebook, err := h.service.ExportNotebook(c.UserContext(), callerOf(c), id)
	if err != nil {
		return err
	}
	setAttachment(c, notebook.Filename)
	c.Set(fiber.HeaderContentType, "application/x-ipynb+json")
	return c.Send(notebook.Content)
}
