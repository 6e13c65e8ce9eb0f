package answer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/figure"
)

// Passage is the lead or a text block.
type Passage struct {
	figure.Filled
	Ungrounded []domain.Span

	template *figure.Template
	block    int // its place in the plan's Show; -1 for the lead
}

// failure says which passage a mistake is in.
func (p *Passage) failure(err error) error {
	if p.block >= 0 {
		return blockFailure(p.block, err)
	}
	return fault.From(err, fault.PlanFailure)
}

// CellsOf are the passage's figures that are cells of one step's table.
func (p *Passage) CellsOf(step *domain.Step) []domain.Figure {
	return slices.DeleteFunc(figuresOf(step, p.Figures), func(f domain.Figure) bool { return f.Count })
}

// cellsRead are the figures, and the cells that chose the words.
func (p *Passage) cellsRead() []domain.Figure {
	read := slices.Clone(p.Figures)
	for _, claim := range p.Claims {
		read = append(read, claim.Cells...)
	}
	return read
}

func figuresOf(step *domain.Step, all []domain.Figure) []domain.Figure {
	return slices.DeleteFunc(slices.Clone(all), func(f domain.Figure) bool { return f.StepID != step.ID || f.Step != step.Name })
}

func (a *Answer) parse() (err error) {
	a.Lead = &Passage{block: -1}
	a.passages = []*Passage{a.Lead}
	for i, block := range a.Plan.Show {
		if block.Kind == domain.BlockText {
			a.passages = append(a.passages, &Passage{block: i})
		}
	}
	for i, source := range domain.Templates(a.Plan) {
		if a.passages[i].template, err = figure.Parse(source); err != nil {
			return a.passages[i].failure(err)
		}
	}
	return nil
}

// citedSteps are the steps whose tables the templates name.
func (a *Answer) citedSteps(x *executor.Executor) (steps []*domain.Step) {
	for _, p := range a.passages {
		for _, name := range p.template.Steps() {
			if step, err := x.TableNamed(name); err == nil { // Filling it in will report the error.
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func (a *Answer) fill(ctx context.Context, x *executor.Executor) (err error) {
	lookup, bytes := Lookup(ctx, x), 0
	for _, p := range a.passages {
		if p.Filled, err = p.template.Fill(a.Locale, lookup); err != nil {
			return p.failure(err)
		}
		if bytes += p.Bytes; bytes > figure.MaxBytes {
			return p.failure(figure.ErrTooLong)
		}
	}
	return nil
}

// Lookup gives templates the executor's tables.
func Lookup(ctx context.Context, x *executor.Executor) figure.Lookup {
	return func(name string) (figure.Table, error) {
		step, err := x.TableNamed(name)
		if err != nil {
			return figure.Table{}, err
		}
		return tableOf(ctx, x, step)
	}
}

func tableOf(ctx context.Context, x *executor.Executor, step *domain.Step) (figure.Table, error) {
	table, rows, err := x.Outline(ctx, step)
	if err != nil {
		return figure.Table{}, errors.New(fault.From(err, fault.Interrupted).Message)
	}
	return figure.Table{
		Step: step.Name, StepID: step.ID, Frame: table, Rows: rows,
		Shown:  func() []string { return x.ShownColumns(step, table.Columns()) },
		Format: func(column string) string { return domain.FormatOf(step, column) },
		WithRow: func(row int, use func(*frame.Frame, int)) error {
			return x.WithRows(ctx, step, 0, []int{row}, func(rows *frame.Frame, at []int) { use(rows, at[0]) })
		},
	}, nil
}

// checkBranches finds a mistake in words that were not chosen, which would otherwise wait for the day that they are.
func (a *Answer) checkBranches(ctx context.Context, x *executor.Executor) []domain.Warning {
	for _, p := range a.passages {
		if !p.template.HasCondition() {
			continue
		}
		if err := p.template.Check(Lookup(ctx, x)); err != nil {
			return []domain.Warning{{Code: WarnBrokenBranch, Message: fmt.Sprintf("With other results, this answer could not be given: %v.", err)}}
		}
	}
	return nil
}
