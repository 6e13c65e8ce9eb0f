package web

import (
	"bufio"
	"cmp"
	"errors"
	"mime"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"quern/chartspec"
	"quern/frame"
	"quern/internal/store"
	"quern/web/internal/api"
)

func (h *handlers) GetStepResult(c *fiber.Ctx, id, name string, params api.GetStepResultParams) error {
	result, err := h.store.Result(c.UserContext(), callerOf(c), id, name)
	if err != nil {
		return err
	}
	format := cmp.Or(frame.Format(valueOf(params.Format)), frame.JSON)
	page := frame.PageOptions{
		Offset: valueOf(params.Offset), Limit: valueOf(params.Limit), SortBy: valueOf(params.Sort), Descending: valueOf(params.Descending),
	}
	if page == (frame.PageOptions{}) {
		return h.sendTable(c, result, frame.WriteOptions{Format: format, Raw: valueOf(params.Raw)})
	}
	if format != frame.JSON {
		return invalid("Only format=json can be paged or sorted; the other formats hold the whole table.")
	}
	table, err := frame.ReadParquet(result.Parquet)
	if err != nil {
		return err
	}
	rows, err := table.Page(page)
	if err != nil {
		return invalid("The page is wrong: %v.", err)
	}
	return c.JSON(rows)
}

func (h *handlers) sendTable(c *fiber.Ctx, result store.Result, options frame.WriteOptions) error {
	c.Set(fiber.HeaderContentType, options.Format.ContentType())
	c.Set("Quern-Truncated", strconv.FormatBool(result.Truncated))
	if options.Format != frame.JSON {
		name := result.Name
		if result.Truncated {
			name += "-truncated"
		}
		setAttachment(c, name+"."+string(options.Format))
	}
	if options.Format == frame.Parquet {
		return c.Send(result.Parquet)
	}
	table, err := frame.ReadParquet(result.Parquet)
	if err != nil {
		return err
	}
	if options.Format == frame.XLSX {
		if err = table.Write(c, options); errors.Is(err, frame.ErrTooLargeForExcel) {
			return invalid("%v.", err)
		}
		return err
	}
	c.Context().SetBodyStreamWriter(func(out *bufio.Writer) {
		_ = table.Write(out, options) // These formats hold any table, so only the client's leaving can fail it.
	})
	return nil
}

func setAttachment(c *fiber.Ctx, filename string) {
	c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
}

func (h *handlers) GetStepChart(c *fiber.Ctx, id, name string, params api.GetStepChartParams) error {
	run, err := h.store.Run(c.UserContext(), callerOf(c), id)
	if err != nil {
		return err
	}
	result, err := h.store.Result(c.UserContext(), callerOf(c), id, name)
	if err != nil {
		return err
	}
	table, err := frame.ReadParquet(result.Parquet)
	if err != nil {
		return err
	}
	var hint chartspec.Hint
	if own := valueOf(run.Plan).Chart; own != nil && result.StepID == run.ChartStepID {
		hint = chartspec.Hint{Mark: own.Mark, X: own.X, Y: own.Y, Color: own.Color, Title: own.Title}
	}
	hint.Mark, hint.Color = cmp.Or(valueOf(params.Mark), hint.Mark), cmp.Or(valueOf(params.Color), hint.Color)
	hint.X, hint.Y = cmp.Or(valueOf(params.X), hint.X), cmp.Or(valueOf(params.Y), hint.Y)
	chart, err := chartspec.Build(table, hint)
	return replyTo(c)(fiber.Map{"chart": chart.Spec, "note": chart.Note}, err)
}
