package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

// Quern's own headers.
const (
	runHeader       = "Quern-Run"
	truncatedHeader = "Quern-Truncated"
	warningsHeader  = "Quern-Warnings"
)

func (h *handlers) CreateRun(c *fiber.Ctx, params api.CreateRunParams) error {
	var body service.RunRequest
	if err := decode(c, &body); err != nil {
		return err
	}
	return h.started(c, params.PreviewKb)(h.service.CreateRun(c.UserContext(), callerOf(c), body, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) ContinueRun(c *fiber.Ctx, id string, params api.ContinueRunParams) error {
	return h.started(c, params.PreviewKb)(h.service.ContinueRun(c.UserContext(), callerOf(c), id, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) EditStep(c *fiber.Ctx, id, step string, params api.EditStepParams) error {
	var body struct{ Code string }
	if err := decode(c, &body); err != nil {
		return err
	}
	return h.started(c, params.PreviewKb)(h.service.EditStep(c.UserContext(), callerOf(c), id, step, body.Code, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) ListRuns(c *fiber.Ctx, params api.ListRunsParams) error {
	return h.replyRuns(c, params.PreviewKb)(h.service.Runs(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetRun(c *fiber.Ctx, id string, params api.GetRunParams) error {
	return h.replyRun(c, params.PreviewKb)(h.service.Run(c.UserContext(), callerOf(c), id, waitFor(params.Wait)))
}

func (h *handlers) CancelRun(c *fiber.Ctx, id string, params api.CancelRunParams) error {
	return h.replyRun(c, params.PreviewKb)(h.service.CancelRun(c.UserContext(), callerOf(c), id))
}

func (h *handlers) DeleteRun(c *fiber.Ctx, id string) error {
	return noContent(c, h.service.DeleteRun(c.UserContext(), callerOf(c), id))
}

// replyRun is replyTo for a run, whose rows may be too many to encode at once.
func (h *handlers) replyRun(c *fiber.Ctx, previewKB *int) func(service.Run, error) error {
	return replyWritten(h, c, h.service.Writer(callerOf(c), valueOf(previewKB)).Run)
}

func (h *handlers) replyRuns(c *fiber.Ctx, previewKB *int) func(service.RunList, error) error {
	return replyWritten(h, c, h.service.Writer(callerOf(c), valueOf(previewKB)).List)
}

func replyWritten[T any](h *handlers, c *fiber.Ctx, write func(context.Context, io.Writer, T) error) func(T, error) error {
	ctx := c.UserContext()
	return func(value T, err error) error {
		if err != nil {
			return err
		}
		return h.sendWritten(c.Type("json"), func(to io.Writer) error { return write(ctx, to, value) })
	}
}

// started is replyRun for a run that has just been accepted.
func (h *handlers) started(c *fiber.Ctx, previewKB *int) func(service.Run, error) error {
	return func(run service.Run, err error) error {
		if err != nil {
			return err
		}
		c.Set(runHeader, run.ID)
		if !run.Ended() {
			c.Status(fiber.StatusAccepted).Location("/v1/runs/" + run.ID)
		}
		return h.replyRun(c, previewKB)(run, nil)
	}
}

func submitting(c *fiber.Ctx, idempotencyKey *string, wait *float32) service.Submitting {
	how := service.Submitting{Wait: waitFor(wait), IdempotencyKey: valueOf(idempotencyKey)}
	if how.IdempotencyKey != "" {
		how.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.Path()+"\n"), canonicalJSON(jsonBody(c))...)))
	}
	return how
}

func waitFor(seconds *float32) time.Duration {
	return time.Duration(min(float64(valueOf(seconds)), service.MaxWait.Seconds()) * float64(time.Second))
}

// canonicalJSON lets a repeated request differ in spacing and in the order of its keys.
func canonicalJSON(body []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any = map[string]any{} // An empty body stands for this.
	if body == nil {
		value = nil // The route takes none.
	}
	_ = decoder.Decode(&value) // It has been validated.
	canonical, _ := json.Marshal(value)
	return canonical
}
