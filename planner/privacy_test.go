package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/planner"
)

var storedValues = []string{"zephyr", "wombat", "quimper", "uppsala", "sku-", "4086", "4,086"}

func (c *chat) leaks() (found []string) {
	prompts := strings.ToLower(strings.Join(c.model.Prompts(), "\n"))
	for _, value := range storedValues {
		if strings.Contains(prompts, value) {
			found = append(found, value)
		}
	}
	return found
}

func TestPrivateSourceShowsNoValue(t *testing.T) {
	people := sql("people", "SELECT * FROM customers ORDER BY id")
	withPeople := func(code string) planner.Plan { return plan("", people, python("out", code, "people")) }
	routes := map[string][]any{
		"rows":            {plan("", people, sql("sum", "SELECT sum(total) FROM orders"))},
		"a SQL error":     {plan("", sql("df", "SELECT city::int FROM customers"))},
		"a near value":    {plan("", sql("df", "SELECT id FROM customers WHERE city = 'upsala'"))},
		"printing":        {withPeople("import sys; print(people); print(people, file=sys.stderr)")},
		"an exception":    {withPeople("raise ValueError(people.name[0] + ' ' + repr(people.city[1]))")},
		"its type":        {withPeople("raise type(people.city[0], (Exception,), {})()")},
		"a pivot":         {withPeople("people.pivot(index='id', columns='city', values='id')"), plan("{{out.none}}")},
		"a file's name":   {withPeople("open(people.city[0], 'w').close()"), `{"file_ops": [{"op": "list"}]}`},
		"a file's text":   {withPeople("people.to_csv('p.csv')"), `{"file_ops": [{"op": "read", "path": "p.csv"}]}`},
		"describing":      {`{"describe": ["customers", "shop", "city"]}`},
		"a filled answer": {plan("{{people.name}}", people)},
	}
	for route, replies := range routes {
		c := newChat(t)
		c.Sources[0].Private = true
		replies = append(replies, plan("Done."))
		assert.Equal(t, planner.Succeeded, c.ask("Who is in qimper?", replies...).Status, route)
		assert.Empty(t, c.leaks(), route)
		c.ask("And then?", plan("Done."))
		assert.Empty(t, c.leaks(), route+", in the history")

		c.Sources[0].Private = false
		c.ask("Who is in qimper?", replies...)
		assert.NotEmpty(t, c.leaks(), route+": the check itself is blind")
	}
}

func TestPrivateSourceStillGivesFullAnswersAndUsefulErrors(t *testing.T) {
	c := newChat(t)
	c.Sources[0].Private = true
	c.answers("Zephyr Bakeries has 1.", c.ask("Who?",
		plan("", sql("people", "SELECT * FROM customers ORDER BY id"), python("out", "people['nmae']", "people")),
		plan("", python("out", "pd.crosstab(people.name, people.city).iloc[::-1]", "people")),
		plan("{{out.name}} has {{out.column_2}}.")))
	assert.Contains(t, c.prompt(1), "KeyError: 'nmae'")
	assert.Contains(t, c.prompt(2), "name (text), column_2 (integer)")
}

func TestPrivacyFollowsTheDataFromAnotherSource(t *testing.T) {
	c := newChat(t)
	vault := c.Sources[0]
	vault.Name, vault.Private = "vault", true
	c.Source, c.Sources = "", []planner.Source{vault}
	c.run(plan("", sql("people", "SELECT * FROM customers"), python("keep", "kept = people.name[0]", "people")))

	c.Sources = nil // even after the source has been removed
	c.answers("Zephyr Bakeries", c.ask("What was kept?", plan("", python("out", "kept")), plan("{{out.value}}")))
	assert.Empty(t, c.leaks())
}
