package planner

import (
	"context"
	"fmt"

	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
)

// QueryGuide teaches a model the keys of a query of metrics.
const QueryGuide = prompt.QueryGuide

// Describe writes a source's dialect, calendar, tables and definitions for a model that will send its own plans, in about
// that many characters. What concerns the topic comes first. Of a private source it gives no stored value.
func Describe(ctx context.Context, source Source, topic string, room int) (string, error) {
	x := executor.New(ctx, executor.Config{Source: source.Name, Sources: []Source{source}})
	defer x.Close()
	return briefing.Portray(ctx, x, x.Source(source.Name), topic, room)
}

// retell applies the rules by which Quern's own model hears of a run. composed is nil unless there is an answer.
func retell(ctx context.Context, x *executor.Executor, outcome Outcome, composed *answer.Answer) *domain.Retelling {
	told := &domain.Retelling{Private: x.Private(), Hidden: map[string]domain.HiddenStep{}}
	var failed *Step
	for _, step := range x.Attempts() {
		if x.Hidden(step) {
			told.Hidden[step.ID] = briefing.Hide(x, step)
		}
		if step.Error != nil {
			failed = step
		}
	}
	switch {
	case outcome.Error != nil && failed != nil: // The run's message may quote the step's.
		told.Error = fmt.Sprintf("Step %s: %s", failed.Name, x.ShownError(failed))
		if advice := x.Advice(ctx, failed); advice != "" {
			told.Advice = []string{advice}
		}
	case outcome.Error != nil:
		told.Error = outcome.Error.Message
	case outcome.Status == Succeeded:
		told.Advice, told.Warnings = composed.Objections, composed.PrivateWarnings(x)
	}
	if !told.Private {
		told.Error, told.Warnings = "", nil
	}
	return told
}
