package planner_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"quern/internal/modeltest"
	"quern/planner"
)

func TestFollowUpUsesEarlierRuns(t *testing.T) {
	c := newChat(t)
	c.ask("How many quinces?", plan("{{base.quince_count}}", sql("base", "SELECT 5 AS quince_count"), sql("other", "SELECT 1")))
	c.run(plan("", python("setup", "rate = 3\nopen('memo', 'w').write('4')\nresult = 0")))
	c.run(plan("", python("unrelated", "import math\nresult = math.pi")))
	c.run(plan("", sql("base", "SELECT broken")))

	out := c.answers("60 from 5", c.ask("And scaled?",
		plan("{{later.value}} from {{base.quince_count}}", python("later", "result = rate * int(open('memo').read()) * base.quince_count[0]", "base"))))

	assert.Contains(t, c.prompt(0), "Question: How many quinces?")
	assert.Contains(t, c.prompt(0), "quince_count (integer)")
	assert.Equal(t, []string{"base", "setup", "later"}, working(out))
	newChat(t).answers("60 from 5", newChat(t).run(*out.Plan))
}

func TestWorkingPlanFollowsVariables(t *testing.T) {
	for _, setup := range []string{
		"k = 2", "j, k = 1, 2", "j = 1; k = 2", "k: int = 2", "for k in range(3): pass", "from os import F_OK, W_OK as k",
		"if True:\n    k = 2",
	} {
		c := newChat(t)
		c.run(plan("", python("setup", setup)))
		assert.Equal(t, []string{"setup", "use"}, working(c.answers("", c.run(plan("", python("use", "k = k + 1"))))), setup)
		assert.Equal(t, []string{"fresh"}, working(c.run(plan("", python("fresh", "k = 1\nk")))), setup)
	}
}

func TestStopAndContinue(t *testing.T) {
	c := newChat(t)
	ctx, stop := context.WithCancel(t.Context())
	var lastEvent planner.Status
	c.OnEvent = func(e planner.Event) error {
		if e.Step != nil {
			lastEvent = e.Step.Status
		}
		if e.Step != nil && e.Step.Name == "spin" {
			time.AfterFunc(100*time.Millisecond, stop)
		}
		return nil
	}
	out := c.askUntil(ctx, "Count forever.", plan("x", sql("base", "SELECT 6 AS n"), python("keep", "kept = 7"), python("spin", "while True: pass")))
	assert.Equal(t, planner.Cancelled, out.Status)
	assert.Nil(t, out.Error)
	assert.Equal(t, []planner.Status{"succeeded", "succeeded", "cancelled"}, statuses(out))
	assert.Equal(t, planner.Cancelled, lastEvent)

	c.Continues, c.SandboxLost = true, true
	out = c.answers("It is 42.", c.ask("", plan("It is {{out.value}}.", python("out", "base.n[0] * 7", "base"))))
	assert.True(t, out.Steps[0].SandboxRestarted)
	for _, want := range []string{"Carry on from where that ended. Count forever.", "kept = 7", "Step spin was stopped", "The sandbox has restarted"} {
		assert.Contains(t, c.prompt(0), want)
	}
}

func TestStopEndsTheModelCall(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer stop()
	assert.Equal(t, planner.Cancelled, newChat(t).askUntil(ctx, "Wait.", modeltest.Block{}).Status)
}

func TestAnswerOnAStoppedRunsTableIsCharted(t *testing.T) {
	c := newChat(t)
	stopped := c.run(plan("", monthly, sql("other", "SELECT 1")))
	c.History[0].Status, c.Chart = planner.Cancelled, new(true)
	out := c.answers("137", c.ask("The first month?", plan("{{monthly.total}}")))
	assert.Equal(t, stopped.Steps[0].ID, out.ChartStepID)
	assert.Equal(t, []string{"monthly"}, working(out))
}

func TestContinuingAPlanNeedsNoModel(t *testing.T) {
	c := newChat(t)
	c.History, c.Continues = []planner.Exchange{{Status: planner.Cancelled}}, true
	c.answers("It is 7.", c.run(seven))
}

func TestSavedPlanKeepsWhatAFailedAttemptLeft(t *testing.T) {
	for _, attempt := range []string{"rate = df.n[0] * 6\nresult = rate.nothing", "text = '''a\n b'''\nrate = len(text) + 38\n1 / 0"} {
		c := newChat(t)
		out := c.answers("42", c.ask("Scale it.", plan("x", seven.Steps[0], python("out", attempt, "df")), plan("{{out.value}}", python("out", "result = rate"))))
		assert.Equal(t, []string{"df", "out_attempt", "out"}, working(out))
		other := newChat(t)
		other.answers("42", other.run(*out.Plan))
	}
}
