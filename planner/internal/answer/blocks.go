package answer

import (
	"cmp"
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

const excerptRows = 20

// ErrInBlock is in the chain of a failure that one of the plan's blocks caused.
var ErrInBlock = errors.New("a block cannot be shown")

func blockFailure(index int, err error) error {
	failure := fault.From(err, fault.PlanFailure)
	return errors.Join(fault.New(failure.Class, `item %d of "show": %s`, index+1, failure.Message), ErrInBlock)
}

func (d Draft) wantedBlocks() []domain.PlanBlock {
	show := slices.Clone(d.Plan.Show)
	if d.Chart != nil && !*d.Chart {
		return slices.DeleteFunc(show, domain.IsChart)
	}
	return show
}

// findShownSteps also writes each block's step into the plan, so that a rerun shows the same table.
func (a *Answer) findShownSteps(x *executor.Executor, cited []*domain.Step) error {
	a.shown = make([]*domain.Step, len(a.Plan.Show))
	for i, block := range a.Plan.Show {
		if block.Kind == domain.BlockText {
			continue
		}
		name := block.Step
		if likeliest := cmp.Or(likeliestTable(x, cited), executor.Last(x.Steps(), executor.HasTable)); name == "" && likeliest != nil {
			name = likeliest.Name
		}
		step, err := x.TableNamed(name)
		if err != nil {
			return blockFailure(i, fmt.Errorf("step %.80q: %w", name, err))
		}
		a.shown[i], a.Plan.Show[i].Step = step, step.Name
	}
	return nil
}

// builder gives a block its data. Text blocks need none: they are passages.
type builder func(a *Answer, ctx context.Context, x *executor.Executor, index int) error

var builders = map[string]builder{
	domain.BlockTiles: (*Answer).buildTiles,
	domain.BlockChart: (*Answer).buildChart,
	domain.BlockTable: (*Answer).buildTable,
}

func (a *Answer) buildBlocks(ctx context.Context, x *executor.Executor) error {
	a.Blocks = make([]domain.Block, len(a.Plan.Show))
	for _, p := range a.passages[1:] {
		a.Blocks[p.block] = domain.Block{Kind: domain.BlockText, Text: p.Text, Figures: p.Figures, Claims: p.Claims}
	}
	for i, wanted := range a.Plan.Show {
		if wanted.Kind == domain.BlockText {
			continue
		}
		a.Blocks[i] = domain.Block{Kind: wanted.Kind, Title: wanted.Title, StepID: a.shown[i].ID}
		if err := builders[wanted.Kind](a, ctx, x, i); err != nil {
			return blockFailure(i, err)
		}
	}
	return nil
}

// buildTiles takes an empty table for a result, not a mistake: unlike a text, a tile has no condition to guard it.
func (a *Answer) buildTiles(ctx context.Context, x *executor.Executor, index int) error {
	block := &a.Blocks[index]
	table, err := tableOf(ctx, x, a.shown[index])
	if err != nil {
		return err
	}
	if table.Rows == 0 {
		block.Note = "The table has no rows, so there are no figures to show."
		return nil
	}
	for _, wanted := range a.Plan.Show[index].Tiles {
		tile, err := figure.Tile(wanted, table, a.Locale)
		if err != nil {
			return err
		}
		block.Tiles = append(block.Tiles, tile)
	}
	return nil
}

func (a *Answer) buildTable(ctx context.Context, x *executor.Executor, index int) error {
	block, step := &a.Blocks[index], a.shown[index]
	table, err := tableOf(ctx, x, step)
	if err != nil {
		return err
	}
	if block.Formats, err = figure.Formats(a.Plan.Show[index].Formats, table); err != nil {
		return err
	}
	rows := make([]int, min(table.Rows, excerptRows))
	for row := range rows {
		rows[row] = row
	}
	return x.WithRows(ctx, step, 0, rows, func(first *frame.Frame, _ []int) {
		block.Excerpt = figure.Excerpt(first, len(rows), block.Formats, a.Locale)
		block.Excerpt.RowCount = table.Rows
	})
}

// buildChart makes the first chart block the answer's own chart, if the plan has none.
func (a *Answer) buildChart(ctx context.Context, x *executor.Executor, index int) error {
	block, step := &a.Blocks[index], a.shown[index]
	chart, err := a.draw(ctx, x, step, a.Plan.Show[index].ChartHint, fmt.Sprintf(`Item %d of "show"`, index+1))
	block.Title, block.Chart, block.Note = "", chart.Spec, chart.Note // The spec holds the title.
	if a.Charted == nil {
		a.Chart, a.Charted = chart, step
	}
	return err
}

// captions are the words of a plan that are no template: its titles, and its tiles' labels.
func captions(plan domain.Plan) (all []string) {
	if plan.Chart != nil {
		all = append(all, plan.Chart.Title)
	}
	for _, block := range plan.Show {
		all = append(all, block.Title)
		for _, tile := range block.Tiles {
			all = append(all, tile.Label)
		}
	}
	return all
}
