package web

import (
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
)

// replacing reads If-Match and If-None-Match.
func replacing(c *fiber.Ctx) service.Replacing {
	return service.Replacing{
		Versions: versionsIn(c, fiber.HeaderIfMatch), Nothing: slices.Contains(versionsIn(c, fiber.HeaderIfNoneMatch), service.AnyVersion),
	}
}

// versionsIn reads a header's ETags. A weak one counts, as a proxy that compresses a reply weakens its tag.
func versionsIn(c *fiber.Ctx, header string) (versions []string) {
	if tags := c.Get(header); tags != "" {
		for tag := range strings.SplitSeq(tags, ",") {
			versions = append(versions, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
		}
	}
	return versions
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
