package planner_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner"
)

const shopMetrics = `
metrics:
  - {name: revenue, table: orders, sql: sum(total), time: placed, format: "$,.0f", synonyms: [takings]}
  - {name: orders, table: orders, sql: count(*), time: placed}
  - {name: basket, formula: revenue / orders}
dimensions:
  - {name: city, table: customers, sql: city}`

func chatWithMetrics(t *testing.T, more string) *chat {
	c := newChat(t)
	knowledge, err := planner.ParseKnowledge([]byte(shopMetrics + more))
	require.NoError(t, err)
	c.Sources[0].Knowledge = knowledge
	return c
}

const quimperPlan = `{"answer": "Quimper took {{m.revenue}}.", "steps": [{"name": "m", "kind": "metrics",
	"query": {"metrics": ["revenue"], "by": ["items.sku"], "where": [{"field": "city", "op": "=", "value": "Quimper"}]}}]}`

func parsePlan(t *testing.T, text string) planner.Plan {
	plan, err := planner.ParsePlan([]byte(text))
	require.NoError(t, err)
	return plan
}

func TestAMetricsStepKeepsItsQueryAndShowsItsSQL(t *testing.T) {
	c := chatWithMetrics(t, "")
	out := c.run(parsePlan(t, quimperPlan))
	require.Nil(t, out.Error)
	assert.Equal(t, "Quimper took $2,154.", out.Answer)
	assert.Empty(t, out.Warnings)
	assert.Equal(t, []string{"revenue"}, out.Metrics)
	step := out.Steps[0]
	assert.Contains(t, step.Code, "customers.city = :city")
	assert.Equal(t, "city", step.Definitions.Dimensions[0].Name)
	assert.Empty(t, out.Plan.Steps[0].Code)

	c.Sources[0].Knowledge.Metrics[0].SQL = "sum(total) / 2"
	assert.Equal(t, "Quimper took $1,077.", c.run(*out.Plan).Answer, "a plan follows the definition")

	var stored planner.Outcome
	text, err := json.Marshal(out)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &stored))
	edited, err := domain.EditedPlan(stored, nil, step.ID, step.Code+" LIMIT 1")
	require.NoError(t, err)
	again := c.run(edited)
	require.Nil(t, again.Error)
	assert.Equal(t, []any{planner.KindSQL, 1}, []any{again.Steps[0].Kind, again.Steps[0].Result.RowCount})
	assert.Empty(t, again.Metrics)
}

func TestTheModelIsOfferedMetricsAndRepairsAQuery(t *testing.T) {
	c := chatWithMetrics(t, "")
	c.Sources[0].Private = true
	out := c.ask("Takings in the second quarter?",
		`{"steps": [{"name": "m", "kind": "metrics", "query": {"metrics": ["takings"]}}], "answer": null}`,
		`{"steps": [{"name": "m", "kind": "metrics", "query": {"metrics": ["basket"], "by": ["city"], "during": "2024-Q2"}}], "answer": null}`,
		`{"answer": "{{m.city}} averaged {{m.basket}}."}`)
	require.Nil(t, out.Error)
	assert.Equal(t, "Quimper averaged 285.", out.Answer)
	assert.Equal(t, []string{"basket", "revenue", "orders"}, out.Metrics)
	told := strings.Join(c.model.Prompts(), "\n")
	assert.Contains(t, told, "Metric revenue (takings) = sum(total) over orders, dated by placed")
	assert.Contains(t, told, "the metrics are: revenue, orders, basket")
	assert.NotContains(t, told, "Quimper")

	plain := newChat(t)
	plain.ask("Hello?", `{"answer": "Hello."}`)
	assert.NotContains(t, plain.prompt(0), "metrics")
}

func TestAWronglyDeclaredJoinIsFoundOut(t *testing.T) {
	c := chatWithMetrics(t, `
joins: [{left: orders, right: items, on: items.order_id = orders.id, cardinality: one_to_one}]`)
	out := c.run(parsePlan(t, quimperPlan))
	require.Len(t, out.Warnings, 1)
	assert.Contains(t, out.Warnings[0].Message, "items has one row for each order_id, but it has several")
}

func TestADefinitionPassesTheGuard(t *testing.T) {
	c := chatWithMetrics(t, "")
	c.Sources[0].Knowledge.Metrics[0].SQL = "count(set_config('role', 'postgres', false))"
	assert.Equal(t, fault.SQLRejected, c.run(parsePlan(t, quimperPlan)).Error.Class)
}

func TestAMetricsPlanIsVerifiedAndMakesASkill(t *testing.T) {
	c := chatWithMetrics(t, `
verified:
  - question: Revenue since March?
    plan: {steps: [{name: m, kind: metrics, query: {metrics: [revenue], where: [{field: orders.placed, op: ">=", value: 2024-03-01}]}}]}`)
	plan := *c.Sources[0].Knowledge.Verified[0].Plan
	assert.True(t, c.run(plan).Verified)
	assert.False(t, c.run(parsePlan(t, quimperPlan)).Verified)
	files, err := planner.SkillFromPlan("since-march", "Revenue since March", plan)
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.Contains(t, string(files["SKILL.md"]), `"value":"2024-03-01"`)
}
