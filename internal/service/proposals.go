package service

import (
	"context"
	"slices"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/metrics"
)

// probingWait bounds the queries that shape a proposal. What they leave unchecked is not proposed.
const probingWait = 30 * time.Second

// Proposal is what could be added to a source's knowledge. Its metrics and dimensions may need its joins and tables.
type Proposal struct {
	Metrics    []domain.Metric    `json:"metrics"`
	Dimensions []domain.Dimension `json:"dimensions"`
	Joins      []domain.Join      `json:"joins"`
	Tables     []domain.TableNote `json:"tables"`
}

// DraftDefinitions proposes metrics and dimensions that run on a source. It calls no model, and saves nothing.
func (s *Service) DraftDefinitions(ctx context.Context, caller Caller, sourceName string) (Proposal, error) {
	source, err := s.source(ctx, caller, Admin, sourceName)
	if err != nil {
		return Proposal{}, err
	}
	if err := s.spendRequest(ctx, caller); err != nil {
		return Proposal{}, err
	}
	ctx, knowledge := s.budgeted(ctx, caller), domain.Knowledge(source.Knowledge)
	b, release, err := s.openBench(ctx, caller, source, knowledge)
	defer release()
	if err != nil {
		return Proposal{}, err
	}
	probing, stop := memory.WithTimeout(ctx, probingWait)
	defer stop()
	drafts := metrics.Propose(knowledge, b.catalog, b.db.Engine(), func(sql string) *frame.Frame {
		result, _ := b.query(probing, sql, nil)
		return result
	})
	knowledge.Metrics, knowledge.Joins = slices.Concat(knowledge.Metrics, drafts.Metrics), slices.Concat(knowledge.Joins, drafts.Joins)
	knowledge.Tables = slices.Concat(knowledge.Tables, drafts.Tables)
	model, _, err := metrics.Open(ctx, b.db, caller.DatabaseRole, knowledge)
	if err != nil {
		return Proposal{}, err
	}

	fails := func(trial metrics.Trial, uncompiled error) bool {
		if uncompiled != nil || err != nil {
			return true
		}
		var problem string
		problem, err = b.try(ctx, trial)
		return problem != ""
	}
	drafts.Metrics = slices.DeleteFunc(drafts.Metrics, func(m domain.Metric) bool { return fails(model.MetricTrial(m.Name, b.calendar)) })
	drafts.Dimensions = slices.DeleteFunc(drafts.Dimensions, func(d domain.Dimension) bool { return fails(model.DimensionTrial(d)) })
	if err != nil {
		return Proposal{}, err
	}
	return Proposal{Metrics: orEmpty(drafts.Metrics), Dimensions: orEmpty(drafts.Dimensions), Joins: orEmpty(drafts.Joins), Tables: orEmpty(drafts.Tables)}, nil
}
