package web

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
)

const sessionCookie = "quern_session"

func callerOf(c *fiber.Ctx) store.Caller { return c.Locals(callerKey).(store.Caller) }

func (h *handlers) authorize(c *fiber.Ctx, role store.Role) error {
	caller, err := h.authenticate(c)
	if err != nil {
		return err
	}
	if !caller.Has(role) {
		return store.Refuse(store.Forbidden, "This needs the role %s, and yours is %s.", role, caller.Role)
	}
	c.Locals(callerKey, caller)
	return nil
}

func (h *handlers) authenticate(c *fiber.Ctx) (store.Caller, error) {
	scheme, key, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return h.store.CallerByKey(c.UserContext(), strings.TrimSpace(key))
	}
	token := c.Cookies(sessionCookie)
	if token == "" {
		return store.Caller{}, store.Refuse(store.Unauthenticated, "Send the header `Authorization: Bearer KEY`, or sign in.")
	}
	if err := checkSameOrigin(c); err != nil {
		return store.Caller{}, err
	}
	return h.store.CallerBySession(c.UserContext(), store.Cookie, token)
}

// checkSameOrigin backs up the cookie's SameSite, which trusts sibling hosts and other ports:
// no other origin can send this header, since CORS never allows it.
func checkSameOrigin(c *fiber.Ctx) error {
	site := c.Get("Sec-Fetch-Site")
	if site == "cross-site" || site == "same-site" || c.Method() != fiber.MethodGet && c.Get(fiber.HeaderXRequestedWith) != "quern" {
		return store.Refuse(store.Forbidden, "A request with the session cookie must come from Quern's own page, with `X-Requested-With: quern`.")
	}
	return nil
}

// noteForAudit adds what the path does not say to the request's audit entry.
func noteForAudit(c *fiber.Ctx, detail string) { c.Locals(auditDetailKey, detail) }

// audit follows a change that has been made, so its own failure goes to the log rather than to the caller.
func (h *handlers) audit(c *fiber.Ctx, actor store.Caller, action string) {
	detail, _ := c.Locals(auditDetailKey).(string)
	entry := store.AuditEntry{Tenant: actor.Tenant, Actor: actor.Name, Action: action, Target: c.Path(), Detail: detail}
	if err := h.store.Audit(c.UserContext(), entry); err != nil {
		h.log.Error("could not write to the audit log", "actor", actor.Name, "action", action, "target", c.Path(), "cause", err)
	}
}
