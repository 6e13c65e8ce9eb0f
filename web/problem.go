package web

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/fault"
	"quern/internal/store"
)

var statusOf = map[store.Reason]int{
	store.NotFound:        fiber.StatusNotFound,
	store.Unauthenticated: fiber.StatusUnauthorized,
	store.Forbidden:       fiber.StatusForbidden,
	store.Invalid:         fiber.StatusUnprocessableEntity,
	store.Conflict:        fiber.StatusConflict,
	store.Gone:            fiber.StatusGone,
	store.TooLarge:        fiber.StatusRequestEntityTooLarge,
	store.TooMany:         fiber.StatusTooManyRequests,
}

// problem answers any error in the form of RFC 9457.
func (h *handlers) problem(c *fiber.Ctx, err error) error {
	status, detail := fiber.StatusInternalServerError, "Quern could not answer this request. The server's log has the cause."
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		status, detail = statusOf[refusal.Reason], refusal.Message
		if !refusal.ResetsAt.IsZero() {
			c.Set(fiber.HeaderRetryAfter, strconv.Itoa(max(1, int(math.Ceil(time.Until(refusal.ResetsAt).Seconds())))))
		}
	} else if failure, ok := errors.AsType[*fault.Error](err); ok {
		status, detail = fiber.StatusBadGateway, failure.Error()
		if failure.Class.Repairable() || failure.Class == fault.PlanFailure {
			status = fiber.StatusUnprocessableEntity
		}
	} else if known, ok := errors.AsType[*fiber.Error](err); ok {
		status, detail = known.Code, known.Message
	} else if store.UnstorableText(err) {
		status, detail = fiber.StatusUnprocessableEntity, "A name or key holds a NUL, or is not UTF-8."
	} else {
		h.log.Error("request failed", "method", c.Method(), "route", c.Route().Path, "cause", err)
	}
	if status == fiber.StatusUnauthorized {
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	}
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	problem := fiber.Map{"type": "about:blank", "title": http.StatusText(status), "status": status, "detail": detail}
	return c.Status(status).JSON(problem, "application/problem+json")
}

// replyTo gives a function that sends a call's value, or passes on its error: replyTo(c)(h.store.Thing(…)).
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

// orEmpty makes a list encode as [] rather than null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
