package service

import (
	"context"

	"quern/internal/direct"
	"quern/internal/domain"
	"quern/internal/runtimes"
	"quern/internal/store"
)

// Completions suggests how to go on with a question about a source.
func (s *Service) Completions(ctx context.Context, caller Caller, sourceName, typed string) (direct.Completions, error) {
	source, err := s.source(ctx, caller, Analyst, sourceName)
	if err != nil {
		return direct.Completions{}, err
	}
	db, release, err := s.sources.Acquire(ctx, source)
	defer release()
	if err != nil {
		return direct.Completions{}, err
	}
	asked := direct.Source{
		Name: source.Name, DB: db, Role: caller.DatabaseRole, Private: source.Private, Knowledge: domain.Knowledge(source.Knowledge),
		QueryTimeout: runtimes.PlannerLimits(caller.Limits).QueryTimeout,
	}
	return direct.Complete(s.budgeted(ctx, caller), asked, typed, seesData(caller))
}

// passesSpentTokens reports whether the tenant's tokens are spent, and the request is a question that needs none. On any
// failure it says no, and the quota then decides as usual.
func (s *Service) passesSpentTokens(ctx context.Context, caller Caller, request store.Request) bool {
	quota := caller.Limits.TokensPerMonth
	if quota == nil || request.Plan != nil || request.UseModel || request.Source == "" || len(request.Attachments) > 0 {
		return false
	}
	if used, err := s.store.TokensThisMonth(ctx, caller.TenantID); err != nil || used < *quota {
		return false
	}
	found, err := s.Completions(ctx, caller, request.Source, request.Question)
	return err == nil && found.WithoutModel
}
