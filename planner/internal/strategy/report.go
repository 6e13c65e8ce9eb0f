package strategy

import (
	"slices"

	"quern/internal/causes"
	"quern/internal/domain"
	"quern/planner/internal/executor"
)

func findsCauses(step domain.PlanStep) bool {
	return step.Kind == domain.KindExplain && step.Query != nil && step.Query.View == ""
}

// withReport completes a caller's plan whose answer asks for the report on its last explain step.
func withReport(plan domain.Plan) domain.Plan {
	for _, step := range slices.Backward(plan.Steps) {
		if findsCauses(step) && causes.AsksForReport(plan) {
			return causes.Complete(plan, step)
		}
	}
	return plan
}

// reportFor gives a model's draft the report's words and blocks if it asks for them, and the blocks alone if it has just
// explained a change and chose nothing to show. The steps of the plan that it returns are yet to run.
func reportFor(x *executor.Executor, draft domain.Plan) domain.Plan {
	explained := func(step *domain.Step) bool { return executor.Succeeded(step) && findsCauses(domain.Planned(*step)) }
	var step *domain.Step
	switch {
	case causes.AsksForReport(draft):
		step = executor.Last(x.Steps(), explained)
	case draft.Chart == nil && len(draft.Show) == 0:
		step = executor.Last(x.Own(), explained)
	}
	if step == nil {
		return draft
	}
	return causes.Complete(draft, domain.Planned(*step))
}
