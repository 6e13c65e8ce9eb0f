package web

import (
	"bufio"
	"context"
	"fmt"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

// A client that has gone shows only as a failed write, so a quiet stream writes this often.
const heartbeatInterval = 5 * time.Second

func (h *handlers) StreamRunEvents(c *fiber.Ctx, id string, params api.StreamRunEventsParams) error {
	ctx := c.UserContext()
	feed, err := h.service.RunEvents(ctx, callerOf(c), id, valueOf(params.LastEventID))
	if err != nil {
		return err
	}
	writer := h.service.Writer(callerOf(c), valueOf(params.PreviewKb))
	c.Set(fiber.HeaderContentType, "text/event-stream")
	c.Set("X-Accel-Buffering", "no")
	// The writer runs after this handler has returned, when c belongs to another request.
	c.Context().SetBodyStreamWriter(func(out *bufio.Writer) {
		// Any error ends the stream: the client reconnects with Last-Event-ID and loses nothing.
		_ = feed.Follow(ctx, heartbeatInterval, func(events []service.Event) error { return writeEvents(ctx, out, writer, events) })
	})
	return nil
}

func writeEvents(ctx context.Context, out *bufio.Writer, writer service.RunWriter, events []service.Event) error {
	if len(events) == 0 {
		_, _ = out.WriteString(": heartbeat\n\n")
	}
	for _, event := range events {
		_, _ = fmt.Fprintf(out, "id: %d\nevent: %s\ndata: ", event.Seq, event.Name)
		if err := writer.Event(ctx, out, event); err != nil {
			return fmt.Errorf("send event %d: %w", event.Seq, err)
		}
		_, _ = out.WriteString("\n\n")
	}
	return out.Flush()
}
