// Package strategy holds the ways of getting from a request to an answer: Follow a plan, Converse with a model, Vote
// among several conversations, or Reword a plan. Each drives an executor, and ends by composing an answer.
package strategy

import (
	"context"
	"errors"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/model"
)

// Result is an answer, or else a question back to the analyst.
type Result struct {
	Answer       *answer.Answer
	Clarify      string
	Alternatives []domain.Alternative
}

// Inquiry is what the strategies that ask a model need, beside an executor.
type Inquiry struct {
	Model    model.Model
	Briefing *briefing.Briefing
	Chart    *bool                   // true charts even with no hint, and false never does
	OnTurn   func(domain.Turn) error // once the model has replied; an error stops the run
	OnNotice func(text string)       // told what the model is writing; may be nil
}

// Follow runs a normalized plan as it stands, with no model and no repair.
func Follow(ctx context.Context, x *executor.Executor, plan domain.Plan, writtenFor domain.WrittenFor, chart *bool) (Result, error) {
	return follow(ctx, x, plan, func(plan domain.Plan) answer.Draft {
		return answer.Draft{Plan: plan, Steps: x.Own(), Chart: chart, WrittenFor: writtenFor}
	})
}

// FollowModel is Follow for a plan that a model outside Quern wrote, whose words are checked too.
func FollowModel(ctx context.Context, x *executor.Executor, plan domain.Plan, chart *bool) (Result, error) {
	return follow(ctx, x, plan, func(reported domain.Plan) answer.Draft {
		draft := modelsDraft(x, reported, x.Own(), chart, nil)
		draft.Grounded = reported.Answer != plan.Answer // Quern wrote the report.
		return draft
	})
}

func follow(ctx context.Context, x *executor.Executor, plan domain.Plan, draftOf func(domain.Plan) answer.Draft) (Result, error) {
	plan = withReport(plan)
	if err := x.Run(ctx, plan.Steps...); err != nil {
		return Result{}, err
	}
	if domain.AsksBack(plan) {
		return Result{Clarify: plan.Clarify}, nil
	}
	composed, err := answer.Compose(ctx, x, draftOf(plan))
	return Result{Answer: composed}, err
}

// modelsDraft is a draft whose words are checked against the results, the conversation's questions and the files read.
func modelsDraft(x *executor.Executor, plan domain.Plan, steps []*domain.Step, chart *bool, filesRead []string) answer.Draft {
	draft := answer.Draft{Plan: plan, Steps: steps, Chart: chart, ByModel: true, Shown: append([]string{x.Config().Question}, filesRead...)}
	for _, exchange := range x.Config().History {
		draft.Shown = append(draft.Shown, exchange.Question)
	}
	return draft
}

func hasClass(err error, class fault.Class) bool {
	failure, ok := errors.AsType[*fault.Error](err)
	return ok && failure.Class == class
}
