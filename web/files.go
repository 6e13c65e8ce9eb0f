package web

import (
	"bufio"
	"errors"
	"io"
	"math"
	"path"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListFiles(c *fiber.Ctx, id string, params api.ListFilesParams) error {
	return replyTo(c)(h.service.Files(c.UserContext(), callerOf(c), id, paging(params.Cursor, params.Limit)))
}

func (h *handlers) PutFile(c *fiber.Ctx, id, name string) error {
	return created(c)(h.service.PutFile(c.UserContext(), callerOf(c), id, name, contentOf(c, bodyStream(c))))
}

func (h *handlers) DeleteFile(c *fiber.Ctx, id, name string) error {
	return noContent(c, h.service.DeleteFile(c.UserContext(), callerOf(c), id, name))
}

func (h *handlers) GetFile(c *fiber.Ctx, id, name string, params api.GetFileParams) error {
	file, err := h.service.File(c.UserContext(), callerOf(c), id, name)
	if err != nil {
		return err
	}
	setFileHeaders(c, file)
	if params.Offset == nil && params.Limit == nil {
		return c.SendStream(file.Content, int(file.Size))
	}
	limit := math.MaxInt
	if params.Limit != nil {
		limit = *params.Limit
	}
	return h.sendWritten(c, func(to io.Writer) error {
		return copyLines(to, bufio.NewReader(file.Content), valueOf(params.Offset), limit)
	})
}

func (h *handlers) GetFileVersion(c *fiber.Ctx, id string) error {
	file, err := h.service.FileVersion(c.UserContext(), callerOf(c), id)
	if err != nil {
		return err
	}
	setFileHeaders(c, file)
	return c.SendStream(file.Content, int(file.Size))
}

func (h *handlers) PreviewFile(c *fiber.Ctx, id string) error {
	return replyTo(c)(h.service.PreviewFile(c.UserContext(), callerOf(c), id))
}

// setFileHeaders keeps every browser from running the file, whatever a step put in it.
func setFileHeaders(c *fiber.Ctx, file service.OpenFile) {
	c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	c.Set(fiber.HeaderContentSecurityPolicy, "sandbox; default-src 'none'")
	setAttachment(c, path.Base(file.Path))
}

func copyLines(to io.Writer, from *bufio.Reader, offset, limit int) error {
	for line := 0; line-offset < limit; {
		piece, err := from.ReadSlice('\n')
		if line >= offset {
			if _, err := to.Write(piece); err != nil {
				return err
			}
		}
		switch {
		case err == nil:
			line++
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	return nil
}
