package web

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListAnalyses(c *fiber.Ctx, params api.ListAnalysesParams) error {
	return replyTo(c)(h.service.Analyses(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetAnalysis(c *fiber.Ctx, name string) error {
	analysis, err := h.service.Analysis(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, analysis, err)
}

func (h *handlers) PutAnalysis(c *fiber.Ctx, name string, _ api.PutAnalysisParams) error {
	var body service.NewAnalysis
	if err := decode(c, &body); err != nil {
		return err
	}
	analysis, err := h.service.PutAnalysis(c.UserContext(), callerOf(c), name, body, replacing(c))
	return replyVersioned(c, analysis, err)
}

func (h *handlers) DeleteAnalysis(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteAnalysis(c.UserContext(), callerOf(c), name))
}

func (h *handlers) RunAnalysis(c *fiber.Ctx, name string, params api.RunAnalysisParams) error {
	var body service.Rerun
	if err := decode(c, &body); err != nil {
		return err
	}
	return h.started(c, params.PreviewKb)(h.service.RunAnalysis(c.UserContext(), callerOf(c), name, body, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) RewordAnalysis(c *fiber.Ctx, name string, params api.RewordAnalysisParams) error {
	var body service.Rerun
	if err := decode(c, &body); err != nil {
		return err
	}
	return h.started(c, params.PreviewKb)(h.service.RewordAnalysis(c.UserContext(), callerOf(c), name, body, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) GetAnalysisDependents(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.AnalysisDependents(c.UserContext(), callerOf(c), name))
}

// queryParameters reads the values that a result's URL gives to parameters.
func queryParameters(c *fiber.Ctx) map[string]json.RawMessage {
	given := map[string]json.RawMessage{}
	for field, text := range c.Queries() {
		if !slices.Contains(service.ResultFields, field) {
			given[field], _ = json.Marshal(text)
		}
	}
	return given
}

func (h *handlers) GetAnalysisResult(c *fiber.Ctx, name string, params api.GetAnalysisResultParams) error {
	if format := service.ExportFormat(valueOf(params.Format)); format.IsRendered() {
		return h.exportAnalysis(c, name, format)
	}
	poll := service.Poll{
		Params: queryParameters(c), Has: versionsIn(c, fiber.HeaderIfNoneMatch), Chart: valueOf(params.Format) == api.GetAnalysisResultParamsFormatVegaLite,
	}
	if !poll.Chart {
		poll.Table = service.TableRequest{Format: frame.Format(valueOf(params.Format)), Raw: valueOf(params.Raw)}
	}
	ctx, stop := whileConnected(c)
	defer stop()
	result, err := h.service.PollAnalysis(ctx, callerOf(c), name, poll)
	describeRun(c, result)
	switch {
	case err != nil:
		return err
	case result.Unchanged:
		return c.Status(fiber.StatusNotModified).Send(nil)
	case poll.Chart:
		return c.Type("json").Send(result.Chart)
	}
	return h.sendTable(c, result.Table)
}

// describeRun puts into headers what a file cannot say: which run made it and when, and the codes of that run's warnings.
func describeRun(c *fiber.Ctx, result service.PollResult) {
	if result.Version != "" {
		setVersion(c, result.Version)
		c.Set(fiber.HeaderAge, strconv.Itoa(max(0, int(time.Since(result.ComputedAt).Seconds()))))
		c.Set(fiber.HeaderCacheControl, "private, no-cache")
	}
	if result.RunID != "" {
		c.Set(runHeader, result.RunID)
	}
	listWarnings(c, result.Warnings)
}

func listWarnings(c *fiber.Ctx, warnings []domain.Warning) {
	var codes []string
	for _, warning := range warnings {
		if !slices.Contains(codes, warning.Code) {
			codes = append(codes, warning.Code)
		}
	}
	if len(codes) > 0 {
		c.Set(warningsHeader, strings.Join(codes, ", "))
	}
}
