package domain

import (
	"errors"
	"slices"
)

// ErrNoSuchStep means that a run has no step of the given id.
var ErrNoSuchStep = errors.New("the run has no such step")

// EditedPlan is the plan that repeats a run with new code in one of its steps. followed is the plan that the run was
// asked to follow, or nil if a model planned it. The answer's wording is left out: it was written for the old code, and
// could now be false. So are the edited step's tiles, whose columns may be gone.
// A step whose SQL was compiled becomes a SQL step.
func EditedPlan(run Outcome, followed *Plan, stepID, code string) (Plan, error) {
	edited := slices.IndexFunc(run.Steps, func(step Step) bool { return step.ID == stepID })
	if edited < 0 {
		return Plan{}, ErrNoSuchStep
	}
	plan, at := planAround(run, followed, edited)
	plan.Steps = slices.Clone(plan.Steps)
	plan.Steps[at] = Planned(run.Steps[edited])
	plan.Steps[at].Code = code
	if step := run.Steps[edited]; step.Query != nil {
		plan.Steps[at].Kind, plan.Steps[at].Values = KindSQL, step.Values
	}
	plan.Answer, plan.Clarify = "", ""
	plan.Show = slices.DeleteFunc(slices.Clone(plan.Show), func(block PlanBlock) bool {
		return block.Kind == BlockText || block.Kind == BlockTiles && block.Step == plan.Steps[at].Name
	})
	return Normalize(plan)
}

// planAround picks the plan to repeat, and the place in it of the step at index edited. Names cannot tell the place, as
// several steps may share one.
func planAround(run Outcome, followed *Plan, edited int) (plan Plan, at int) {
	if run.Plan != nil {
		places := placesIn(run.Plan.Steps, run.Steps)
		// An attempt that was redone stands in for its redo.
		for i := edited; i < len(run.Steps); i++ {
			place, working := places[i]
			if working && run.Steps[i].Name == run.Steps[edited].Name {
				return *run.Plan, place
			}
		}
	}
	// A run that failed has no plan of its own, but it ran the one that it followed in order, from the start.
	if followed != nil && edited < len(followed.Steps) {
		return *followed, edited
	}
	steps := withInputs(run.Steps[:edited+1])
	return Plan{Steps: steps}, len(steps) - 1
}

// placesIn maps the index of each step that an answer rests on to its place in the answer's plan. It works from the
// end, as the plan may begin with steps of earlier runs.
func placesIn(plan []PlanStep, ran []Step) map[int]int {
	places := map[int]int{}
	for place, planned := range slices.Backward(plan) {
		for i, step := range slices.Backward(ran) {
			if step.Status == Succeeded && step.Name == planned.Name && Text(Planned(step)) == Text(planned) {
				places[i], ran = place, ran[:i]
				break
			}
		}
	}
	return places
}

// withInputs is the last step, after the steps whose tables reach it.
func withInputs(ran []Step) []PlanStep {
	var steps []PlanStep
	wanted := map[string]bool{}
	for i, step := range slices.Backward(ran) {
		if i < len(ran)-1 && (!wanted[step.Name] || step.Status != Succeeded) {
			continue
		}
		steps = append(steps, Planned(step))
		delete(wanted, step.Name)
		for _, input := range step.Inputs {
			wanted[input] = true
		}
	}
	slices.Reverse(steps)
	return steps
}
