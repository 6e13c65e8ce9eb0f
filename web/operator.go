package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListServicePlans(c *fiber.Ctx, params api.ListServicePlansParams) error {
	return replyTo(c)(h.service.ServicePlans(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetServicePlan(c *fiber.Ctx, name string) error {
	plan, err := h.service.ServicePlan(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, plan, err)
}

func (h *handlers) PutServicePlan(c *fiber.Ctx, name string, _ api.PutServicePlanParams) error {
	plan := service.DefaultServicePlan()
	plan.Name = name
	if err := decode(c, &plan.Limits); err != nil {
		return err
	}
	saved, err := h.service.PutServicePlan(c.UserContext(), callerOf(c), plan, replacing(c))
	return replyVersioned(c, saved, err)
}

func (h *handlers) DeleteServicePlan(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteServicePlan(c.UserContext(), callerOf(c), name))
}

func (h *handlers) GetPressure(c *fiber.Ctx, name string, params api.GetPressureParams) error {
	return replyTo(c)(h.service.Pressures(c.UserContext(), callerOf(c), name, valueOf(params.Days)))
}

func (h *handlers) ListTenants(c *fiber.Ctx, params api.ListTenantsParams) error {
	return replyTo(c)(h.service.Tenants(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetTenant(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.Tenant(c.UserContext(), callerOf(c), name))
}

func (h *handlers) PutTenant(c *fiber.Ctx, name string) error {
	var body service.TenantChange
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.PutTenant(c.UserContext(), callerOf(c), name, body))
}

func (h *handlers) CreateTenantKey(c *fiber.Ctx, name string) error { return h.createKey(c, name) }

func (h *handlers) ListTenantMembers(c *fiber.Ctx, name string, params api.ListTenantMembersParams) error {
	return replyTo(c)(h.service.Members(c.UserContext(), callerOf(c), name, paging(params.Cursor, params.Limit)))
}

func (h *handlers) CreateTenantMember(c *fiber.Ctx, name string) error {
	return h.createMember(c, name)
}

func (h *handlers) UpdateTenantMember(c *fiber.Ctx, name, id string) error {
	return h.updateMember(c, name, id)
}

func (h *handlers) ListAllUsage(c *fiber.Ctx, params api.ListAllUsageParams) error {
	return replyTo(c)(h.service.UsageByTenant(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) ListAllAudit(c *fiber.Ctx, params api.ListAllAuditParams) error {
	return replyTo(c)(h.service.WholeAuditLog(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}
