package strategy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/briefing"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/llm"
	"quern/planner/internal/method"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
	"quern/planner/internal/reply"
)

const (
	// endOfBlock stops a reply after its code. What a small model adds there is slow, and its second thoughts are worse.
	endOfBlock     = "\n```\n"
	sampleCost     = 200 // of the view of a step that ran
	failureCost    = 600
	maxRespellings = 3
)

// guide leads a model that writes code alone: a choice among metrics, a query, or the rows for a statistic. It keeps its
// accounts of turns and repairs in a dialogue, which takes over if the model replies with a plan after all.
type guide struct {
	d       *dialogue
	x       *executor.Executor
	source  string
	unasked *model.Reply // code that came in place of a choice, and stands for the next reply
}

// errand is one step whose code the model is to write.
type errand struct {
	task string // follows the question
	step domain.PlanStep
	// finish makes the result of the step once it has run. An objection has the model write the step again.
	finish func(context.Context, *domain.Step) (Result, error)
}

// objection is why code that ran will not do. It quotes no stored value.
type objection string

func (o objection) Error() string { return string(o) }

func lead(ctx context.Context, d *dialogue) (Result, error) {
	g := &guide{d: d, x: d.x, source: d.brief.Prompt.Sources[0].Name}
	if task, finish := g.statistic(); finish != nil {
		result, err := g.pursue(ctx, errand{task: task, step: g.query("Fetch the rows"), finish: finish})
		if !hasClass(err, fault.SandboxUnavailable) {
			return result, err
		}
		d.rounds = nil
	}
	if result, err := g.byMetrics(ctx); result.Answer != nil || err != nil {
		return result, err
	}
	return g.pursue(ctx, errand{task: d.brief.Prompt.QueryTask(), step: g.query(answering), finish: g.wordTable})
}

const answering = "Answer the question"

func (g *guide) query(purpose string) domain.PlanStep {
	return domain.PlanStep{Name: method.RowsStep, Kind: domain.KindSQL, Source: g.source, Purpose: purpose}
}

// pursue asks for an errand's code until it will do. It gives up early on a model that fails twice in the same way, as
// such a model only copies itself.
func (g *guide) pursue(ctx context.Context, e errand) (Result, error) {
	d := g.d
	for last := (reaction{}); ; {
		said, err := g.ask(ctx, e, last.cause != "")
		if err != nil {
			return Result{}, err
		}
		if said.Declines && g.doubtsDecline() {
			continue
		}
		if said.Problem == "" && !said.Fenced {
			d.rounds = nil
			return d.converse(ctx, &said)
		}
		if last, err = g.react(ctx, e, said); err != nil {
			return Result{}, err
		}
		switch {
		case last.result != nil:
			return *last.result, nil
		case slices.Contains(d.causes, last.cause):
			return Result{}, fault.New(fault.PlanFailure, "the model failed twice in the same way: %s", last.cause)
		case last.cause != "":
			if err := d.spendRepair(last.cause); err != nil {
				return Result{}, err
			}
		}
		last.told.say("Reply with the corrected code in a ```" + e.step.Kind + " block.")
		d.rounds = append(d.rounds, prompt.Round{Reply: said.Text, Feedback: strings.Join(last.told.parts, "\n")})
	}
}

// doubtsDecline gives one more turn to a model that has overlooked the columns that the question names.
func (g *guide) doubtsDecline() bool {
	columns := g.d.brief.ColumnsNamed()
	if len(columns) == 0 || !g.d.take(retractDecline) {
		return false
	}
	told := "Look at " + clip.Line(strings.Join(columns, ", "), failureCost) + ". If these hold the answer, reply with the query."
	g.d.rounds = append(g.d.rounds, prompt.Round{Reply: prompt.CannotAnswer, Feedback: told})
	return true
}

func (g *guide) ask(ctx context.Context, e errand, repair bool) (model.Reply, error) {
	if said := g.unasked; said != nil {
		g.unasked = nil
		return *said, nil
	}
	return g.d.complete(ctx, call{
		messages: func() ([]llm.Message, error) { return g.d.brief.Prompt.PlainMessages(e.task, g.d.rounds) },
		stop:     endOfBlock,
		read:     func(got llm.Reply) model.Reply { return model.ReadCode(got, e.step) },
		activity: reply.CodeActivity,
		repair:   repair,
	})
}

// react runs a reply's step. An error ends the run.
func (g *guide) react(ctx context.Context, e errand, said model.Reply) (next reaction, err error) {
	if said.Problem != "" {
		return objectTo(said.Problem), nil
	}
	step, err := g.runRespelling(ctx, said.Plan.Steps[0])
	if failure, classified := errors.AsType[*fault.Error](err); classified && failure.Class.Repairable() {
		next.cause = fmt.Sprintf("step %s: %v", step.Name, failure)
		next.told.say(strings.TrimSpace(briefing.View(g.x, step, failureCost) + "\n" + g.x.Advice(ctx, step)))
		return next, nil
	}
	switch {
	case err != nil:
		return next, err
	case !executor.HasTable(step):
		return objectTo("the code assigns nothing to `result`"), nil
	case len(g.d.doubts(ctx, []*domain.Step{step})) > 0:
		next.told.say(briefing.View(g.x, step, sampleCost), "That is probably wrong, as the warning says.")
		return next, nil
	}
	result, err := e.finish(ctx, step)
	if why, objected := errors.AsType[objection](err); objected {
		return objectTo(string(why)), nil
	}
	return reaction{result: &result}, err
}

func objectTo(cause string) (next reaction) {
	next.cause = cause
	next.told.say("That will not do: " + cause + ".")
	return next
}

// runRespelling corrects a column's name itself where the database says which one was meant, as the model seldom does.
func (g *guide) runRespelling(ctx context.Context, planned domain.PlanStep) (last *domain.Step, err error) {
	for respellings := 0; ; respellings++ {
		ran, err := g.d.runSteps(ctx, []domain.PlanStep{planned})
		if len(ran) == 0 {
			return nil, err
		}
		if !hasClass(err, fault.SQLError) || respellings == maxRespellings {
			return ran[0], err
		}
		if planned.Code = executor.Respelt(ran[0]); planned.Code == "" {
			return ran[0], err
		}
	}
}
