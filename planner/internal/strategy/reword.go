package strategy

import (
	"context"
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

const rewordingTask = `This plan is saved, and will run again on other data. Its words were written for the results of one day. ` +
	`Write them anew, so that they are true whatever the rows hold: put every direction, verdict, tie and empty result under a ` +
	`condition, and drop a judgement that no cell can decide. Keep their language. The steps cannot change. Reply with the "answer"`

// Reword runs a plan's steps as they are, and has the model write its words anew. The model sees no row, so the new words
// cannot be written for today's.
func Reword(ctx context.Context, x *executor.Executor, plan domain.Plan, writtenFor domain.WrittenFor, inquiry Inquiry) (Result, error) {
	if err := x.Run(ctx, plan.Steps...); err != nil {
		return Result{}, err
	}
	d, task := newDialogue(x, inquiry, 0), rewordingTask+"."
	if texts := len(domain.Templates(plan)) - 1; texts > 0 {
		task = fmt.Sprintf(`%s, and a "show" that holds its %d text blocks alone, in order.`, rewordingTask, texts)
	}
	d.rounds = []prompt.Round{{Reply: briefing.PlanText(x, plan), Feedback: strings.Join(append(d.brief.Outlines(x, x.Own()), task), "\n")}}
	for last := (reaction{demand: prompt.OnlyWords}); ; {
		said, err := d.ask(ctx, last)
		if err != nil {
			return Result{}, err
		}
		composed, err := d.composeReworded(ctx, plan, writtenFor, said)
		if !hasClass(err, fault.PlanFailure) {
			return Result{Answer: composed}, err
		}
		last.cause = fault.From(err, fault.PlanFailure).Message
		if err := d.spendRepair(last.cause); err != nil {
			return Result{}, err
		}
		d.rounds = append(d.rounds, prompt.Round{Reply: said.Text, Feedback: "Those words cannot be used:\n" + prompt.Fence(last.cause) + "\nMend them."})
	}
}

func (d *dialogue) composeReworded(ctx context.Context, plan domain.Plan, writtenFor domain.WrittenFor, said model.Reply) (*answer.Answer, error) {
	if said.Problem != "" {
		return nil, fault.New(fault.PlanFailure, "%s", said.Problem)
	}
	old, written := domain.Templates(plan), domain.Templates(said.Plan)
	if written[0] == "" || len(written) < len(old) {
		return nil, fault.New(fault.PlanFailure, `the reply needs an "answer", and %d text blocks in "show"`, len(old)-1)
	}
	plan.Answer, plan.Show, written = written[0], slices.Clone(plan.Show), written[1:]
	for i, block := range plan.Show {
		if block.Kind == domain.BlockText {
			plan.Show[i].Text, written = written[0], written[1:]
		}
	}
	draft := modelsDraft(d.x, plan, d.x.Own(), d.inquiry.Chart, nil)
	draft.WrittenFor = writtenFor // Words that come back unchanged are as stale as they were.
	composed, err := answer.Compose(ctx, d.x, draft)
	if err == nil && composed.Warns(answer.WarnBrokenBranch) {
		return nil, fault.New(fault.PlanFailure, "%s", composed.Warning(answer.WarnBrokenBranch))
	}
	return composed, err
}
