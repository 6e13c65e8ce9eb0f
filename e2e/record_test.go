//go:build record

package e2e

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
)

var released = flag.String("released", "", "the path of a quern that was built at commit b189804")

const put = http.MethodPut

// recorder fills a store through the API, as its users would.
type recorder struct {
	*quern
	recording
	model *modeltest.Server
	ana   apitest.Client
}

// TestRecordTheFixture writes testdata/b189804 anew. Only that release may write it:
//
//	go test ./e2e -tags record -run RecordTheFixture -released PATH
func TestRecordTheFixture(t *testing.T) {
	q, _, model := newFixtureServer(t)
	q.program = *released
	r := &recorder{quern: q.start(), model: model, recording: recording{Keys: map[string]string{}, IDs: map[string]string{}}}
	r.addTeams()
	r.addSources()
	r.addConversation()
	r.addRunsOfEachEnding()
	r.addReplacedSource()
	r.noteReplies()

	// This tenant's replies are not noted. It has a run with very long rows, one under way, and one that waits.
	_, busy := r.Tenant(object{"concurrent_runs": 1})
	r.IDs["long"] = busy.Run(plan(nil, python("long", "{'n': range(100), 'text': ['x' * 12000] * 100}"))).Succeeded().ID
	running, waiting := busy.Start(plan(nil, nap)), busy.Start(plan(nil, python("later", "2")))
	busy.AwaitStep(running)
	r.IDs["running"], r.IDs["waiting"], r.Keys["busy"] = running.ID, waiting.ID, busy.Header.Get("Authorization")[len("Bearer "):]
	r.mustRun("backup", fixtureBackup)
	r.stop(syscall.SIGKILL)

	text, err := json.Marshal(r.recording)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(fixtureReplies, append(text, '\n'), 0o644))
}

func (r *recorder) addTeams() {
	r.Do(put, "/v1/admin/plans/small", object{"timeout_seconds": 2, "tokens_per_month": 1000}).OK()
	r.Do(put, southTenant, object{"plan": "small", "allowed_hosts": []string{"db.south.example"}}).OK()
	r.Do(post, southTenant+"/members", object{"email": "cem@example.com", "password": password, "role": "admin"}).OK()
	r.Keys["south"] = r.Do(post, southTenant+"/keys", object{"name": "South", "role": "admin"}).Text("key")
	r.Do(post, "/v1/members", object{"email": "ana@example.com", "password": password, "role": "analyst"}).OK()
	r.Do(post, "/v1/members", object{"email": "ben@example.com", "password": password, "role": "admin"}).OK()
	r.Keys["viewer"] = r.Do(post, "/v1/keys", object{"name": "Power BI", "role": "viewer"}).Text("key")
	revoked := r.Do(post, "/v1/keys", object{"name": "Lost", "role": "admin"})
	r.Keys["revoked"] = revoked.Text("key")
	r.Do(http.MethodDelete, "/v1/keys/"+revoked.Text("id"), nil).OK()
	callers := r.callers(r.Keys)
	r.ana = callers["ana"]
	callers["south"].Run(plan(nil, python("south", "{'n': 1}"))).Succeeded()
	callers["south"].Run(plan(nil, nap)).Failed("TIMEOUT")
}

func (r *recorder) addSources() {
	r.ShopURL = pgtest.Database(r.t, shopTables)
	r.AddSource("shop", r.ShopURL)
	r.Do(put, "/v1/sources/shop/knowledge", object{
		"description": "An online shop.", "glossary": []object{{"term": "region", "meaning": "Where the order was sent"}},
		"metrics":  []object{{"name": "revenue", "sql": "sum(orders.total)"}},
		"verified": []object{{"question": "How many orders are there?", "sql": "SELECT count(*) AS n FROM orders"}},
	}).OK()

	r.IDs["parcels"] = upload(r.ana, shopFiles, "parcels.csv", "zip,sent\n10115,01/02/2024\n").Text("id")
	r.ana.Do(http.MethodPatch, shopFiles+"/"+r.IDs["parcels"], object{"corrections": object{
		"parcels": object{"types": object{"zip": "text"}, "date_order": "day_first"},
	}}).OK()
	book := excelize.NewFile()
	require.NoError(r.t, book.SetSheetRow("Sheet1", "A1", &[]any{"region", "target"}))
	require.NoError(r.t, book.SetSheetRow("Sheet1", "A2", &[]any{"north", 9500}))
	content, err := book.WriteToBuffer()
	require.NoError(r.t, err)
	r.IDs["targets"] = upload(r.ana, shopFiles, "targets.xlsx", content.String()).Text("id")
}

// addConversation has a question with a chart, and a step that reads an attachment and writes a file. Then it shares and saves.
func (r *recorder) addConversation() {
	id, _ := r.ana.Conversation()
	r.IDs["shared"] = id
	r.model.Script(object{
		"steps": []object{
			sql("rows", "SELECT * FROM orders ORDER BY day"),
			sql("regions", "SELECT region, sum(total) AS revenue FROM orders GROUP BY 1 ORDER BY 2 DESC"),
		},
		"answer": "{{regions.region}} leads with {{regions.revenue|$,.2f}}.",
		"chart":  object{"step": "regions", "mark": "bar", "x": "region", "y": "revenue"},
	})
	asked := r.ana.Run(object{"question": "Which region leads?", "source": "shop", "conversation": id}).Succeeded()
	require.Contains(r.t, string(asked.Chart), "vega-lite")
	r.ana.Do(put, "/v1/runs/"+asked.ID+"/feedback", object{"rating": "down", "comment": "Leave out refunds."}).OK()
	r.Do(post, "/v1/runs/"+asked.ID+"/promote", nil).OK()

	r.ana.Do(put, "/v1/conversations/"+id+"/files/rate.txt", "2").OK()
	doubled := r.ana.Run(plan(object{"conversation": id, "attachments": []string{"rate.txt"}}, python("doubled",
		"result = regions.assign(revenue=regions.revenue * int(open('rate.txt').read())); result.to_csv('doubled.csv'); print('done')", "regions"),
	)).Succeeded()
	r.IDs["card"] = doubled.Last().Files[0].ID
	r.ana.Do(http.MethodPatch, "/v1/conversations/"+id, object{"shared": true}).OK()
	r.ana.Do(put, "/v1/skills/regions", object{"run": asked.ID, "description": "Revenue by region"}).OK()
	r.ana.Do(put, "/v1/analyses/revenue", plan(object{"source": "shop", "title": "Revenue", "parameters": []object{
		{"name": "region", "type": "text"}, {"name": "since", "type": "date", "default": "2024-02-01"},
	}}, sql("total", "SELECT sum(total) AS revenue FROM orders WHERE region = :region AND day >= :since"))).OK()
}

func (r *recorder) addRunsOfEachEnding() {
	r.Run(plan(object{"source": "shop"}, sql("broken", "SELECT 1/0"))).Failed("SQL_ERROR")
	r.Run(plan(nil, python("broken", "1/0"))).Failed("CODE_ERROR")
	r.Get("/v1/analyses/revenue/result?region=south").OK() // Its tables expire at once.
	r.model.Script(object{"clarify": "Which year?"})
	require.Equal(r.t, "needs_input", r.Run(object{"question": "And then?", "source": "shop"}).Status)

	cancelled, interrupted := r.Start(plan(nil, nap)), r.Start(plan(nil, nap))
	r.AwaitStep(cancelled)
	r.AwaitStep(interrupted)
	r.Do(post, "/v1/runs/"+cancelled.ID+"/cancel", nil).OK()
	r.Await(cancelled)
	r.stop(syscall.SIGTERM)
	r.start().Await(interrupted).Failed("INTERRUPTED")
}

// addReplacedSource leaves a conversation on a private source whose name another source has taken.
func (r *recorder) addReplacedSource() {
	upload(r.Client, "/v1/sources/staff/files", "pay.csv", "name,pay\nZebulon,5100\n")
	r.Do(http.MethodPatch, "/v1/sources/staff", object{"private": true}).OK()
	r.IDs["private"], _ = r.ana.Conversation()
	r.ana.Run(plan(object{"source": "staff", "conversation": r.IDs["private"]}, sql("pay", "FROM pay"))).Succeeded()
	r.Do(http.MethodDelete, "/v1/sources/staff", nil).OK()
	upload(r.Client, "/v1/sources/staff/files", "desks.csv", "desk\n7\n")
}

// noteReplies leaves out what is worked out anew on each request, or depends on the day.
func (r *recorder) noteReplies() {
	callers, shared := r.callers(r.Keys), "/v1/conversations/"+r.IDs["shared"]
	note := func(by string, paths ...string) {
		for _, path := range paths {
			r.Reads = append(r.Reads, read{By: by, Path: path, Reply: replyTo(callers[by], path)})
		}
	}
	note("operator", "/v1/admin/plans/default", "/v1/admin/plans/small", southTenant, "/v1/runs")
	note("ben", "/v1/members", "/v1/keys", "/v1/feedback", "/v1/conversations", "/v1/sources", "/v1/sources/shop/knowledge", shopFiles)
	note("ana", "/v1/conversations", "/v1/runs", "/v1/skills/regions", "/v1/analyses", shared+"/files", shared+"/files/rate.txt")
	note("viewer", shared, "/v1/files/"+r.IDs["card"])
	note("cem", "/v1/members", "/v1/keys", "/v1/sources", "/v1/analyses")
	note("south", "/v1/runs")
	var runs struct{ Items []apitest.Run }
	callers["ana"].Get("/v1/runs").Into(&runs)
	for _, run := range runs.Items {
		for _, step := range run.Steps {
			result := "/v1/runs/" + run.ID + "/steps/" + step.ID + "/result"
			note("ana", result, result+"?format=csv")
		}
	}
	r.IDs["asked"] = runs.Items[len(runs.Items)-1].ID
}
