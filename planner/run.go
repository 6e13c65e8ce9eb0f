// Package planner turns one question into one answer.
//
// A model replies with a Plan: read-only SQL steps, sandboxed code steps, a chart hint, and an answer whose figures are
// placeholders and whose verdicts are conditions. Run executes the steps, shows the model what failed, and fills the answer
// in from result cells.
// A caller may supply the Plan instead, and then no model is used.
package planner

import (
	"cmp"
	"context"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/locale"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/skill"
	"quern/planner/internal/strategy"
)

// Run carries out a request and always returns its outcome. If ctx ends, so does the running step or model call, and the
// status is cancelled.
func Run(ctx context.Context, request Request) Outcome {
	request.Continues = request.Continues && len(request.History) > 0
	if request.Continues {
		request.Question = cmp.Or(request.Question, request.History[len(request.History)-1].Question)
	}
	progress := &progress{onEvent: request.OnEvent, turns: []Turn{}}
	x := executor.New(ctx, executor.Config{
		Source: request.Source, Sources: request.Sources, Params: request.Params, Limits: request.Limits,
		Sandbox: request.Sandbox, Profile: request.Profile, Files: request.Files, Skills: skill.Usable(request.Skills, request.Profile),
		Question: request.Question, Attachments: request.Attachments, ByModel: request.Plan == nil,
		History: request.History, LoadTable: request.LoadTable, OpenTable: request.OpenTable, NewFile: request.NewFile, OnStep: progress.step,
	})
	defer x.Close()
	result, by, err := solveSparingly(ctx, request, x, progress)
	outcome := outcomeOf(ctx, x, progress.turns, result, err)
	outcome.WithoutModel = by
	if request.Retell {
		outcome.Retelling = retell(ctx, x, outcome, result.Answer)
	}
	return outcome
}

// solve picks the strategy that suits the request.
func solve(ctx context.Context, request Request, x *executor.Executor, progress *progress) (strategy.Result, error) {
	var plan Plan
	if request.Plan != nil {
		var err error
		if plan, err = domain.Normalize(*request.Plan); err != nil {
			return strategy.Result{}, fault.From(err, fault.PlanFailure)
		}
	}
	switch {
	case request.Plan != nil && request.PlanByModel:
		return strategy.FollowModel(ctx, x, plan, request.Chart)
	case request.Plan != nil && !request.Reword:
		return strategy.Follow(ctx, x, plan, request.WrittenFor, request.Chart)
	case request.Model == nil:
		why := cmp.Or(request.ModelUnavailable, noModelSet)
		return strategy.Result{}, fault.New(fault.ModelError, "%s", why)
	case strings.TrimSpace(request.Question) == "" && !request.Continues && request.Plan == nil:
		return strategy.Result{}, fault.New(fault.PlanFailure, "there is neither a question nor a plan")
	}
	brief, err := briefing.New(ctx, x, request.Model.server.Policy(), briefing.Occasion{
		Continues: request.Continues, SandboxLost: request.SandboxLost, WantsChart: request.Chart != nil && *request.Chart,
	})
	if err != nil {
		return strategy.Result{}, err
	}
	inquiry := strategy.Inquiry{Model: request.Model.server, Briefing: brief, Chart: request.Chart, OnTurn: progress.turn, OnNotice: request.OnNotice}
	switch {
	case request.Plan != nil:
		return strategy.Reword(ctx, x, plan, request.WrittenFor, inquiry)
	case request.Effort == EffortThorough:
		return strategy.Vote(ctx, x, inquiry)
	}
	return strategy.Converse(ctx, x, inquiry)
}

// progress passes a run's events on to the caller, and keeps its turns.
type progress struct {
	onEvent func(Event) error
	turns   []Turn
}

func (p *progress) step(step Step) error { return p.emit(Event{Step: &step}) }

func (p *progress) turn(turn Turn) error {
	p.turns = append(p.turns, turn)
	return p.emit(Event{Turn: &turn})
}

func (p *progress) emit(event Event) error {
	if p.onEvent == nil {
		return nil
	}
	if err := p.onEvent(event); err != nil {
		return fault.New(fault.Interrupted, "the run's progress could not be recorded: %v", err)
	}
	return nil
}

func outcomeOf(ctx context.Context, x *executor.Executor, turns []Turn, result strategy.Result, err error) Outcome {
	out := Outcome{
		Steps: x.Trace(), Turns: turns, Figures: []Figure{}, Claims: []Claim{}, Ungrounded: []Span{}, Blocks: []Block{},
		Warnings: append([]Warning{}, x.FileWarnings()...), Alternatives: append([]Alternative{}, result.Alternatives...),
	}
	if len(turns) > 0 && x.NoSandbox() != "" {
		out.Warnings = append(out.Warnings, Warning{Code: string(fault.SandboxUnavailable), Message: "Python could not be used: " + x.NoSandbox()})
	}
	setCalendar(&out, x, x.Steps())
	switch {
	case err != nil && ctx.Err() != nil:
		out.Status = Cancelled
	case err != nil:
		out.Status, out.Error = Failed, fault.From(err, fault.Interrupted)
	case result.Answer == nil:
		out.Status, out.Clarify = NeedsInput, result.Clarify
	default:
		setAnswer(&out, x, result)
	}
	return out
}

// setCalendar gives even a failed run the zone and the locale that its tables are to be shown in.
func setCalendar(out *Outcome, x *executor.Executor, steps []*Step) {
	home := x.Home(steps)
	var language locale.Locale
	if home != nil {
		language, _ = locale.Parse(home.Knowledge.Locale) // Composing an answer reports a wrong tag.
	}
	out.Locale, out.TimeZone = language.String(), ""
	if zone := x.KnownZone(home); zone != nil {
		out.TimeZone = zone.String()
	}
}

func setAnswer(out *Outcome, x *executor.Executor, result strategy.Result) {
	a := result.Answer
	setCalendar(out, x, a.Working)
	out.Status, out.Answer, out.Locale, out.Plan, out.Verified = Succeeded, a.Lead.Text, a.Locale.String(), &a.Plan, a.Verified
	out.Figures, out.Claims, out.Ungrounded = a.Lead.Figures, a.Lead.Claims, append(out.Ungrounded, a.Lead.Ungrounded...)
	out.Blocks, out.WrittenFor = a.Blocks, a.WrittenFor
	if chief := a.ChiefStep(); chief != nil {
		out.AnswerStepID = chief.ID
	}
	out.Metrics = domain.MetricsUsed(a.Working)
	out.Warnings = append(out.Warnings, a.Warnings...)
	out.Chart, out.ChartNote = a.Chart.Spec, a.Chart.Note
	if a.Chart.Spec != nil {
		out.ChartStepID = a.Charted.ID
	}
	if x.MissedSandbox() {
		out.Answer += "\n\nPython was unavailable, so this was answered without it."
	}
}
