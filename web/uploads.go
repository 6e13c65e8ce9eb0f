package web

import (
	"errors"
	"io"
	"mime/multipart"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) CreateUpload(c *fiber.Ctx, name string) error {
	form := multipart.NewReader(bodyStream(c), string(c.Request().Header.MultipartFormBoundary()))
	part, err := nextFile(form)
	if err != nil {
		return fiber.NewError(fiber.StatusBadRequest, "Send the file as the field `file` of a multipart/form-data body, with its file name.")
	}
	content := contentOf(c, io.MultiReader(part, noFurtherFile{form}))
	return created(c)(h.service.AddUpload(c.UserContext(), callerOf(c), name, part.FileName(), content))
}

// noFurtherFile is read after a form's file, so that a second one fails the request before the first is stored.
type noFurtherFile struct{ form *multipart.Reader }

func (n noFurtherFile) Read([]byte) (int, error) {
	if _, err := nextFile(n.form); err == nil {
		return 0, invalid("Send one file in each request.")
	}
	return 0, io.EOF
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
	return replyTo(c)(h.service.Uploads(c.UserContext(), callerOf(c), name, paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetUpload(c *fiber.Ctx, name, id string) error {
	return replyTo(c)(h.service.Upload(c.UserContext(), callerOf(c), name, id))
}

func (h *handlers) CorrectUpload(c *fiber.Ctx, name, id string) error {
	var body struct{ Corrections service.Corrections }
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.CorrectUpload(c.UserContext(), callerOf(c), name, id, body.Corrections))
}

func (h *handlers) DeleteUpload(c *fiber.Ctx, name, id string) error {
	return noContent(c, h.service.DeleteUpload(c.UserContext(), callerOf(c), name, id))
}

func (h *handlers) GetUploadDependents(c *fiber.Ctx, name, id string) error {
	return replyTo(c)(h.service.UploadDependents(c.UserContext(), callerOf(c), name, id))
}
