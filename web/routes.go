package web

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func loadDocument() (*openapi3.T, error) {
	document, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		return nil, fmt.Errorf("read the OpenAPI document: %w", err)
	}
	return document, nil
}

// guardedRouter puts every generated route behind what the OpenAPI document says of it, so that every handler
// gets a known caller and a valid request.
type guardedRouter struct {
	fiber.Router
	handlers *handlers
	document *openapi3.T
}

func (r guardedRouter) Get(path string, handler ...fiber.Handler) fiber.Router {
	return r.guard(fiber.MethodGet, path, handler[0])
}

func (r guardedRouter) Post(path string, handler ...fiber.Handler) fiber.Router {
	return r.guard(fiber.MethodPost, path, handler[0])
}

func (r guardedRouter) Put(path string, handler ...fiber.Handler) fiber.Router {
	return r.guard(fiber.MethodPut, path, handler[0])
}

func (r guardedRouter) Patch(path string, handler ...fiber.Handler) fiber.Router {
	return r.guard(fiber.MethodPatch, path, handler[0])
}

func (r guardedRouter) Delete(path string, handler ...fiber.Handler) fiber.Router {
	return r.guard(fiber.MethodDelete, path, handler[0])
}

var routeParameter = regexp.MustCompile(`:(\w+)`)

func (r guardedRouter) guard(method, path string, handler fiber.Handler) fiber.Router {
	operation := r.document.Paths.Value(routeParameter.ReplaceAllString(path, "{$1}")).GetOperation(method)
	public := operation.Security != nil && len(*operation.Security) == 0
	name, _ := operation.Extensions["x-role"].(string)
	role := service.Role(name)
	if public && method == fiber.MethodGet {
		r.Head(path, handler) // for uptime monitors
	}
	return r.Add(method, path, func(c *fiber.Ctx) error {
		if !public {
			caller, err := r.handlers.authenticate(c)
			// The service checks the role itself. Asking it now spares reading the body of a request that it will refuse.
			if err := cmp.Or(err, service.Require(caller, role)); err != nil {
				return err
			}
			c.Locals(callerKey, caller)
		}
		if err := validate(c, operation); err != nil {
			return err
		}
		return handler(c)
	})
}

var filePath = regexp.MustCompile(`^(/v1/conversations/[^/]+/files/)(.+)$`)

// foldFilePath escapes the slashes in a file's path, as an OpenAPI parameter is a single segment.
func foldFilePath(c *fiber.Ctx) error {
	if parts := filePath.FindStringSubmatch(c.Path()); parts != nil {
		c.Path(parts[1] + strings.ReplaceAll(parts[2], "/", "%2F"))
	}
	return c.Next()
}
