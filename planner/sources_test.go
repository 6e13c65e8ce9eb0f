package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/planner"
)

// addSource adds the shop's database again, under another name.
func (c *chat) addSource(name string, knowledge planner.Knowledge) {
	c.Sources = append(c.Sources, planner.Source{Name: name, DB: c.Sources[0].DB, Knowledge: knowledge})
}

func on(source string, step planner.PlanStep) planner.PlanStep {
	step.Source = source
	return step
}

func TestDefinitionsTravelWithTheirTables(t *testing.T) {
	c := newChat(t)
	c.Limits.RepairBudget = new(0)
	c.addSource("books", planner.Knowledge{TimeZone: "Asia/Tokyo", Metrics: []planner.Metric{{Name: "revenue", SQL: "sum(total) / 1.1937"}}})
	net := plan("{{df.n}}", on("books", sql("df", "SELECT 100 AS n")))
	for route, first := range map[string]any{
		"the source": `{"describe": ["books"]}`,
		"one table":  `{"describe": ["books.orders"]}`,
		"a guess":    plan("{{df.n}}", on("books", sql("df", "SELECT 119 AS n"))),
	} {
		c.History = nil
		assert.Len(t, c.answers("100", c.ask("Revenue?", first, net)).Turns, 2, route)
		assert.NotContains(t, c.prompt(0), "1.1937", route)
		assert.Contains(t, c.prompt(1), "1.1937", route)
		assert.Contains(t, c.prompt(1), "Asia/Tokyo", route)
	}
}

func TestAnotherSourceLeavesTheStartOfThePromptAlone(t *testing.T) {
	c := newChat(t)
	c.ask("Seven?", seven)
	start, _, _ := strings.Cut(c.prompt(0), "Question: Seven?")
	c.History = nil
	c.addSource("books", planner.Knowledge{})
	c.ask("Seven?", seven)
	assert.True(t, strings.HasPrefix(c.prompt(0), start+"Other sources: books."))
}

func TestImportedPairReadsTheSourceThatHoldsIt(t *testing.T) {
	c := newChat(t)
	c.addSource("old", planner.Knowledge{})
	exported := plan(seven.Answer, on("old", seven.Steps[0]))
	c.Sources[0].Knowledge.Verified = []planner.VerifiedPair{{Question: "What is seven?", Plan: &exported}}

	assert.True(t, c.ask("What is seven?", seven).Verified)
	assert.Contains(t, c.prompt(0), "SELECT 7 AS n")
	assert.NotContains(t, c.prompt(0), `"source":"old"`)
	assert.False(t, c.answers("It is 7.", c.ask("What is seven?", exported)).Verified)
}

func TestRemovedSourceIsNotSwappedForAnother(t *testing.T) {
	c := newChat(t)
	c.addSource("old", planner.Knowledge{})
	onOld := plan(seven.Answer, on("old", seven.Steps[0]))
	c.answers("It is 7.", c.run(onOld))
	c.Sources = c.Sources[:1]
	assert.Contains(t, c.fails(fault.SourceUnavailable, c.ask("Again?", onOld)).Error.Message, "has been removed")
}

func TestPrivateSourceStaysPrivateWhenItsNameIsReused(t *testing.T) {
	for _, code := range []string{"SELECT name FROM customers", "SELECT city::int FROM customers"} {
		c := newChat(t)
		c.Sources[0].ID, c.Sources[0].Private = "first", true
		assert.Equal(t, "first", c.run(plan("{{df.name}}", sql("df", code))).Steps[0].SourceID)

		c.Sources[0] = openSource(t, "shop", pgtest.Database(t, "CREATE TABLE other (n int)"))
		c.Sources[0].ID = "second"
		c.answers("Done.", c.ask("And now?", plan("Done.")))
		assert.Empty(t, c.leaks(), code)
	}
}
