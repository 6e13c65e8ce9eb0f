package web

import (
	"mime"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) GetStepResult(c *fiber.Ctx, id, name string, params api.GetStepResultParams) error {
	table, err := h.service.StepResult(c.UserContext(), callerOf(c), id, name, service.TableRequest{
		Format: frame.Format(valueOf(params.Format)), Raw: valueOf(params.Raw), Local: valueOf(params.Zone) == api.GetStepResultParamsZoneSource,
		Offset: valueOf(params.Offset), Limit: valueOf(params.Limit), Sort: valueOf(params.Sort), Descending: valueOf(params.Descending),
	})
	if err != nil {
		return err
	}
	return h.sendTable(c, table)
}

func (h *handlers) sendTable(c *fiber.Ctx, table service.Download) error {
	c.Set(fiber.HeaderContentType, table.Format.ContentType())
	c.Set(truncatedHeader, strconv.FormatBool(table.Truncated))
	if table.Format != frame.JSON {
		name := table.Name
		if table.Truncated {
			name += "-truncated"
		}
		setAttachment(c, name+"."+string(table.Format))
	}
	return h.sendWritten(c, table.Write)
}

func setAttachment(c *fiber.Ctx, filename string) {
	c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
}

func (h *handlers) GetStepChart(c *fiber.Ctx, id, name string, params api.GetStepChartParams) error {
	hint := domain.ChartHint{
		Mark: valueOf(params.Mark), X: valueOf(params.X), Y: valueOf(params.Y), Color: valueOf(params.Color), Title: valueOf(params.Title),
		Stack: valueOf(params.Stack), Low: valueOf(params.Low), High: valueOf(params.High), Fit: valueOf(params.Fit), Target: valueOf(params.Target),
		Y2: valueOf(params.Y2), Facet: valueOf(params.Facet), Format: valueOf(params.Format), Sort: valueOf(params.Sort),
	}
	return replyTo(c)(h.service.StepChart(c.UserContext(), callerOf(c), id, name, service.ChartRequest{Hint: hint, Exact: valueOf(params.Exact)}))
}

func (h *handlers) EditChart(c *fiber.Ctx, id string, params api.EditChartParams) error {
	var body service.ChartEdit
	if err := decode(c, &body); err != nil {
		return err
	}
	return h.started(c, params.PreviewKb)(h.service.EditChart(c.UserContext(), callerOf(c), id, body))
}
