package domain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// VerifiedPair is a question with approved code: either SQL or a Plan.
type VerifiedPair struct {
	Question string `json:"question" yaml:"question"`
	SQL      string `json:"sql,omitempty" yaml:"sql,omitempty"`
	Plan     *Plan  `json:"plan,omitempty" yaml:"plan,omitempty"`
	// WrittenFor is that of the run which was promoted. It tells when Plan's words no longer suit its results.
	// It is a pointer so that pairs can be compared with ==.
	WrittenFor *WrittenFor `json:"written_for,omitempty" yaml:"written_for,omitempty"`
}

// VerifiedPlan is a pair's code as a plan in which every query names its source. holder is the source whose knowledge
// has the pair.
//
// Knowledge moves between sources, and a plan in it may still name the one that it came from. So a plan that reads one
// source reads the holder, whatever it names. A plan that reads several must have the holder among them.
func VerifiedPlan(pair VerifiedPair, holder string) (Plan, error) {
	plan, err := pairPlan(pair)
	if err != nil {
		return Plan{}, err
	}
	var named []string
	for _, step := range plan.Steps {
		if KindOf(step.Kind).ReadsSource && !slices.Contains(named, step.Source) {
			named = append(named, step.Source)
		}
	}
	if len(named) > 1 && !slices.Contains(named, holder) && !slices.Contains(named, "") {
		return Plan{}, fmt.Errorf("its plan reads %s, and none of them is %s", strings.Join(named, " and "), holder)
	}
	for i, step := range plan.Steps {
		if KindOf(step.Kind).ReadsSource && (len(named) == 1 || step.Source == "") {
			plan.Steps[i].Source = holder
		}
	}
	return plan, nil
}

// pairPlan gives the pair's code in either form as a plan of its own.
func pairPlan(pair VerifiedPair) (Plan, error) {
	hasSQL := strings.TrimSpace(pair.SQL) != ""
	switch {
	case hasSQL && pair.Plan == nil:
		purpose := fmt.Sprintf("%.100s", strings.Join(strings.Fields(pair.Question), " "))
		step := PlanStep{Name: "found", Kind: KindSQL, Purpose: purpose, Code: pair.SQL}
		return Plan{Steps: []PlanStep{step}, Answer: answerFor(pair.SQL)}, nil
	case !hasSQL && pair.Plan != nil && len(pair.Plan.Steps) > 0:
		return Normalize(*pair.Plan)
	}
	return Plan{}, errors.New("it needs either sql or a plan with steps")
}

var (
	groups = regexp.MustCompile(`(?i)\b(group|order)\s+by\b`)
	oneRow = regexp.MustCompile(`(?i)\blimit\s+1\b`)
)

// answerFor words an answer for bare SQL, as an example with no answer would teach a small model never to give one.
func answerFor(sql string) string {
	if groups.MatchString(sql) && !oneRow.MatchString(sql) {
		return "The table lists them, starting with {{found.column_1}}."
	}
	return "It is {{found.column_1}}."
}
