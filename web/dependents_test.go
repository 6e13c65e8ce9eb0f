package web_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/service"
)

func dependents(client apitest.Client, path string) (found service.Dependents) {
	client.Get(path + "/dependents").Into(&found)
	return found
}

// workbook has a column n with this value on each of the sheets.
func workbook(t *testing.T, n int, sheets ...string) string {
	book := excelize.NewFile()
	for _, sheet := range sheets {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetCol(sheet, "A1", &[]any{"n", n}))
	}
	require.NoError(t, book.DeleteSheet("Sheet1"))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestWhatRestsOnSomethingThatChanges(t *testing.T) {
	s := newServer(t)

	s.tenant("a removed source is not swapped for another", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		admin.AddSource("other", pgtest.Database(t, ""))
		id, _ := admin.Conversation()
		run := admin.Run(plan(object{"source": "db", "conversation": id, "title": "One"}, sql("one", "SELECT 1"))).Succeeded()
		admin.Do(put, "/v1/analyses/one", object{"run": run.ID}).OK()
		admin.Do(put, "/v1/analyses/elsewhere", plan(object{"source": "other"}, sql("two", "SELECT 2"))).OK()
		admin.Do(post, "/v1/runs/"+run.ID+"/promote", nil).OK()
		ana, _ := s.join(admin, "ana@example.com", "analyst")
		private, _ := ana.Conversation()
		ana.Run(plan(object{"source": "db", "conversation": private}, sql("one", "SELECT 1"))).Succeeded()
		assert.Equal(t, service.Dependents{
			Analyses:      []service.DependentAnalysis{{Name: "one", Title: "One"}},
			Reports:       []service.DependentReport{},
			Schedules:     []service.DependentSchedule{},
			Verified:      []service.DependentPair{{Source: "db", Question: "One"}},
			Conversations: []service.DependentConversation{{ID: id, Title: "One"}}, OtherConversations: 1,
		}, dependents(admin, "/v1/sources/db"))

		admin.Do(del, "/v1/sources/db", nil).OK()
		followUp := object{"question": "And now?", "conversation": id}
		assert.Equal(t, true, admin.Get("/v1/conversations/" + id).Object()["source_removed"])
		admin.Do(post, "/v1/runs", followUp).Refused(409, `source "db" has been removed`)
		rerun(admin, "one", nil).Refused(404, `"one" rests on source "db", which has been removed`)
		edit(admin, run, 0, "SELECT 3").Refused(404, "has been removed")

		database(t, admin, "")
		s.model.Script(object{"answer": "No."})
		assert.Equal(t, []string{"SOURCE_REPLACED"}, warningCodes(admin.Do(post, "/v1/runs?wait=120", followUp)))
		assert.Empty(t, admin.Run(followUp).Succeeded().Warnings, "the conversation rests on the new one now")
		assert.Equal(t, "SOURCE_REPLACED", admin.Get("/v1/analyses/one/result").OK().Header.Get("Quern-Warnings"))
		admin.Do(post, "/v1/runs/"+run.ID+"/promote", nil).Refused(404, "has been removed")
	})

	s.tenant("a removed private source's rows stay from the model", nil, func(t *testing.T, admin apitest.Client) {
		admin.Do(post, "/v1/sources", object{"name": "db", "private": true, "url": pgtest.Database(t, "CREATE TABLE pay AS SELECT 'Zebulon' AS who")}).OK()
		id, in := admin.Conversation()
		admin.Run(plan(in, sql("pay", "TABLE pay"), python("copy", "print(pay); pay", "pay"))).HasRows(`[["Zebulon"]]`)
		admin.Do(del, "/v1/sources/db", nil).OK()
		database(t, admin, "")
		s.model.Script(object{"answer": "No."})
		admin.Run(object{"question": "Who?", "conversation": id}).Succeeded()
		assert.Contains(t, s.model.Prompts()[0], "TABLE pay")
		assert.NotContains(t, s.model.Prompts()[0], "Zebulon")
	})

	s.tenant("an imported verified pair reads the source that holds it", nil, func(t *testing.T, admin apitest.Client) {
		admin.AddSource("old", pgtest.Database(t, "CREATE TABLE t AS SELECT 1 AS n"))
		admin.AddSource("new", pgtest.Database(t, "CREATE TABLE t AS SELECT 2 AS n"))
		run := admin.Run(plan(object{"source": "old", "title": "What is n?"}, sql("t", "TABLE t"))).Succeeded()
		exported := admin.Do(post, "/v1/runs/"+run.ID+"/promote", nil).OK().Body
		admin.Do(put, "/v1/sources/new/knowledge", json.RawMessage(exported)).OK()
		s.model.Script(object{"steps": []object{sql("t", "TABLE t")}, "answer": "{{t.n}}"})
		assert.True(t, admin.Run(object{"question": "What is n?", "source": "new", "use_model": true}).HasRows(`[[2]]`).Verified)
		assert.NotContains(t, s.model.Prompts()[0], `"source":"old"`)
		assert.Equal(t, "It is 2.", admin.Run(object{"question": "What is n?", "source": "new"}).Answer)
	})

	s.tenant("a question on an upload gets the definitions of a database that it looks into", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "CREATE TABLE orders (total int, refunded bool)")
		admin.Do(put, "/v1/sources/db/knowledge", object{"metrics": []object{{"name": "revenue", "sql": "sum(total) FILTER (WHERE NOT refunded)"}}}).OK()
		sendFiles(admin, shopFiles, "targets.csv", "target\n100\n").OK()
		s.model.Script(object{"describe": []string{"db"}}, object{"answer": "No."})
		admin.Run(object{"question": "Did revenue meet its target?", "source": "upload-shop"}).Succeeded()
		assert.Contains(t, s.model.Prompts()[1], "FILTER (WHERE NOT refunded)")
	})

	s.tenant("a replaced upload keeps its corrections and its tables' names", nil, func(t *testing.T, admin apitest.Client) {
		upload := shopFiles + "/" + sendFiles(admin, shopFiles, "loads.csv", "kg,crates\n8.500,1\n").Text("id")
		admin.Do(patch, upload, object{"corrections": object{"loads": object{"decimal_mark": ",", "types": object{"crates": "text"}}}}).OK()
		sendFiles(admin, shopFiles, "loads.csv", "kg,crates\n9.250,2\n").OK()
		queryShop(admin, "FROM loads").HasRows(`[[9250, "2"]]`)
		assert.Contains(t, warningCodes(sendFiles(admin, shopFiles, "loads.csv", "kg,boxes\n7.125,3\n")), "CORRECTION_DROPPED")
		queryShop(admin, "FROM loads").HasRows(`[[7125, 3]]`)

		sendFiles(admin, shopFiles, "plan.xlsx", workbook(t, 1, "Q1")).OK()
		sendFiles(admin, shopFiles, "plan.xlsx", workbook(t, 2, "Q1", "Q2")).OK()
		queryShop(admin, "FROM plan").HasRows(`[[2]]`)
	})

	s.tenant("a query on a removed upload says where its table went", nil, func(t *testing.T, admin apitest.Client) {
		orders := shopFiles + "/" + sendFiles(admin, shopFiles, "orders.csv", "n\n1\n").Text("id")
		cities := shopFiles + "/" + sendFiles(admin, shopFiles, "cities.csv", "n\n1\n").Text("id")
		_, in := admin.Conversation()
		run := admin.Run(plan(in, sql("rows", "FROM orders"))).Succeeded()
		admin.Do(put, "/v1/analyses/orders", object{"run": run.ID}).OK()
		assert.Len(t, dependents(admin, orders).Analyses, 1)
		assert.Len(t, dependents(admin, orders).Conversations, 1)
		assert.Empty(t, dependents(admin, cities).Analyses)
		assert.Empty(t, dependents(admin, cities).Conversations)

		admin.Do(del, orders, nil).OK()
		assert.Regexp(t, "came from orders.csv.* admin key removed that file", rerun(admin, "orders", nil).Run().Failed("SQL_ERROR").Error.Message)
		admin.Get("/v1/analyses/orders/result").Refused(422, "came from orders.csv")
		sendFiles(admin, shopFiles, "orders.csv", "n\n2\n").OK()
		rerun(admin, "orders", nil).Run().HasRows(`[[2]]`)
	})

	s.tenant("code follows its skill, and says when that is gone", object{"sandbox": "workspace"}, func(t *testing.T, admin apitest.Client) {
		var skill struct{ Files map[string]string }
		admin.Do(put, "/v1/skills/rate", object{"run": admin.Run(plan(nil, python("rate", "result = 1111"))).ID, "description": "The rate"}).Into(&skill)
		const script = "scripts/01_rate.py"
		skill.Files[script] = strings.Replace(skill.Files[script], "1111", "2222", 1)
		admin.Do(put, "/v1/skills/rate", object{"files": skill.Files, "description": "The rate"}).OK()
		s.model.Script(object{"skills": []string{"rate"}}, object{"answer": "No."})
		admin.Run(object{"question": "What is the rate?"}).Succeeded()
		assert.Contains(t, s.model.Prompts()[1], "2222")
		assert.NotContains(t, s.model.Prompts()[1], "1111")

		admin.Do(put, "/v1/analyses/rate", plan(nil, python("rate", "exec(open('/skills/rate/"+script+"').read())"))).OK()
		assert.Equal(t, []service.DependentAnalysis{{Name: "rate", Title: "rate"}}, dependents(admin, "/v1/skills/rate").Analyses)
		rerun(admin, "rate", nil).Run().Succeeded()
		admin.Do(del, "/v1/skills/rate", nil).OK()
		assert.Contains(t, rerun(admin, "rate", nil).Run().Failed("CODE_ERROR").Error.Message, `skill "rate", which has been removed`)
	})

	s.tenant("the default plan offers the skills that have no script", nil, func(t *testing.T, admin apitest.Client) {
		saved := admin.Do(put, "/v1/skills/churn", object{"description": "How we count churn", "files": object{"SKILL.md": "90 days."}})
		assert.Equal(t, true, saved.Object()["offered"])
		assert.Equal(t, false, admin.Get("/v1/skills/xlsx").Object()["offered"])
		s.model.Script(object{"answer": "No."})
		admin.Run(object{"question": "Churn?"}).Succeeded()
		assert.Contains(t, s.model.Prompts()[0], "How we count churn")
	})
}
