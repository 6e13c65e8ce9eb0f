package web

import (
	"bytes"
	"errors"
	"io"
	"time"

	"quern/internal/refusal"
	"quern/internal/service"

	"github.com/gofiber/fiber/v2"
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

// contentOf gives the service a file that is all or part of the request's body.
func contentOf(c *fiber.Ctx, part io.Reader) service.Content {
	const envelope = 64 << 10 // for the headers of a multipart form
	return service.Content{Reader: fromClient{part}, AtLeast: int64(c.Request().Header.ContentLength()) - envelope}
}

// fromClient blames the client for a body that breaks off.
type fromClient struct{ body io.Reader }

func (f fromClient) Read(into []byte) (int, error) {
	n, err := f.body.Read(into)
	if err != nil && !errors.Is(err, io.EOF) && refusal.In(err) == nil {
		err = fiber.NewError(fiber.StatusBadRequest, "The body did not arrive whole: "+err.Error()+".")
	}
	return n, err
}

// readBody reads a JSON or YAML document.
func readBody(c *fiber.Ctx) ([]byte, error) {
	const allowed = maxDocumentMB << 20
	tooLarge := refusal.New(refusal.TooLarge, "The body is larger than %d MB, the limit for a request that is not a file.", maxDocumentMB)
	if c.Request().Header.ContentLength() > allowed {
		return nil, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(fromClient{bodyStream(c)}, allowed+1))
	if len(body) > allowed {
		return nil, tooLarge
	}
	return body, err
}
