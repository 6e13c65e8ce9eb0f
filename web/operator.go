package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/internal/worker"
	"quern/web/internal/api"
)

func (h *handlers) ListServicePlans(c *fiber.Ctx, params api.ListServicePlansParams) error {
	return replyTo(c)(h.store.ServicePlans(c.UserContext(), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetServicePlan(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.store.ServicePlan(c.UserContext(), name))
}

func (h *handlers) PutServicePlan(c *fiber.Ctx, name string) error {
	plan := store.ServicePlan{Name: name, Limits: store.DefaultLimits()}
	if err := errors.Join(checkName("service plan", name), decode(c, &plan.Limits)); err != nil {
		return err
	}
	limits, err := json.Marshal(plan.Limits)
	if err != nil {
		return err
	}
	noteForAudit(c, string(limits))
	return replyTo(c)(plan, h.store.PutServicePlan(c.UserContext(), plan))
}

func (h *handlers) DeleteServicePlan(c *fiber.Ctx, name string) error {
	return noContent(c, h.store.DeleteServicePlan(c.UserContext(), name))
}

func (h *handlers) GetPressure(c *fiber.Ctx, name string, params api.GetPressureParams) error {
	if _, err := h.store.ServicePlan(c.UserContext(), name); err != nil {
		return err
	}
	pressures, err := h.store.Pressures(c.UserContext(), name, cmp.Or(valueOf(params.Days), 30))
	return replyTo(c)(store.List[store.Pressure]{Items: pressures}, err)
}

func (h *handlers) ListTenants(c *fiber.Ctx, params api.ListTenantsParams) error {
	return replyTo(c)(h.store.Tenants(c.UserContext(), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetTenant(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.store.Tenant(c.UserContext(), name))
}

func (h *handlers) PutTenant(c *fiber.Ctx, name string) error {
	var body api.TenantChange
	if err := errors.Join(checkName("tenant", name), decode(c, &body)); err != nil {
		return err
	}
	for _, rule := range valueOf(body.AllowedHosts) {
		if err := worker.CheckHostRule(rule); err != nil {
			return invalid("Field \"allowed_hosts\" is wrong: %v.", err)
		}
	}
	tenant, err := h.store.PutTenant(c.UserContext(), name, body.Plan, valueOf(body.AllowedHosts))
	noteForAudit(c, fmt.Sprintf("plan %s, allowed hosts %v", tenant.ServicePlan, tenant.AllowedHosts))
	return replyTo(c)(tenant, err)
}

func (h *handlers) CreateTenantKey(c *fiber.Ctx, name string) error {
	return h.inTenant(c, name, h.createKey)
}

func (h *handlers) CreateTenantMember(c *fiber.Ctx, name string) error {
	return h.inTenant(c, name, h.createMember)
}

func (h *handlers) inTenant(c *fiber.Ctx, name string, handle func(c *fiber.Ctx, tenantID string) error) error {
	tenant, err := h.store.Tenant(c.UserContext(), name)
	if err != nil {
		return err
	}
	return handle(c, tenant.ID)
}

func (h *handlers) ListAllUsage(c *fiber.Ctx, params api.ListAllUsageParams) error {
	return replyTo(c)(h.store.Usage(c.UserContext(), nil, paging(params.Cursor, params.Limit)))
}

func (h *handlers) ListAllAudit(c *fiber.Ctx, params api.ListAllAuditParams) error {
	return replyTo(c)(h.store.AuditLog(c.UserContext(), nil, paging(params.Cursor, params.Limit)))
}
