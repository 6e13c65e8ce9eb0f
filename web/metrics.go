package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) QueryMetrics(c *fiber.Ctx, name string, params api.QueryMetricsParams) error {
	query, err := domain.ParseQuery(orEmptyObject(jsonBody(c)))
	if err != nil {
		return invalid("The body is wrong: %v.", err)
	}
	ctx, stop := whileConnected(c)
	defer stop()
	result, err := h.service.QueryMetrics(ctx, callerOf(c), name, query, service.TableRequest{Format: frame.Format(valueOf(params.Format)), Raw: valueOf(params.Raw)})
	describeRun(c, result)
	if err != nil {
		return err
	}
	return h.sendTable(c, result.Table)
}

func (h *handlers) PreviewDefinition(c *fiber.Ctx, name string) error {
	var draft service.Draft
	if err := decode(c, &draft); err != nil {
		return err
	}
	ctx, stop := whileConnected(c)
	defer stop()
	return replyTo(c)(h.service.PreviewDefinition(ctx, callerOf(c), name, draft))
}

func (h *handlers) DraftDefinitions(c *fiber.Ctx, name string) error {
	ctx, stop := whileConnected(c)
	defer stop()
	return replyTo(c)(h.service.DraftDefinitions(ctx, callerOf(c), name))
}

func (h *handlers) GetMetricDependents(c *fiber.Ctx, name, metric string) error {
	return replyTo(c)(h.service.MetricDependents(c.UserContext(), callerOf(c), name, metric))
}

func (h *handlers) GetDimensionDependents(c *fiber.Ctx, name, dimension string) error {
	return replyTo(c)(h.service.DimensionDependents(c.UserContext(), callerOf(c), name, dimension))
}
