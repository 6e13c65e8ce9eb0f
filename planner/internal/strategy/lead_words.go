package strategy

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"quern/chartspec"
	"quern/internal/direct"
	"quern/internal/domain"
	"quern/planner/internal/answer"
)

var namedChart = regexp.MustCompile(`(?i)\b(\w+) (?:chart|plot|graph)\b|\b(histogram|heatmap|waterfall|funnel)\b`)

// askedMark is the kind of chart that a question names, if it does.
func askedMark(question string) string {
	for _, match := range namedChart.FindAllStringSubmatch(question, -1) {
		name := strings.NewReplacer("scatter", "point", "column", "bar").Replace(strings.ToLower(match[1] + match[2]))
		if slices.ContainsFunc(chartspec.Marks(), func(mark chartspec.Term) bool { return mark.Name == name }) {
			return name
		}
	}
	return ""
}

// wordTable words a step's table by code, so the words claim nothing that its cells do not.
func (g *guide) wordTable(ctx context.Context, step *domain.Step) (Result, error) {
	plan := direct.WordTable(domain.Plan{}, step.Name, g.x.ShownColumns(step, step.Result.Columns), step.Result.RowCount)
	if mark := askedMark(g.x.Config().Question); mark != "" {
		plan.Chart = &domain.ChartHint{Step: step.Name, Mark: mark}
	}
	return g.conclude(ctx, answer.Draft{Plan: plan, Steps: []*domain.Step{step}, ByModel: true, Grounded: true})
}

func (g *guide) conclude(ctx context.Context, draft answer.Draft) (Result, error) {
	draft.Chart = g.d.inquiry.Chart
	composed, err := answer.Compose(ctx, g.x, draft)
	return Result{Answer: composed}, err
}
