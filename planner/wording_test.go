package planner_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/planner"
)

const turn = "It {{if df.n > 0}}rose{{else if df.n < 0}}fell{{else}}held{{end}} by {{abs df.n}}."

var level = sql("df", "SELECT n FROM level")

// newLevelChat has a source with one number, which set changes.
func newLevelChat(t *testing.T) (c *chat, set func(n string)) {
	c = newChat(t)
	url := pgtest.Database(t, "CREATE TABLE level AS SELECT 3 AS n")
	c.Sources[0] = openSource(t, "shop", url)
	return c, func(n string) { pgtest.Exec(t, url, "UPDATE level SET n = "+n) }
}

// again runs an outcome's plan as a saved analysis does.
func (c *chat) again(saved planner.Outcome) planner.Outcome {
	c.History, c.WrittenFor = nil, saved.WrittenFor
	defer func() { c.History, c.WrittenFor = nil, nil }()
	return c.run(*saved.Plan)
}

func TestAVerdictFollowsTheDataInOneCall(t *testing.T) {
	c, set := newLevelChat(t)
	out := c.answers("It rose by 3.", c.ask("Up or down?", plan(turn, level)))
	assert.Len(t, out.Turns, 1)
	assert.Equal(t, out.Steps[0].ID, out.AnswerStepID)
	cell := planner.Figure{Text: "3", Step: "df", StepID: out.Steps[0].ID, Column: "n", Offset: 3}
	assert.Equal(t, []planner.Claim{{Text: "rose", Offset: 3, Condition: "df.n > 0", Cells: []planner.Figure{cell}}}, out.Claims)

	set("-4")
	assert.Empty(t, warnings(c.answers("It fell by 4.", c.again(out))))
}

func TestThePlanKeepsAStepThatOnlyAnotherBranchNames(t *testing.T) {
	c := newChat(t)
	out := c.answers("7", c.ask("Which?", plan("", sql("other", "SELECT 8 AS n"), sql("unused", "SELECT 9 AS n"), seven.Steps[0]),
		plan("{{if df.n > 0}}{{df.n}}{{else}}{{other.n[5]}}{{end}}")))
	assert.Equal(t, []string{"other", "df"}, working(out))
	assert.Empty(t, warnings(out))
}

func TestAMistakeInAnUntakenBranchIsFoundToday(t *testing.T) {
	c := newChat(t)
	c.Limits.RepairBudget = new(0)
	broken := plan("{{if df.n > 0}}Up.{{else}}{{df.typo}}{{end}}", seven.Steps...)
	assert.Empty(t, warnings(c.answers("It rose by 7.", c.ask("Up?", broken, plan(turn)))))
	assert.Contains(t, c.prompt(1), "df has no such column")
	assert.Equal(t, []string{"BROKEN_BRANCH"}, warnings(c.answers("Up.", c.run(broken))))
}

func TestWordsWrittenForOtherResultsAreFlagged(t *testing.T) {
	low, look := "It is low, at {{df.n}}.", plan("", level)
	badHint := planner.Plan{Steps: look.Steps, Answer: low, Chart: &planner.ChartHint{Y: "nowhere"}}
	text := func(text string) planner.Plan {
		return planner.Plan{Answer: turn, Show: []planner.PlanBlock{{Kind: "text", Text: text}}}
	}
	c, set := newLevelChat(t)
	c.Sources[0].Knowledge.Verified = []planner.VerifiedPair{{Question: "The level?", SQL: level.Code}}
	for name, test := range map[string]struct {
		replies []any
		stale   bool
	}{
		"after a look":         {[]any{look, plan(low)}, true},
		"with no figure":       {[]any{look, plan("It is low.")}, true},
		"in a block":           {[]any{look, text(low)}, true},
		"after a guess":        {[]any{plan("It is 1000.", level), plan(low)}, true},
		"unseen":               {[]any{plan(low, level)}, false},
		"with a condition":     {[]any{look, plan(turn)}, false},
		"a heading":            {[]any{look, text("## The level")}, false},
		"after an error":       {[]any{plan(low, sql("df", "SELECT nothing")), plan(low, level)}, false},
		"after a note on hint": {[]any{badHint, plan(low)}, false},
	} {
		set("3")
		saved := c.ask("Is it low?", test.replies...)
		require.Equal(t, planner.Succeeded, saved.Status, name)
		assert.True(t, c.again(saved).Verified, name)
		set("9000")
		later := c.again(saved)
		assert.Equal(t, test.stale, len(later.Warnings) == 1 && later.Warnings[0].Code == "STALE_WORDING", name)
		assert.Equal(t, test.stale, !later.Verified, name)
		assert.Equal(t, warnings(later), warnings(c.again(later)), "saving a rerun changes nothing: "+name)
	}
}

func TestAnotherLocaleIsNotAnotherResult(t *testing.T) {
	c, set := newLevelChat(t)
	set("9000")
	saved := c.ask("Is it high?", plan("", level), plan("High: {{df.n}}"))
	c.Sources[0].Knowledge.Locale = "de-DE"
	assert.Empty(t, warnings(c.answers("High: 9.000", c.again(saved))))
}

func TestRewording(t *testing.T) {
	c, set := newLevelChat(t)
	show := []planner.PlanBlock{{Kind: "table"}, {Kind: "text", Text: "A mere {{df.n}}."}}
	saved := c.ask("Up?", plan("", level), planner.Plan{Answer: "It rose.", Show: show})
	set("-4711")
	reword := func(replies ...any) planner.Outcome {
		c.model.Script(replies...)
		request := c.Request
		request.History, request.Plan, request.WrittenFor, request.Reword = nil, saved.Plan, saved.WrittenFor, true
		return planner.Run(t.Context(), request)
	}
	anew := planner.Plan{Steps: seven.Steps, Answer: turn, Show: []planner.PlanBlock{{Kind: "text", Text: "It is {{df.n}}."}}}
	out := c.answers("It fell by 4,711.", reword(plan(turn), anew))
	assert.NotContains(t, c.prompt(1), "711")
	assert.Equal(t, saved.Plan.Steps, out.Plan.Steps)
	assert.Equal(t, []string{"", "It is -4,711."}, each(out.Blocks, func(b planner.Block) string { return b.Text }))
	set("5")
	assert.Empty(t, warnings(c.answers("It rose by 5.", c.again(out))))

	assert.Equal(t, []string{"STALE_WORDING"}, warnings(reword(saved.Plan)), "the same words")
	c.fails(fault.PlanFailure, reword("no plan"))
}

func TestAnInventedNumberGetsOneFreeTurn(t *testing.T) {
	c := newChat(t)
	c.Limits.RepairBudget = new(0)
	guess := plan("It is {{df.n}}, up 48%.", seven.Steps...)
	out := c.answers("It is 7, up 40%.", c.ask("How many?", guess, plan("It is {{df.n}}, up {{up.by|.0%}}.", sql("up", "SELECT 7 / 5.0 - 1 AS by"))))
	assert.Contains(t, c.prompt(1), "The model wrote 48%")
	assert.Empty(t, warnings(out))
	assert.False(t, out.Turns[1].Repair)

	for _, second := range []any{guess, 401, "no plan", plan("{{df.typo}}"), plan("", sql("x", "SELECT nothing")), planner.Plan{Clarify: "Why?"}} {
		c.History = nil
		out := c.answers("It is 7, up 48%.", c.ask("How many?", guess, second, seven))
		assert.Equal(t, []string{"UNGROUNDED_FIGURE"}, warnings(out), second)
		assert.Equal(t, []planner.Span{{Text: "48%", Offset: 12}}, out.Ungrounded)
		assert.Len(t, c.model.Prompts(), 2, second)
	}
}

func TestNumbersAreCheckedWhereverTheModelCanTypeThem(t *testing.T) {
	c := newChat(t)
	c.Sources[0].Private = true
	out := c.ask("How many?", planner.Plan{Steps: seven.Steps, Answer: "{{if df.n < 500}}Under 500.{{else}}It is 611.{{end}}", Show: []planner.PlanBlock{
		{Kind: "text", Text: "Up 48%."}, {Kind: "tiles", Tiles: []planner.PlanTile{{Label: "Of 902", Value: "n"}}},
	}})
	assert.Len(t, out.Turns, 1)
	require.Len(t, out.Warnings, 1)
	assert.Contains(t, out.Warnings[0].Message, "wrote 48% and 902 and 611,")
	assert.Empty(t, out.Ungrounded)
	assert.Equal(t, []planner.Span{{Text: "48%", Offset: 3}}, out.Blocks[0].Ungrounded)
}

func TestAConditionOnItsOwn(t *testing.T) {
	c := newChat(t)
	steps := plan("", seven.Steps[0], sql("none", "SELECT 1 AS n WHERE false"))
	out := c.run(steps)
	for condition, want := range map[string]bool{"df.n > 6": true, "len none > 0 and none.n > 0": false, "len none == 0": true} {
		require.NoError(t, planner.CheckCondition(condition, steps))
		holds, cells, err := planner.Holds(t.Context(), condition, out.Steps, nil)
		require.NoError(t, err)
		assert.Equal(t, want, holds, condition)
		assert.Len(t, cells, 1)
	}
	for _, condition := range []string{"", "df.n >", "other.n > 1", "1 > 0}}x{{if 1 > 0"} {
		assert.Error(t, planner.CheckCondition(condition, steps), condition)
	}
	_, _, err := planner.Holds(t.Context(), "df.typo > 1", out.Steps, nil)
	assert.ErrorContains(t, err, "no such column")
}

func markOf(t *testing.T, spec json.RawMessage) string {
	var chart struct {
		Usermeta struct{ Quern struct{ Mark string } }
	}
	require.NoError(t, json.Unmarshal(spec, &chart))
	return chart.Usermeta.Quern.Mark
}
