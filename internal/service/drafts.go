package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
)

const previewPeriods = 12

// Draft is one metric or dimension that has not been saved.
type Draft struct {
	Metric    *domain.Metric    `json:"metric"`
	Dimension *domain.Dimension `json:"dimension"`
	// Knowledge is what the draft is set in, in place of any definition of its name. By default it is the source's.
	Knowledge *domain.Knowledge `json:"knowledge"`
	// Query is what to show. By default that is a metric's latest months, or a dimension's commonest values.
	Query *domain.Query `json:"query"`
	// CheckOnly reads no rows, and so spends none of the tenant's requests.
	CheckOnly bool `json:"check_only"`
}

// DraftPreview says whether a Draft is sound, and what it gives.
type DraftPreview struct {
	Problem string      `json:"problem"` // empty if there is none
	SQL     string      `json:"sql"`
	Table   *frame.Page `json:"table"`
	// Dimensions are those that a metric can be grouped by.
	Dimensions []string `json:"dimensions"`
}

// PreviewDefinition tries a draft on a source, and saves nothing. What is wrong with the draft is part of the reply.
func (s *Service) PreviewDefinition(ctx context.Context, caller Caller, sourceName string, draft Draft) (DraftPreview, error) {
	source, err := s.source(ctx, caller, Admin, sourceName)
	if err != nil {
		return DraftPreview{}, err
	}
	if (draft.Metric == nil) == (draft.Dimension == nil) {
		return DraftPreview{}, invalid(`Give either a "metric" or a "dimension".`)
	}
	knowledge := draft.setIn(*cmp.Or(draft.Knowledge, (*domain.Knowledge)(&source.Knowledge)))
	if err := cmp.Or(knowledge.Validate(), draft.checkCompiled()); err != nil {
		return DraftPreview{Problem: err.Error(), Dimensions: []string{}}, nil
	}
	ctx = s.budgeted(ctx, caller)
	b, release, err := s.openBench(ctx, caller, source, knowledge)
	defer release()
	if err != nil {
		return DraftPreview{}, err
	}
	preview, values, err := b.check(ctx, draft)
	if err != nil || preview.Problem != "" || draft.CheckOnly {
		return preview, err
	}
	if err := s.spendRequest(ctx, caller); err != nil {
		return DraftPreview{}, err
	}
	result, err := b.query(ctx, preview.SQL, values)
	switch {
	case isOfTheQuery(err):
		preview.Problem = fault.From(err, fault.SQLError).Message
	case err != nil:
		return DraftPreview{}, err
	default:
		preview.Table = new(result.Head(benchRows))
	}
	return preview, nil
}

func (d Draft) setIn(k domain.Knowledge) domain.Knowledge {
	if d.Metric != nil {
		others := slices.DeleteFunc(slices.Clone(k.Metrics), func(m domain.Metric) bool { return strings.EqualFold(m.Name, d.Metric.Name) })
		k.Metrics = append(others, *d.Metric)
		return k
	}
	others := slices.DeleteFunc(slices.Clone(k.Dimensions), func(o domain.Dimension) bool { return strings.EqualFold(o.Name, d.Dimension.Name) })
	k.Dimensions = append(others, *d.Dimension)
	return k
}

func (d Draft) checkCompiled() error {
	if d.Metric != nil && !domain.IsCompiled(*d.Metric) {
		return fmt.Errorf("metric %q: it needs a table or a formula; with neither, it is only advice to the model", d.Metric.Name)
	}
	return nil
}

// check gives a preview that lacks only its table, and the values that its SQL needs.
func (b bench) check(ctx context.Context, draft Draft) (preview DraftPreview, values domain.Values, err error) {
	preview.Dimensions = []string{}
	trial, statement, problem := b.compile(draft)
	if problem != nil {
		preview.Problem = fault.From(problem, fault.SQLError).Message
		return preview, nil, nil
	}
	if draft.Metric != nil {
		for _, dimension := range b.model.DimensionsOf(draft.Metric.Name) {
			preview.Dimensions = append(preview.Dimensions, dimension.Name)
		}
	}
	preview.SQL = statement.SQL
	preview.Problem, err = b.try(ctx, trial)
	return preview, statement.Values, err
}

func (b bench) compile(draft Draft) (trial metrics.Trial, statement metrics.Statement, err error) {
	query := draft.Query
	if draft.Metric == nil {
		trial, err = b.model.DimensionTrial(*draft.Dimension)
	} else {
		trial, err = b.model.MetricTrial(draft.Metric.Name, b.calendar)
		query = cmp.Or(query, b.usualQuery(draft.Metric.Name))
	}
	switch {
	case err != nil:
	case query == nil:
		statement.SQL, err = b.model.CommonValues(*draft.Dimension, benchRows)
	default:
		statement, err = b.model.Compile(*query, metrics.Options{Calendar: b.calendar})
	}
	return trial, statement, err
}

func (b bench) usualQuery(metric string) *domain.Query {
	if !b.model.HasTime(metric) {
		return &domain.Query{Metrics: []string{metric}}
	}
	return &domain.Query{Metrics: []string{metric}, By: []string{"month"}, Order: []string{"-month"}, Limit: previewPeriods}
}
