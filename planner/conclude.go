package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"quern/chartspec"
	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/figure"
)

// conclusion is a finished answer, or a question back.
type conclusion struct {
	clarify string

	template, answer string
	figures          []Figure
	chart            chartspec.Chart
	charted          *record
	hint             *ChartHint
	working          []*record // the steps that the answer rests on, in order
	warnings         []Warning
	verified         bool
	alternatives     []Alternative
}

// conclude fills in the answer and draws the chart. final are the steps that came with the answer.
// An unknown placeholder is a PLAN_FAILURE.
func (b *branch) conclude(ctx context.Context, template string, final []*record) (*conclusion, error) {
	c := &conclusion{template: template}
	if err := b.fillFigures(ctx, c); err != nil {
		return nil, err
	}
	if err := b.drawChart(ctx, c); err != nil {
		return nil, err
	}
	c.working = b.workingSteps(func(step *record) bool {
		return step == c.charted || slices.Contains(final, step) ||
			slices.ContainsFunc(c.figures, func(f Figure) bool { return f.StepID == step.ID })
	})
	c.warnings = b.check(c)
	c.verified = b.approved(c.working) && !slices.ContainsFunc(c.warnings, isGuess)
	return c, nil
}

func (b *branch) fillFigures(ctx context.Context, c *conclusion) error {
	answer, figures, err := figure.Fill(c.template, func(name string) (figure.Table, error) {
		step, err := b.tableNamed(name)
		if err := cmp.Or(err, b.checkNotSuperseded(name)); err != nil {
			return figure.Table{}, err
		}
		table, err := b.frameOf(ctx, step)
		if err != nil {
			return figure.Table{}, errors.New(fault.From(err, fault.Interrupted).Message)
		}
		return figure.Table{Step: step.Name, StepID: step.ID, Frame: table, Shown: func() []string { return b.shownColumns(step, table.Columns()) }}, nil
	})
	if err != nil {
		return fault.From(err, fault.PlanFailure)
	}
	c.answer = answer
	for _, f := range figures {
		c.figures = append(c.figures, Figure(f))
	}
	return nil
}

func (b *branch) drawChart(ctx context.Context, c *conclusion) error {
	if b.Chart != nil && !*b.Chart || b.Chart == nil && b.hint == nil {
		return nil
	}
	var hint ChartHint
	if b.hint != nil {
		hint = *b.hint
	}
	step := b.chartedStep(hint.Step)
	if step == nil {
		c.chart.Note = "There is no table to chart."
		return nil
	}
	if step.truncated() {
		return rowLimit(step)
	}
	table, err := b.frameOf(ctx, step)
	if err != nil {
		return err
	}
	c.chart, err = chartspec.Build(table, chartspec.Hint{Mark: hint.Mark, X: hint.X, Y: hint.Y, Color: hint.Color, Title: hint.Title})
	if err != nil { // The answer is worth having without its chart.
		c.chart = chartspec.Chart{Note: fault.From(err, fault.CodeError).Message}
	}
	hint.Step = step.Name
	c.charted, c.hint = step, &hint
	return nil
}

// chartedStep is the hinted step, or else the last table. An earlier answer's table is charted only on a hint.
func (b *branch) chartedStep(name string) *record {
	if step := named(b.steps, domain.Identifier(name)); step != nil && step.hasTable() {
		return step
	}
	if b.hint != nil {
		return last(b.steps, (*record).hasTable)
	}
	return last(b.own(), (*record).hasTable)
}

// plan gives the same answer again.
func (c *conclusion) plan() Plan {
	plan := Plan{Answer: c.template, Chart: c.hint}
	for _, step := range c.working {
		plan.Steps = append(plan.Steps, step.planStep())
	}
	return plan
}

func (c *conclusion) fill(out *Outcome) {
	out.Answer, out.Plan, out.Verified = c.answer, new(c.plan()), c.verified
	out.Chart, out.ChartNote = c.chart.Spec, c.chart.Note
	if c.chart.Spec != nil {
		out.ChartStepID = c.charted.ID
	}
	out.Figures = append(out.Figures, c.figures...)
	out.Warnings = append(out.Warnings, c.warnings...)
	out.Alternatives = append(out.Alternatives, c.alternatives...)
}
