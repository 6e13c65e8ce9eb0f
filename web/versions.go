package web

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
)

// replacing reads If-Match and If-None-Match. A weak tag counts, as a proxy that compresses a reply weakens its tag.
func replacing(c *fiber.Ctx) service.Replacing {
	expected := service.Replacing{Nothing: strings.TrimSpace(c.Get(fiber.HeaderIfNoneMatch)) == "*"}
	if header := c.Get(fiber.HeaderIfMatch); header != "" {
		for tag := range strings.SplitSeq(header, ",") {
			expected.Versions = append(expected.Versions, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
		}
	}
	return expected
}

func setVersion(c *fiber.Ctx, version string) { c.Set(fiber.HeaderETag, `"`+version+`"`) }

// replyVersioned sends an object with its ETag, or passes on the error.
func replyVersioned[T any](c *fiber.Ctx, object service.Versioned[T], err error) error {
	if err != nil {
		return err
	}
	setVersion(c, object.Version)
	return c.JSON(object.Value)
}
