package domain

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func code(name, text string, inputs ...string) PlanStep {
	return PlanStep{Name: name, Kind: KindPython, Code: text, Inputs: inputs}
}

// ran gives the steps the ids "0", "1" and so on. Those whose code is "boom" failed.
func ran(planned ...PlanStep) (steps []Step) {
	for i, p := range planned {
		steps = append(steps, Step{ID: strconv.Itoa(i), Name: p.Name, Kind: p.Kind, Code: p.Code, Inputs: p.Inputs, Status: Succeeded})
		if p.Code == "boom" {
			steps[i].Status = Failed
		}
	}
	return steps
}

func codesAfterEdit(t *testing.T, run Outcome, followed *Plan, id string) (codes []string) {
	plan, err := EditedPlan(run, followed, id, "new")
	require.NoError(t, err)
	assert.Empty(t, plan.Answer)
	for _, step := range plan.Steps {
		codes = append(codes, step.Code)
	}
	return codes
}

func TestEditChangesOneOfSeveralStepsOfAName(t *testing.T) {
	earlier, first, second := code("mine", "a"), code("mine", "b"), code("mine", "b")
	run := Outcome{Steps: ran(first, second), Plan: &Plan{Steps: []PlanStep{earlier, first, second}, Answer: "Up.", Locale: "de-DE", Chart: &ChartHint{Step: "mine"}}}
	followed := &Plan{Steps: []PlanStep{first, second}}
	assert.Equal(t, []string{"a", "new", "b"}, codesAfterEdit(t, run, followed, "0"))
	assert.Equal(t, []string{"a", "b", "new"}, codesAfterEdit(t, run, followed, "1"))

	plan, err := EditedPlan(run, followed, "1", "new")
	require.NoError(t, err)
	assert.Equal(t, Plan{Steps: plan.Steps, Locale: "de-DE", Chart: run.Plan.Chart}, plan)
	assert.Equal(t, "b", run.Plan.Steps[2].Code, "the run's own plan was changed")

	_, err = EditedPlan(run, followed, "2", "new")
	assert.ErrorIs(t, err, ErrNoSuchStep)
	_, err = EditedPlan(run, followed, "1", " ")
	assert.ErrorContains(t, err, `"code" is missing`)
}

func TestEditAfterAFailedEditKeepsTheLaterSteps(t *testing.T) {
	followed := &Plan{Steps: []PlanStep{code("x", "a"), code("y", "boom"), code("z", "c")}, Answer: "Up."}
	assert.Equal(t, []string{"a", "new", "c"}, codesAfterEdit(t, Outcome{Steps: ran(followed.Steps[:2]...)}, followed, "1"))
}

func TestEditInAModelsRun(t *testing.T) {
	base, mended, last := code("base", "a"), code("fit", "b", "base"), code("last", "c", "fit")
	steps := ran(base, code("peek", "p", "base"), code("fit", "boom", "base"), mended, last)
	run := Outcome{Steps: steps, Plan: &Plan{Steps: []PlanStep{base, code("fit_attempt", "t"), mended, last}}}
	assert.Equal(t, []string{"new", "t", "b", "c"}, codesAfterEdit(t, run, nil, "0"))
	assert.Equal(t, []string{"a", "new"}, codesAfterEdit(t, run, nil, "1"), "a look runs with its inputs alone")
	assert.Equal(t, []string{"a", "t", "new", "c"}, codesAfterEdit(t, run, nil, "2"), "an attempt stands in for its redo")
	assert.Equal(t, []string{"a", "new"}, codesAfterEdit(t, Outcome{Steps: steps[:3]}, nil, "2"))
}

func TestVerifiedPlanReadsItsHolder(t *testing.T) {
	sourcesOf := func(named ...string) (sources []string, err error) {
		var written Plan
		for _, source := range named {
			written.Steps = append(written.Steps, PlanStep{Code: "SELECT 1", Source: source})
		}
		plan, err := VerifiedPlan(VerifiedPair{Plan: &written}, "new")
		for _, step := range plan.Steps {
			sources = append(sources, step.Source)
		}
		return sources, err
	}
	for _, c := range [][2][]string{{{"old", "old"}, {"new", "new"}}, {{"", "crm"}, {"new", "crm"}}, {{"crm", "new"}, {"crm", "new"}}} {
		got, err := sourcesOf(c[0]...)
		require.NoError(t, err)
		assert.Equal(t, c[1], got)
	}
	_, err := sourcesOf("old", "crm")
	assert.ErrorContains(t, err, "none of them is new")
}

func TestKnowledgeIsRefusedInPlainWords(t *testing.T) {
	for text, want := range map[string]string{
		``:                                     "is empty",
		`null`:                                 "is empty",
		`{"summary": "x"}`:                     `unknown key "summary"`,
		`{"metrics": [{"nam": "x"}]}`:          `unknown key "nam"`,
		`{"verified": [{"plan": {"a": "x"}}]}`: `unknown key "a"`,
		`{"glossary": "x"}`:                    "a list belongs here",
		`{"glossary": ["x"]}`:                  "a set of keys with their values belongs here",
		`{"description": ["x"]}`:               "text belongs here",
		`{"fiscal_year_start": "May"}`:         "a whole number belongs here",
		`["x"]`:                                "cannot be read",
	} {
		for _, parse := range []func([]byte) (Knowledge, error){ParseKnowledge, ParseKnowledgeJSON} {
			_, err := parse([]byte(text))
			require.ErrorContains(t, err, want, text)
			assert.NotRegexp(t, `domain\.|Knowledge|unmarshal|struct`, err.Error())
		}
	}
	for _, parse := range []func([]byte) (Knowledge, error){ParseKnowledge, ParseKnowledgeJSON} {
		knowledge, err := parse([]byte("{}"))
		require.NoError(t, err)
		assert.Zero(t, knowledge)
	}
}
