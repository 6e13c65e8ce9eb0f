package web_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/planner"
	"quern/pyexec"
)

func edit(client apitest.Client, run apitest.Run, step int, code string) apitest.Reply {
	return client.Do(post, "/v1/runs/"+run.ID+"/steps/"+run.Steps[step].ID+"/edit?wait=120", object{"code": code})
}

func TestEditingAStep(t *testing.T) {
	s := newServer(t)

	s.tenant("changes only that one of two steps with its name", nil, func(t *testing.T, admin apitest.Client) {
		_, in := admin.Conversation()
		admin.Run(plan(in, python("mine", "{'sales': 200}"))).Succeeded()
		growth := admin.Run(plan(in, python("mine", "{'percent': (220 - mine.sales[0]) / 2}", "mine"))).HasRows(`[[10]]`)
		edited := edit(admin, growth, 0, "{'percent': (241 - mine.sales[0]) / 2}")
		edited.Run().HasRows(`[[20.5]]`)
		assert.Equal(t, in["conversation"], edited.Text("conversation"))
		assert.Equal(t, "mine", edited.Text("edited_step"))
		admin.Do(post, "/v1/runs/"+growth.ID+"/steps/mine/edit", object{"code": "1"}).Refused(404, "no step")
	})

	s.tenant("keeps the later steps after an edit that failed", nil, func(t *testing.T, admin apitest.Client) {
		run := admin.Run(plan(nil, python("base", "2"), python("tenfold", "base.value[0] * 10", "base"))).HasRows(`[[20]]`)
		failed := edit(admin, run, 0, "1/0").Run().Failed("CODE_ERROR")
		assert.Len(t, edit(admin, failed, 0, "3").Run().HasRows(`[[30]]`).Steps, 2)
	})

	s.tenant("keeps a date parameter a date", nil, func(t *testing.T, admin apitest.Client) {
		dated := object{"parameters": []object{{"name": "day", "type": "date", "default": "2024-02-28"}}}
		database(t, admin, "")
		admin.Do(put, "/v1/analyses/day", plan(dated, sql("next", "SELECT :day + 1"))).OK()
		run := admin.Do(post, "/v1/analyses/day/runs?wait=120", nil).Run().HasRows(`[["2024-02-29"]]`)
		edit(admin, run, 0, "SELECT :day + 2").Run().HasRows(`[["2024-03-01"]]`)
	})

	s.tenant("gives an answer that can be verified under its question", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		s.model.Script(object{"steps": []object{sql("count", "SELECT 1 AS n")}, "answer": "{{count.n}}"})
		corrected := edit(admin, admin.Run(object{"question": "How many?"}).Succeeded(), 0, "SELECT 2 AS n")
		assert.Equal(t, "How many?", corrected.Text("asked"))
		run := "/v1/runs/" + corrected.Text("id")
		admin.Do(put, run+"/feedback", object{"rating": "up"}).OK()
		assert.Subset(t, admin.Get("/v1/feedback").Items()[0], object{"question": "How many?", "sender": "admin key", "handled": false})

		admin.Do(post, run+"/promote", nil).OK()
		var knowledge planner.Knowledge
		admin.Do(post, run+"/promote", object{"question": "What is the count?"}).Into(&knowledge)
		require.Len(t, knowledge.Verified, 2)
		assert.Equal(t, "How many?", knowledge.Verified[0].Question)
		assert.Equal(t, "What is the count?", knowledge.Verified[1].Question)
		assert.Equal(t, "SELECT 2 AS n", knowledge.Verified[0].Plan.Steps[0].Code)
		assert.Equal(t, true, admin.Get(run).Object()["promoted"])
		assert.Subset(t, admin.Get("/v1/feedback").Items()[0], object{"handled": true, "promoted": true})
		admin.Do(patch, "/v1/feedback/"+corrected.Text("id"), object{"handled": false}).OK()
		assert.Equal(t, false, admin.Get("/v1/feedback").Items()[0]["handled"])
	})
}

func TestAServerWhosePartsAreMissing(t *testing.T) {
	installed := make(chan struct{})
	s := newServer(t, func(options *setup) {
		options.runtimes.OpenModel = func(context.Context) (*planner.Model, func(), error) { return nil, nil, errors.New("no model is set") }
		options.runtimes.OpenPool = func(ctx context.Context, profile pyexec.Profile) (*pyexec.Pool, func(), error) {
			if profile == pyexec.Workspace {
				select {
				case <-installed:
				case <-ctx.Done():
				}
			}
			return sharedPool(ctx, profile)
		}
	})

	s.tenant("continues one's own plan with no model", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		stopped := admin.Start(plan(nil, sql("slow", "SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b")))
		admin.AwaitStep(stopped)
		admin.Do(post, "/v1/runs/"+stopped.ID+"/cancel", nil).OK()
		require.Equal(t, "cancelled", admin.Await(stopped).Status)
		again := admin.Do(post, "/v1/runs/"+stopped.ID+"/continue", nil).Run()
		admin.AwaitStep(again)
		assert.Contains(t, string(admin.Get("/v1/runs/"+again.ID).Body), "generate_series")
		admin.Do(post, "/v1/runs/"+again.ID+"/cancel", nil).OK()

		failed := admin.Run(plan(nil, sql("rows", "TABLE late"))).Failed("SQL_ERROR")
		admin.Do(patch, "/v1/sources/db", object{"url": pgtest.Database(t, "CREATE TABLE late AS SELECT 7")}).OK()
		admin.Do(post, "/v1/runs/"+failed.ID+"/continue?wait=120", nil).Run().HasRows(`[[7]]`)
	})

	s.tenant("says that a run waits for its sandbox", object{"sandbox": "workspace"}, func(t *testing.T, admin apitest.Client) {
		run := admin.Start(plan(nil, python("one", "1")))
		notice := func() string { return admin.Get("/v1/runs/" + run.ID).Text("notice") }
		admin.Until("there is a notice", func() bool { return notice() != "" })
		assert.Contains(t, notice(), "workspace sandbox is being set up")
		close(installed)
		admin.Await(run).HasRows(`[[1]]`)
		assert.Empty(t, notice())
		assert.Contains(t, string(admin.Get("/v1/runs/"+run.ID+"/events").Body), "event: notice\ndata: {\"text\":\"\"}")
	})
}
