package executor

import (
	"context"

	"quern/internal/domain"
	"quern/sqlstep"
)

// handler is all that is particular to one kind of step. Only run is required.
type handler struct {
	// run fills in the step's Table and output.
	run runFunc
	// review looks for reasons to doubt a step that succeeded. It runs beside later steps, so it changes nothing.
	review func(ctx context.Context, x *Executor, step *domain.Step) []sqlstep.Finding
	// asMeant mends a model's slips that have only one reading, as each would otherwise cost a repair.
	asMeant func(x *Executor, planned domain.PlanStep) domain.PlanStep
	// advise tells a model what a failure's own message does not, in whole sentences.
	advise func(ctx context.Context, x *Executor, failed *domain.Step) string
	// fixedColumns reports whether the code and the schema alone name the columns, so that none is a stored value.
	fixedColumns func(step *domain.Step) bool
}

type runFunc func(ctx context.Context, x *Executor, step *domain.Step) error

// handlers has an entry for each of domain.Kinds. Each kind's file adds its own.
var handlers = map[string]handler{}

// AsMeant is a model's step with its harmless slips mended.
func (x *Executor) AsMeant(planned domain.PlanStep) domain.PlanStep {
	if asMeant := handlers[planned.Kind].asMeant; asMeant != nil {
		return asMeant(x, planned)
	}
	return planned
}

// Advice is what a model should know to mend a failed step. It may be empty.
func (x *Executor) Advice(ctx context.Context, failed *domain.Step) string {
	if advise := handlers[failed.Kind].advise; advise != nil {
		return advise(ctx, x, failed)
	}
	return ""
}

// ReadsSource tells a step that queries a source from one that runs code in the sandbox.
func ReadsSource(step *domain.Step) bool { return domain.KindOf(step.Kind).ReadsSource }

// RunsCode is the opposite of ReadsSource.
func RunsCode(step *domain.Step) bool { return !ReadsSource(step) }
