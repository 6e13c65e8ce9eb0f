package web

import (
	"encoding/json"

	"github.com/gofiber/fiber/v2"

	"quern/internal/domain"
	"quern/web/internal/api"
)

func (h *handlers) ExplainChange(c *fiber.Ctx, name string, params api.ExplainChangeParams) error {
	var body struct {
		Query        json.RawMessage
		Conversation string
	}
	if err := decode(c, &body); err != nil {
		return err
	}
	query, err := domain.ParseQuery(body.Query)
	if err != nil {
		return invalid("The body is wrong: %v.", err)
	}
	how := submitting(c, params.IdempotencyKey, params.Wait)
	return h.started(c, params.PreviewKb)(h.service.ExplainChange(c.UserContext(), callerOf(c), name, query, body.Conversation, how))
}
