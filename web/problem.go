package web

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/fault"
	"quern/internal/refusal"
)

var statusOf = map[refusal.Reason]int{
	refusal.NotFound:        fiber.StatusNotFound,
	refusal.Unauthenticated: fiber.StatusUnauthorized,
	refusal.Forbidden:       fiber.StatusForbidden,
	refusal.Invalid:         fiber.StatusUnprocessableEntity,
	refusal.Conflict:        fiber.StatusConflict,
	refusal.Gone:            fiber.StatusGone,
	refusal.TooLarge:        fiber.StatusRequestEntityTooLarge,
	refusal.TooMany:         fiber.StatusTooManyRequests,
	refusal.Stale:           fiber.StatusPreconditionFailed,
	refusal.Unfinished:      fiber.StatusGatewayTimeout,
	refusal.Unavailable:     fiber.StatusServiceUnavailable,
}

// problem answers any error in the form of RFC 9457.
func (h *handlers) problem(c *fiber.Ctx, err error) error {
	status, detail := fiber.StatusInternalServerError, "Quern could not answer this request. The server's log has the cause."
	problem := fiber.Map{"type": "about:blank"}
	if refused := refusal.In(err); refused != nil {
		status, detail = statusOf[refused.Reason], refused.Message
		if refused.Field != "" {
			problem["field"] = refused.Field
		}
		if !refused.ResetsAt.IsZero() {
			c.Set(fiber.HeaderRetryAfter, strconv.Itoa(max(1, int(math.Ceil(time.Until(refused.ResetsAt).Seconds())))))
		}
	} else if failure, ok := errors.AsType[*fault.Error](err); ok {
		status, detail = fiber.StatusBadGateway, failure.Error()
		if failure.Class.Repairable() || failure.Class == fault.PlanFailure {
			status = fiber.StatusUnprocessableEntity
		}
	} else if known, ok := errors.AsType[*fiber.Error](err); ok {
		status, detail = known.Code, known.Message
	} else {
		h.log.Error("request failed", "method", c.Method(), "route", c.Route().Path, "cause", err)
	}
	if status == fiber.StatusUnauthorized && c.GetRespHeader(fiber.HeaderWWWAuthenticate) == "" {
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	}
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	problem["title"], problem["status"], problem["detail"] = http.StatusText(status), status, detail
	return c.Status(status).JSON(problem, "application/problem+json")
}

// replyTo gives a function that sends a call's value, or passes on its error: replyTo(c)(h.service.Thing(…)).
// The status is 200 unless it has been set.
func replyTo(c *fiber.Ctx) func(any, error) error {
	return func(value any, err error) error {
		if err != nil {
			return err
		}
		return c.JSON(value)
	}
}

func created(c *fiber.Ctx) func(any, error) error { return replyTo(c.Status(fiber.StatusCreated)) }

func noContent(c *fiber.Ctx, err error) error {
	if err != nil {
		return err
	}
	return c.Status(fiber.StatusNoContent).Send(nil)
}
