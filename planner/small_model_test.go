package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/planner"
)

func newSmallChat(t *testing.T) *chat {
	c := newChat(t)
	c.useModel(planner.ModelOptions{ContextChars: 18_000})
	return c
}

func TestSmallModelGetsRoomForStepsOnlyWhereItNeedsThem(t *testing.T) {
	c := newSmallChat(t)
	twice := plan("{{out.value}}", sql("df", "SELECT 7 AS n"), python("out", "df.n[0] * 2", "df"))
	c.Sources[0].Knowledge.Verified = []planner.VerifiedPair{{Question: "What is double seven?", Plan: &twice}}
	for question, most := range map[string]string{"How many orders?": "1", "Regress total on age.": "2", "Double seven, please.": "8"} {
		c.answers("It is 7.", c.ask(question, seven))
		assert.Contains(t, string(c.model.Bodies()[0]), `"steps":{"type":"array","maxItems":`+most+",", question)
	}
}

func TestSmallModelSeesOnlyCloseExamples(t *testing.T) {
	c := newChat(t)
	c.Sources[0].Knowledge.Verified = []planner.VerifiedPair{{Question: "Which product brings the most revenue by month?", SQL: "SELECT 1 AS approved_code"}}
	shown := func(question string) bool {
		c.ask(question, seven)
		c.History = nil
		return strings.Contains(c.prompt(0), "approved_code")
	}
	assert.True(t, shown("What is the cheapest product?"))
	assert.False(t, shown("Which town has the most?"))
	c.useModel(planner.ModelOptions{ContextChars: 18_000})
	assert.False(t, shown("What is the cheapest product?"))
	assert.True(t, shown("Which product brings the least revenue?"))
}

func TestSmallModelThatRepeatsItselfStartsAnew(t *testing.T) {
	c := newSmallChat(t)
	bad := plan("A telltale answer.", sql("df", "SELECT nothing"))
	assert.Len(t, c.answers("It is 7.", c.ask("Seven?", bad, bad, seven)).Steps, 3)
	assert.Contains(t, c.prompt(1), "telltale")
	assert.NotContains(t, c.prompt(2), "telltale")
	assert.Contains(t, c.prompt(2), `column "nothing" does not exist`)

	c.answers("It is 7.", c.ask("Seven?", plan("", python("setup", "kept = 7")), bad, bad, seven))
	assert.Contains(t, c.prompt(3), "kept = 7", "the sandbox still holds what that code made")
}

func TestSmallModelMayTakeBackAGuessOnce(t *testing.T) {
	c := newSmallChat(t)
	guess := plan("It is 1000.", seven.Steps...)
	out := c.answers("It is 7.", c.ask("How many?", guess, plan(seven.Answer)))
	assert.Empty(t, warnings(out))
	assert.False(t, out.Turns[1].Repair)
	assert.Equal(t, []string{"UNGROUNDED_FIGURE"}, warnings(c.answers("It is 1000.", c.ask("How many?", guess, guess, seven))))

	c.Sources[0].Private = true
	assert.Len(t, c.answers("It is 1000.", c.ask("How many?", guess, seven)).Turns, 1)
}
