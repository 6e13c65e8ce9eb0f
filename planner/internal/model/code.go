package model

import (
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/llm"
	"quern/planner/internal/prompt"
	"quern/planner/internal/reply"
)

const declined = "The model found nothing in this source's tables that answers the question."

// ReadCode reads the reply of a model that was asked for a step's code alone. A whole plan is taken too.
func ReadCode(got llm.Reply, step domain.PlanStep) Reply {
	asPlan := Read(got)
	if step.Code = reply.Code(got.Text, step.Kind, got.CutOff); step.Code != "" && (asPlan.Problem != "" || len(asPlan.Plan.Steps) == 0) {
		return Reply{Plan: domain.Plan{Steps: []domain.PlanStep{step}}, Text: prompt.Fenced(step.Kind, step.Code), Fenced: true}
	}
	switch {
	case asPlan.Problem == "" || got.CutOff:
	case step.Kind == domain.KindSQL && strings.Contains(reply.Said(got.Text), prompt.CannotAnswer):
		return Reply{Plan: domain.Plan{Answer: declined}, Text: prompt.CannotAnswer, Declines: true}
	default:
		asPlan.Problem = "the reply holds no ```" + step.Kind + " block"
	}
	return asPlan
}
