package planner_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/planner"
)

func ExampleParsePlan() {
	plan, _ := planner.ParsePlan([]byte(`{"steps": [{"code": "SELECT 7 AS n"}], "answer": "It is {{step1.n}}."}`))
	fmt.Println(plan.Steps[0].Name, plan.Steps[0].Kind)

	_, err := planner.ParsePlan([]byte(`{"steps": [{"kind": "cobol"}]}`))
	fmt.Println(err)
	// Output:
	// step1 sql
	// step 1: kind "cobol" is not sql, python, shell, javascript, metrics or explain
}

var badPlans = map[string]string{
	`{`:                           "not valid JSON",
	`[]`:                          "must be a JSON object",
	`null`:                        "is empty",
	`{}`:                          "is empty",
	`{"steps": 5}`:                `"steps" cannot hold a JSON number`,
	`{"steps": [{"code": 5}]}`:    `"steps.code" cannot hold`,
	`{"steps": [{"name": "df"}]}`: `"code" is missing`,
	`{"clarify": [1]}`:            "must be a string",
	`{"steps": [{"name": "../x", "code": "1"}]}`:                     "identifier",
	`{"steps": [{"code": "1", "inputs": ["a b"]}]}`:                  "identifier",
	`{"steps": [` + strings.Repeat(`{"code": "1"},`, 101) + `null]}`: "the most is 100",
}

func TestBadPlanNamesItsCause(t *testing.T) {
	for text, want := range badPlans {
		_, err := planner.ParsePlan([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestSlipsWithOneReadingAreMended(t *testing.T) {
	want := planner.Plan{Steps: []planner.PlanStep{{Name: "step1", Kind: "sql", Code: "SELECT 7\nAS n"}}}
	for _, text := range []string{
		`{"steps": [{"code": ["SELECT 7", "AS n"]}], "clarify": []}`,
		`{"steps": [{"code": "SELECT 7\nAS n"}, {"name": "", "kind": "", "code": ""}]}`,
		`{"steps": [{"code": "` + "```sql" + `\nSELECT 7\nAS n\n` + "```" + `"}]}`,
	} {
		got, err := planner.ParsePlan([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestKindIsInferred(t *testing.T) {
	for code, want := range map[string]string{
		"select 1": "sql", "(SELECT 1)": "sql", "-- note\nSELECT 1": "sql", "WITH t(a) AS (SELECT 1) TABLE t": "sql",
		"with open('f') as f: pass": "python", "values = [1]": "python", "df.n.sum()": "python",
	} {
		text, err := json.Marshal(plan("", planner.PlanStep{Code: code}))
		require.NoError(t, err)
		parsed, err := planner.ParsePlan(text)
		require.NoError(t, err)
		assert.Equal(t, want, parsed.Steps[0].Kind, code)
	}
}

// FuzzParsePlan holds that a plan means the same after it has been stored.
func FuzzParsePlan(f *testing.F) {
	for text := range badPlans {
		f.Add(text)
	}
	f.Add(`{"steps": {"name": "数", "code": "a", "inputs": "b"}, "chart": true, "answer": " x ", "clarify": "none"}`)
	f.Add(`{"steps": [{"code": "select 1", "source": "s"}], "chart": {"y": ["a"], "mark": "bar"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := planner.ParsePlan([]byte(text))
		if err != nil {
			return
		}
		stored, err := json.Marshal(parsed)
		require.NoError(t, err)
		again, err := planner.ParsePlan(stored)
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	})
}
