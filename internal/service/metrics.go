package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/refusal"
	"quern/internal/store"
)

// QueryMetrics runs a query of a source's compiled metrics, as a run of one step, and gives its table. A run that fails
// is a *fault.Error. A caller who may see only what was saved can use no field but the declared dimensions.
func (s *Service) QueryMetrics(ctx context.Context, caller Caller, sourceName string, query domain.Query, wanted TableRequest) (PollResult, error) {
	submission, err := s.prepareQuery(ctx, caller, sourceName, query, false)
	if err != nil {
		return PollResult{}, err
	}
	submission.Poll = &store.Poll{Analysis: address("sources", sourceName, "metrics")}
	result, err := s.poll(ctx, caller, submission, Poll{Table: wanted})
	result.Table.Name = "metrics"
	return result, err
}

func (s *Service) prepareQuery(ctx context.Context, caller Caller, sourceName string, query domain.Query, chart bool) (store.Submission, error) {
	if err := cmp.Or(Require(caller, Viewer), checkFields(caller, query)); err != nil {
		return store.Submission{}, err
	}
	plan, err := domain.Normalize(domain.Plan{Steps: []domain.PlanStep{{Name: "metrics", Kind: domain.KindMetrics, Query: &query}}})
	if err != nil {
		return store.Submission{}, invalid(`The query needs "metrics", a list of names.`)
	}
	return s.prepare(ctx, caller, store.Request{Plan: &plan, Source: sourceName, Chart: &chart}, "", origin{})
}

// checkFields keeps a caller who may see only what was saved to the declared dimensions.
func checkFields(caller Caller, query domain.Query) error {
	fields := domain.FieldsOf(query)
	column := slices.IndexFunc(fields, func(field string) bool { return strings.Contains(field, ".") })
	if column < 0 || seesData(caller) {
		return nil
	}
	return refusal.New(refusal.Forbidden, "You may group and filter by declared dimensions and periods only, and %.80q is a table's column.", fields[column])
}

// MetricDependents lists what uses a compiled metric, itself or through a formula.
func (s *Service) MetricDependents(ctx context.Context, caller Caller, sourceName, name string) (Dependents, error) {
	return s.definitionDependents(ctx, caller, sourceName, "metric", name, func(name string) domain.Query { return domain.Query{Metrics: []string{name}} })
}

// DimensionDependents lists what groups or filters by a dimension.
func (s *Service) DimensionDependents(ctx context.Context, caller Caller, sourceName, name string) (Dependents, error) {
	return s.definitionDependents(ctx, caller, sourceName, "dimension", name, func(name string) domain.Query { return domain.Query{By: []string{name}} })
}

// definitionDependents finds the definition as the first that a query for the name uses.
func (s *Service) definitionDependents(
	ctx context.Context, caller Caller, sourceName, kind, name string, queryFor func(name string) domain.Query,
) (Dependents, error) {
	source, err := s.source(ctx, caller, Analyst, sourceName)
	if err != nil {
		return Dependents{}, err
	}
	knowledge := domain.Knowledge(source.Knowledge)
	own := metrics.Uses(knowledge, queryFor(name))
	if len(own.Metrics)+len(own.Dimensions) == 0 {
		return Dependents{}, refusal.New(refusal.NotFound, "Source %q has no compiled %s %q.", sourceName, kind, name)
	}
	uses := func(query domain.Query) bool {
		used := metrics.Uses(knowledge, query)
		if len(own.Metrics) > 0 {
			return slices.Contains(used.Metrics, own.Metrics[0])
		}
		return slices.Contains(used.Dimensions, own.Dimensions[0])
	}
	// No conversation is listed: its answers keep their own copies of the definitions.
	found, err := s.dependents(ctx, caller, foundation{codeTexts: []string{}, bears: func(plan domain.Plan, fallback string) bool {
		return slices.ContainsFunc(queriesOn(plan, fallback, sourceName), uses)
	}})
	for _, metric := range knowledge.Metrics {
		if !strings.EqualFold(metric.Name, name) && uses(domain.Query{Metrics: []string{metric.Name}}) {
			found.Metrics = append(found.Metrics, metric.Name)
		}
	}
	return found, err
}

// queriesOn lists a plan's metric queries on one source. fallback is the source of the steps that name none.
func queriesOn(plan domain.Plan, fallback, sourceName string) (queries []domain.Query) {
	for _, step := range plan.Steps {
		if step.Query != nil && (step.Source == sourceName || step.Source == "" && fallback == sourceName) {
			queries = append(queries, *step.Query)
		}
	}
	return queries
}

// queriesReading gives a test of whether a metric query reads one of a source's tables.
func (s *Service) queriesReading(ctx context.Context, caller Caller, source store.Source, tables []string) (func(domain.Query) bool, error) {
	knowledge := domain.Knowledge(source.Knowledge)
	if compiledPart(knowledge) == nil {
		return func(domain.Query) bool { return false }, nil
	}
	b, release, err := s.openBench(s.budgeted(ctx, caller), caller, source, knowledge)
	defer release()
	return func(query domain.Query) bool {
		return slices.ContainsFunc(b.model.Tables(query), func(table string) bool { return slices.Contains(tables, table) })
	}, err
}

// checkQuery refuses to save a query that names a metric, a dimension or a parameter that no rerun would find.
func checkQuery(step domain.PlanStep, source store.Source, isDeclared func(parameter string) bool) error {
	if unknown := metrics.Unknown(domain.Knowledge(source.Knowledge), *step.Query); len(unknown) > 0 {
		return invalid("Step %q uses %s, which source %q does not define.", step.Name, unknown[0], source.Name)
	}
	for _, name := range domain.QueryParameters(*step.Query) {
		if !isDeclared(name) {
			return invalid("Step %q uses :%s, which is not among the parameters. Declare it, or take it out of the query.", step.Name, name)
		}
	}
	return nil
}
