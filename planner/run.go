// Package planner turns one question into one answer.
//
// A model replies with a Plan: read-only SQL steps, sandboxed code steps, a chart hint, and an answer whose figures are
// placeholders. Run executes the steps, shows the model what failed, and fills each figure in from a result cell.
// A caller may supply the Plan instead, and then no model is used.
package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/files"
	"quern/pyexec"
	"quern/sqlstep"
)

// Run carries out a request and always returns its outcome. If ctx ends, so does the running step or model call, and the
// status is cancelled.
func Run(ctx context.Context, request Request) Outcome {
	r := newRun(request)
	end, err := r.answer(ctx)
	return r.outcome(ctx, end, err)
}

// run is the state that lasts for one call of Run.
type run struct {
	Request
	past  [][]*record // the steps of each Exchange
	trace []*record
	turns []Turn

	noSandbox     string // why code cannot run, once that is known
	sandboxMissed bool   // a step needed it
	hasFiles      bool
	warnings      []Warning
	macroChecked  []pyexec.File
}

// record is a step with what only the planner needs to know of it.
type record struct {
	Step
	privateError string // the failure in words that quote no stored value, where such words exist
	findings     []sqlstep.Finding
	aside        bool   // it served only the model's eyes, so no answer rests on it
	scope        *scope // read from Code when first needed
}

// branch is one line of work towards an answer. A thorough run has several, and none sees the steps of another.
type branch struct {
	*run
	steps     []*record // those of History, then its own
	inherited int       // how many of steps are of History
	hint      *ChartHint
	skills    []string // opened by the model
	filesRead []string // what the model was shown of files
}

func newRun(request Request) *run {
	r := &run{Request: request}
	for _, exchange := range r.History {
		records := make([]*record, len(exchange.Steps))
		for i, step := range exchange.Steps {
			records[i] = &record{Step: step, aside: files.IsLookCode(step.Code)}
		}
		r.past = append(r.past, records)
	}
	if r.Continues = r.Continues && len(r.History) > 0; r.Continues {
		r.Question = cmp.Or(r.Question, r.History[len(r.History)-1].Question)
	}
	if r.Sandbox == nil {
		r.noSandbox = "this server has no sandbox; quern doctor says why"
	}
	return r
}

func (r *run) newBranch() *branch {
	steps := slices.Concat(r.past...)
	return &branch{run: r, steps: steps, inherited: len(steps)}
}

func (b *branch) own() []*record { return b.steps[b.inherited:] }

func (r *run) answer(ctx context.Context) (*conclusion, error) {
	if len(r.Attachments) > 0 {
		r.warnOfMacros(ctx, func(path string) bool { return slices.Contains(r.Attachments, path) })
	}
	switch {
	case r.Plan != nil:
		plan, err := domain.Normalize(*r.Plan)
		if err != nil {
			return nil, fault.From(err, fault.PlanFailure)
		}
		return r.newBranch().follow(ctx, plan)
	case r.Model == nil:
		return nil, fault.New(fault.ModelError, "%s", cmp.Or(r.ModelUnavailable, "no model is set: set OPENAI_BASE_URL, OPENAI_API_KEY and QUERN_MODEL"))
	case strings.TrimSpace(r.Question) == "" && !r.Continues:
		return nil, fault.New(fault.PlanFailure, "there is neither a question nor a plan")
	}
	brief, err := r.newBranch().brief(ctx)
	if err != nil {
		return nil, err
	}
	if r.Effort == EffortThorough {
		return r.vote(ctx, brief)
	}
	return r.newBranch().converse(ctx, brief, 0)
}

// follow runs a plan as it stands.
func (b *branch) follow(ctx context.Context, plan Plan) (*conclusion, error) {
	for _, planned := range plan.Steps {
		if _, err := b.execute(ctx, planned); err != nil {
			return nil, err
		}
	}
	if domain.AsksBack(plan) {
		return &conclusion{clarify: plan.Clarify}, nil
	}
	b.hint = plan.Chart
	return b.conclude(ctx, plan.Answer, b.own())
}

func (r *run) emit(event Event) error {
	if r.OnEvent == nil {
		return nil
	}
	if err := r.OnEvent(event); err != nil {
		return fault.New(fault.Interrupted, "the run's progress could not be recorded: %v", err)
	}
	return nil
}

func (r *run) outcome(ctx context.Context, end *conclusion, err error) Outcome {
	out := Outcome{
		Figures: []Figure{}, Alternatives: []Alternative{}, Steps: make([]Step, len(r.trace)),
		Turns: append([]Turn{}, r.turns...), Warnings: append([]Warning{}, r.warnings...),
	}
	for i, step := range r.trace {
		out.Steps[i] = step.Step
	}
	if r.Plan == nil && r.noSandbox != "" && len(r.turns) > 0 {
		out.Warnings = append(out.Warnings, Warning{Code: string(fault.SandboxUnavailable), Message: "Python could not be used: " + r.noSandbox})
	}
	switch {
	case err != nil && ctx.Err() != nil:
		out.Status = Cancelled
	case err != nil:
		out.Status, out.Error = Failed, fault.From(err, fault.Interrupted)
	case end.clarify != "":
		out.Status, out.Clarify = NeedsInput, end.clarify
	default:
		out.Status = Succeeded
		end.fill(&out)
		if r.sandboxMissed {
			out.Answer += "\n\nPython was unavailable, so this was answered without it."
		}
	}
	return out
}
