package domain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxPlanSteps = 100
	maxNameBytes = 100
)

// Plan is what a model replies with, and what a caller may send instead of a question.
type Plan struct {
	Steps   []PlanStep  `json:"steps,omitempty" yaml:"steps,omitempty"`
	Answer  string      `json:"answer,omitempty" yaml:"answer,omitempty"` // with {{step.column[row]|format}} placeholders
	Chart   *ChartHint  `json:"chart,omitempty" yaml:"chart,omitempty"`
	Show    []PlanBlock `json:"show,omitempty" yaml:"show,omitempty"`       // what follows the answer
	Clarify string      `json:"clarify,omitempty" yaml:"clarify,omitempty"` // a question back to the analyst
	Locale  string      `json:"locale,omitempty" yaml:"locale,omitempty"`   // such as de-DE, for figures and the chart; empty means the source's
}

// PlanStep is one query or one piece of code.
type PlanStep struct {
	Name    string   `json:"name" yaml:"name"`
	Kind    string   `json:"kind" yaml:"kind"`
	Purpose string   `json:"purpose,omitempty" yaml:"purpose,omitempty"`
	Code    string   `json:"code" yaml:"code,omitempty"`
	Inputs  []string `json:"inputs,omitempty" yaml:"inputs,omitempty"` // earlier steps whose tables the code receives
	Source  string   `json:"source,omitempty" yaml:"source,omitempty"` // for SQL; empty means the run's source
	Query   *Query   `json:"query,omitempty" yaml:"query,omitempty"`   // in place of Code, for metrics and explain
	Values  Values   `json:"values,omitempty" yaml:"values,omitempty"` // for SQL, beside the run's parameters
}

// ChartHint says which table to chart, and how. What is empty or does not suit the table is left to the chart rules.
type ChartHint struct {
	Step  string `json:"step,omitempty" yaml:"step,omitempty"`
	Mark  string `json:"mark,omitempty" yaml:"mark,omitempty"`
	X     string `json:"x,omitempty" yaml:"x,omitempty"`
	Y     string `json:"y,omitempty" yaml:"y,omitempty"`
	Color string `json:"color,omitempty" yaml:"color,omitempty"`
	Title string `json:"title,omitempty" yaml:"title,omitempty"`

	// These mean what they do in a chartspec.Hint.
	Stack  string `json:"stack,omitempty" yaml:"stack,omitempty"`
	Low    string `json:"low,omitempty" yaml:"low,omitempty"`
	High   string `json:"high,omitempty" yaml:"high,omitempty"`
	Fit    string `json:"fit,omitempty" yaml:"fit,omitempty"`
	Target string `json:"target,omitempty" yaml:"target,omitempty"`
	Y2     string `json:"y2,omitempty" yaml:"y2,omitempty"`
	Facet  string `json:"facet,omitempty" yaml:"facet,omitempty"`
	Format string `json:"format,omitempty" yaml:"format,omitempty"`
	Sort   string `json:"sort,omitempty" yaml:"sort,omitempty"`
}

// HintKeys gives a hint's fields by their names in JSON.
func HintKeys(h *ChartHint) map[string]*string {
	return map[string]*string{
		"step": &h.Step, "mark": &h.Mark, "x": &h.X, "y": &h.Y, "color": &h.Color, "title": &h.Title, "stack": &h.Stack, "low": &h.Low,
		"high": &h.High, "fit": &h.Fit, "target": &h.Target, "y2": &h.Y2, "facet": &h.Facet, "format": &h.Format, "sort": &h.Sort,
	}
}

// ParsePlan reads a caller's plan and fills in the names and kinds that it leaves out. The error names the cause.
func ParsePlan(data []byte) (Plan, error) {
	plan, err := DecodePlan(data)
	if err != nil {
		return Plan{}, err
	}
	if IsEmpty(plan) {
		return Plan{}, ErrEmptyPlan
	}
	return Normalize(plan)
}

// ErrEmptyPlan means that a plan asks for nothing.
var ErrEmptyPlan = errors.New(`the plan is empty: it needs "steps", an "answer" or a "clarify" question`)

// IsEmpty reports whether a plan asks for nothing.
func IsEmpty(p Plan) bool {
	return len(p.Steps) == 0 && p.Answer == "" && p.Clarify == "" && p.Chart == nil && len(p.Show) == 0
}

// AsksBack reports whether a plan ends in its question. One that also has steps and an answer does not, as work that was
// done is not thrown away.
func AsksBack(p Plan) bool { return p.Clarify != "" && (p.Answer == "" || len(p.Steps) == 0) }

// Normalize returns a checked copy in which every step has a name and a kind.
func Normalize(p Plan) (Plan, error) {
	if len(p.Steps) > maxPlanSteps {
		return Plan{}, fmt.Errorf("the plan has %d steps; the most is %d", len(p.Steps), maxPlanSteps)
	}
	if err := checkLocale(p.Locale); err != nil {
		return Plan{}, err
	}
	show, err := normalizeShow(p.Show)
	if err != nil {
		return Plan{}, err
	}
	p.Steps, p.Show = slices.Clone(p.Steps), show
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Name == "" {
			step.Name = fmt.Sprintf("step%d", i+1)
		}
		if err := step.normalize(); err != nil {
			return Plan{}, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return p, nil
}

var startsLikeSQL = regexp.MustCompile(`(?is)^[\s(]*(--|/\*|(select|values|table|insert|update|delete|drop|create)\s+[^=\s]|with\s+(recursive\s+)?\S+\s*(\([^)]*\))?\s+as\s*(not\s+)?(materialized\s*)?\()`)

func (s *PlanStep) normalize() error {
	switch kind := KindOf(s.Kind); {
	case kind.Name != "":
		s.Kind = kind.Name
	case s.Kind != "":
		return fmt.Errorf("kind %.40q is not %s", s.Kind, kindNames())
	case s.Query != nil:
		s.Kind = KindMetrics
	case startsLikeSQL.MatchString(s.Code):
		s.Kind = KindSQL
	default:
		s.Kind = KindPython
	}
	switch takesQuery := KindOf(s.Kind).TakesQuery; {
	case takesQuery && (s.Query == nil || len(s.Query.Metrics) == 0):
		return errNoQuery
	case takesQuery:
		s.Code, s.Values = "", nil
	case strings.TrimSpace(s.Code) == "":
		return errors.New(`"code" is missing`)
	default:
		s.Query = nil
	}
	if KindOf(s.Kind).ReadsSource {
		s.Inputs = nil
	} else {
		s.Source = ""
	}
	for _, name := range append([]string{s.Name}, s.Inputs...) {
		if name != Identifier(name) || name == "" || len(name) > maxNameBytes {
			return fmt.Errorf("name %.40q must be a short identifier: letters, digits and underscores, with no digit first", name)
		}
	}
	return nil
}

// Identifier turns a name into one that a variable and a file can have.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return r
		}
		return '_'
	}, name)
	if strings.IndexFunc(name, unicode.IsDigit) == 0 {
		return "_" + name
	}
	return name
}
