package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"quern/internal/store"
)

// DefaultServicePlan has the limits that fill in whatever a service plan leaves out.
func DefaultServicePlan() ServicePlan { return ServicePlan{Limits: store.DefaultLimits()} }

// ServicePlans lists the service plans by name.
func (s *Service) ServicePlans(ctx context.Context, caller Caller, paging Paging) (List[ServicePlan], error) {
	if err := Require(caller, Operator); err != nil {
		return List[ServicePlan]{}, err
	}
	return s.store.ServicePlans(ctx, paging)
}

// ServicePlan reads one service plan.
func (s *Service) ServicePlan(ctx context.Context, caller Caller, name string) (Versioned[ServicePlan], error) {
	if err := Require(caller, Operator); err != nil {
		return Versioned[ServicePlan]{}, err
	}
	plan, err := s.store.ServicePlan(ctx, name)
	return Versioned[ServicePlan]{Value: plan, Version: versionOf(plan.Limits)}, err
}

// PutServicePlan creates or replaces a service plan. Runs that were already accepted keep their limits.
func (s *Service) PutServicePlan(ctx context.Context, caller Caller, plan ServicePlan, replacing Replacing) (Versioned[ServicePlan], error) {
	if err := cmp.Or(Require(caller, Operator), checkName("service plan", plan.Name)); err != nil {
		return Versioned[ServicePlan]{}, err
	}
	err := s.store.PutServicePlan(ctx, plan, func(current *store.Limits) error {
		version := ""
		if current != nil {
			version = versionOf(current)
		}
		return replacing.check(version, fmt.Sprintf("Service plan %q", plan.Name))
	})
	if err != nil {
		return Versioned[ServicePlan]{}, err
	}
	limits, _ := json.Marshal(plan.Limits) // It has just been stored as JSON.
	s.audit(ctx, caller, change{action: "putServicePlan", target: address("admin", "plans", plan.Name), detail: string(limits)})
	return Versioned[ServicePlan]{Value: plan, Version: versionOf(plan.Limits)}, nil
}

// DeleteServicePlan removes a service plan that no tenant is on.
func (s *Service) DeleteServicePlan(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Operator); err != nil {
		return err
	}
	if err := s.store.DeleteServicePlan(ctx, name); err != nil {
		return err
	}
	s.audit(ctx, caller, change{action: "deleteServicePlan", target: address("admin", "plans", name)})
	return nil
}

// Pressures says how often each limit of a service plan was hit in the last days, 30 by default, and how near work came to it.
func (s *Service) Pressures(ctx context.Context, caller Caller, name string, days int) (List[Pressure], error) {
	if _, err := s.ServicePlan(ctx, caller, name); err != nil {
		return List[Pressure]{}, err
	}
	pressures, err := s.store.Pressures(ctx, name, cmp.Or(days, 30))
	return List[Pressure]{Items: pressures}, err
}
