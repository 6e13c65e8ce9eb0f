package web

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/frame"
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
	return started(c)(h.service.RunAnalysis(c.UserContext(), callerOf(c), name, body, submitting(c, params.IdempotencyKey, params.Wait)))
}

func (h *handlers) GetAnalysisResult(c *fiber.Ctx, name string, params api.GetAnalysisResultParams) error {
	given := map[string]json.RawMessage{}
	for field, text := range c.Queries() {
		if !slices.Contains(service.ResultFields, field) {
			given[field], _ = json.Marshal(text)
		}
	}
	if valueOf(params.Format) == api.GetAnalysisResultParamsFormatVegaLite {
		result, err := h.service.AnalysisChart(c.UserContext(), callerOf(c), name, given)
		describeRun(c, result)
		if err != nil {
			return err
		}
		return c.Type("json").Send(result.Chart)
	}
	wanted := service.TableRequest{Format: frame.Format(valueOf(params.Format)), Raw: valueOf(params.Raw)}
	result, err := h.service.AnalysisTable(c.UserContext(), callerOf(c), name, given, wanted)
	describeRun(c, result)
	if err != nil {
		return err
	}
	return sendTable(c, result.Table)
}

// describeRun puts into headers what a file cannot say: which run made it, and the codes of that run's warnings.
func describeRun(c *fiber.Ctx, result service.AnalysisResult) {
	if result.RunID != "" {
		c.Set(runHeader, result.RunID)
	}
	var codes []string
	for _, warning := range result.Warnings {
		if !slices.Contains(codes, warning.Code) {
			codes = append(codes, warning.Code)
		}
	}
	if len(codes) > 0 {
		c.Set(warningsHeader, strings.Join(codes, ", "))
	}
}
