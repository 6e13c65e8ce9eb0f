package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/executor"
)

const (
	minSamples        = 3
	maxSamples        = 5
	sampleTemperature = 0.7

	warnDisagreement = "PLANS_DISAGREE"
	warnUnconfirmed  = "VOTE_UNCONFIRMED"
)

// Vote samples three plans, or up to five until one result has a majority, and answers with the commonest result.
func Vote(ctx context.Context, x *executor.Executor, inquiry Inquiry) (Result, error) {
	var p poll
	for p.wantsMore() {
		branch, temperature := x.Branch(), sampleTemperature
		if p.samples == 0 {
			temperature = 0
		}
		result, err := newDialogue(branch, inquiry, temperature).run(ctx)
		wroteFiles := slices.ContainsFunc(branch.Own(), func(step *domain.Step) bool { return len(step.Files) > 0 })
		switch {
		case ctx.Err() != nil || hasClass(err, fault.Interrupted):
			return result, err
		case wroteFiles && p.votes() == 0: // Another plan would edit the same files again.
			return result, err
		case result.Clarify != "" && p.samples == 0:
			return result, nil
		}
		if err := p.count(ctx, branch, result, err); err != nil {
			return Result{}, err
		}
	}
	if p.votes() == 0 {
		return Result{}, p.firstFailure
	}
	return p.elect(ctx, x, inquiry)
}

// poll is the samples so far.
type poll struct {
	samples      int
	camps        []*camp        // the largest first
	newest       *answer.Answer // the last sample's; nil if it gave none
	firstFailure error
	hopeless     bool // a sample failed in a way that the next would too
}

// camp is the answers that agree.
type camp struct {
	members []*answer.Answer
	result  fingerprint
}

func (p *poll) votes() (votes int) {
	for _, c := range p.camps {
		votes += len(c.members)
	}
	return votes
}

func (p *poll) wantsMore() bool {
	switch {
	case p.hopeless:
		return false
	case p.samples < minSamples:
		return true
	case p.samples == maxSamples || p.votes() == 0:
		return false
	}
	leading := len(p.camps[0].members)
	return leading == 1 || 2*leading <= p.votes()
}

// count records how a sample ended. A tie goes to the earlier camp, which holds the model's likeliest plan.
func (p *poll) count(ctx context.Context, branch *executor.Executor, result Result, failure error) error {
	p.samples++
	p.newest = result.Answer
	if failure != nil {
		p.firstFailure, p.hopeless = cmp.Or(p.firstFailure, failure), !hasClass(failure, fault.PlanFailure)
	}
	if result.Answer == nil {
		return nil
	}
	found, err := fingerprintOf(ctx, branch, result.Answer)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(p.camps, func(c *camp) bool { return c.result.agrees(found) }); i >= 0 {
		p.camps[i].members = append(p.camps[i].members, result.Answer)
	} else {
		p.camps = append(p.camps, &camp{members: []*answer.Answer{result.Answer}, result: found})
	}
	slices.SortStableFunc(p.camps, func(a, b *camp) int { return len(b.members) - len(a.members) })
	return nil
}

func (p *poll) elect(ctx context.Context, x *executor.Executor, inquiry Inquiry) (result Result, err error) {
	winners := p.camps[0].members
	result.Answer = winners[len(winners)-1]
	if result.Answer != p.newest {
		// A name means the latest step that has it, so the winning steps must be the last to run.
		result.Answer, err = rerun(ctx, x.Branch(), inquiry, result.Answer)
		if err != nil {
			return Result{}, err
		}
	}
	for _, c := range p.camps[1:] {
		alternative := domain.Alternative{Answer: c.members[0].Lead.Text, Votes: len(c.members)}
		if step := executor.Last(c.members[0].Working, executor.HasTable); step != nil {
			alternative.StepID = step.ID
		}
		result.Alternatives = append(result.Alternatives, alternative)
	}
	result.Answer.Warnings = append(result.Answer.Warnings, p.warnings()...)
	return result, nil
}

func (p *poll) warnings() []domain.Warning {
	switch {
	case len(p.camps) > 1:
		message := fmt.Sprintf("%d of %d plans gave this result. The others are shown as alternatives.", len(p.camps[0].members), p.votes())
		return []domain.Warning{{Code: warnDisagreement, Message: message}}
	case p.votes() == 1:
		message := fmt.Sprintf("Only 1 of %d plans gave a result, so no other confirms it.", p.samples)
		if p.firstFailure != nil {
			message += " Another failed with: " + fault.From(p.firstFailure, fault.Interrupted).Message
		}
		return []domain.Warning{{Code: warnUnconfirmed, Message: message}}
	}
	return nil
}

func rerun(ctx context.Context, x *executor.Executor, inquiry Inquiry, winner *answer.Answer) (*answer.Answer, error) {
	if err := x.Run(ctx, winner.Plan.Steps...); err != nil {
		return nil, err
	}
	draft := modelsDraft(x, winner.Plan, x.Own(), inquiry.Chart, nil)
	draft.Grounded = !winner.Warns(answer.WarnUngrounded) // It may have read a number in a step that it no longer needs.
	draft.Informed = map[string]bool{}
	for key := range winner.WrittenFor {
		draft.Informed[key] = true
	}
	return answer.Compose(ctx, x, draft)
}
