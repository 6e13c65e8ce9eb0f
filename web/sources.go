package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListSources(c *fiber.Ctx, params api.ListSourcesParams) error {
	return replyTo(c)(h.service.Sources(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetSource(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.Source(c.UserContext(), callerOf(c), name))
}

func (h *handlers) CreateSource(c *fiber.Ctx) error {
	var body service.NewSource
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.service.CreateSource(c.UserContext(), callerOf(c), body))
}

func (h *handlers) TestConnection(c *fiber.Ctx) error {
	var body struct{ URL, Source string }
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.TestConnection(c.UserContext(), callerOf(c), body.URL, body.Source))
}

func (h *handlers) UpdateSource(c *fiber.Ctx, name string) error {
	var body service.SourceChange
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.UpdateSource(c.UserContext(), callerOf(c), name, body))
}

func (h *handlers) DeleteSource(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteSource(c.UserContext(), callerOf(c), name))
}

func (h *handlers) GetSourceDependents(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.SourceDependents(c.UserContext(), callerOf(c), name))
}

func (h *handlers) GetCatalog(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.Catalog(c.UserContext(), callerOf(c), name))
}

func (h *handlers) RefreshCatalog(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.RefreshCatalog(c.UserContext(), callerOf(c), name))
}
