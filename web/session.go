package web

import (
	"cmp"
	"errors"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/web/internal/api"
)

const sessionLifetime = 14 * 24 * time.Hour

func (h *handlers) SignIn(c *fiber.Ctx) error {
	var body api.SignInJSONBody
	if err := errors.Join(checkSameOrigin(c), decode(c, &body)); err != nil {
		return err
	}
	ctx := c.UserContext()
	if err := h.store.Throttle(ctx, "address "+c.IP(), 60, time.Minute, "sign-ins a minute"); err != nil {
		return err
	}
	var caller store.Caller
	var err error
	switch {
	case body.Token != nil:
		caller, err = h.store.CallerBySession(ctx, store.Link, *body.Token)
	case body.Key != nil:
		caller, err = h.store.CallerByKey(ctx, *body.Key)
	case body.Email != nil && body.Password != nil:
		caller, err = h.checkPassword(c, cmp.Or(valueOf(body.Tenant), store.DefaultName), *body.Email, *body.Password)
	default:
		err = invalid("Give a token, a key, or an email and a password.")
	}
	if err == nil {
		err = h.startSession(c, caller)
	}
	if err != nil {
		return err
	}
	h.audit(c, caller, "signIn")
	c.Locals(callerKey, caller)
	return h.GetSession(c)
}

// checkPassword limits guesses by account too, as an attacker can have many addresses.
func (h *handlers) checkPassword(c *fiber.Ctx, tenant, email, password string) (store.Caller, error) {
	ctx, account := c.UserContext(), "account "+tenant+" "+store.NormalEmail(email)
	if err := h.store.Throttle(ctx, account, 10, 5*time.Minute, "wrong passwords in five minutes"); err != nil {
		return store.Caller{}, err
	}
	caller, err := h.store.CallerByPassword(ctx, tenant, email, password)
	if err != nil {
		h.audit(c, store.Caller{Tenant: tenant, Name: store.NormalEmail(email)}, "signInRefused")
		return caller, err
	}
	return caller, h.store.ResetThrottle(ctx, account)
}

func (h *handlers) startSession(c *fiber.Ctx, caller store.Caller) error {
	token, err := h.store.StartSession(c.UserContext(), caller, store.Cookie, sessionLifetime)
	if err == nil {
		setSessionCookie(c, token, time.Now().Add(sessionLifetime))
	}
	return err
}

func setSessionCookie(c *fiber.Ctx, token string, expires time.Time) {
	// The header needs no trusted proxy here: forging it only makes one's own cookie stricter.
	secure := c.Get(fiber.HeaderXForwardedProto) == "https"
	c.Cookie(&fiber.Cookie{
		Name: sessionCookie, Value: token, Path: "/", Expires: expires, HTTPOnly: true, Secure: secure, SameSite: fiber.CookieSameSiteStrictMode,
	})
}

func (h *handlers) GetSession(c *fiber.Ctx) error {
	caller := callerOf(c)
	return c.JSON(fiber.Map{
		"tenant": caller.Tenant, "name": caller.Name, "role": caller.Role, "operator": caller.Operator, "member": caller.MemberID != nil,
		"service_plan": store.ServicePlan{Name: caller.ServicePlan, Limits: caller.Limits},
		"model":        h.worker.Model(), "sandbox": h.worker.Sandbox(caller.Limits.Sandbox),
	})
}

func (h *handlers) SignOut(c *fiber.Ctx) error {
	setSessionCookie(c, "", time.Unix(1, 0))
	return noContent(c, h.store.EndSession(c.UserContext(), c.Cookies(sessionCookie)))
}

func (h *handlers) ChangePassword(c *fiber.Ctx) error {
	caller := callerOf(c)
	var body api.PasswordChange
	if err := decode(c, &body); err != nil {
		return err
	}
	if caller.MemberID == nil {
		return invalid("An API key has no password.")
	}
	if _, err := h.checkPassword(c, caller.Tenant, caller.Name, body.Current); store.Refused(err, store.Unauthenticated) {
		return invalid("The current password is wrong.")
	} else if err != nil {
		return err
	}
	if _, err := h.store.UpdateMember(c.UserContext(), caller.TenantID, *caller.MemberID, store.MemberChange{Password: &body.Password}); err != nil {
		return err
	}
	return noContent(c, h.startSession(c, caller))
}
