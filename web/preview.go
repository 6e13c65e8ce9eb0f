package web

import (
	"errors"
	"io"

	"github.com/gofiber/fiber/v2"

	"quern/internal/ingest"
	"quern/internal/ingest/grid"
)

func (h *handlers) PreviewFile(c *fiber.Ctx, id string) error {
	ctx := c.UserContext()
	file, err := h.store.FileVersion(ctx, callerOf(c), id)
	if err != nil {
		return err
	}
	// A workbook is read out of order, which a stored blob cannot be.
	scratch, err := grid.ScratchFile("")
	if err != nil {
		return err
	}
	defer scratch.Close() //nolint:errcheck // scratch
	size, err := io.Copy(scratch, io.LimitReader(h.store.ReadBlob(ctx, file.ID, file.Size), ingest.GlanceBytes))
	if err != nil {
		return err
	}
	sheets, err := ingest.Glance(ctx, io.NewSectionReader(scratch, 0, size))
	if cause, ok := errors.AsType[*ingest.Error](err); ok {
		return invalid("%s has no preview: %s.", file.Path, cause.Message)
	}
	return replyTo(c)(fiber.Map{"sheets": sheets}, err)
}
