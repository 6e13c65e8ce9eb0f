package model

import (
	"encoding/json"
	"slices"

	"quern/internal/domain"
	"quern/internal/locale"
	"quern/planner/internal/clip"
	"quern/planner/internal/llm"
	"quern/planner/internal/reply"
)

const (
	maxRequests    = 10
	cutOffReminder = 200
)

// Reply is a plan, and what else a model may ask for.
type Reply struct {
	Plan     domain.Plan // normalized
	Requests Requests
	Text     string // as the model will be reminded of it
	Fenced   bool   // Plan is one step, made of the code that the model wrote alone
	Declines bool   // Plan only says that such a model found no answer
	Problem  string // why it is not a valid plan; if set, Plan and Requests are empty
}

// Requests are what a model asks to see.
type Requests struct {
	Describe domain.OneOrMany[string] `json:"describe"`
	Skills   domain.OneOrMany[string] `json:"skills"`
	FileOps  domain.OneOrMany[FileOp] `json:"file_ops"`
}

// Empty reports whether nothing was asked for.
func (r Requests) Empty() bool { return len(r.Describe)+len(r.Skills)+len(r.FileOps) == 0 }

// FileOp is a request to list, read, write or look at files.
type FileOp struct {
	Op, Path, Text      string
	Offset, Limit, Page int
}

// Read finds the plan and the requests in what a model wrote.
func Read(got llm.Reply) Reply {
	if got.CutOff {
		// Shown whole, a reply that ran on would lead the next one to do the same.
		return Reply{Text: clip.Line(got.Text, cutOffReminder), Problem: "the reply was cut off at the model's token limit; it must be shorter"}
	}
	object, err := reply.Extract(got.Text)
	if err != nil {
		return Reply{Text: got.Text, Problem: err.Error()}
	}
	plan, requests, err := decode(object)
	if err != nil {
		return Reply{Text: string(object), Problem: err.Error()}
	}
	return Reply{Plan: plan, Requests: requests, Text: string(object)}
}

func decode(object []byte) (domain.Plan, Requests, error) {
	var requests Requests
	plan, err := domain.DecodePlan(object)
	if err != nil {
		return plan, requests, err
	}
	// Beside a plan, requests of the wrong shape are only unknown keys.
	unreadable := json.Unmarshal(object, &requests)
	requests = Requests{Describe: firstOf(requests.Describe), Skills: firstOf(requests.Skills), FileOps: firstOf(requests.FileOps)}
	switch {
	case domain.IsEmpty(plan) && unreadable != nil:
		err = domain.ExplainJSON(unreadable)
	case domain.IsEmpty(plan) && requests.Empty():
		err = domain.ErrEmptyPlan
	default:
		plan, err = mend(plan)
	}
	return plan, requests, err
}

// mend normalizes a plan, forgiving the slips that a caller's plan would be refused for.
func mend(plan domain.Plan) (domain.Plan, error) {
	if _, err := locale.Parse(plan.Locale); err != nil {
		plan.Locale = "" // Separators are not worth a repair.
	}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		step.Name, step.Source = domain.Identifier(step.Name), domain.Optional(step.Source)
		for j, input := range step.Inputs {
			step.Inputs[j] = domain.Identifier(input)
		}
	}
	plan, err := domain.Normalize(plan)
	for i, step := range plan.Steps {
		plan.Steps[i].Code = reply.WithLineBreaks(step.Kind, step.Code)
	}
	return plan, err
}

func firstOf[T comparable](list domain.OneOrMany[T]) domain.OneOrMany[T] {
	var zero T
	list = slices.DeleteFunc(list, func(item T) bool { return item == zero })
	return list[:min(len(list), maxRequests)]
}
