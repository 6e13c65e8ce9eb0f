package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"quern/chartspec"
	"quern/fault"
	"quern/frame"
	"quern/internal/charting"
	"quern/internal/domain"
	"quern/planner/internal/executor"
)

// wantsOwnChart reports whether the answer gets a chart that is none of its blocks.
func (d Draft) wantsOwnChart() bool {
	if d.Plan.Chart != nil {
		return d.Chart == nil || *d.Chart
	}
	return d.Chart != nil && *d.Chart && !slices.ContainsFunc(d.Plan.Show, domain.IsChart)
}

// likeliestTable is this run's last table, or else the last that the answer cites. It may be nil.
func likeliestTable(x *executor.Executor, cited []*domain.Step) *domain.Step {
	return cmp.Or(executor.Last(x.Own(), executor.HasTable), executor.Last(cited, executor.HasTable))
}

// stepToChart is the hinted step, or else the likeliest. Any other table of an earlier run is charted only on a hint.
// It is nil if there is none, or if no chart is wanted.
func stepToChart(x *executor.Executor, draft Draft, cited []*domain.Step) *domain.Step {
	if !draft.wantsOwnChart() {
		return nil
	}
	if draft.Plan.Chart == nil {
		return likeliestTable(x, cited)
	}
	if hinted := x.Named(draft.Plan.Chart.Step); hinted != nil && executor.HasTable(hinted) {
		return hinted
	}
	return cmp.Or(likeliestTable(x, cited), executor.Last(x.Steps(), executor.HasTable))
}

func (a *Answer) drawOwnChart(ctx context.Context, x *executor.Executor, draft Draft) (err error) {
	if !draft.wantsOwnChart() {
		return nil
	}
	if a.Charted == nil {
		a.Chart.Note = "There is no table to chart."
		return nil
	}
	var hint domain.ChartHint
	if draft.Plan.Chart != nil {
		hint = *draft.Plan.Chart
	}
	const subject = `The "chart"`
	if hint.Step != "" && x.Named(hint.Step) != a.Charted && len(x.TableNames()) > 1 {
		a.Objections = append(a.Objections, fmt.Sprintf("%s: no table is named %.80q, so it shows %s.", subject, hint.Step, a.Charted.Name))
	}
	hint.Step = a.Charted.Name
	a.Plan.Chart = &hint
	a.Chart, err = a.draw(ctx, x, a.Charted, hint, subject)
	return err
}

// draw notes what stood in the hint's way. subject names the hint for its author.
func (a *Answer) draw(ctx context.Context, x *executor.Executor, step *domain.Step, hint domain.ChartHint, subject string) (chart chartspec.Chart, err error) {
	if executor.Truncated(step) {
		return chart, executor.RowLimit(step)
	}
	hint = charting.WithMetricFormat(hint, step)
	err = x.WithTable(ctx, step, func(table *frame.Frame) {
		var failed error
		if chart, failed = charting.Draw(table, hint, a.Locale.String()); failed != nil { // The answer is worth having without its chart.
			chart = chartspec.Chart{Note: fault.From(failed, fault.CodeError).Message}
		}
	})
	objection := chart.Objection
	if x.Hidden(step) {
		objection = chart.PrivateObjection
	}
	if objection != "" {
		a.Objections = append(a.Objections, subject+": "+objection)
	}
	return chart, err
}
