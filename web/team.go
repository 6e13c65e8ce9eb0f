package web

import (
	"cmp"
	"fmt"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/web/internal/api"
)

func (h *handlers) ListMembers(c *fiber.Ctx, params api.ListMembersParams) error {
	return replyTo(c)(h.store.Members(c.UserContext(), callerOf(c).TenantID, paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateMember(c *fiber.Ctx) error { return h.createMember(c, callerOf(c).TenantID) }

func (h *handlers) createMember(c *fiber.Ctx, tenantID string) error {
	var body api.NewMember
	if err := decode(c, &body); err != nil {
		return err
	}
	member := store.Member{Email: body.Email, Role: store.Role(body.Role), DatabaseRole: valueOf(body.DatabaseRole)}
	noteForAudit(c, grant(member.Email, member.Role, member.DatabaseRole))
	return created(c)(h.store.CreateMember(c.UserContext(), tenantID, member, body.Password))
}

func (h *handlers) UpdateMember(c *fiber.Ctx, id string) error {
	var change store.MemberChange
	if err := decode(c, &change); err != nil {
		return err
	}
	member, err := h.store.UpdateMember(c.UserContext(), callerOf(c).TenantID, id, change)
	detail := grant(member.Email, member.Role, member.DatabaseRole)
	if change.Password != nil {
		detail += ", with a new password"
	}
	noteForAudit(c, detail)
	return replyTo(c)(member, err)
}

func (h *handlers) DeleteMember(c *fiber.Ctx, id string) error {
	return noContent(c, h.store.DeleteMember(c.UserContext(), callerOf(c).TenantID, id))
}

func (h *handlers) ListKeys(c *fiber.Ctx, params api.ListKeysParams) error {
	return replyTo(c)(h.store.Keys(c.UserContext(), callerOf(c).TenantID, paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateKey(c *fiber.Ctx) error { return h.createKey(c, callerOf(c).TenantID) }

func (h *handlers) createKey(c *fiber.Ctx, tenantID string) error {
	var body api.NewKey
	if err := decode(c, &body); err != nil {
		return err
	}
	key := store.Key{Name: cmp.Or(valueOf(body.Name), string(body.Role)+" key"), Role: store.Role(body.Role), DatabaseRole: valueOf(body.DatabaseRole)}
	noteForAudit(c, grant(key.Name, key.Role, key.DatabaseRole))
	return created(c)(h.store.CreateKey(c.UserContext(), tenantID, key))
}

func (h *handlers) RevokeKey(c *fiber.Ctx, id string) error {
	return noContent(c, h.store.RevokeKey(c.UserContext(), callerOf(c).TenantID, id))
}

func (h *handlers) GetUsage(c *fiber.Ctx) error {
	usage, err := h.store.Usage(c.UserContext(), new(callerOf(c).TenantID), store.Paging{})
	if err != nil {
		return err
	}
	return c.JSON(usage.Items[0])
}

func (h *handlers) ListAudit(c *fiber.Ctx, params api.ListAuditParams) error {
	return replyTo(c)(h.store.AuditLog(c.UserContext(), new(callerOf(c).TenantID), paging(params.Cursor, params.Limit)))
}

func grant(name string, role store.Role, databaseRole string) string {
	if databaseRole == "" {
		return fmt.Sprintf("%s as %s", name, role)
	}
	return fmt.Sprintf("%s as %s with database role %s", name, role, databaseRole)
}
