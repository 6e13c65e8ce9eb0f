package strategy

import (
	"context"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/llm"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
	"quern/planner/internal/reply"
	"quern/planner/internal/words"
)

const (
	maxTurns            = 25
	defaultRepairBudget = 3
	retryTemperature    = 0.7
)

// Converse asks the model, runs its steps and shows it what came of them, until it answers or its repairs are spent.
func Converse(ctx context.Context, x *executor.Executor, inquiry Inquiry) (Result, error) {
	return newDialogue(x, inquiry, 0).run(ctx)
}

// Sound takes the first turn of Converse and runs nothing.
func Sound(ctx context.Context, x *executor.Executor, inquiry Inquiry) error {
	d := newDialogue(x, inquiry, 0)
	if d.brief.CodeAlone() {
		_, err := (&guide{d: d}).ask(ctx, errand{step: domain.PlanStep{Kind: domain.KindSQL}}, false)
		return err
	}
	_, err := d.ask(ctx, reaction{})
	return err
}

// dialogue is the loop between a model and one executor.
type dialogue struct {
	x       *executor.Executor
	inquiry Inquiry
	brief   *briefing.Briefing
	desk    *desk

	temperature float64
	rounds      []prompt.Round

	draft    domain.Plan     // the latest words, blocks, hint and locale, which hold until a reply gives others
	sawRows  bool            // the model has been shown results of this run
	informed map[string]bool // by digest, the templates that it wrote after that
	fallback *answer.Answer  // an answer that the model was asked to better

	causes     []string        // of the repairs so far
	mustAnswer bool            // the time for looking is over
	lastTurn   bool            // there will be no reply after this one
	spent      map[chance]bool // the free turns that the model has had
}

// chance is a reason to give the model one more turn, once in a dialogue, at no cost in repairs.
type chance int

const (
	mendDoubtfulQuery chance = iota
	retractGuess
	mendBranch
	mendHint
	retractDecline
)

// reaction is what came of one reply: the result, or something to tell the model.
type reaction struct {
	result *Result
	told   feedback
	cause  string        // for the analyst; set if the reply must be repaired
	demand prompt.Demand // of the next reply alone
	free   bool          // the next turn is one of the model's chances
}

// feedback is what the model is told after one reply.
type feedback struct {
	parts  []string
	images [][]byte
}

func (f *feedback) say(parts ...string) { f.parts = append(f.parts, parts...) }

func newDialogue(x *executor.Executor, inquiry Inquiry, temperature float64) *dialogue {
	return &dialogue{
		x: x, inquiry: inquiry, brief: inquiry.Briefing, temperature: temperature, spent: map[chance]bool{},
		informed: map[string]bool{}, desk: &desk{x: x, brief: inquiry.Briefing, vision: inquiry.Model.Policy().Vision},
	}
}

func (d *dialogue) run(ctx context.Context) (Result, error) {
	if d.brief.CodeAlone() {
		return lead(ctx, d)
	}
	return d.converse(ctx, nil)
}

// converse starts with a reply that is already there, if first is not nil.
func (d *dialogue) converse(ctx context.Context, first *model.Reply) (Result, error) {
	var last reaction
	for turn := 1; turn <= maxTurns; turn++ {
		d.lastTurn = turn == maxTurns
		var said model.Reply
		var err error
		if turn == 1 && first != nil {
			said = *first
		} else {
			said, err = d.ask(ctx, last)
		}
		if err == nil {
			last, err = d.react(ctx, said)
		}
		if d.fallsBack(ctx, last, err) {
			return Result{Answer: d.fallback}, nil
		}
		if err != nil {
			return Result{}, err
		}
		if last.result != nil {
			return *last.result, nil
		}
		if last.cause != "" {
			if err := d.spendRepair(last.cause); err != nil {
				return Result{}, err
			}
		}
		if turn == maxTurns-1 {
			last.told.say(`This is your last turn: give the "answer" now.`)
		}
		d.rounds = append(d.rounds, prompt.Round{Reply: said.Text, Feedback: strings.Join(last.told.parts, "\n"), Images: last.told.images})
	}
	return Result{}, fault.New(fault.PlanFailure, "the model gave no answer in %d turns%s", maxTurns, d.lastCause())
}

// fallsBack reports whether a turn that was to better an answer has come to nothing.
func (d *dialogue) fallsBack(ctx context.Context, last reaction, err error) bool {
	switch {
	case d.fallback == nil || ctx.Err() != nil || hasClass(err, fault.Interrupted):
		return false
	case err != nil:
		return true
	}
	return !last.free && (last.result == nil || last.result.Answer == nil)
}

// report tells the model how steps ended.
func (d *dialogue) report(told *feedback, ran []*domain.Step) {
	told.say(d.brief.Report(d.x, ran)...)
	d.sawRows = d.sawRows || slices.ContainsFunc(ran, func(step *domain.Step) bool { return briefing.ShowsResults(d.x, step) })
}

func (d *dialogue) ask(ctx context.Context, last reaction) (model.Reply, error) {
	options := d.brief.Options(d.x)
	return d.complete(ctx, call{
		messages: func() ([]llm.Message, error) { return d.brief.Prompt.Messages(options, d.rounds) },
		schema:   prompt.ReplySchema(options, d.demand(last)), read: model.Read, activity: reply.Activity, repair: last.cause != "",
	})
}

// demand narrows what the next reply may be.
func (d *dialogue) demand(last reaction) prompt.Demand {
	switch {
	case last.demand != prompt.AnyReply:
		return last.demand
	case d.mustAnswer || d.lastTurn:
		return prompt.WithAnswer
	}
	return prompt.AnyReply
}

// take reports whether the model still has a chance, and spends it.
func (d *dialogue) take(c chance) bool {
	available := !d.spent[c] && !d.lastTurn
	d.spent[c] = true
	return available
}

// spendRepair fails once the budget is spent.
func (d *dialogue) spendRepair(cause string) error {
	budget := defaultRepairBudget
	if limit := d.x.Config().Limits.RepairBudget; limit != nil {
		budget = *limit
	}
	if slices.Contains(d.causes, cause) { // Or it would say the same a third time.
		d.temperature = max(d.temperature, retryTemperature)
	}
	d.causes = append(d.causes, cause)
	if len(d.causes) > budget {
		return fault.New(fault.PlanFailure, "no working plan after %s%s", words.Count(len(d.causes), "attempt"), d.lastCause())
	}
	return nil
}

func (d *dialogue) lastCause() string {
	if len(d.causes) == 0 {
		return ""
	}
	return "; the last cause: " + d.causes[len(d.causes)-1]
}
