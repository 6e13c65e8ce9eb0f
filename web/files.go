package web

import (
	"bufio"
	"errors"
	"io"
	"math"
	"path"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
	"quern/web/internal/api"
)

// filesOf opens the working directory of a conversation that the caller's right to has been checked.
func (h *handlers) filesOf(c *fiber.Ctx, conversationID string) *store.Files {
	caller := callerOf(c)
	return h.store.Files(caller.TenantID, caller.Owner(), conversationID, caller.Limits)
}

func (h *handlers) ListFiles(c *fiber.Ctx, id string, params api.ListFilesParams) error {
	if _, err := h.store.Conversation(c.UserContext(), callerOf(c), id); err != nil {
		return err
	}
	return replyTo(c)(h.filesOf(c, id).Page(c.UserContext(), paging(params.Cursor, params.Limit)))
}

func (h *handlers) PutFile(c *fiber.Ctx, id, name string) error {
	_, err := h.store.OwnConversation(c.UserContext(), callerOf(c), id)
	if err := errors.Join(err, store.CheckPath(name)); err != nil {
		return err
	}
	content, done, err := h.spool(c, bodyStream(c), callerOf(c).Limits.DiskMB, "disk_mb")
	if err != nil {
		return err
	}
	defer done()
	file, err := h.filesOf(c, id).Put(c.UserContext(), name, content)
	if err != nil {
		return h.countIfTooLarge(c, err, "disk_mb")
	}
	warnings := []planner.Warning{}
	if planner.HasMacros(name, io.NewSectionReader(content, 0, file.Size)) {
		warnings = append(warnings, planner.Warning{Code: "FILE_HAS_MACROS", Message: name + " has macros. Quern never runs them."})
	}
	return created(c)(struct {
		pyexec.File
		Warnings []planner.Warning `json:"warnings"`
	}{file, warnings}, nil)
}

func (h *handlers) DeleteFile(c *fiber.Ctx, id, name string) error {
	if _, err := h.store.OwnConversation(c.UserContext(), callerOf(c), id); err != nil {
		return err
	}
	if _, err := h.filesOf(c, id).Stat(c.UserContext(), name); err != nil {
		return err
	}
	return noContent(c, h.filesOf(c, id).Remove(c.UserContext(), name))
}

func (h *handlers) GetFile(c *fiber.Ctx, id, name string, params api.GetFileParams) error {
	if _, err := h.store.Conversation(c.UserContext(), callerOf(c), id); err != nil {
		return err
	}
	file, err := h.filesOf(c, id).Stat(c.UserContext(), name)
	if err != nil {
		return err
	}
	content := h.download(c, file)
	if params.Offset == nil && params.Limit == nil {
		return c.SendStream(content, int(file.Size))
	}
	limit := math.MaxInt
	if params.Limit != nil {
		limit = *params.Limit
	}
	return copyLines(c, bufio.NewReader(content), valueOf(params.Offset), limit)
}

func (h *handlers) GetFileVersion(c *fiber.Ctx, id string) error {
	file, err := h.store.FileVersion(c.UserContext(), callerOf(c), id)
	if err != nil {
		return err
	}
	return c.SendStream(h.download(c, file), int(file.Size))
}

// download sets headers under which no browser runs the file, whatever a step put in it.
func (h *handlers) download(c *fiber.Ctx, file pyexec.File) io.Reader {
	c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	c.Set(fiber.HeaderContentSecurityPolicy, "sandbox; default-src 'none'")
	setAttachment(c, path.Base(file.Path))
	return h.store.ReadBlob(c.UserContext(), file.ID, file.Size)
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
