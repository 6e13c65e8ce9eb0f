package web

import (
	"embed"
	"path"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/compress"
)

//go:embed all:ui/dist
var ui embed.FS

// serveUI answers every path that is not the API's or an asset's with the page, which does its own routing.
func serveUI(app *fiber.App) {
	compressed := compress.New(compress.Config{Level: compress.LevelBestSpeed})
	app.Use("/assets", compressed)
	app.Use(func(c *fiber.Ctx) error {
		name := c.Path()
		if c.Method() != fiber.MethodGet && c.Method() != fiber.MethodHead || name == "/v1" || strings.HasPrefix(name, "/v1/") {
			return c.Next()
		}
		content, err := ui.ReadFile("ui/dist" + name)
		hashed := strings.HasPrefix(name, "/assets/")
		switch {
		case err != nil && hashed:
			return c.Next()
		case err != nil:
			return sendPage(c)
		case hashed:
			c.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
		}
		return c.Type(strings.Replace(path.Ext(name), ".mjs", ".js", 1)).Send(content)
	})
}

func sendPage(c *fiber.Ctx) error {
	page, err := ui.ReadFile("ui/dist/index.html")
	if err != nil {
		return fiber.NewError(fiber.StatusNotFound, "This program was built without its web UI. Build it with `make build`.")
	}
	return c.Type("html", "utf-8").Send(page)
}
