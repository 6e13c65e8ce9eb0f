package web

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/gofiber/fiber/v2"
)

// streamAfter is how much of a body is made before any is sent. A shorter one has a length, and its failure a status.
const streamAfter = 128 << 10

// sendWritten sends what write writes, at the client's pace. If write fails once the body has begun, the connection is
// broken off, so that no client takes the part for the whole.
func (h *handlers) sendWritten(c *fiber.Ctx, write func(io.Writer) error) error {
	body, writer := io.Pipe()
	route := c.Route().Path
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("write the reply of %s: %v", route, cause)
				h.log.Error("a reply panicked", "cause", err)
			}
			_ = writer.CloseWithError(err)
		}()
		buffered := bufio.NewWriterSize(writer, 16<<10)
		if err = write(buffered); err == nil {
			err = buffered.Flush()
		}
	}()
	var start bytes.Buffer
	if _, err := start.ReadFrom(io.LimitReader(body, streamAfter)); err != nil {
		return err
	}
	if start.Len() < streamAfter {
		return c.Send(start.Bytes())
	}
	// The server closes the stream when the client has gone, which ends write with an error.
	return c.SendStream(struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&start, bufio.NewReaderSize(body, streamAfter)), body})
}
