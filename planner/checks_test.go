package planner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/planner"
)

func TestInventedFigureIsFlagged(t *testing.T) {
	c := newChat(t)
	out := c.ask("Seven?", plan("It is {{df.n}}, up from 48,213.", seven.Steps...))
	require.Equal(t, []string{"UNGROUNDED_FIGURE"}, warnings(out))
	assert.Contains(t, out.Warnings[0].Message, "48,213")
	assert.Empty(t, warnings(c.ask("Is it over 500?", plan("No: 7 is under 500."))), "from an earlier table and the question")
}

func TestFanOutGetsOneChance(t *testing.T) {
	doubled := plan("{{df.sum}}", sql("df", "SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id"))
	c := newChat(t)
	c.Limits.RepairBudget = new(0)

	assert.Empty(t, warnings(c.answers("4,086", c.ask("Total?", doubled, plan("{{df.sum}}", sql("df", "SELECT sum(total) FROM orders"))))))
	assert.Contains(t, c.prompt(1), "JOIN_FANOUT")

	for _, second := range []planner.Plan{doubled, plan("{{df.sum}}")} {
		out := c.answers("8,172", c.ask("Total?", doubled, second))
		assert.Equal(t, []string{"JOIN_FANOUT"}, warnings(out))
		assert.Len(t, out.Turns, 2)
	}
	assert.Equal(t, []string{"JOIN_FANOUT"}, warnings(c.run(doubled)), "a caller's plan")
	assert.Equal(t, []string{"JOIN_FANOUT"}, warnings(c.ask("Again?", plan("{{df.sum}}"))), "an earlier run's table")
}

func TestNearValueIsOfferedBeforeAPlaceholderFails(t *testing.T) {
	c := newChat(t)
	c.Limits.RepairBudget = new(0)
	who := func(city string) planner.Plan {
		return plan("{{df.name}}", sql("df", "SELECT name FROM customers WHERE city = '"+city+"'"))
	}
	c.answers("Wombat Tools", c.ask("Who?", who("upsala"), who("Uppsala")))
	assert.Contains(t, c.prompt(1), "NEAR_VALUE")
}

func TestStatisticsShouldStateTheirUncertainty(t *testing.T) {
	c := newChat(t)
	fit := python("fit", "m = smf.ols('total ~ id', df).fit()\nlow, high = m.conf_int().loc['id']\n"+
		"result = {'slope': m.params['id'], 'low': low, 'high': high, 'n': m.nobs}", "df")
	steps := []planner.PlanStep{sql("df", "SELECT id, total FROM orders"), fit}
	assert.Equal(t, []string{"UNCERTAINTY_NOT_STATED"}, warnings(c.ask("Slope?", plan("{{fit.slope}}", steps...))))
	assert.Empty(t, warnings(c.answers("37 (95% interval 37 to 37, n = 12)",
		c.ask("Slope?", plan("{{fit.slope}} (95% interval {{fit.low}} to {{fit.high}}, n = {{fit.n}})", steps...)))))
}

func TestThoroughVotes(t *testing.T) {
	says := func(n int) planner.Plan { return plan("It is {{df.n}}.", sql("df", fmt.Sprintf("SELECT %d AS n", n))) }
	c := newChat(t)
	c.Effort = planner.EffortThorough

	out := c.answers("It is 7.", c.ask("Which?", says(7), plan("{{x.total}}!", sql("x", "SELECT 7.0 AS total")), says(7)))
	assert.Len(t, out.Turns, 3)
	assert.Empty(t, out.Alternatives)
	assert.Empty(t, out.Warnings)
	assert.Equal(t, c.prompt(0), c.prompt(2), "a sample saw another's work")
	assert.Contains(t, string(c.model.Bodies()[1]), `"temperature":0.7`)

	out = c.answers("It is 7.", c.ask("Which?", says(7), says(7), says(8)))
	assert.Equal(t, []planner.Alternative{{Answer: "It is 8.", Votes: 1, StepID: out.Steps[2].ID}}, out.Alternatives)
	assert.Equal(t, []string{"PLANS_DISAGREE"}, warnings(out))
	assert.Equal(t, out.Steps[len(out.Steps)-1].ID, out.Figures[0].StepID, "the name must mean the winner")

	assert.Len(t, c.answers("It is 2.", c.ask("Which?", says(1), says(2), says(3), says(2), says(4))).Alternatives, 3)
	c.answers("It is 7.", c.ask("Which?", says(7), 401))
	c.fails(fault.PlanFailure, c.ask("Which?", "no plan"))
}

func TestFigureUnderAnotherRowsNameIsFlagged(t *testing.T) {
	c := newChat(t)
	lands := sql("s", "SELECT *, sum(n) OVER () AS everyone FROM (VALUES ('Spain', 9), ('France', 5), ('Peru', 2)) v (land, n) ORDER BY n DESC")
	out := c.answers("France has the most, with 9.", c.ask("Which?", plan("France has the most, with {{s.n}}.", lands)))
	require.Equal(t, []string{"MISLABELLED_FIGURE"}, warnings(out))
	assert.Equal(t, `The model wrote "France", but the figure 9 is from the row of "Spain".`, out.Warnings[0].Message)

	for _, answer := range []string{
		"Spain has {{s.n}}, ahead of France.", "{{s.land}} has {{s.n}}, ahead of France.", "In SPAIN it is {{s.n}}, ahead of France.",
		"France has {{s.n[1]}}, and the best has {{s.n}}.", "With France there are {{s.everyone}}.", "The most is {{s.n}}.", "France is second.",
	} {
		out := c.ask("Which?", plan(answer, lands))
		assert.Equal(t, planner.Succeeded, out.Status, answer)
		assert.Empty(t, warnings(out), answer)
	}
}

func TestThoroughSaysWhenNothingConfirmsItsAnswer(t *testing.T) {
	c := newChat(t)
	c.Effort, c.Limits.RepairBudget = planner.EffortThorough, new(0)
	for _, failure := range []any{401, "no plan", planner.Plan{Clarify: "Which seven?"}} {
		assert.Equal(t, []string{"VOTE_UNCONFIRMED"}, warnings(c.answers("It is 7.", c.ask("Which?", seven, failure))), failure)
	}
	out := c.answers("It is 7.", c.ask("Which?", seven, "no plan", "no plan", seven))
	assert.Len(t, out.Turns, 4, "one vote is no majority")
	assert.Empty(t, warnings(out))
}

func TestRerunIsCheckedAfresh(t *testing.T) {
	c := newChat(t)
	url := pgtest.Database(t, "CREATE TABLE sales (land text, n int); INSERT INTO sales VALUES ('France', 9), ('Spain', 5)")
	c.Sources[0] = openSource(t, "shop", url)
	saved := plan("France leads with {{s.n}}, in 1999 as now.", sql("s", "SELECT * FROM sales ORDER BY n DESC"))
	assert.Empty(t, warnings(c.run(saved)))
	pgtest.Exec(t, url, "UPDATE sales SET n = 11 WHERE land = 'Spain'")
	assert.Equal(t, []string{"MISLABELLED_FIGURE"}, warnings(c.run(saved)))
}

func TestRowSecurityReachesTheWarnings(t *testing.T) {
	c := newChat(t)
	c.Sources[0] = openSource(t, "shop", pgtest.Database(t, "CREATE TABLE visits AS SELECT generate_series(1, 500) AS id; ALTER TABLE visits ENABLE ROW LEVEL SECURITY"))
	visits := plan("{{df.n}}", sql("df", "SELECT count(*) AS n FROM visits"))
	assert.Equal(t, []string{"ROW_SECURITY"}, warnings(c.answers("0", c.run(visits))))
	out := c.answers("0", c.ask("How many?", visits))
	assert.Equal(t, []string{"ROW_SECURITY"}, warnings(out))
	assert.Len(t, out.Turns, 1)
}
