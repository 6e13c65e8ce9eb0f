package planner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/planner"
)

const shopKnowledge = `description: A bakery supplier.
tables:
  - name: orders
    description: One row for each checkout
    columns:
      - name: placed
        description: In shop time
glossary:
  - term: whale
    meaning: a customer with over ten orders
metrics:
  - name: takings
    sql: sum(orders.total)
joins:
  - left: items
    right: orders
    "on": items.order_id = orders.id
verified:
  - question: How many orders are there?
    sql: SELECT count(*) AS n FROM orders
  - question: Which towns do we serve?
    plan:
      steps:
        - name: towns
          kind: sql
          code: SELECT DISTINCT city FROM customers
suggestions:
  - Who are the whales of the month?
`

func TestKnowledgeReachesTheModel(t *testing.T) {
	knowledge, err := planner.ParseKnowledge([]byte(shopKnowledge))
	require.NoError(t, err)
	text, err := knowledge.YAML()
	require.NoError(t, err)
	assert.Equal(t, shopKnowledge, string(text))

	c := newChat(t)
	c.Sources[0].Knowledge = knowledge
	approved := sql("df", " SELECT count(*) AS n FROM orders;\n")
	assert.True(t, c.answers("12", c.ask("How many orders so far?", plan("{{df.n}}", approved))).Verified)
	for _, want := range []string{"A bakery supplier", "each checkout", "In shop time", "over ten orders", "sum(orders.total)",
		"items.order_id = orders.id", "Question: How many orders are there?\n\nassistant: {"} {
		assert.Contains(t, c.prompt(0), want)
	}
	assert.NotContains(t, c.prompt(0), "towns")
	assert.NotContains(t, c.prompt(0), "of the month")

	for name, reply := range map[string]planner.Plan{
		"changed code":    plan("{{df.n}}", sql("df", approved.Code[:len(approved.Code)-2]+" WHERE id > 1")),
		"a further step":  plan("{{out.value}}", approved, python("out", "df.n[0] + 1", "df")),
		"a made-up claim": plan("{{df.n}}, up from 977", approved),
		"no code":         plan("Many."),
	} {
		out := c.ask("How many orders so far?", reply)
		assert.Equal(t, planner.Succeeded, out.Status, name)
		assert.False(t, out.Verified, name)
	}
}

func TestBadKnowledgeNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"glosary: []":               "glosary",
		"glossary: [{term: whale}]": "glossary entry 1 needs a term and a meaning",
		"verified: [{question: q}]": "either sql or a plan",
		"verified: [{question: q, plan: {steps: [{kind: cobol, code: x}]}}]": "cobol",
		"description: a\n---\ndescription: b":                                "one YAML document",
		"":                                                                   "is empty",
		"# nothing yet\n":                                                    "is empty",
		"time_zone: Berlin":                                                  "not the name of a time zone",
		"time_zone: Local":                                                   "not the name of a time zone",
		"locale: German please":                                              "not a language tag",
		"locale: tlh":                                                        "not a known locale",
		"fiscal_year_start: 13":                                              "a month from 1 to 12",
		"tables: [":                                                          "line 1",
	} {
		_, err := planner.ParseKnowledge([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
