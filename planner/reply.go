package planner

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/llm"
	"quern/planner/internal/reply"
	"quern/planner/internal/words"
)

const (
	maxRequests    = 10
	cutOffReminder = 200
)

// modelReply is a plan, and what else a model may ask for.
type modelReply struct {
	Plan
	requests
	text    string // as the model will be reminded of it
	problem string // why it is not a valid plan
}

type requests struct {
	Describe domain.OneOrMany[string] `json:"describe"`
	Skills   domain.OneOrMany[string] `json:"skills"`
	FileOps  domain.OneOrMany[fileOp] `json:"file_ops"`
}

func (r requests) count() int { return len(r.Describe) + len(r.Skills) + len(r.FileOps) }

func readReply(got llm.Reply) modelReply {
	said := modelReply{text: got.Text}
	if err := said.read(got); err != nil {
		return modelReply{text: said.text, problem: err.Error()}
	}
	return said
}

func (m *modelReply) read(got llm.Reply) error {
	if got.CutOff {
		m.text = clip.Line(got.Text, cutOffReminder) // Shown whole, a reply that ran on would lead the next one to do the same.
		return errors.New("the reply was cut off at the model's token limit; it must be shorter")
	}
	object, err := reply.Extract(got.Text)
	if err != nil {
		return err
	}
	m.text = string(object)
	if m.Plan, err = domain.DecodePlan(object); err != nil {
		return err
	}
	// Beside a plan, requests of the wrong shape are only unknown keys.
	unreadable := json.Unmarshal(object, &m.requests)
	m.Describe, m.Skills, m.FileOps = firstRequests(m.Describe), firstRequests(m.Skills), firstRequests(m.FileOps)
	if domain.IsEmpty(m.Plan) && unreadable != nil {
		return domain.ExplainJSON(unreadable)
	} else if domain.IsEmpty(m.Plan) && m.count() == 0 {
		return domain.ErrEmptyPlan
	}
	for i := range m.Steps {
		step := &m.Steps[i]
		step.Name, step.Source = domain.Identifier(step.Name), domain.Optional(step.Source)
		for j, input := range step.Inputs {
			step.Inputs[j] = domain.Identifier(input)
		}
	}
	m.Plan, err = domain.Normalize(m.Plan)
	return err
}

func firstRequests[T comparable](list domain.OneOrMany[T]) domain.OneOrMany[T] {
	var zero T
	list = slices.DeleteFunc(list, func(item T) bool { return item == zero })
	return list[:min(len(list), maxRequests)]
}

// asMeant makes up for a model's slips that have only one reading, as each would otherwise cost a repair.
func (b *branch) asMeant(step PlanStep) PlanStep {
	if step.Kind == KindSQL && len(b.Sources) == 1 && b.source(step.Source) == nil {
		step.Source = "" // It named a table or a dialect.
	}
	if step.Kind != KindPython {
		return step
	}
	for _, earlier := range b.steps {
		name := earlier.Name
		if earlier.Kind != KindSQL || !earlier.hasTable() || earlier.truncated() || named(b.steps, name) != earlier ||
			slices.Contains(step.Inputs, name) || slices.Contains(alwaysThere, name) || !usesVariable(step.Code, name) {
			continue
		}
		// A variable that code may have changed since must not be overwritten.
		since := b.steps[slices.Index(b.steps, earlier):]
		if last(since, func(s *record) bool { return s.Kind == KindPython && words.Mentions(s.Code, name) }) == nil {
			step.Inputs = append(slices.Clone(step.Inputs), name)
		}
	}
	return step
}

// usesVariable reports whether code reads name before it sets it. A column or attribute of that name does not count.
func usesVariable(code, name string) bool {
	for _, other := range []string{"." + name, "'" + name + "'", `"` + name + `"`} {
		code = strings.ReplaceAll(code, other, "._")
	}
	return words.Mentions(code, name) && !definedBeforeUse(code, nil)[name]
}
