package answer

import (
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/executor"
)

// isApproved reports whether the steps are exactly those of a verified pair, on the source whose knowledge holds it.
func isApproved(x *executor.Executor, steps []*domain.Step) bool {
	readRemovedSource := func(step *domain.Step) bool { return executor.ReadsSource(step) && x.SourceOf(step) == nil }
	if slices.ContainsFunc(steps, readRemovedSource) {
		return false
	}
	same := func(want domain.PlanStep, got *domain.Step) bool {
		// A name matters only where code can read the table by it.
		return (len(steps) == 1 || want.Name == got.Name) && sameCode(want, domain.Planned(*got))
	}
	for _, source := range x.Config().Sources {
		for _, pair := range source.Knowledge.Verified {
			plan, err := domain.VerifiedPlan(pair, source.Name)
			if err == nil && slices.EqualFunc(plan.Steps, steps, same) {
				return true
			}
		}
	}
	return false
}

func sameCode(a, b domain.PlanStep) bool {
	trim := func(code string) string { return strings.TrimRight(strings.TrimSpace(code), "; \t\r\n") }
	return a.Kind == b.Kind && a.Source == b.Source && trim(domain.Text(a)) == trim(domain.Text(b)) &&
		slices.Equal(slices.Sorted(slices.Values(a.Inputs)), slices.Sorted(slices.Values(b.Inputs)))
}
