package web

import (
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"

	"github.com/gofiber/fiber/v2"

	"quern/internal/mcp"
	"quern/internal/refusal"
)

// ChartScript is the part of the UI that draws charts in an agent's host. It is nil in a program built without the UI.
func ChartScript() []byte {
	script, _ := ui.ReadFile("ui/dist/chart-app.js")
	return script
}

// serveMCP adds a route that is not in the OpenAPI document, as MCP describes itself.
func (h *handlers) serveMCP(app *fiber.App, options Options) error {
	agents, err := mcp.New(mcp.Options{Logger: h.log, Version: options.Version, ChartScript: ChartScript()})
	if err != nil {
		return err
	}
	app.All("/mcp", func(c *fiber.Ctx) error {
		caller, err := h.agentCaller(c)
		if err != nil {
			return err
		}
		if err := checkOrigin(c.Get(fiber.HeaderOrigin), options.CORSOrigins); err != nil {
			return err
		}
		body, err := readBody(c)
		if err != nil {
			return err
		}
		visit := mcp.Visit{Service: h.service, Caller: caller, BaseURL: c.BaseURL()}
		return h.streamFrom(c, func(to http.ResponseWriter, request *http.Request) { agents.Answer(to, request, body, visit) })
	})
	return nil
}

// checkOrigin refuses a web page that is neither allowed nor on the user's own machine, as MCP asks of a server.
func checkOrigin(origin string, allowed []string) error {
	page, err := url.Parse(origin)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" { // Desktop clients send none, or a scheme of their own.
		return nil
	}
	address, _ := netip.ParseAddr(page.Hostname())
	if page.Hostname() == "localhost" || address.IsLoopback() || slices.Contains(allowed, origin) || slices.Contains(allowed, "*") {
		return nil
	}
	return refusal.New(refusal.Forbidden, "A page at %.100s may not call this server. QUERN_CORS_ORIGINS lists those that may.", origin)
}

// streamFrom passes a request, without its body, to a handler of net/http. Unlike Fiber's adaptor, it sends each write at once
// and tells the handler when the client hangs up.
func (h *handlers) streamFrom(c *fiber.Ctx, handler http.HandlerFunc) error {
	ctx, cancel := whileConnected(c)
	request, err := http.NewRequestWithContext(ctx, c.Method(), c.Path(), nil)
	if err != nil {
		cancel()
		return err
	}
	request.Header = c.GetReqHeaders()
	body, pipe := io.Pipe()
	reply := &pipedReply{Writer: pipe, header: http.Header{}, begun: make(chan struct{})}
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				h.log.Error("a reply panicked", "cause", cause)
				reply.WriteHeader(http.StatusInternalServerError)
			}
			reply.WriteHeader(http.StatusOK)
			_ = pipe.Close()
			cancel()
		}()
		handler(reply, request)
	}()
	<-reply.begun
	for name := range reply.sent {
		c.Set(name, reply.sent.Get(name))
	}
	c.Set("X-Accel-Buffering", "no")
	// The server closes the stream when the client has gone, which fails the handler's writes.
	return c.Status(reply.status).SendStream(body)
}

// pipedReply is an http.ResponseWriter whose status and sent can be read once begun is closed.
type pipedReply struct {
	io.Writer
	header, sent http.Header
	status       int
	begun        chan struct{}
	begin        sync.Once
}

func (r *pipedReply) Header() http.Header { return r.header }

func (r *pipedReply) WriteHeader(status int) {
	r.begin.Do(func() {
		r.status, r.sent = status, r.header.Clone()
		close(r.begun)
	})
}

func (r *pipedReply) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.Writer.Write(data)
}

func (r *pipedReply) Flush() { r.WriteHeader(http.StatusOK) }
