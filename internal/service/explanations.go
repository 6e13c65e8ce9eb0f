package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"quern/internal/causes"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// ExplainChange starts a run that reports where a metric's change lies. It needs no model. conversationID may be empty.
func (s *Service) ExplainChange(ctx context.Context, caller Caller, sourceName string, query domain.Query, conversationID string, how Submitting) (Run, error) {
	source, err := s.source(ctx, caller, Viewer, sourceName)
	if err != nil {
		return Run{}, err
	}
	if err := checkFields(caller, query); err != nil {
		return Run{}, err
	}
	if len(query.Metrics) != 1 || query.During == "" && (query.From == "" || query.Until == "") {
		return Run{}, invalid(`The query needs one metric, and a period: "during", or "from" and "until".`)
	}
	metrics := source.Knowledge.Metrics
	at := slices.IndexFunc(metrics, func(m domain.Metric) bool { return domain.IsCompiled(m) && strings.EqualFold(m.Name, query.Metrics[0]) })
	if at < 0 {
		return Run{}, refusal.New(refusal.NotFound, "Source %q has no compiled metric %.80q.", sourceName, query.Metrics[0])
	}
	question := fmt.Sprintf("Why did %s change (%.40s)?", strings.ReplaceAll(metrics[at].Name, "_", " "), cmp.Or(query.During, "from "+query.From))
	request := store.Request{Plan: new(causes.Report(metrics[at], query)), Source: sourceName, Title: question, Asked: question}
	submission, err := s.prepare(ctx, caller, request, conversationID, origin{})
	if err != nil {
		return Run{}, err
	}
	return viewed(s.submit(ctx, caller, submission, how))
}
