// Package web serves Quern's REST API and its UI.
package web

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/cors"
	"github.com/gofiber/fiber/v2/middleware/recover"

	"quern/internal/service"
	"quern/internal/store"  //nolint:depguard // only the type of a released field
	"quern/internal/worker" //nolint:depguard // only the type of a released field
	"quern/web/internal/api"
)

// Options configure a Server.
type Options struct {
	Service *service.Service
	Logger  *slog.Logger
	// Version is the program's, which agents are told.
	Version string
	// CORSOrigins may call the API from a browser, with a key. "*" allows any.
	CORSOrigins []string
	// TrustedProxies are the addresses or ranges whose X-Forwarded-For and X-Forwarded-Proto are believed.
	TrustedProxies []string
	// WriteStall is how long a client may read nothing of its reply before it is dropped. Zero means a minute.
	WriteStall time.Duration

	// Deprecated: Store is ignored, as Service has its own.
	Store *store.Store
	// Deprecated: Worker is ignored, as Service has its own.
	Worker *worker.Worker
}

// Server answers HTTP for one replica.
type Server struct {
	app        *fiber.App
	writeStall time.Duration
}

// handlers implements the OpenAPI document's operations. Each decodes a request, calls the service and encodes its reply.
type handlers struct {
	service *service.Service
	proxies proxies
	log     *slog.Logger
}

// New builds the routes from the OpenAPI document.
func New(options Options) (*Server, error) {
	document, err := loadDocument()
	if err != nil {
		return nil, err
	}
	crossOrigin, err := newCORS(options.CORSOrigins)
	if err != nil {
		return nil, err
	}
	h := &handlers{service: options.Service, proxies: parseProxies(options.TrustedProxies), log: options.Logger}
	app := fiber.New(fiber.Config{
		Immutable: true, CaseSensitive: true, DisableStartupMessage: true, ErrorHandler: h.problem,
		// Uploads are read as they come, so body.go enforces every size limit.
		StreamRequestBody: true, DisablePreParseMultipartForm: true, BodyLimit: 64 << 10,
		ReadBufferSize: 16 << 10, ReadTimeout: 15 * time.Minute, IdleTimeout: 2 * time.Minute,
		EnableTrustedProxyCheck: true, TrustedProxies: options.TrustedProxies,
	})
	app.Use(finishBody, newObserver(options.Service.Registerer(), h), recover.New(), securityHeaders, crossOrigin, foldFilePath)
	api.RegisterHandlers(guardedRouter{Router: app, handlers: h, document: document}, h)
	if err := h.serveMCP(app, options); err != nil {
		return nil, err
	}
	serveUI(app)
	return &Server{app: app, writeStall: cmp.Or(options.WriteStall, defaultWriteStall)}, nil
}

// Serve answers on the listener until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	return s.app.Listener(stallListener{Listener: listener, stall: s.writeStall})
}

// Shutdown gives requests until the timeout. Drain the service first, which ends waits and event streams.
func (s *Server) Shutdown(timeout time.Duration) error { return s.app.ShutdownWithTimeout(timeout) }

// newCORS never allows credentials, so another origin cannot ride on a member's cookie.
func newCORS(origins []string) (handler fiber.Handler, err error) {
	if len(origins) == 0 {
		return func(c *fiber.Ctx) error { return c.Next() }, nil
	}
	for _, origin := range origins {
		scheme, host, _ := strings.Cut(origin, "://")
		wellFormed := (scheme == "http" || scheme == "https") && host != "" && !strings.ContainsAny(host, "/?#*, ")
		if !wellFormed && (origin != "*" || len(origins) > 1) {
			return nil, fmt.Errorf("%q is not a CORS origin: write it as https://bi.example.com, or give * alone", origin)
		}
	}
	return cors.New(cors.Config{
		AllowOrigins:  strings.Join(origins, ","),
		AllowHeaders:  "Authorization,Content-Type,Idempotency-Key,If-Match,If-None-Match,Last-Event-ID,Mcp-Method,Mcp-Name,Mcp-Protocol-Version,Mcp-Session-Id",
		ExposeHeaders: strings.Join([]string{"Age,Content-Disposition,ETag,Mcp-Session-Id,Retry-After", runHeader, truncatedHeader, warningsHeader}, ","),
		MaxAge:        600,
	}), nil
}

func securityHeaders(c *fiber.Ctx) error {
	c.Set(fiber.HeaderContentSecurityPolicy,
		"default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "no-referrer")
	c.Set(fiber.HeaderCacheControl, "no-store")
	return c.Next()
}
