package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListMembers(c *fiber.Ctx, params api.ListMembersParams) error {
	return replyTo(c)(h.service.Members(c.UserContext(), callerOf(c), service.OwnTenant, paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateMember(c *fiber.Ctx) error { return h.createMember(c, service.OwnTenant) }

func (h *handlers) createMember(c *fiber.Ctx, tenant string) error {
	var body service.NewMember
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.service.CreateMember(c.UserContext(), callerOf(c), tenant, body))
}

func (h *handlers) UpdateMember(c *fiber.Ctx, id string) error {
	return h.updateMember(c, service.OwnTenant, id)
}

func (h *handlers) updateMember(c *fiber.Ctx, tenant, id string) error {
	var body service.MemberChange
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.UpdateMember(c.UserContext(), callerOf(c), tenant, id, body))
}

func (h *handlers) DeleteMember(c *fiber.Ctx, id string) error {
	return noContent(c, h.service.DeleteMember(c.UserContext(), callerOf(c), id))
}

func (h *handlers) ListKeys(c *fiber.Ctx, params api.ListKeysParams) error {
	return replyTo(c)(h.service.Keys(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateKey(c *fiber.Ctx) error { return h.createKey(c, service.OwnTenant) }

func (h *handlers) createKey(c *fiber.Ctx, tenant string) error {
	var body service.NewKey
	if err := decode(c, &body); err != nil {
		return err
	}
	return created(c)(h.service.CreateKey(c.UserContext(), callerOf(c), tenant, body))
}

func (h *handlers) NarrowKey(c *fiber.Ctx, id string) error {
	return replyTo(c)(h.service.NarrowKey(c.UserContext(), callerOf(c), id))
}

func (h *handlers) RevokeKey(c *fiber.Ctx, id string) error {
	return noContent(c, h.service.RevokeKey(c.UserContext(), callerOf(c), id))
}

func (h *handlers) GetUsage(c *fiber.Ctx) error {
	return replyTo(c)(h.service.Usage(c.UserContext(), callerOf(c)))
}

func (h *handlers) ListAudit(c *fiber.Ctx, params api.ListAuditParams) error {
	return replyTo(c)(h.service.AuditLog(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}
