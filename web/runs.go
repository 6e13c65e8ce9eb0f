package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

const (
	maxWait = 10 * time.Minute
	// cancelWait lets the reply to a cancel show the run as stopped.
	cancelWait = time.Second
)

func (h *handlers) CreateRun(c *fiber.Ctx, params api.CreateRunParams) error {
	submission, err := h.readSubmission(c)
	if err != nil {
		return err
	}
	return h.submitAndReply(c, submission, params.IdempotencyKey, params.Wait)
}

func (h *handlers) ContinueRun(c *fiber.Ctx, id string, params api.ContinueRunParams) error {
	run, err := h.store.OwnRun(c.UserContext(), callerOf(c), id)
	if err != nil {
		return err
	}
	if run.Status != planner.Cancelled && run.Status != planner.Failed {
		return store.Refuse(store.Conflict, "Only a cancelled or failed run can be continued, and this one is %s.", run.Status)
	}
	request := run.Request
	request.Question = cmp.Or(request.Question, request.Title, "Finish what these steps set out to do.")
	request.Plan, request.Continues = nil, &run.ID
	return h.submitAndReply(c, store.Submission{Request: request, ConversationID: run.ConversationID}, params.IdempotencyKey, params.Wait)
}

func (h *handlers) submitAndReply(c *fiber.Ctx, submission store.Submission, idempotencyKey *string, wait *float32) error {
	if valueOf(idempotencyKey) != "" {
		body, _ := c.Locals(bodyKey).([]byte)
		submission.IdempotencyKey = idempotencyKey
		submission.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.Path()+"\n"), canonicalJSON(body)...)))
	}
	run, err := h.submit(c, submission, waitFor(wait))
	if err != nil {
		return err
	}
	if !run.Ended() {
		c.Status(fiber.StatusAccepted).Location("/v1/runs/" + run.ID)
	}
	return c.JSON(viewRun(run))
}

func (h *handlers) submit(c *fiber.Ctx, submission store.Submission, wait time.Duration) (store.Run, error) {
	id, err := h.worker.Submit(c.UserContext(), callerOf(c), submission)
	if err != nil {
		return store.Run{}, err
	}
	c.Set("Quern-Run", id)
	return h.await(c, id, wait)
}

func (h *handlers) await(c *fiber.Ctx, id string, wait time.Duration) (store.Run, error) {
	waiting, stop := context.WithTimeout(h.serving, wait)
	defer stop()
	return h.worker.Await(waiting, callerOf(c), id)
}

func waitFor(seconds *float32) time.Duration {
	return time.Duration(min(float64(valueOf(seconds)), maxWait.Seconds()) * float64(time.Second))
}

func (h *handlers) ListRuns(c *fiber.Ctx, params api.ListRunsParams) error {
	runs, err := h.store.Runs(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit))
	return replyTo(c)(store.MapList(runs, viewRun), err)
}

func (h *handlers) GetRun(c *fiber.Ctx, id string, params api.GetRunParams) error {
	run, err := h.await(c, id, waitFor(params.Wait))
	return replyTo(c)(viewRun(run), err)
}

func (h *handlers) CancelRun(c *fiber.Ctx, id string) error {
	run, err := h.store.OwnRun(c.UserContext(), callerOf(c), id)
	if err == nil {
		err = h.worker.Cancel(c.UserContext(), run)
	}
	if err == nil {
		run, err = h.await(c, id, cancelWait)
	}
	return replyTo(c)(viewRun(run), err)
}
