package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListPersonalKeys(c *fiber.Ctx, params api.ListPersonalKeysParams) error {
	return replyTo(c)(h.service.PersonalKeys(c.UserContext(), callerOf(c), valueOf(params.Everyone), paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreatePersonalKey(c *fiber.Ctx) error {
	var body service.NewPersonalKey
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.service.CreatePersonalKey(c.UserContext(), callerOf(c), body))
}

func (h *handlers) RevokePersonalKey(c *fiber.Ctx, id string) error {
	return noContent(c, h.service.RevokePersonalKey(c.UserContext(), callerOf(c), id))
}
