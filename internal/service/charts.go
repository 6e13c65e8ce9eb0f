package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"quern/chartspec"
	"quern/frame"
	"quern/internal/charting"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/refusal"
	"quern/internal/store"
)

// Chart is a Vega-Lite spec, or null with the reason in Note.
type Chart struct {
	Spec json.RawMessage `json:"chart"`
	Note string          `json:"note"`
}

// ChartRequest is a hint for a step's table. Unless it is Exact, what it leaves out follows the run's own hint for that table.
type ChartRequest struct {
	Hint  domain.ChartHint
	Exact bool
}

// StepChart charts a step's table.
func (s *Service) StepChart(ctx context.Context, caller Caller, runID, step string, wanted ChartRequest) (Chart, error) {
	result, table, err := s.openResult(ctx, caller, runID, step)
	if err != nil {
		return Chart{}, err
	}
	run, err := s.store.Run(ctx, caller, runID)
	if err != nil {
		return Chart{}, err
	}
	hint := wanted.Hint
	if !wanted.Exact {
		hint = following(ownHint(run.Outcome, result.StepID), hint)
	}
	chart, err := s.draw(ctx, caller, table, formatted(hint, run, result.StepID), run.Locale)
	return Chart{Spec: chart.Spec, Note: chart.Note}, err
}

// ownHint is the first hint with which a run drew a step's table.
func ownHint(run domain.Outcome, stepID string) domain.ChartHint {
	if run.Plan != nil && run.Plan.Chart != nil && stepID == run.ChartStepID {
		return *run.Plan.Chart
	}
	for i, block := range run.Blocks {
		if block.Kind == domain.BlockChart && block.StepID == stepID {
			return run.Plan.Show[i].ChartHint
		}
	}
	return domain.ChartHint{}
}

// following fills a hint in from own. Another mark takes only the keys that suit every mark.
func following(own, hint domain.ChartHint) domain.ChartHint {
	if hint.Mark != "" && hint.Mark != own.Mark {
		own = domain.ChartHint{X: own.X, Y: own.Y, Color: own.Color, Title: own.Title, Format: own.Format}
	}
	ownKeys := domain.HintKeys(&own)
	for name, value := range domain.HintKeys(&hint) {
		*value = cmp.Or(*value, *ownKeys[name])
	}
	return hint
}

// formatted has a metric drawn in its own format, as the run drew it and a rerun will.
func formatted(hint domain.ChartHint, run store.Run, stepID string) domain.ChartHint {
	if i := slices.IndexFunc(run.Steps, func(step domain.Step) bool { return step.ID == stepID }); i >= 0 {
		return charting.WithMetricFormat(hint, &run.Steps[i])
	}
	return hint
}

// chartBytesPerRow is what reducing a table to a chart holds beside the table.
const chartBytesPerRow = 100

func (s *Service) draw(ctx context.Context, caller Caller, stored *frame.Stored, hint domain.ChartHint, locale string) (chartspec.Chart, error) {
	release, err := memory.Take(s.budgeted(ctx, caller), stored.FrameMemory()+chartBytesPerRow*int64(stored.NumRows()))
	defer release()
	if err != nil {
		return chartspec.Chart{}, err
	}
	table, err := stored.Frame()
	if err != nil {
		return chartspec.Chart{}, fmt.Errorf("read the table to chart: %w", err)
	}
	return charting.Draw(table, hint, locale)
}

// ChartEdit is the whole new hint of a run's own chart, or of the chart block at an index.
type ChartEdit struct {
	domain.ChartHint
	Block *int
}

// EditChart redraws a chart of one of the caller's runs, and keeps the hint in the run's plan.
func (s *Service) EditChart(ctx context.Context, caller Caller, runID string, edit ChartEdit) (Run, error) {
	run, err := s.ownRun(ctx, caller, runID)
	if err != nil {
		return Run{}, err
	}
	if run.Status != domain.Succeeded || run.Plan == nil {
		return Run{}, refusal.New(refusal.Conflict, "Only a run that succeeded has a chart to change, and this one is %s.", run.Status)
	}
	block, stepID, err := editedChart(run, edit)
	if err != nil {
		return Run{}, err
	}
	result, table, err := s.openResult(ctx, caller, runID, cmp.Or(edit.Step, stepID))
	if err != nil {
		return Run{}, err
	}
	if !slices.ContainsFunc(run.Plan.Steps, func(step domain.PlanStep) bool { return step.Name == result.Name }) {
		return Run{}, invalid("Step %q is not in this run's plan, so its chart cannot be kept.", result.Name)
	}
	hint := edit.ChartHint
	hint.Step = result.Name
	chart, err := s.draw(ctx, caller, table, formatted(hint, run, result.StepID), run.Locale)
	if err != nil {
		return Run{}, err
	}
	if chart.Spec == nil {
		return Run{}, invalid("That chart cannot be drawn. %s", chart.Note)
	}
	err = s.store.EditCharts(ctx, run, func(outcome *domain.Outcome) { setChart(outcome, block, hint, result.StepID, chart) })
	if err != nil {
		return Run{}, err
	}
	return viewed(s.store.Run(ctx, caller, runID))
}

// editedChart finds the block that an edit is about, or -1 for the plan's own chart, and the step that it shows now.
func editedChart(run store.Run, edit ChartEdit) (block int, stepID string, err error) {
	block = leadingChart(*run.Plan)
	if edit.Block != nil {
		block = *edit.Block
		if block < 0 || block >= len(run.Plan.Show) || !domain.IsChart(run.Plan.Show[block]) {
			return 0, "", invalid("Block %d of this run is not a chart. Blocks count from 0.", block)
		}
	}
	switch {
	case block >= len(run.Blocks):
		return 0, "", refusal.New(refusal.Gone, "This run's tables and charts are no longer kept.")
	case block >= 0:
		return block, run.Blocks[block].StepID, nil
	case run.ChartStepID+run.AnswerStepID+edit.Step == "":
		return 0, "", invalid(`This run has no chart yet. Name the "step" to draw.`)
	}
	return block, cmp.Or(run.ChartStepID, run.AnswerStepID), nil
}

// leadingChart is the index of the block that is also the run's own chart, or -1.
func leadingChart(plan domain.Plan) int {
	if plan.Chart != nil {
		return -1
	}
	return slices.IndexFunc(plan.Show, domain.IsChart)
}

func setChart(outcome *domain.Outcome, block int, hint domain.ChartHint, stepID string, chart chartspec.Chart) {
	if block < 0 {
		outcome.Plan.Chart = &hint
	} else {
		outcome.Plan.Show[block].ChartHint = hint
		outcome.Blocks[block] = domain.Block{Kind: domain.BlockChart, StepID: stepID, Chart: chart.Spec, Note: chart.Note}
	}
	if block == leadingChart(*outcome.Plan) {
		outcome.Chart, outcome.ChartStepID, outcome.ChartNote = chart.Spec, stepID, chart.Note
	}
}
