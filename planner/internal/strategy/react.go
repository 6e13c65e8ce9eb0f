package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
)

// react acts on one reply. An error ends the run.
func (d *dialogue) react(ctx context.Context, said model.Reply) (reaction, error) {
	var next reaction
	if said.Problem != "" {
		next.cause = said.Problem
		next.told.say("That is not a valid plan: " + said.Problem + ". Reply with one JSON object.")
		return next, nil
	}
	plan := said.Plan
	answers := d.revise(said)
	if d.onlyRepeats(said) {
		return d.demandAnswer(next, `Those steps have run already. Now reply with the "answer" alone, with placeholders for its figures.`), nil
	}

	d.desk.openSkills(said.Requests.Skills, &next.told)
	ran, err := d.runSteps(ctx, slices.Concat(writeSteps(said.Requests.FileOps, &next.told), plan.Steps))
	if err != nil {
		return d.afterFailure(ctx, next, ran, err)
	}
	if domain.AsksBack(plan) {
		return reaction{result: &Result{Clarify: plan.Clarify}}, nil
	}
	doubts := d.doubts(ctx, ran)
	if answers && len(doubts) == 0 {
		return d.tryAnswer(ctx, next, ran)
	}

	d.report(&next.told, ran)
	if err := d.desk.serve(ctx, said.Requests, &next.told); err != nil {
		return next, err
	}
	if len(doubts) > 0 {
		next.free = true
		next.told.say(doubts...)
		next.told.say(`Mend the query under the same name. If it is right as it is, reply with the "answer" alone.`)
	} else {
		next.told.say(`Now give the "answer", with placeholders for its figures, or more steps.`)
	}
	return next, nil
}

// revise takes a reply's words and charts into the draft, and reports whether the reply means that as the answer. One
// that only mends a chart or a block does, if there have been words before.
func (d *dialogue) revise(said model.Reply) (answers bool) {
	plan := said.Plan
	for _, template := range domain.Templates(plan) {
		d.informed[domain.Digest(template)] = d.sawRows
	}
	if len(plan.Show) > 0 {
		d.draft.Show = plan.Show
	}
	if slices.ContainsFunc(plan.Show, domain.IsChart) {
		d.draft.Chart = nil
	}
	d.draft.Answer, d.draft.Chart = cmp.Or(plan.Answer, d.draft.Answer), cmp.Or(plan.Chart, d.draft.Chart)
	d.draft.Locale = cmp.Or(plan.Locale, d.draft.Locale)
	onlyMends := len(plan.Steps) == 0 && said.Requests.Empty() && d.draft.Answer != ""
	return plan.Answer != "" || onlyMends
}

// onlyRepeats reports whether a reply would do nothing but run again the steps that have just succeeded.
func (d *dialogue) onlyRepeats(said model.Reply) bool {
	plan, own := said.Plan, d.x.Own()
	if plan.Answer != "" || plan.Clarify != "" || !said.Requests.Empty() || len(plan.Steps) == 0 || len(plan.Steps) > len(own) {
		return false
	}
	return slices.EqualFunc(plan.Steps, own[len(own)-len(plan.Steps):], func(planned domain.PlanStep, done *domain.Step) bool {
		return executor.Succeeded(done) && planned.Name == done.Name && domain.Text(planned) == domain.Text(domain.Planned(*done)) &&
			d.x.SourceName(d.x.AsMeant(planned)) == done.Source
	})
}

func (d *dialogue) demandAnswer(next reaction, why string) reaction {
	d.mustAnswer, next.demand = true, prompt.OnlyAnswer
	next.told.say(why)
	return next
}

// runSteps stops at the first failure, which is then the last of ran.
func (d *dialogue) runSteps(ctx context.Context, steps []domain.PlanStep) (ran []*domain.Step, err error) {
	before := len(d.x.Own())
	for i := 0; i < len(steps) && err == nil; i++ {
		err = d.x.Run(ctx, d.x.AsMeant(steps[i]))
	}
	return d.x.Own()[before:], cmp.Or(err, ctx.Err())
}

func (d *dialogue) afterFailure(ctx context.Context, next reaction, ran []*domain.Step, err error) (reaction, error) {
	failure, classified := errors.AsType[*fault.Error](err)
	switch {
	case hasClass(err, fault.SandboxUnavailable):
		d.report(&next.told, ran)
		next.told.say("The sandbox is unavailable, so no Python or other code can run. Answer with SQL alone, or say what could not be computed.")
	case classified && failure.Class.Repairable():
		failed := ran[len(ran)-1]
		next.cause = fmt.Sprintf("step %s: %v", failed.Name, failure)
		d.report(&next.told, ran)
		const instruction = `Reply with the whole mended step, any steps after it, and the "answer". Steps that succeeded are kept.`
		next.told.say(strings.TrimSpace(d.x.Advice(ctx, failed) + " " + instruction))
	default:
		return next, err
	}
	return next, nil
}

// doubts are the reasons to have the model think again about the queries that have just run.
func (d *dialogue) doubts(ctx context.Context, ran []*domain.Step) (doubts []string) {
	var probablyWrong, undefined []string
	for _, step := range ran {
		for _, finding := range d.x.Findings(step) {
			if finding.Mendable {
				probablyWrong = append(probablyWrong, fmt.Sprintf("Step %s is probably wrong (%s).", step.Name, finding.Code))
			}
		}
	}
	if len(probablyWrong) > 0 && d.take(mendDoubtfulQuery) {
		doubts = probablyWrong
	}
	// A model may guess at a source's tables without asking to see them.
	for _, step := range d.x.Own() {
		source := d.x.SourceOf(step)
		if source != nil && briefing.DefinesFigures(source.Knowledge) && !d.desk.hasIntroduced(source) {
			undefined = append(undefined, fmt.Sprintf("Step %s was written without this:", step.Name), d.desk.introduce(ctx, source))
		}
	}
	if len(undefined) > 0 && !d.lastTurn {
		doubts = append(doubts, undefined...)
	}
	return doubts
}

func (d *dialogue) tryAnswer(ctx context.Context, next reaction, ran []*domain.Step) (reaction, error) {
	plan := reportFor(d.x, d.draft)
	views, err := d.runSteps(ctx, plan.Steps)
	if err != nil {
		return d.afterFailure(ctx, next, slices.Concat(ran, views), err)
	}
	draft := modelsDraft(d.x, plan, ran, d.inquiry.Chart, d.desk.filesRead)
	draft.Informed = d.informed
	composed, err := answer.Compose(ctx, d.x, draft)
	if err != nil {
		return d.afterBadAnswer(ctx, next, ran, err)
	}
	if d.reconsider(&next, composed, ran) {
		return next, nil
	}
	return reaction{result: &Result{Answer: composed}}, nil
}

func (d *dialogue) afterBadAnswer(ctx context.Context, next reaction, ran []*domain.Step, err error) (reaction, error) {
	failure, classified := errors.AsType[*fault.Error](err)
	if !classified || ctx.Err() != nil || failure.Class == fault.Interrupted {
		return next, err
	}
	next.cause = failure.Message
	if failure.Class != fault.PlanFailure { // It was a chart that failed.
		next.cause, d.draft.Chart = failure.Error(), nil
	}
	wanted := `a mended "answer"`
	if errors.Is(err, answer.ErrInBlock) {
		wanted, d.draft.Show = `the "answer" and the whole mended "show"`, nil
	}
	d.report(&next.told, ran)
	next.told.say("The answer cannot be given:", prompt.Fence(next.cause), "Reply with "+wanted+", and new steps only if it needs them.")
	return next, nil
}
