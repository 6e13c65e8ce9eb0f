package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"quern/fault"
	"quern/internal/direct"
	"quern/planner/internal/executor"
	"quern/planner/internal/strategy"
)

const noModelSet = "no model is set: set OPENAI_BASE_URL, OPENAI_API_KEY and QUERN_MODEL"

// solveSparingly is solve, except that a question may first be tried with no model. by is for Outcome.WithoutModel.
func solveSparingly(ctx context.Context, request Request, x *executor.Executor, progress *progress) (result strategy.Result, by string, err error) {
	if source := x.Source(x.DefaultSource()); source != nil && request.mayGoWithoutModel() {
		attempt := &directAttempt{request: &request, x: x, source: x.Direct(source.Name)}
		if result, by, err = attempt.run(ctx); !errors.Is(err, errForTheModel) {
			return result, by, err
		}
	}
	if request.Plan == nil || request.Reword {
		request.hasModel(ctx)
	}
	result, err = solve(ctx, request, x, progress)
	return result, "", err
}

func (r *Request) mayGoWithoutModel() bool {
	return r.TryWithoutModel && r.Plan == nil && len(r.Attachments) == 0 && len(r.Params) == 0 && strings.TrimSpace(r.Question) != ""
}

// hasModel opens the model if need be, which may take minutes.
func (r *Request) hasModel(ctx context.Context) bool {
	if open := r.OpenModel; r.Model == nil && open != nil {
		var err error
		r.OpenModel = nil
		if r.Model, err = open(ctx); err != nil {
			r.ModelUnavailable = fault.From(err, fault.ModelError).Message
		}
	}
	return r.Model != nil
}

// directAttempt answers a question with no model. It asks whether there is one only when one would do better.
type directAttempt struct {
	request *Request
	x       *executor.Executor
	source  direct.Source
}

var errForTheModel = errors.New("the model should answer")

func (d *directAttempt) run(ctx context.Context) (result strategy.Result, by string, err error) {
	if (d.request.Effort == EffortThorough || d.request.Continues) && d.request.hasModel(ctx) {
		return result, "", errForTheModel
	}
	match, err := d.find(ctx)
	if err != nil {
		return result, "", err
	}
	result, err = d.follow(ctx, match)
	if ctx.Err() == nil && modelMayMend(result, err) && d.request.hasModel(ctx) {
		return result, "", errForTheModel
	}
	if err != nil || result.Answer == nil {
		return result, "", err
	}
	if match.Caveat != "" {
		result.Answer.Warnings = append(result.Answer.Warnings, Warning{Code: "NO_MODEL", Message: "There is no model to weigh this. " + match.Caveat})
	}
	return result, match.By, nil
}

func (d *directAttempt) find(ctx context.Context) (direct.Match, error) {
	match, doubt := direct.Find(ctx, d.source, d.request.Question, d.request.History)
	_, isFailure := errors.AsType[*fault.Error](doubt)
	switch {
	case isFailure || ctx.Err() != nil:
		return match, cmp.Or(ctx.Err(), doubt)
	case doubt == nil && match.Caveat == "":
		return match, nil
	case d.request.hasModel(ctx):
		return match, errForTheModel
	case doubt == nil:
		return match, nil
	}
	if ready, found := direct.FindReady(d.request.ReadyPlans, d.request.Question); found {
		return ready, nil
	}
	why := cmp.Or(d.request.ModelUnavailable, noModelSet)
	if help := direct.Help(ctx, d.source); help != "" {
		why = fmt.Sprintf("This question needs a model, as %v.\n\n%s\n\nFor any other question: %s", doubt, help, why)
	}
	return match, fault.New(fault.ModelError, "%s", why)
}

// follow works on a branch, so that a model which takes over starts clean.
func (d *directAttempt) follow(ctx context.Context, match direct.Match) (strategy.Result, error) {
	x, plan := d.x.Branch(), match.Plan
	if err := x.Run(ctx, plan.Steps...); err != nil {
		return strategy.Result{}, err
	}
	plan.Steps = nil
	if step := executor.Last(x.Own(), executor.HasTable); match.Unworded && step != nil {
		plan = direct.WordTable(plan, step.Name, x.ShownColumns(step, step.Result.Columns), step.Result.RowCount)
	}
	return strategy.Follow(ctx, x, plan, match.WrittenFor, d.request.Chart)
}

// modelMayMend reports whether a plan no longer runs, or its words were written for other figures.
func modelMayMend(result strategy.Result, err error) bool {
	if err != nil {
		class := fault.From(err, fault.Interrupted).Class
		return class != fault.SourceUnavailable && class != fault.Interrupted
	}
	return result.Answer != nil && result.Answer.Warns("STALE_WORDING")
}
