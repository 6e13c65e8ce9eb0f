// Package answer turns the steps that have run into what the analyst reads: the words with their figures filled in, the
// chart, the reasons to doubt them, and the plan that gives them again.
package answer

import (
	"context"
	"errors"
	"slices"

	"quern/chartspec"
	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/lineage"
	"quern/internal/locale"
	"quern/planner/internal/executor"
	"quern/planner/internal/figure"
)

// Draft is an answer before any cell has been read.
type Draft struct {
	Template string
	Hint     *domain.ChartHint
	Locale   string         // the plan's own; empty means the source's
	Steps    []*domain.Step // those that came with the answer

	Chart *bool // the request's: true charts even with no hint, and false never does

	// ByModel says that a model wrote the words, so they are checked too. Shown are the texts, beyond the steps' results,
	// from which it may rightly have taken a number.
	ByModel bool
	Shown   []string
}

// Answer is a finished answer.
type Answer struct {
	Text    string
	Figures []domain.Figure
	Chart   chartspec.Chart
	Charted *domain.Step // may be nil
	Locale  locale.Locale

	Working  []*domain.Step // the steps that it rests on, in order
	Plan     domain.Plan    // gives it again
	Warnings []domain.Warning
	Verified bool
}

// Compose finishes a draft. A placeholder that cannot be filled is a PLAN_FAILURE.
func Compose(ctx context.Context, x *executor.Executor, draft Draft) (*Answer, error) {
	a := &Answer{Plan: domain.Plan{Answer: draft.Template, Locale: draft.Locale}}
	cited := citedSteps(x, draft.Template)
	a.Charted = stepToChart(x, draft, cited)
	a.Working = x.Working(slices.Concat(draft.Steps, cited, []*domain.Step{a.Charted}))
	for _, step := range a.Working {
		a.Plan.Steps = append(a.Plan.Steps, lineage.Replay(step))
	}
	if err := a.chooseLocale(x, draft); err != nil {
		return nil, err
	}
	if err := a.fill(ctx, x, draft.Template); err != nil {
		return nil, err
	}
	if err := a.draw(ctx, x, draft); err != nil {
		return nil, err
	}
	a.Warnings = a.checkResults(ctx, x, draft)
	if draft.ByModel {
		a.Warnings = append(a.Warnings, a.checkWording(x, draft)...)
	}
	a.Verified = isApproved(x, a.Working) && !a.HasGuess()
	return a, ctx.Err()
}

// citedSteps are the steps whose tables a template names.
func citedSteps(x *executor.Executor, template string) (steps []*domain.Step) {
	for _, name := range figure.Steps(template) {
		if step, err := x.TableNamed(name); err == nil { // Filling it in will report the error.
			steps = append(steps, step)
		}
	}
	return steps
}

func (a *Answer) chooseLocale(x *executor.Executor, draft Draft) (err error) {
	tag := draft.Locale
	if home := x.Home(a.Working); tag == "" && home != nil {
		tag = home.Knowledge.Locale
	}
	a.Locale, err = locale.Parse(tag)
	if err != nil {
		return fault.From(err, fault.PlanFailure)
	}
	return nil
}

func (a *Answer) fill(ctx context.Context, x *executor.Executor, template string) error {
	lookup := func(name string) (figure.Table, error) {
		step, err := x.TableNamed(name)
		if err != nil {
			return figure.Table{}, err
		}
		table, rows, err := x.Outline(ctx, step)
		if err != nil {
			return figure.Table{}, errors.New(fault.From(err, fault.Interrupted).Message)
		}
		shown := func() []string { return x.ShownColumns(step, table.Columns()) }
		format := func(column string) string { return domain.FormatOf(step, column) }
		withRow := func(row int, use func(*frame.Frame, int)) error {
			return x.WithRows(ctx, step, 0, []int{row}, func(rows *frame.Frame, at []int) { use(rows, at[0]) })
		}
		return figure.Table{Step: step.Name, StepID: step.ID, Frame: table, Rows: rows, WithRow: withRow, Shown: shown, Format: format}, nil
	}
	text, figures, err := figure.Fill(template, a.Locale, lookup)
	if err != nil {
		return fault.From(err, fault.PlanFailure)
	}
	a.Text, a.Figures = text, figures
	return nil
}

// FiguresOf are the figures that come from one step's table.
func (a *Answer) FiguresOf(step *domain.Step) (figures []domain.Figure) {
	for _, f := range a.Figures {
		if f.StepID == step.ID && f.Step == step.Name {
			figures = append(figures, f)
		}
	}
	return figures
}

// WithCited lends use a table's leading rows and those that its figures cite, with the figures as they lie in that frame.
func WithCited(ctx context.Context, x *executor.Executor, step *domain.Step, leading int, figures []domain.Figure, use func(*frame.Frame, []domain.Figure)) error {
	cited := make([]int, len(figures))
	for i, f := range figures {
		cited[i] = f.Row
	}
	return x.WithRows(ctx, step, leading, cited, func(rows *frame.Frame, at []int) {
		moved := slices.Clone(figures)
		for i := range moved {
			moved[i].Row = at[i]
		}
		use(rows, moved)
	})
}
