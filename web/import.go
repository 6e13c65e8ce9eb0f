package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ImportKnowledge(c *fiber.Ctx, name string, params api.ImportKnowledgeParams) error {
	how := service.Importing{Merge: valueOf(params.Merge), Check: valueOf(params.Check), Schemas: valueOf(params.Schemas)}
	imported, err := h.service.ImportKnowledge(c.UserContext(), callerOf(c), name, contentOf(c, bodyStream(c)), how)
	return replyVersioned(c, imported, err)
}
