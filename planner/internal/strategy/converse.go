package strategy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/llm"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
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
	_, err := newDialogue(x, inquiry, 0).ask(ctx, reaction{})
	return err
}

// dialogue is the loop between a model and one executor.
type dialogue struct {
	x       *executor.Executor
	inquiry Inquiry
	brief   *briefing.Briefing
	policy  model.Policy
	desk    *desk

	temperature float64
	rounds      []prompt.Round

	draft    domain.Plan     // the latest words, blocks, hint and locale, which hold until a reply gives others
	sawRows  bool            // the model has been shown results of this run
	informed map[string]bool // by digest, the templates that it wrote after that
	fallback *answer.Answer  // an answer that the model was asked to better

	causes     []string        // of the repairs so far
	stuck      bool            // the model has failed twice in the same way
	looks      int             // replies that ran steps and gave no answer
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
	policy := inquiry.Model.Policy()
	return &dialogue{
		x: x, inquiry: inquiry, brief: inquiry.Briefing, policy: policy, temperature: temperature, spent: map[chance]bool{},
		informed: map[string]bool{}, desk: &desk{x: x, brief: inquiry.Briefing, vision: policy.Vision},
	}
}

func (d *dialogue) run(ctx context.Context) (Result, error) {
	var last reaction
	for turn := 1; turn <= maxTurns; turn++ {
		d.lastTurn = turn == maxTurns
		said, err := d.ask(ctx, last)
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
			if d.stuck {
				d.breakOut(&said, &last.told)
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

// ask takes one turn. If the server's context proves smaller than was configured, it shortens the prompt.
func (d *dialogue) ask(ctx context.Context, last reaction) (model.Reply, error) {
	began, options := time.Now(), d.brief.Options(d.x)
	request := llm.Request{Schema: d.brief.Prompt.ReplySchema(options, d.demand(last)), Temperature: d.temperature}
	if d.inquiry.OnNotice != nil {
		running := commentary{notify: d.inquiry.OnNotice, looked: began}
		defer running.say("")
		request.OnText = running.hear
	}
	for {
		messages, err := d.brief.Prompt.Messages(options, d.rounds)
		if err != nil {
			return model.Reply{}, fault.From(err, fault.ModelError)
		}
		request.Messages = messages
		got, err := d.inquiry.Model.Complete(ctx, request)
		if errors.Is(err, llm.ErrContextFull) && d.brief.Prompt.Shrink(messages) {
			continue
		}
		if err != nil && got.PromptTokens == 0 {
			return model.Reply{}, err
		}
		said, turn := model.Read(got), model.TurnOf(got, began)
		if err != nil { // A reply that is of no use is paid for all the same.
			said = model.Reply{Problem: fault.From(err, fault.ModelError).Message}
		}
		turn.Repair, turn.Problem = last.cause != "", said.Problem
		return said, cmp.Or(d.inquiry.OnTurn(turn), err)
	}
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
	d.stuck = d.stuck || slices.Contains(d.causes, cause)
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

// breakOut keeps a stuck model from saying the same a third time.
func (d *dialogue) breakOut(said *model.Reply, told *feedback) {
	d.temperature = max(d.temperature, retryTemperature)
	if d.policy.RestartWhenStuck && d.mayForget() {
		d.rounds, d.draft, d.mustAnswer, said.Text = nil, domain.Plan{Locale: d.draft.Locale}, false, ""
		told.say("That was an earlier try. Start anew.\nQuestion: " + d.brief.Prompt.Question)
	}
}

// mayForget reports whether the rounds so far hold nothing that the model needs: no work on files or on the sandbox's
// variables, and no source that it had to ask about.
func (d *dialogue) mayForget() bool {
	leftVariables := func(step *domain.Step) bool { return executor.RunsCode(step) && executor.Succeeded(step) }
	return len(d.brief.Prompt.Sources) > 0 && len(d.desk.introduced) == 0 && !d.brief.Options(d.x).Files &&
		!slices.ContainsFunc(d.x.Steps(), leftVariables)
}
