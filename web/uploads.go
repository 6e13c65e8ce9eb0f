package web

import (
	"errors"
	"io"
	"mime/multipart"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"quern/internal/ingest"
	"quern/internal/store"
	"quern/web/internal/api"
)

func (h *handlers) CreateUpload(c *fiber.Ctx, name string) error {
	caller := callerOf(c)
	if err := errors.Join(checkName("source", name), h.store.CheckUploader(c.UserContext(), caller, name)); err != nil {
		return err
	}
	form := multipart.NewReader(bodyStream(c), string(c.Request().Header.MultipartFormBoundary()))
	part, err := nextFile(form)
	if err != nil {
		return fiber.NewError(fiber.StatusBadRequest, "Send the file as the field `file` of a multipart/form-data body, with its file name.")
	}
	filename := part.FileName()
	if len(filename) > 255 || !utf8.ValidString(filename) || strings.ContainsFunc(filename, unicode.IsControl) {
		return invalid("A file's name must be UTF-8 of at most 255 bytes, with no control character.")
	}
	content, done, err := h.spool(c, part, caller.Limits.UploadMB, "upload_mb")
	if err != nil {
		return err
	}
	defer done()
	if _, err := nextFile(form); err == nil {
		return invalid("Send one file in each request.")
	}
	upload, err := h.worker.AddUpload(c.UserContext(), caller, name, filename, content.Name())
	if tooLarge, ok := errors.AsType[*ingest.Error](err); ok && tooLarge.Limit != "" {
		return h.countIfTooLarge(c, err, tooLarge.Limit)
	}
	noteForAudit(c, filename)
	return created(c)(upload, err)
}

// nextFile passes over a form's other fields, of which it takes only a few small ones.
func nextFile(form *multipart.Reader) (*multipart.Part, error) {
	for range 20 {
		part, err := form.NextRawPart()
		if err != nil || part.FormName() == "file" && part.FileName() != "" {
			return part, err
		}
		if _, err := io.CopyN(io.Discard, part, 64<<10); !errors.Is(err, io.EOF) {
			break
		}
	}
	return nil, multipart.ErrMessageTooLarge
}

func (h *handlers) ListUploads(c *fiber.Ctx, name string, params api.ListUploadsParams) error {
	source, err := h.source(c, name)
	if err != nil {
		return err
	}
	return replyTo(c)(h.store.Uploads(c.UserContext(), source.ID, paging(params.Cursor, params.Limit)))
}

func (h *handlers) upload(c *fiber.Ctx, name, id string) (store.Upload, error) {
	source, err := h.source(c, name)
	if err != nil {
		return store.Upload{}, err
	}
	return h.store.Upload(c.UserContext(), source.ID, id)
}

func (h *handlers) GetUpload(c *fiber.Ctx, name, id string) error {
	return replyTo(c)(h.upload(c, name, id))
}

func (h *handlers) CorrectUpload(c *fiber.Ctx, name, id string) error {
	var body struct{ Corrections map[string]ingest.Correction }
	upload, err := h.upload(c, name, id)
	if err := errors.Join(err, h.store.CheckUploader(c.UserContext(), callerOf(c), name), decode(c, &body)); err != nil {
		return err
	}
	noteForAudit(c, upload.Filename)
	return replyTo(c)(h.worker.CorrectUpload(c.UserContext(), callerOf(c), name, upload, body.Corrections))
}

func (h *handlers) DeleteUpload(c *fiber.Ctx, name, id string) error {
	source, err := h.source(c, name)
	if err != nil {
		return err
	}
	defer h.worker.CloseSource(source.ID)
	return noContent(c, h.store.DeleteUpload(c.UserContext(), callerOf(c), name, id))
}
