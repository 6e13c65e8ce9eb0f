package planner

import (
	"context"
	"fmt"
	"slices"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/executor"
	"quern/planner/internal/figure"
)

// CheckCondition reports a mistake in a condition such as "s.delta < 0", or a step in it that the plan lacks. Only a run
// can tell whether its columns are there.
func CheckCondition(condition string, plan Plan) error {
	template, err := figure.ParseCondition(condition)
	if err != nil {
		return err
	}
	for _, name := range template.Steps() {
		if !slices.ContainsFunc(plan.Steps, func(step PlanStep) bool { return step.Name == domain.Identifier(name) }) {
			return fmt.Errorf("condition %.120s: the plan has no step %.80q", condition, name)
		}
	}
	return nil
}

// Holds decides a condition, as an answer's {{if}} would, on the tables of a run that has ended. It also gives the cells
// that it read. open is used for a step that holds no table, and may otherwise be nil.
func Holds(ctx context.Context, condition string, steps []Step, open func(ctx context.Context, stepID string) (*frame.Stored, error)) (bool, []Figure, error) {
	template, err := figure.ParseCondition(condition)
	if err != nil {
		return false, nil, err
	}
	x := executor.New(ctx, executor.Config{History: []Exchange{{Steps: steps}}, OpenTable: open})
	defer x.Close()
	return template.Decide(answer.Lookup(ctx, x))
}
