package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

// A client that has gone shows only as a failed write, so a quiet stream writes this often.
const heartbeatInterval = 5 * time.Second

func (h *handlers) StreamRunEvents(c *fiber.Ctx, id string, params api.StreamRunEventsParams) error {
	stream := eventStream{handlers: h, caller: callerOf(c), runID: id, after: valueOf(params.LastEventID)}
	if _, err := h.store.RunEnded(c.UserContext(), stream.caller, id); err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, "text/event-stream")
	c.Set("X-Accel-Buffering", "no")
	// The writer runs after this handler has returned, when c belongs to another request.
	c.Context().SetBodyStreamWriter(stream.follow)
	return nil
}

type eventStream struct {
	*handlers
	caller store.Caller
	runID  string
	after  int
}

// follow ends on any error: the client reconnects with Last-Event-ID and loses nothing.
func (s eventStream) follow(out *bufio.Writer) {
	watch := s.worker.Watch(s.runID)
	defer watch.Close()
	var lastBeat time.Time
	for {
		if time.Since(lastBeat) > heartbeatInterval {
			lastBeat = time.Now()
			_, _ = out.WriteString(": heartbeat\n\n")
		}
		ended, err := s.sendNew(out)
		if flushErr := out.Flush(); ended || err != nil || flushErr != nil || !watch.Next(s.serving) {
			return
		}
	}
}

// sendNew asks whether the run has ended before it reads the events, so that the last of them is never missed.
func (s *eventStream) sendNew(out *bufio.Writer) (ended bool, err error) {
	if ended, err = s.store.RunEnded(s.serving, s.caller, s.runID); err != nil {
		return false, err
	}
	events, err := s.store.Events(s.serving, s.runID, s.after)
	if err != nil {
		return false, err
	}
	for _, event := range events {
		name, payload, err := s.render(event)
		if err != nil {
			return false, err
		}
		data, err := json.Marshal(payload)
		if err != nil {
			return false, err
		}
		_, _ = fmt.Fprintf(out, "id: %d\nevent: %s\ndata: %s\n\n", event.Seq, name, data)
		s.after, ended = event.Seq, ended || event.Kind == store.RunEnded
	}
	return ended, nil
}

func (s *eventStream) render(event store.Event) (name string, payload any, err error) {
	switch event.Kind {
	case store.StepStarted, store.StepEnded:
		return "step", event.Step, nil
	case store.TurnTaken:
		return "turn", event.Turn, nil
	}
	run, err := s.store.Run(s.serving, s.caller, s.runID)
	if event.Kind == store.RunStarted {
		run.Outcome, run.FinishedAt = planner.Outcome{Status: planner.Running}, nil
	}
	return "run", viewRun(run), err
}
