package web

import (
	"cmp"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListSchedules(c *fiber.Ctx, params api.ListSchedulesParams) error {
	return replyTo(c)(h.service.Schedules(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetSchedule(c *fiber.Ctx, name string) error {
	schedule, err := h.service.Schedule(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, schedule, err)
}

func (h *handlers) PutSchedule(c *fiber.Ctx, name string, _ api.PutScheduleParams) error {
	var body service.NewSchedule
	if err := decode(c, &body); err != nil {
		return err
	}
	schedule, err := h.service.PutSchedule(c.UserContext(), callerOf(c), name, body, replacing(c))
	return replyVersioned(c, schedule, err)
}

func (h *handlers) UpdateSchedule(c *fiber.Ctx, name string) error {
	var body struct{ Paused bool }
	if err := decode(c, &body); err != nil {
		return err
	}
	schedule, err := h.service.PauseSchedule(c.UserContext(), callerOf(c), name, body.Paused)
	return replyVersioned(c, schedule, err)
}

func (h *handlers) DeleteSchedule(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteSchedule(c.UserContext(), callerOf(c), name))
}

func (h *handlers) SendSchedule(c *fiber.Ctx, name string, params api.SendScheduleParams) error {
	var body struct{ Test bool }
	if err := decode(c, &body); err != nil {
		return err
	}
	ctx, stop := whileConnected(c)
	defer stop()
	sent, err := h.service.SendSchedule(ctx, callerOf(c), name, body.Test, waitFor(params.Wait))
	if err == nil && sent.FinishedAt == nil {
		c.Status(fiber.StatusAccepted)
	}
	return replyTo(c)(sent, err)
}

func (h *handlers) ListDeliveries(c *fiber.Ctx, name string, params api.ListDeliveriesParams) error {
	return replyTo(c)(h.service.Deliveries(c.UserContext(), callerOf(c), name, paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetTimetable(c *fiber.Ctx, params api.GetTimetableParams) error {
	return replyTo(c)(h.service.Timetable(c.UserContext(), callerOf(c), cmp.Or(valueOf(params.Cron), "30 8 * * 1"), valueOf(params.TimeZone)))
}

func (h *handlers) GetDeliverySettings(c *fiber.Ctx) error {
	return replyTo(c)(h.service.DeliverySettings(c.UserContext(), callerOf(c)))
}

func (h *handlers) UpdateDeliverySettings(c *fiber.Ctx) error {
	var body struct {
		MailDomains []string `json:"mail_domains"`
	}
	if err := decode(c, &body); err != nil {
		return err
	}
	return replyTo(c)(h.service.SetMailDomains(c.UserContext(), callerOf(c), body.MailDomains))
}

func (h *handlers) GetReportDependents(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.ReportDependents(c.UserContext(), callerOf(c), name))
}
