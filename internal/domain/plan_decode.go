package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// DecodePlan reads a plan's JSON, taking nulls, empty strings and unknown keys as absent.
func DecodePlan(data []byte) (Plan, error) {
	var raw struct {
		Steps   OneOrMany[*rawStep]
		Chart   any
		Show    OneOrMany[json.RawMessage]
		Answer  string
		Locale  any
		Clarify OneOrMany[any]
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return Plan{}, ExplainJSON(err)
	}
	show, err := decodeShow(raw.Show)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Answer: strings.TrimSpace(raw.Answer), Show: show}
	for _, step := range raw.Steps {
		if step == nil || step.blank() {
			continue
		}
		planned, err := step.planStep()
		if err != nil {
			return Plan{}, fmt.Errorf("step %d: %w", len(plan.Steps)+1, err)
		}
		plan.Steps = append(plan.Steps, planned)
	}
	for _, question := range raw.Clarify {
		switch question := question.(type) {
		case string:
			plan.Clarify = strings.TrimSpace(plan.Clarify + "\n" + Optional(question))
		case nil, bool:
		default:
			return Plan{}, errors.New(`"clarify" must be a string`)
		}
	}
	if tag, ok := raw.Locale.(string); ok {
		plan.Locale = Optional(tag)
	}
	plan.Chart = chartHint(raw.Chart, plan.Steps)
	return plan, nil
}

type rawStep struct {
	Name, Kind, Purpose, Source string
	Code, Inputs                OneOrMany[string] // Code may come as a list of lines.
	Query, Values               json.RawMessage
}

// blank reports whether a step is only the empty form of one.
func (s *rawStep) blank() bool {
	return strings.TrimSpace(s.Name+s.Kind+s.Purpose+strings.Join(s.Code, "")) == "" && !isObject(s.Query)
}

func isObject(value json.RawMessage) bool { return len(value) > 0 && value[0] == '{' }

var codeFence = regexp.MustCompile("(?s)^\\s*```\\w*[ \t\r]*\n(.*?)\\s*```\\s*$")

func (s *rawStep) code() string {
	code := strings.Join(s.Code, "\n")
	if fenced := codeFence.FindStringSubmatch(code); fenced != nil {
		return fenced[1]
	}
	return code
}

func (s *rawStep) planStep() (PlanStep, error) {
	step := PlanStep{
		Name: strings.TrimSpace(s.Name), Kind: strings.TrimSpace(s.Kind), Purpose: strings.TrimSpace(s.Purpose),
		Code: s.code(), Source: strings.TrimSpace(s.Source),
	}
	for _, input := range s.Inputs {
		if input = strings.TrimSpace(input); input != "" && !slices.Contains(step.Inputs, input) {
			step.Inputs = append(step.Inputs, input)
		}
	}
	if isObject(s.Query) && (KindOf(step.Kind).TakesQuery || step.Kind+step.Code == "") {
		query, err := ParseQuery(s.Query)
		step.Query = &query
		return step, err
	}
	if isObject(s.Values) {
		return step, json.Unmarshal(s.Values, &step.Values)
	}
	return step, nil
}

// OneOrMany is a list that may be written as its only item.
type OneOrMany[T any] []T

// UnmarshalJSON takes null and "" for an empty list.
func (list *OneOrMany[T]) UnmarshalJSON(data []byte) error {
	switch {
	case string(data) == `""` || string(data) == "null":
		return nil
	case data[0] == '[':
		return json.Unmarshal(data, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(data, &(*list)[0])
}

// chartHint never fails: a chart is not worth a repair, and the chart rules make up for what is unusable.
func chartHint(value any, steps []PlanStep) *ChartHint {
	var hint ChartHint
	switch value := value.(type) {
	case bool:
		if value && len(steps) > 0 {
			hint.Step = steps[len(steps)-1].Name
		}
	case string:
		hint.Mark = Optional(value)
	case map[string]any:
		hint = hintFrom(value)
	}
	if hint == (ChartHint{}) || hint.Mark == "none" {
		return nil
	}
	return &hint
}

// hintFrom also takes a list of columns, and true for "stack".
func hintFrom(keys map[string]any) (hint ChartHint) {
	for name, field := range HintKeys(&hint) {
		switch value := keys[name].(type) {
		case string:
			*field = strings.TrimSpace(value)
		case []any:
			var columns []string
			for _, column := range value {
				columns = append(columns, fmt.Sprint(column))
			}
			*field = strings.Join(columns, ", ")
		}
	}
	if stacked, _ := keys["stack"].(bool); stacked {
		hint.Stack = "sum"
	}
	return hint
}

// Optional reads the words that models write for "nothing" as nothing.
func Optional(text string) string {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "null", "none", "n/a":
		return ""
	}
	return text
}

// ExplainJSON words a failure to decode a plan.
func ExplainJSON(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("the plan is not valid JSON: %w", err)
	}
	if mismatch.Field == "" {
		return fmt.Errorf("the plan must be a JSON object, not a JSON %s", mismatch.Value)
	}
	return fmt.Errorf("%q cannot hold a JSON %s", strings.ToLower(mismatch.Field), mismatch.Value)
}
