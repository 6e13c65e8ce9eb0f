// Package answer turns the steps that have run into what the analyst reads: the words with their figures filled in, the
// blocks and charts, the reasons to doubt them, and the plan that gives them again.
package answer

import (
	"cmp"
	"context"
	"slices"

	"quern/chartspec"
	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/lineage"
	"quern/internal/locale"
	"quern/planner/internal/executor"
)

// Draft is an answer before any cell has been read.
type Draft struct {
	Plan  domain.Plan    // its words, blocks, hint and locale; its steps are not read
	Steps []*domain.Step // those that came with the answer

	Chart *bool // the request's: true charts even with no hint, and false never does

	// ByModel says that a model wrote the words, so they are checked too. Shown are the texts, beyond the steps' results,
	// from which it may rightly have taken a number. Grounded says that its numbers have passed that check already.
	ByModel  bool
	Shown    []string
	Grounded bool

	// Informed holds the digests of the templates that a model wrote after it saw these results.
	Informed map[string]bool
	// WrittenFor is what the templates were written for in an earlier run.
	WrittenFor domain.WrittenFor
}

// Answer is a finished answer.
type Answer struct {
	Lead    *Passage
	Blocks  []domain.Block
	Chart   chartspec.Chart
	Charted *domain.Step // may be nil
	Locale  locale.Locale

	Working    []*domain.Step // the steps that it rests on, in order
	Plan       domain.Plan    // gives it again
	WrittenFor domain.WrittenFor
	Warnings   []domain.Warning
	Verified   bool

	// Objections say why hints were not drawn as asked, in words that a model may see.
	Objections []string

	passages []*Passage     // the lead, then the text blocks
	shown    []*domain.Step // the table of each block; nil for a text
}

// Compose finishes a draft. A template or a block that cannot be filled is a PLAN_FAILURE.
func Compose(ctx context.Context, x *executor.Executor, draft Draft) (*Answer, error) {
	a := &Answer{Plan: domain.Plan{Answer: draft.Plan.Answer, Locale: draft.Plan.Locale, Show: draft.wantedBlocks()}}
	if err := a.parse(); err != nil {
		return nil, err
	}
	cited := a.citedSteps(x)
	if err := a.findShownSteps(x, cited); err != nil {
		return nil, err
	}
	a.Charted = stepToChart(x, draft, cited)
	a.Working = x.Working(slices.Concat(draft.Steps, cited, a.shown, []*domain.Step{a.Charted}))
	for _, step := range a.Working {
		a.Plan.Steps = append(a.Plan.Steps, lineage.Replay(step))
	}
	if err := a.chooseLocale(x); err != nil {
		return nil, err
	}
	if err := a.fill(ctx, x); err != nil {
		return nil, err
	}
	if err := a.drawOwnChart(ctx, x, draft); err != nil {
		return nil, err
	}
	if err := a.buildBlocks(ctx, x); err != nil {
		return nil, err
	}
	a.Warnings = slices.Concat(a.checkResults(ctx, x, draft), a.checkBranches(ctx, x))
	if draft.ByModel {
		a.Warnings = append(a.Warnings, a.checkWording(x, draft)...)
	}
	if err := a.checkFreshness(ctx, x, draft); err != nil {
		return nil, err
	}
	a.Verified = isApproved(x, a.Working) && !a.Warns(WarnUngrounded, WarnMislabelled, warnStale)
	return a, ctx.Err()
}

func (a *Answer) chooseLocale(x *executor.Executor) (err error) {
	tag := a.Plan.Locale
	if home := x.Home(a.Working); tag == "" && home != nil {
		tag = home.Knowledge.Locale
	}
	a.Locale, err = locale.Parse(tag)
	if err != nil {
		return fault.From(err, fault.PlanFailure)
	}
	return nil
}

// ChiefStep is the step whose table the answer chiefly rests on: the one that its lead reads most. It may be nil.
func (a *Answer) ChiefStep() *domain.Step {
	var chief *domain.Step
	most, read := 0, a.Lead.cellsRead()
	for _, step := range a.Working {
		if count := len(figuresOf(step, read)); count > 0 && count >= most {
			chief, most = step, count
		}
	}
	if chief != nil && chief.Query != nil && chief.Query.View != "" { // A report rests on the causes that its views restate.
		chief = cmp.Or(executor.Last(a.Working, func(step *domain.Step) bool { return step.Name+"_"+chief.Query.View == chief.Name }), chief)
	}
	return cmp.Or(chief, a.Charted, executor.Last(a.Working, executor.HasTable))
}

// WithCited lends use a table's leading rows and those that its figures cite, with the figures as they lie in that frame.
func WithCited(ctx context.Context, x *executor.Executor, step *domain.Step, leading int, figures []domain.Figure, use func(*frame.Frame, []domain.Figure)) error {
	cited := make([]int, len(figures))
	for i, f := range figures {
		cited[i] = f.Row
	}
	return x.WithRows(ctx, step, leading, cited, func(rows *frame.Frame, at []int) {
		moved := slices.Clone(figures)
		for i := range moved {
			moved[i].Row = at[i]
		}
		use(rows, moved)
	})
}
