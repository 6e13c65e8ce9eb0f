package web

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/refusal"
	"quern/internal/service"
)

const sessionCookie = "quern_session"

func callerOf(c *fiber.Ctx) service.Caller { return c.Locals(callerKey).(service.Caller) }

func (h *handlers) authenticate(c *fiber.Ctx) (service.Caller, error) {
	scheme, key, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return h.service.CallerByKey(c.UserContext(), strings.TrimSpace(key))
	}
	token := c.Cookies(sessionCookie)
	if token == "" {
		return service.Caller{}, refusal.New(refusal.Unauthenticated, "Send the header `Authorization: Bearer KEY`, or sign in.")
	}
	if err := checkSameOrigin(c); err != nil {
		return service.Caller{}, err
	}
	return h.service.CallerBySession(c.UserContext(), token)
}

// checkSameOrigin backs up the cookie's SameSite, which trusts sibling hosts and other ports:
// no other origin can send this header, since CORS never allows it.
func checkSameOrigin(c *fiber.Ctx) error {
	site := c.Get("Sec-Fetch-Site")
	if site == "cross-site" || site == "same-site" || c.Method() != fiber.MethodGet && c.Get(fiber.HeaderXRequestedWith) != "quern" {
		return refusal.New(refusal.Forbidden, "A request with the session cookie must come from Quern's own page, with `X-Requested-With: quern`.")
	}
	return nil
}

// proxies are the addresses whose X-Forwarded-For is believed.
type proxies []netip.Prefix

// parseProxies passes over what is neither an address nor a range, as Fiber does.
func parseProxies(entries []string) (trusted proxies) {
	for _, entry := range entries {
		if address, err := netip.ParseAddr(entry); err == nil {
			trusted = append(trusted, netip.PrefixFrom(address, address.BitLen()))
		} else if network, err := netip.ParsePrefix(entry); err == nil {
			trusted = append(trusted, network)
		}
	}
	return trusted
}

// clientAddress reads X-Forwarded-For from its end, back to the first address that is no trusted proxy's.
// Fiber takes its first entry, which a client writes itself when proxies append to the header.
func (p proxies) clientAddress(c *fiber.Ctx) string {
	client, _ := netip.AddrFromSlice(c.Context().RemoteIP())
	var hops []string
	for _, line := range c.Request().Header.PeekAll(fiber.HeaderXForwardedFor) {
		hops = append(hops, strings.Split(string(line), ",")...)
	}
	for _, hop := range slices.Backward(hops) {
		if !slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(client.Unmap()) }) {
			break
		}
		if address, err := netip.ParseAddr(strings.TrimSpace(hop)); err == nil {
			client = address
		} else if withPort, err := netip.ParseAddrPort(strings.TrimSpace(hop)); err == nil {
			client = withPort.Addr()
		} else {
			break
		}
	}
	return client.Unmap().String()
}
