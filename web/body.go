package web

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
)

const (
	maxDocumentMB = 8
	// A refused body is read and dropped this far, since many clients listen only once they have sent all of it.
	maxDiscard  = 1 << 30
	discardTime = 5 * time.Second
)

// local keys what a request carries from the guard to its handler.
type local int

const (
	bodyKey local = iota
	streamKey
	callerKey
	auditDetailKey
)

// bodyStream gives the request's body as it arrives. Every call returns the same reader.
func bodyStream(c *fiber.Ctx) io.Reader {
	if stream, ok := c.Locals(streamKey).(*requestBody); ok {
		return stream
	}
	stream := &requestBody{reader: c.Context().RequestBodyStream(), left: int64(c.Request().Header.ContentLength())}
	if stream.reader == nil {
		stream.reader = bytes.NewReader(c.Request().Body())
	}
	c.Locals(streamKey, stream)
	return stream
}

// requestBody mends two habits of fasthttp's stream: it takes a dropped connection for the body's end,
// and a read after the end of a chunked body waits for the next request.
type requestBody struct {
	reader io.Reader
	left   int64
	err    error
}

func (b *requestBody) Read(into []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.reader.Read(into)
	if b.left -= int64(n); errors.Is(b.err, io.EOF) && b.left > 0 {
		b.err = io.ErrUnexpectedEOF
	}
	return n, b.err
}

// finishBody keeps the unread rest of a body from being taken for the connection's next request.
func finishBody(c *fiber.Ctx) error {
	err := c.Next()
	if length := c.Request().Header.ContentLength(); length > 0 || length == -1 {
		_ = c.Context().Conn().SetReadDeadline(time.Now().Add(discardTime))
		if _, err := io.CopyN(io.Discard, bodyStream(c), maxDiscard); !errors.Is(err, io.EOF) {
			c.Context().SetConnectionClose()
		}
	}
	return err
}

// copyBody copies content, which is all or part of the request's body, and refuses more than limitMB. limit names that limit.
func copyBody(c *fiber.Ctx, to io.Writer, content io.Reader, limitMB int, limit string) error {
	const envelope = 64 << 10 // for the headers of a multipart form
	allowed := int64(limitMB) << 20
	tooLarge := store.Refuse(store.TooLarge, "The body is larger than %d MB, %s.", limitMB, limit)
	if int64(c.Request().Header.ContentLength()) > allowed+envelope {
		return tooLarge
	}
	copied, err := io.Copy(to, io.LimitReader(content, allowed+1))
	if _, onDisk := errors.AsType[*os.PathError](err); err != nil && !onDisk {
		return fiber.NewError(fiber.StatusBadRequest, "The body did not arrive whole: "+err.Error()+".")
	}
	if copied > allowed {
		return tooLarge
	}
	return err
}

// readBody reads a JSON or YAML document.
func readBody(c *fiber.Ctx) ([]byte, error) {
	var body bytes.Buffer
	err := copyBody(c, &body, bodyStream(c), maxDocumentMB, "the limit for a request that is not a file")
	return body.Bytes(), err
}

// spool copies a file to disk, so that a slow client holds no connection to the store. Call done when it has been read.
// limitName is the service plan's field that limitMB came from.
func (h *handlers) spool(c *fiber.Ctx, content io.Reader, limitMB int, limitName string) (file *os.File, done func(), err error) {
	if file, err = os.CreateTemp("", "quern-upload-"); err != nil {
		return nil, nil, err
	}
	done = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	if err = copyBody(c, file, content, limitMB, "the service plan's limit ("+limitName+")"); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		done()
		return nil, nil, h.countIfTooLarge(c, err, limitName)
	}
	return file, done, nil
}

// countIfTooLarge passes err on, and lets admins see how often a limit on size refuses a request.
func (h *handlers) countIfTooLarge(c *fiber.Ctx, err error, limitName string) error {
	if store.Refused(err, store.TooLarge) {
		return errors.Join(err, h.store.CountRefusal(c.UserContext(), callerOf(c).TenantID, limitName))
	}
	return err
}
