package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/llm"
	"quern/planner/internal/prompt"
)

const (
	maxTurns            = 25
	defaultRepairBudget = 3
	smallModelLooks     = 2 // a small model rarely learns from more
	retryTemperature    = 0.7
)

// dialogue is the loop between the model and one branch.
type dialogue struct {
	*branch
	brief       *briefing
	temperature float64
	rounds      []prompt.Round
	demand      prompt.Demand // on the next reply
	looks       int           // replies that ran steps and gave no answer
	causes      []string      // of the repairs so far
	stuck       bool          // the model has failed twice in the same way
	repairing   bool          // the next turn spends a repair
	doubtsShown bool          // the model has had its one chance to mend a doubtful query
	guessShown  bool          // and its one chance to take back a guess
}

// reaction is what came of one reply: the end, or something to tell the model.
type reaction struct {
	end      *conclusion
	feedback feedback
	cause    string // for the analyst; set if the reply must be repaired
}

func (b *branch) converse(ctx context.Context, brief *briefing, temperature float64) (*conclusion, error) {
	d := &dialogue{branch: b, brief: brief, temperature: temperature}
	budget := defaultRepairBudget
	if b.Limits.RepairBudget != nil {
		budget = *b.Limits.RepairBudget
	}
	for turn := 1; turn <= maxTurns; turn++ {
		said, err := d.ask(ctx)
		if err != nil {
			return nil, err
		}
		if turn == maxTurns {
			d.doubtsShown, d.guessShown = true, true
		}
		next, err := d.react(ctx, said)
		if err != nil || next.end != nil {
			return next.end, err
		}
		if d.repairing = next.cause != ""; d.repairing {
			d.stuck = d.stuck || slices.Contains(d.causes, next.cause)
			if d.causes = append(d.causes, next.cause); len(d.causes) > budget {
				return nil, fault.New(fault.PlanFailure, "no working plan after %s%s", count(len(d.causes), "attempt"), d.lastCause())
			}
			if d.stuck {
				d.breakOut(&said, &next.feedback)
			}
		}
		if turn == maxTurns-1 {
			d.demand = max(d.demand, prompt.WithAnswer)
			next.feedback.say(`This is your last turn: give the "answer" now.`)
		}
		d.rounds = append(d.rounds, prompt.Round{Reply: said.text, Feedback: next.feedback.text(), Images: next.feedback.images})
	}
	return nil, fault.New(fault.PlanFailure, "the model gave no answer in %d turns%s", maxTurns, d.lastCause())
}

func (d *dialogue) lastCause() string {
	if len(d.causes) == 0 {
		return ""
	}
	return "; the last cause: " + d.causes[len(d.causes)-1]
}

// breakOut keeps a stuck model from saying the same a third time.
func (d *dialogue) breakOut(said *modelReply, told *feedback) {
	d.temperature = max(d.temperature, retryTemperature)
	if d.mayStartAfresh() {
		d.rounds, d.hint, d.demand, said.text = nil, nil, prompt.AnyReply, ""
		told.say("That was an earlier try. Start anew.\nQuestion: " + d.brief.Question)
	}
}

// mayStartAfresh reports whether to hide the failed replies. A small model copies what it sees, whatever it is told of it,
// so a new sample is its best repair. Work on files or on the sandbox's variables must not be forgotten.
func (d *dialogue) mayStartAfresh() bool {
	return d.Model.small() && len(d.brief.Sources) > 0 && !d.promptOptions().Files &&
		!slices.ContainsFunc(d.steps, func(step *record) bool { return step.Kind != KindSQL && step.succeeded() })
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ask takes one turn. If the server's context proves smaller than was configured, it shortens the prompt.
func (d *dialogue) ask(ctx context.Context) (modelReply, error) {
	began := time.Now()
	for {
		messages, err := d.brief.Messages(d.promptOptions(), d.rounds)
		if err != nil {
			return modelReply{}, fault.From(err, fault.ModelError)
		}
		got, err := d.Model.client.Complete(ctx, llm.Request{Messages: messages, Schema: d.brief.ReplySchema(d.promptOptions(), d.demand), Temperature: d.temperature})
		if errors.Is(err, llm.ErrContextFull) && d.brief.Shrink(messages) {
			continue
		} else if err != nil {
			return modelReply{}, err
		}
		said := readReply(got)
		turn := turnOf(got, began)
		turn.Repair, turn.Problem = d.repairing, said.problem
		d.turns = append(d.turns, turn)
		return said, d.emit(Event{Turn: &turn})
	}
}

func (d *dialogue) react(ctx context.Context, said modelReply) (reaction, error) {
	var next reaction
	d.demand = min(d.demand, prompt.WithAnswer)
	if said.problem != "" {
		next.cause = said.problem
		next.feedback.say("That is not a valid plan: " + said.problem + ". Reply with one JSON object.")
		return next, nil
	}
	if said.Chart != nil {
		d.hint = said.Chart
	}
	if d.onlyRepeats(said) {
		d.demand = prompt.OnlyAnswer
		next.feedback.say(`Those steps have run already. Now reply with the "answer" alone, with placeholders for its figures.`)
		return next, nil
	}
	d.openSkills(said.Skills, &next.feedback)
	first := len(d.steps)
	err := d.runSteps(ctx, slices.Concat(d.writeSteps(said.FileOps, &next.feedback), said.Steps))
	ran := d.steps[first:]
	if err != nil {
		return d.afterFailure(next, ran, err)
	}
	if domain.AsksBack(said.Plan) {
		return reaction{end: &conclusion{clarify: said.Clarify}}, nil
	}
	doubts := d.doubts(ran)
	if said.Answer != "" && doubts == "" {
		return d.tryAnswer(ctx, next, said.Answer, ran)
	}
	if said.Answer == "" && len(ran) > 0 {
		d.looks++
	}
	if d.looks >= smallModelLooks && d.Model.small() && !d.promptOptions().Workspace && !d.hasFiles {
		d.demand = prompt.WithAnswer
	}
	d.report(&next.feedback, ran)
	if err := d.serveRequests(ctx, said, &next.feedback); err != nil {
		return next, err
	}
	if doubts != "" {
		next.feedback.say(doubts + "\nMend the query under the same name. If it is right as it is, reply with the \"answer\" alone.")
	} else {
		next.feedback.say(`Now give the "answer", with placeholders for its figures, or more steps.`)
	}
	return next, nil
}

// onlyRepeats reports whether a reply would do nothing but run again the steps that have just succeeded.
func (d *dialogue) onlyRepeats(said modelReply) bool {
	own := d.own()
	if said.Answer != "" || said.Clarify != "" || said.count() > 0 || len(said.Steps) == 0 || len(said.Steps) > len(own) {
		return false
	}
	return slices.EqualFunc(said.Steps, own[len(own)-len(said.Steps):], func(planned PlanStep, done *record) bool {
		return done.succeeded() && planned.Name == done.Name && planned.Code == done.Code && d.sourceName(d.asMeant(planned)) == done.Source
	})
}

// runSteps stops at the first failure.
func (d *dialogue) runSteps(ctx context.Context, steps []PlanStep) error {
	for _, planned := range steps {
		step, err := d.execute(ctx, d.asMeant(planned))
		if err != nil {
			return err
		}
		if source := d.source(step.Source); step.Kind == KindSQL {
			step.findings = source.DB.Review(ctx, d.sqlQuery(source, step.Code), step.Table)
		}
	}
	return ctx.Err()
}

func (d *dialogue) afterFailure(next reaction, ran []*record, err error) (reaction, error) {
	failure, classified := errors.AsType[*fault.Error](err)
	switch {
	case hasClass(err, fault.SandboxUnavailable):
		d.noSandbox, d.sandboxMissed = failure.Message, true
		d.report(&next.feedback, ran)
		next.feedback.say("The sandbox is unavailable, so no Python or other code can run. Answer with SQL alone, or say what could not be computed.")
	case classified && failure.Class.Repairable():
		failed := ran[len(ran)-1]
		next.cause = fmt.Sprintf("step %s: %v", failed.Name, failure)
		d.report(&next.feedback, ran)
		next.feedback.say(d.advice(failed) + `Reply with the whole mended step, any steps after it, and the "answer". Steps that succeeded are kept.`)
	default:
		return next, err
	}
	return next, nil
}

func (d *dialogue) tryAnswer(ctx context.Context, next reaction, template string, ran []*record) (reaction, error) {
	end, err := d.conclude(ctx, template, ran)
	if err == nil && d.guessed(end, ran) {
		d.guessShown, d.demand = true, prompt.OnlyAnswer
		d.report(&next.feedback, ran)
		next.feedback.say(`You guessed before you saw this. Reply with the "answer" alone, with placeholders for its names and figures.`)
		return next, nil
	}
	failure, classified := errors.AsType[*fault.Error](err)
	if !classified || ctx.Err() != nil || failure.Class == fault.Interrupted {
		return reaction{end: end}, err
	}
	if next.cause = failure.Message; failure.Class != fault.PlanFailure {
		next.cause, d.hint = failure.Error(), nil
	}
	d.report(&next.feedback, ran)
	next.feedback.say("The answer cannot be given:\n" + prompt.Fence(next.cause) + "\nReply with a mended \"answer\", and new steps only if it needs them.")
	return next, nil
}

// guessed reports whether a small model typed a figure or a name beside the steps that were to find it. Of private data,
// it must not learn whether its guess was right.
func (d *dialogue) guessed(end *conclusion, ran []*record) bool {
	return d.Model.small() && !d.guessShown && !d.private() &&
		slices.ContainsFunc(ran, (*record).hasTable) && slices.ContainsFunc(end.warnings, isGuess)
}

// doubts words the mendable findings on the steps just run, once in a dialogue.
func (d *dialogue) doubts(ran []*record) string {
	var lines []string
	for _, step := range ran {
		for _, finding := range step.findings {
			if finding.Mendable && !d.doubtsShown {
				lines = append(lines, fmt.Sprintf("Step %s is probably wrong (%s).", step.Name, finding.Code))
			}
		}
	}
	d.doubtsShown = d.doubtsShown || len(lines) > 0
	return strings.Join(lines, "\n")
}
