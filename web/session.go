package web

import (
	"errors"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) SignIn(c *fiber.Ctx, _ api.SignInParams) error {
	var body service.Credentials
	if err := errors.Join(checkSameOrigin(c), decode(c, &body)); err != nil {
		return err
	}
	caller, token, err := h.service.SignIn(c.UserContext(), body, h.proxies.clientAddress(c))
	if err != nil {
		return err
	}
	setSessionCookie(c, token, time.Now().Add(service.SessionLifetime))
	return replyTo(c)(h.service.Session(c.UserContext(), caller))
}

func setSessionCookie(c *fiber.Ctx, token string, expires time.Time) {
	// The header needs no trusted proxy here: forging it only makes one's own cookie stricter.
	secure := c.Get(fiber.HeaderXForwardedProto) == "https"
	c.Cookie(&fiber.Cookie{
		Name: sessionCookie, Value: token, Path: "/", Expires: expires, HTTPOnly: true, Secure: secure, SameSite: fiber.CookieSameSiteStrictMode,
	})
}

func (h *handlers) GetSession(c *fiber.Ctx) error {
	return replyTo(c)(h.service.Session(c.UserContext(), callerOf(c)))
}

func (h *handlers) SignOut(c *fiber.Ctx) error {
	setSessionCookie(c, "", time.Unix(1, 0))
	return noContent(c, h.service.SignOut(c.UserContext(), callerOf(c), c.Cookies(sessionCookie)))
}

func (h *handlers) ChangePassword(c *fiber.Ctx) error {
	var body api.PasswordChange
	if err := decode(c, &body); err != nil {
		return err
	}
	token, err := h.service.ChangePassword(c.UserContext(), callerOf(c), body.Current, body.Password)
	if err == nil {
		setSessionCookie(c, token, time.Now().Add(service.SessionLifetime))
	}
	return noContent(c, err)
}
