package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

func rerun(client apitest.Client, analysis string, body object) apitest.Reply {
	if body == nil {
		body = object{}
	}
	return client.Do(post, "/v1/analyses/"+analysis+"/runs?wait=120", body)
}

func TestRerunningAnAnalysis(t *testing.T) {
	s := newServer(t)

	s.tenant("checks its result afresh, also for a CSV reader", nil, func(t *testing.T, admin apitest.Client) {
		owner := database(t, admin, `CREATE TABLE orders (id int PRIMARY KEY, total int); CREATE TABLE items (order_id int REFERENCES orders);
			INSERT INTO orders VALUES (1, 50); INSERT INTO items VALUES (1)`)
		admin.Do(put, "/v1/analyses/sum", plan(nil, sql("sum", "SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id"))).OK()
		viewer := admin.Key(object{"role": "viewer", "scope": "saved"})
		header := func() string {
			return viewer.Get("/v1/analyses/sum/result?format=csv").OK().Header.Get("Quern-Warnings")
		}
		assert.Empty(t, header())
		pgtest.Exec(t, owner, `INSERT INTO items VALUES (1)`)
		assert.Equal(t, "JOIN_FANOUT", header())
		assert.Equal(t, []string{"JOIN_FANOUT"}, warningCodes(rerun(viewer, "sum", nil)))
	})

	s.tenant("needs every parameter declared, and given unless it has a default", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		filter := sql("rows", "SELECT ':text', 1::int WHERE :region::text IS NULL -- :comment")
		admin.Do(put, "/v1/analyses/rows", plan(nil, filter)).Refused(422, "uses :region")
		admin.Do(put, "/v1/analyses/rows", plan(object{"parameters": []object{{"name": "region", "type": "text"}}}, filter)).OK()
		rerun(admin, "rows", nil).Refused(422, "no default")
		rerun(admin, "rows", object{"params": object{"region": nil}}).Run().HasRows(`[[":text", 1]]`)
	})

	s.tenant("reads the file that was attached", nil, func(t *testing.T, admin apitest.Client) {
		id, in := admin.Conversation()
		admin.Do(put, "/v1/conversations/"+id+"/files/rate.txt", "4").OK()
		admin.Do(put, "/v1/conversations/"+id+"/files/diary.txt", "private").OK()
		in["attachments"] = []string{"rate.txt"}
		run := admin.Run(plan(in,
			python("write", "open('double.txt', 'w').write(str(2 * int(open('rate.txt').read())))"),
			python("read", "int(open('double.txt').read())"),
		)).HasRows(`[[8]]`)
		var saved struct{ Files []object }
		admin.Do(put, "/v1/analyses/double", object{"run": run.ID}).Into(&saved)
		assert.Equal(t, []any{"rate.txt"}, field(saved.Files, "path"))
		viewer := admin.Key(object{"role": "viewer", "scope": "saved"})
		assert.Empty(t, rerun(viewer, "double", nil).Run().HasRows(`[[8]]`).Steps[0].Files, "no card for a file that is not kept")

		admin.Do(del, "/v1/conversations/"+id, nil).OK()
		alone := rerun(admin, "double", nil).Run().HasRows(`[[8]]`)
		edit(admin, alone, 1, "int(open('double.txt').read()) + 1").Run().HasRows(`[[9]]`)
		admin.Do(put, "/v1/analyses/copy", object{"run": alone.ID}).OK()
		admin.Do(put, "/v1/analyses/double", object{"plan": run.Plan, "title": "Edited"}).OK()
		assert.Equal(t, []any{[]any{8.0}}, viewer.Get("/v1/analyses/double/result").Object()["rows"])

		id, in = admin.Conversation()
		card := rerun(admin, "double", in).Run().HasRows(`[[8]]`).Steps[0].Files[0]
		assert.Equal(t, "8", string(admin.Get("/v1/files/"+card.ID).Body))
		admin.Do(put, "/v1/conversations/"+id+"/files/rate.txt", "5").OK()
		rerun(admin, "double", in).Run().HasRows(`[[10]]`)

		admin.Do(del, "/v1/analyses/double", nil).OK()
		rerun(viewer, "copy", nil).Run().HasRows(`[[8]]`)
	})

	s.tenant("is found by its question", nil, func(t *testing.T, admin apitest.Client) {
		admin.Do(put, "/v1/analyses/one", plan(object{"title": "One", "question": "How many moons?"}, python("one", "1"))).OK()
		id, in := admin.Conversation()
		rerun(admin, "one", in).Run().Succeeded()
		assert.Equal(t, []any{id}, field(admin.Get("/v1/conversations?q=moons").Items(), "id"))
	})

	s.tenant("downloads in the order on screen", nil, func(t *testing.T, admin apitest.Client) {
		run := admin.Run(plan(nil, python("n", "[2, 10, 1]"))).Succeeded()
		csv := admin.Get("/v1/runs/" + run.ID + "/steps/n/result?format=csv&sort=value&descending=true").OK()
		assert.Equal(t, []string{"10", "2", "1"}, strings.Fields(string(csv.Body))[1:])
	})
}
