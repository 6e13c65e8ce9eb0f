package web

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/fault"
	"quern/frame"
	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

// resultFields are the fields of a result's query that are not parameters.
var resultFields = []string{"format", "raw"}

func (h *handlers) RunAnalysis(c *fiber.Ctx, name string, params api.RunAnalysisParams) error {
	var body struct {
		Params       map[string]json.RawMessage
		Conversation string
	}
	if err := decode(c, &body); err != nil {
		return err
	}
	submission, err := h.rerun(c, name, body.Params, body.Conversation)
	if err != nil {
		return err
	}
	submission.Request.Chart = new(true)
	return h.submitAndReply(c, submission, params.IdempotencyKey, params.Wait)
}

func (h *handlers) GetAnalysisResult(c *fiber.Ctx, name string, params api.GetAnalysisResultParams) error {
	given := map[string]json.RawMessage{}
	for field, text := range c.Queries() {
		if !slices.Contains(resultFields, field) {
			given[field], _ = json.Marshal(text)
		}
	}
	submission, err := h.rerun(c, name, given, "")
	if err != nil {
		return err
	}
	wantsChart := valueOf(params.Format) == api.GetAnalysisResultParamsFormatVegaLite
	submission.Request.Chart = &wantsChart
	// A table that is now empty is a right result, though the answer's placeholders would fail on it.
	submission.Request.Plan.Answer = ""
	run, err := h.submit(c, submission, maxWait)
	if err != nil {
		return err
	}
	if run.Ended() {
		defer h.dropTables(c, run)
	}
	switch {
	case run.Error != nil:
		return run.Error
	case run.Status != planner.Succeeded:
		return fiber.NewError(fiber.StatusGatewayTimeout, "Run "+run.ID+" is "+string(run.Status)+", and has no result yet.")
	case wantsChart && run.Chart == nil:
		return invalid("This analysis has no chart. %s", run.ChartNote)
	case wantsChart:
		return c.Type("json").Send(run.Chart)
	}
	return h.sendLastTable(c, name, run, frame.WriteOptions{Format: cmp.Or(frame.Format(valueOf(params.Format)), frame.JSON), Raw: valueOf(params.Raw)})
}

// dropTables keeps a BI tool that polls from filling the store with tables that it has been sent. The trace stays.
func (h *handlers) dropTables(c *fiber.Ctx, run store.Run) {
	if err := h.store.ExpireResults(c.UserContext(), run); err != nil {
		h.log.Warn("could not drop the tables of a rerun", "run", run.ID, "cause", err)
	}
}

func (h *handlers) sendLastTable(c *fiber.Ctx, name string, run store.Run, options frame.WriteOptions) error {
	for _, step := range slices.Backward(run.Steps) {
		if step.Result == nil {
			continue
		}
		// A BI tool would take a cut file for the whole, as only JSON can say that it was cut.
		if step.Result.Truncated && options.Format != frame.JSON {
			return fault.New(fault.RowLimit, "The result has more than the service plan's %d rows (max_rows).", run.Limits.MaxRows)
		}
		result, err := h.store.Result(c.UserContext(), callerOf(c), run.ID, step.ID)
		if err != nil {
			return err
		}
		result.Name = name
		return h.sendTable(c, result, options)
	}
	return invalid("No step of this analysis gave a table.")
}

// rerun binds values to a saved analysis. It runs as the caller, under their database role.
func (h *handlers) rerun(c *fiber.Ctx, name string, given map[string]json.RawMessage, conversation string) (store.Submission, error) {
	analysis, err := h.store.Analysis(c.UserContext(), callerOf(c).TenantID, name)
	if err != nil {
		return store.Submission{}, err
	}
	definition := analysis.Definition
	values, known := map[string]json.RawMessage{}, []string{}
	for _, parameter := range definition.Parameters {
		value, isGiven := given[parameter.Name]
		if !isGiven {
			value = parameter.Default
		}
		if value == nil {
			return store.Submission{}, invalid("Parameter %q (%s) has no default, so it must be given.", parameter.Name, parameter.Type)
		}
		values[parameter.Name], known = value, append(known, parameter.Name)
	}
	for field := range given {
		if !slices.Contains(known, field) {
			return store.Submission{}, invalid("This analysis has no parameter %q. It takes: %s.", field, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	request := store.Request{
		Title: definition.Title, Plan: &definition.Plan, Source: definition.Source, Params: values, ParamTypes: definition.Parameters,
	}
	return h.prepare(c, request, conversation)
}
