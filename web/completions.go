package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/web/internal/api"
)

func (h *handlers) ListCompletions(c *fiber.Ctx, name string, params api.ListCompletionsParams) error {
	ctx, stop := whileConnected(c)
	defer stop()
	return replyTo(c)(h.service.Completions(ctx, callerOf(c), name, valueOf(params.Text)))
}
