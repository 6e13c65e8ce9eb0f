package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

type analysisView struct {
	Name string `json:"name"`
	store.Definition
	UpdatedAt time.Time `json:"updated_at"`
}

func viewAnalysis(analysis store.Analysis) analysisView {
	analysis.Definition.Parameters = orEmpty(analysis.Definition.Parameters)
	return analysisView{Name: analysis.Name, Definition: analysis.Definition, UpdatedAt: analysis.UpdatedAt}
}

func (h *handlers) ListAnalyses(c *fiber.Ctx, params api.ListAnalysesParams) error {
	analyses, err := h.store.Analyses(c.UserContext(), callerOf(c).TenantID, paging(params.Cursor, params.Limit))
	return replyTo(c)(store.MapList(analyses, viewAnalysis), err)
}

func (h *handlers) GetAnalysis(c *fiber.Ctx, name string) error {
	analysis, err := h.store.Analysis(c.UserContext(), callerOf(c).TenantID, name)
	return replyTo(c)(viewAnalysis(analysis), err)
}

func (h *handlers) DeleteAnalysis(c *fiber.Ctx, name string) error {
	return noContent(c, h.store.DeleteAnalysis(c.UserContext(), callerOf(c), name))
}

func (h *handlers) PutAnalysis(c *fiber.Ctx, name string) (err error) {
	var body struct {
		Run, Source, Title, Question string
		Plan                         json.RawMessage
		Parameters                   []store.Parameter
	}
	if err := errors.Join(checkName("saved analysis", name), decode(c, &body)); err != nil {
		return err
	}
	var definition store.Definition
	if body.Run != "" {
		if definition, err = h.definitionOf(c, body.Run); err != nil {
			return err
		}
	}
	if body.Plan != nil {
		plan, err := readPlan(body.Plan)
		if err != nil {
			return err
		}
		definition.Plan = *plan
	}
	if body.Parameters != nil {
		definition.Parameters = body.Parameters
	}
	definition.Question = cmp.Or(body.Question, definition.Question)
	definition.Title = cmp.Or(body.Title, definition.Title, definition.Question, name)
	if err := checkDefinition(definition); err != nil {
		return err
	}
	prepared, err := h.prepare(c, store.Request{Plan: &definition.Plan, Source: cmp.Or(body.Source, definition.Source)}, "")
	if err != nil {
		return err
	}
	definition.Source = prepared.Request.Source
	if err := h.store.PutAnalysis(c.UserContext(), callerOf(c), name, definition); err != nil {
		return err
	}
	return h.GetAnalysis(c, name)
}

func (h *handlers) definitionOf(c *fiber.Ctx, runID string) (store.Definition, error) {
	run, err := h.store.Run(c.UserContext(), callerOf(c), runID)
	if err := cmp.Or(err, checkWorked(run)); err != nil {
		return store.Definition{}, err
	}
	asked := run.Request
	definition := store.Definition{Title: asked.Title, Question: asked.Question, Source: asked.Source, Plan: *run.Plan}
	for _, name := range slices.Sorted(maps.Keys(asked.Params)) {
		parameter, err := asked.Parameter(name)
		if err != nil {
			return definition, err
		}
		definition.Parameters = append(definition.Parameters, parameter)
	}
	return definition, nil
}

// checkWorked refuses a run that left no working steps to keep.
func checkWorked(run store.Run) error {
	if run.Status != planner.Succeeded {
		return invalid("Only a run that succeeded can be kept, and this one is %s.", run.Status)
	}
	if len(valueOf(run.Plan).Steps) == 0 {
		return invalid("This run has no steps to keep.")
	}
	return nil
}

func checkDefinition(definition store.Definition) error {
	if len(definition.Plan.Steps) == 0 {
		return invalid(`Give a "run", or a "plan" that has steps.`)
	}
	taken := slices.Clone(resultFields)
	for _, parameter := range definition.Parameters {
		if slices.Contains(taken, parameter.Name) {
			return invalid("A parameter cannot be named %q: another has that name, or the result's URL uses it.", parameter.Name)
		}
		taken = append(taken, parameter.Name)
		if parameter.Default != nil {
			if _, err := parameter.ParseJSON(parameter.Default); err != nil {
				return err
			}
		}
	}
	return nil
}
