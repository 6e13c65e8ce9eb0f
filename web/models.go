package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListModels(c *fiber.Ctx, params api.ListModelsParams) error {
	return replyTo(c)(h.service.Models(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetModel(c *fiber.Ctx, name string) error {
	model, err := h.service.Model(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, model, err)
}

func (h *handlers) PutModel(c *fiber.Ctx, name string, _ api.PutModelParams) error {
	var body service.ModelChange
	if err := decode(c, &body); err != nil {
		return err
	}
	saved, err := h.service.PutModel(c.UserContext(), callerOf(c), name, body, replacing(c))
	return replyVersioned(c, saved, err)
}

func (h *handlers) DeleteModel(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteModel(c.UserContext(), callerOf(c), name))
}

func (h *handlers) TestModel(c *fiber.Ctx) error {
	var body service.ModelDraft
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.TestModel(c.UserContext(), callerOf(c), body))
}

func (h *handlers) ListServerModels(c *fiber.Ctx) error {
	var body service.ModelDraft
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.ListServerModels(c.UserContext(), callerOf(c), body))
}

func (h *handlers) GetDefaultModel(c *fiber.Ctx) error {
	return replyTo(c)(h.service.DefaultModel(c.UserContext(), callerOf(c)))
}

func (h *handlers) TestDefaultModel(c *fiber.Ctx) error {
	return replyTo(c)(h.service.TestDefaultModel(c.UserContext(), callerOf(c)))
}
