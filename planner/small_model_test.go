package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/modeltest"
	"quern/planner"
)

func small(c *chat) *chat {
	c.useModel(planner.ModelOptions{ContextChars: 18_000, Small: true})
	return c
}

func fenced(query string) string { return "```sql\n" + query + "\n```" }

const byCity = "SELECT city, sum(total) AS takings FROM orders o JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY 2 DESC"

func TestSmallModelWritesSQLAndQuernTheWords(t *testing.T) {
	c := small(newChat(t))
	out := c.answers("The table has 2 rows. The first is: city Quimper, takings 2,154.", c.ask("Takings by city?", "Sure:\n"+fenced(byCity)))
	assert.Empty(t, warnings(out))
	assert.Len(t, out.Figures, 3)
	assert.NotNil(t, out.Chart)
	assert.NotContains(t, string(c.model.Bodies()[0]), "response_format")
	assert.Less(t, len(c.prompt(0)), 1500)
	c.answers(out.Answer, c.run(*out.Plan))

	out = c.answers(out.Answer, c.ask("Make it a pie chart", fenced(byCity)))
	assert.Contains(t, c.prompt(0), "Question: Takings by city?\n\nassistant: "+fenced(byCity))
	assert.Equal(t, "pie", out.Plan.Chart.Mark)
	c.answers("The query found no rows.", c.ask("And the large ones?", fenced("SELECT id FROM orders WHERE total > 9000")))
}

func TestOnlyTheSettingMakesAModelSmall(t *testing.T) {
	c := newChat(t)
	c.useModel(planner.ModelOptions{ContextChars: 18_000})
	c.answers("It is 7.", c.ask("Seven?", seven))
	assert.Contains(t, string(c.model.Bodies()[0]), `"steps":{"type":"array","maxItems":8,`)
}

func TestSmallModelMayStillWriteAPlan(t *testing.T) {
	c := small(newChat(t))
	out := c.answers("It is 7.", c.ask("Seven?", plan("x", sql("df", "SELECT nothing")), seven))
	assert.Len(t, out.Turns, 2)
	assert.Contains(t, string(c.model.Bodies()[1]), "json_schema")

	c.files.content["notes.txt"] = []byte("7")
	c.answers("It is 7.", c.ask("What do my notes say?", seven))
	assert.Contains(t, string(c.model.Bodies()[0]), "file_ops", "work on files needs a plan")
}

func TestSmallModelIsShownItsErrors(t *testing.T) {
	c := small(newChat(t))
	right := fenced("SELECT count(*) FROM orders")
	out := c.answers("It is 12.", c.ask("How many?", "Let me see.", fenced("SELECT order_id FROM orders"), modeltest.CutOff("```sql\nSELECT 1"), right))
	assert.Equal(t, []bool{false, true, true, true}, each(out.Turns, func(turn planner.Turn) bool { return turn.Repair }))
	assert.Contains(t, c.prompt(2), "Only these tables have a column order_id: items.")

	bad := fenced("DELETE FROM orders")
	out = c.fails(fault.PlanFailure, c.ask("How many?", bad, bad, right))
	assert.Contains(t, out.Error.Message, "twice in the same way")
	c.Limits.RepairBudget = new(0)
	assert.Len(t, c.fails(fault.PlanFailure, c.ask("How many?", bad, right)).Turns, 1)
}

func TestSmallModelsSlipsCostNoRepair(t *testing.T) {
	c := small(newChat(t))
	c.Limits.RepairBudget = new(0)
	out := c.answers("It is 544.", c.ask("Largest?", fenced("SELECT max(c.total) FROM orders o JOIN customers c ON c.id = o.customer_id")))
	assert.Equal(t, []planner.Status{planner.Failed, planner.Succeeded}, statuses(out))
	assert.Len(t, out.Turns, 1)

	byChance := fenced("SELECT count(*) FROM items i JOIN customers c ON c.id = i.order_id")
	c.answers("It is 24.", c.ask("How many?", byChance, fenced("SELECT count(*) FROM items")))
	assert.Contains(t, c.prompt(1), "customers.id = orders.customer_id and orders.id = items.order_id")
	assert.Equal(t, []string{"UNRELATED_JOIN"}, warnings(c.answers("It is 4.", c.ask("How many?", byChance, byChance))))
}

func TestSmallModelMayDecline(t *testing.T) {
	c := small(newChat(t))
	const declined = "The model found nothing in this source's tables that answers the question."
	assert.Len(t, c.answers(declined, c.ask("Who wrote 1984?", "CANNOT ANSWER. It was Orwell.")).Turns, 1)
	const question = "What is the name and city of the first customer?"
	c.answers("It is Quimper.", c.ask(question, "CANNOT ANSWER", fenced("SELECT city FROM customers WHERE id = 1")))
	assert.Contains(t, c.prompt(1), "Look at customers.name, customers.city.")
	assert.Len(t, c.answers(declined, c.ask(question, "CANNOT ANSWER")).Turns, 2)
}

func TestSmallModelSeesOnlyWhatTheQuestionNames(t *testing.T) {
	c := small(chatWithMetrics(t, `
glossary: [{term: big order, meaning: One above 300.}]
verified: [{question: "Which product brings the most profit by month?", sql: SELECT 1 AS approved_code}]`))
	shown := func(question, text string) bool {
		c.History = nil
		c.ask(question, fenced("SELECT 1"))
		return strings.Contains(c.prompt(0), text)
	}
	assert.True(t, shown("Which product brings the least profit?", "approved_code"))
	assert.False(t, shown("What is the cheapest product?", "approved_code"))
	assert.True(t, shown("Who placed big orders?", "One above 300."))
	assert.False(t, shown("When was each order placed?", "One above 300."))
	assert.True(t, shown("What is the median of our takings?", "What is the metric revenue?"))
	assert.True(t, shown("What is the median of our takings?", "percentile_cont"))
	assert.False(t, shown("When was each order placed?", "What is the metric"))
}

func TestSmallModelPicksAMetricsQuery(t *testing.T) {
	c := small(chatWithMetrics(t, ""))
	ask := func(question, choice string) planner.Outcome {
		c.History = nil
		return c.ask(question, choice, fenced("SELECT 7"))
	}
	out := c.answers("Revenue in 2024 (city: Quimper) was $2,154.",
		ask("How large were the takings from people in Quimper during 2024?", `{"metric": "revenue", "only_for": "Quimper", "period": "2024"}`))
	assert.Equal(t, "metrics", out.Steps[0].Kind)
	assert.NotEmpty(t, out.Metrics)
	assert.Empty(t, out.WithoutModel)
	assert.Contains(t, string(c.model.Bodies()[0]), `"only_for":{"type":"string","enum":["Quimper","none"]}`)
	c.answers(out.Answer, c.run(*out.Plan))
	c.answers("The cities with the highest revenue for all dates were Quimper ($2,154) and Uppsala ($1,932).",
		ask("Which two cities earn us the most revenue?", `{"metric": "revenue", "group_by": "city"}`))

	for question, choice := range map[string]string{
		"How large was the revenue in Quimper?":    `{"metric": "revenue", "only_for": "none"}`,
		"How large was the revenue during 2024?":   `{"metric": "revenue", "period": "none"}`,
		"How large was the revenue of every city?": `{"metric": "revenue", "group_by": "none"}`,
		"What brings the most revenue?":            `{"metric": "revenue"}`,
		"How large was the revenue?":               `{"metric": "profit"}`,
	} {
		out := ask(question, choice)
		assert.Equal(t, "It is 7.", out.Answer, "%s: a choice that loses something gives way to SQL", question)
	}
	for _, more := range []string{
		"on Mondays", "of order 5", "of every sku", "of our Bavarian clients", "from gift wrapping", "from 2024", "up in 2024", "per city",
		"as a fraction", "of how many cities", "in the first city", "not in Quimper", "of the best city",
	} {
		ask("How large was the revenue "+more+"?", fenced("SELECT 7"))
		assert.NotContains(t, string(c.model.Bodies()[0]), "json_schema", "%s: no menu accounts for that", more)
	}
	assert.Len(t, c.answers("It is 8.", ask("How large was the revenue?", fenced("SELECT 8"))).Turns, 1)
}

func TestSmallModelSeesNoPrivateValue(t *testing.T) {
	c := small(chatWithMetrics(t, ""))
	c.Sources[0].Private = true
	var prompts []string
	for _, replies := range [][]any{
		{"Who?", fenced("SELECT city::int FROM customers"), fenced(byCity)},
		{"How large was the revenue in quimper?", fenced(byCity)},
		{"Bootstrap it", fenced(byCity), "```python\nraise ValueError(df.city[0])\n```", "```python\nresult = {'n': len(df)}\n```"},
	} {
		out := c.ask(replies[0].(string), replies[1:]...)
		require.Nil(t, out.Error)
		prompts = append(prompts, c.model.Prompts()...)
	}
	assert.NotRegexp(t, "Quimper|Uppsala|Zephyr|2154", strings.Join(prompts, "\n"))
}

func TestSmallModelVotesAndIsTried(t *testing.T) {
	c := small(chatWithMetrics(t, ""))
	c.Effort = planner.EffortThorough
	out := c.answers("It is 7.", c.ask("Seven?", fenced("SELECT 7"), fenced("SELECT 8"), fenced("SELECT 3 + 4")))
	assert.Len(t, out.Alternatives, 1)
	c.History = nil
	c.answers("Revenue for all dates was $4,086.", c.ask("How large was the revenue?", `{"metric": "revenue"}`))

	c.model.Script(fenced("SELECT max(km) FROM rides"))
	_, err := c.Model.Try(t.Context())
	require.NoError(t, err)
	assert.Contains(t, c.prompt(0), "CREATE TABLE rides")
	c.model.Script("Hello!")
	_, err = c.Model.Try(t.Context())
	assert.ErrorContains(t, err, "no ```sql block")
}
