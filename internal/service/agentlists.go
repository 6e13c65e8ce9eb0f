package service

import (
	"context"
	"slices"

	"quern/chartspec"
	"quern/internal/domain"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

const (
	agentPage       = 50
	descriptionRoom = 32_000
)

// AgentGuide is what Quern's own model is taught of plans, for an agent to learn too.
type AgentGuide struct {
	Queries, Charts string
	Libraries       []string
}

// Guide is the same for every caller.
func Guide() AgentGuide {
	return AgentGuide{Queries: planner.QueryGuide, Charts: chartspec.Guide(), Libraries: pyexec.Analysis.Libraries().Python}
}

// SourceEntry is a source in an agent's list.
type SourceEntry struct {
	Name        string `json:"name"`
	Engine      string `json:"engine"`
	Description string `json:"description,omitempty"`
	Private     bool   `json:"private"`
	HasMetrics  bool   `json:"has_metrics"`
}

// AgentSources lists the tenant's sources by name, without their addresses.
func (s *Service) AgentSources(ctx context.Context, caller Caller, cursor string) (List[SourceEntry], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[SourceEntry]{}, err
	}
	page, err := s.store.Sources(ctx, caller.TenantID, Paging{Cursor: cursor, Limit: agentPage})
	return store.MapList(page, entryOf), err
}

func entryOf(source store.Source) SourceEntry {
	return SourceEntry{
		Name: source.Name, Engine: source.Engine, Description: clipped(source.Knowledge.Description, lineBytes), Private: source.Private,
		HasMetrics: slices.ContainsFunc(source.Knowledge.Metrics, domain.IsCompiled),
	}
}

// SourceBrief is all that an agent needs to write plans for a source.
type SourceBrief struct {
	Source SourceEntry `json:"source"`
	Brief  string      `json:"brief"`
}

// AgentSource describes what the caller's database role may read. In a large source, the topic decides what is shown.
func (s *Service) AgentSource(ctx context.Context, caller Caller, name, topic string) (SourceBrief, error) {
	source, err := s.source(ctx, caller, Viewer, name)
	if err != nil {
		return SourceBrief{}, err
	}
	db, release, err := s.sources.Acquire(ctx, source)
	defer release()
	if err != nil {
		return SourceBrief{}, err
	}
	brief, err := planner.Describe(s.budgeted(ctx, caller), planner.Source{
		ID: source.ID, Name: source.Name, DB: db, Role: caller.DatabaseRole, Private: source.Private || !seesData(caller),
		Knowledge: domain.Knowledge(source.Knowledge),
	}, clipped(topic, lineBytes), descriptionRoom)
	return SourceBrief{Source: entryOf(source), Brief: brief}, err
}

// AnalysisEntry is a saved analysis in an agent's list.
type AnalysisEntry struct {
	Name       string           `json:"name"`
	Title      string           `json:"title,omitempty"`
	Question   string           `json:"question,omitempty"`
	Source     string           `json:"source,omitempty"`
	Parameters []ParameterEntry `json:"parameters,omitempty"`
}

// ParameterEntry has its Default as JSON, unless that may be a private source's value.
type ParameterEntry struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Default  string `json:"default,omitempty"`
}

// AgentAnalyses lists the tenant's saved analyses by name, without their plans.
func (s *Service) AgentAnalyses(ctx context.Context, caller Caller, cursor string) (List[AnalysisEntry], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[AnalysisEntry]{}, err
	}
	directory, err := s.sources.All(ctx, caller.TenantID)
	if err != nil {
		return List[AnalysisEntry]{}, err
	}
	page, err := s.store.Analyses(ctx, caller.TenantID, Paging{Cursor: cursor, Limit: agentPage})
	return store.MapList(page, func(analysis store.Analysis) AnalysisEntry {
		saved := analysis.Definition
		private := slices.ContainsFunc(sourcesRead(saved.Plan, saved.Source), func(name string) bool {
			source, standing := directory.Resolve(originOf(analysis).ref(name))
			return standing != sources.Present || source.Private
		})
		entry := AnalysisEntry{Name: analysis.Name, Title: saved.Title, Question: clipped(saved.Question, lineBytes), Source: saved.Source}
		for _, parameter := range saved.Parameters {
			listed := ParameterEntry{Name: parameter.Name, Type: parameter.Type, Required: parameter.Default == nil}
			if !private {
				listed.Default = clipped(string(parameter.Default), nameBytes)
			}
			entry.Parameters = append(entry.Parameters, listed)
		}
		return entry
	}), err
}
