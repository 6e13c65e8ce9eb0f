package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/refusal"
	"quern/internal/service"
	"quern/web/internal/api"
)

const (
	// signOnCookie ties a provider's answer to the browser that asked for it.
	signOnCookie     = "quern_sign_on"
	resourceMetadata = "/.well-known/oauth-protected-resource/mcp"
)

func (h *handlers) GetSignInMethods(c *fiber.Ctx) error {
	return replyTo(c)(h.service.SignInMethods(c.UserContext()))
}

func (h *handlers) BeginSignOn(c *fiber.Ctx) error {
	if err := checkSameOrigin(c); err != nil {
		return err
	}
	browser := c.Cookies(signOnCookie, rand.Text()) // Kept, so that two tabs can sign in at once.
	address, err := h.service.BeginSignOn(c.UserContext(), browser, h.proxies.clientAddress(c))
	if err != nil {
		return err
	}
	c.Cookie(&fiber.Cookie{
		Name: signOnCookie, Value: browser, Path: "/v1/sign-on", Expires: time.Now().Add(service.SignOnPatience),
		HTTPOnly: true, Secure: c.Get(fiber.HeaderXForwardedProto) == "https", SameSite: fiber.CookieSameSiteLaxMode,
	})
	return c.JSON(fiber.Map{"url": address})
}

func (h *handlers) FinishSignOn(c *fiber.Ctx) error {
	var body service.SignOnReturn
	if err := errors.Join(checkSameOrigin(c), decode(c, &body)); err != nil {
		return err
	}
	caller, token, err := h.service.FinishSignOn(c.UserContext(), c.Cookies(signOnCookie), body)
	if err != nil {
		return err
	}
	setSessionCookie(c, token, time.Now().Add(service.SignOnLifetime))
	return replyTo(c)(h.service.Session(c.UserContext(), caller))
}

func (h *handlers) ListSessionTenants(c *fiber.Ctx) error {
	tenants, err := h.service.SessionTenants(c.UserContext(), callerOf(c), c.Cookies(sessionCookie))
	return replyTo(c)(fiber.Map{"items": tenants}, err)
}

func (h *handlers) SwitchTenant(c *fiber.Ctx) error {
	var body api.SwitchTenantJSONBody
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.SwitchTenant(c.UserContext(), callerOf(c), c.Cookies(sessionCookie), body.Tenant))
}

func (h *handlers) GetSignOnSettings(c *fiber.Ctx) error {
	settings, err := h.service.SignOnSettings(c.UserContext(), callerOf(c))
	return replyVersioned(c, settings, err)
}

func (h *handlers) PutSignOnSettings(c *fiber.Ctx, _ api.PutSignOnSettingsParams) error {
	var body service.SignOnSettings
	if err := decode(c, &body); err != nil {
		return err
	}
	saved, err := h.service.PutSignOnSettings(c.UserContext(), callerOf(c), body, replacing(c))
	return replyVersioned(c, saved, err)
}

func (h *handlers) GetSignOnProvider(c *fiber.Ctx) error {
	return replyTo(c)(h.service.SignOnProvider(c.UserContext(), callerOf(c)))
}

func (h *handlers) GetProtectedResource(c *fiber.Ctx) error {
	return replyTo(c)(h.service.ProtectedResource(c.UserContext()))
}

func (h *handlers) GetRootProtectedResource(c *fiber.Ctx) error { return h.GetProtectedResource(c) }

// agentCaller takes a key or the provider's access token, and never a cookie. Its 401 says where to get a token.
func (h *handlers) agentCaller(c *fiber.Ctx) (caller service.Caller, err error) {
	if scheme, token, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		caller, err = h.service.CallerByAgentToken(c.UserContext(), strings.TrimSpace(token), c.Query("tenant"))
	} else {
		err = refusal.New(refusal.Unauthenticated, "Send the header `Authorization: Bearer KEY`.")
	}
	if origin := h.service.SignOnOrigin(); origin != "" && refusal.Is(err, refusal.Unauthenticated) {
		c.Set(fiber.HeaderWWWAuthenticate, fmt.Sprintf("Bearer resource_metadata=%q", origin+resourceMetadata))
	}
	return caller, err
}
