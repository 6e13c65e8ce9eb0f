package runner

import (
	"context"

	"quern/internal/domain"
	"quern/internal/store"
	"quern/planner"
)

// allowForNoModel prepares a question for the case that no model can be asked. It follows Equip.
func (r *Runner) allowForNoModel(ctx context.Context, run store.Run, request *planner.Request) error {
	if run.Request.TokensSpent {
		request.OpenModel, request.ModelUnavailable = nil, "the team's model tokens for this month are spent (tokens_per_month)."
	}
	if !request.TryWithoutModel || r.runtimes.ModelAvailability(run.Limits.Model).Available {
		return nil
	}
	analyses, err := r.store.AllAnalyses(ctx, run.TenantID)
	for _, analysis := range analyses {
		if saved := analysis.Definition; saved.Ready && saved.Source == request.Source && len(saved.Parameters) == 0 {
			request.ReadyPlans = append(request.ReadyPlans, domain.VerifiedPair{Question: saved.Question, Plan: &saved.Plan})
		}
	}
	return err
}
