package answer

import (
	"cmp"
	"context"

	"quern/chartspec"
	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/executor"
)

func (d Draft) wantsChart() bool {
	if d.Chart != nil {
		return *d.Chart
	}
	return d.Hint != nil
}

// stepToChart is the hinted step, or else this run's last table, or else the last that the answer cites. Any other table
// of an earlier run is charted only on a hint. It is nil if there is none, or if no chart is wanted.
func stepToChart(x *executor.Executor, draft Draft, cited []*domain.Step) *domain.Step {
	if !draft.wantsChart() {
		return nil
	}
	likeliest := cmp.Or(executor.Last(x.Own(), executor.HasTable), executor.Last(cited, executor.HasTable))
	if draft.Hint == nil {
		return likeliest
	}
	if hinted := x.Named(draft.Hint.Step); hinted != nil && executor.HasTable(hinted) {
		return hinted
	}
	return cmp.Or(likeliest, executor.Last(x.Steps(), executor.HasTable))
}

func (a *Answer) draw(ctx context.Context, x *executor.Executor, draft Draft) error {
	switch {
	case !draft.wantsChart():
		return nil
	case a.Charted == nil:
		a.Chart.Note = "There is no table to chart."
		return nil
	case executor.Truncated(a.Charted):
		return executor.RowLimit(a.Charted)
	}
	var hint domain.ChartHint
	if draft.Hint != nil {
		hint = *draft.Hint
	}
	hint.Step = a.Charted.Name
	a.Plan.Chart = &hint
	wish := chartspec.Hint{Mark: hint.Mark, X: hint.X, Y: hint.Y, Color: hint.Color, Title: hint.Title}
	return x.WithTable(ctx, a.Charted, func(table *frame.Frame) {
		var err error
		a.Chart, err = chartspec.BuildWith(table, wish, chartspec.Options{Locale: a.Locale.String()})
		if err != nil { // The answer is worth having without its chart.
			a.Chart = chartspec.Chart{Note: fault.From(err, fault.CodeError).Message}
		}
	})
}
