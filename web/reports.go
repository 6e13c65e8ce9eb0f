package web

import (
	"cmp"

	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListReports(c *fiber.Ctx, params api.ListReportsParams) error {
	return replyTo(c)(h.service.Reports(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetReport(c *fiber.Ctx, name string) error {
	report, err := h.service.Report(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, report, err)
}

func (h *handlers) PutReport(c *fiber.Ctx, name string, _ api.PutReportParams) error {
	var body service.NewReport
	if err := decode(c, &body); err != nil {
		return err
	}
	report, err := h.service.PutReport(c.UserContext(), callerOf(c), name, body, replacing(c))
	return replyVersioned(c, report, err)
}

func (h *handlers) DeleteReport(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteReport(c.UserContext(), callerOf(c), name))
}

func (h *handlers) GetReportResult(c *fiber.Ctx, name string, params api.GetReportResultParams) error {
	ctx, stop := whileConnected(c)
	defer stop()
	format := service.ExportFormat(cmp.Or(valueOf(params.Format), api.GetReportResultParamsFormatHTML))
	export, err := h.service.ExportReport(ctx, callerOf(c), name, queryParameters(c), format)
	return h.sendExport(c, export, err)
}

func (h *handlers) exportAnalysis(c *fiber.Ctx, name string, format service.ExportFormat) error {
	ctx, stop := whileConnected(c)
	defer stop()
	export, err := h.service.ExportAnalysis(ctx, callerOf(c), name, queryParameters(c), format)
	return h.sendExport(c, export, err)
}

func (h *handlers) ExportRun(c *fiber.Ctx, id string, params api.ExportRunParams) error {
	ctx, stop := whileConnected(c)
	defer stop()
	format := service.ExportFormat(cmp.Or(valueOf(params.Format), api.ExportRunParamsFormatHTML))
	export, err := h.service.ExportRun(ctx, callerOf(c), id, format, params.Block)
	return h.sendExport(c, export, err)
}

func (h *handlers) GetRenderer(c *fiber.Ctx) error {
	return replyTo(c)(h.service.Renderer(c.UserContext(), callerOf(c)))
}

// sendExport sends a file to be saved, or passes on the error.
func (h *handlers) sendExport(c *fiber.Ctx, export service.Export, err error) error {
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, export.Format.ContentType())
	setAttachment(c, export.Name+"."+string(export.Format))
	listWarnings(c, export.Warnings)
	return h.sendWritten(c, export.Write)
}
