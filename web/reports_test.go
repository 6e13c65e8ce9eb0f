package web_test

import (
	dbsql "database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/report"
)

// saveQuery saves an analysis whose one step is named df.
func saveQuery(client apitest.Client, name, query, answer string, parameters ...object) {
	client.Do(put, "/v1/analyses/"+name, object{
		"plan": object{"steps": []object{sql("df", query)}, "answer": answer}, "parameters": append([]object{}, parameters...),
	}).OK()
}

func reportOf(analyses ...string) object {
	items := []object{}
	for _, name := range analyses {
		items = append(items, object{"analysis": name})
	}
	return object{"items": items}
}

func openReport(client apitest.Client, name, query string) (document report.Document) {
	client.Get("/v1/reports/" + name + "/result?format=json" + query).OK().Into(&document)
	return document
}

// outcomes lists each part's answer, or its error.
func outcomes(document report.Document) (said []string) {
	for _, part := range document.Parts {
		said = append(said, part.Answer+part.Error)
	}
	return said
}

// lockTable makes every query of a table wait.
func lockTable(t *testing.T, url, table string) (unlock func()) {
	db, err := dbsql.Open("postgres", url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.ExecContext(t.Context(), "LOCK TABLE "+table)
	require.NoError(t, err)
	return func() { require.NoError(t, tx.Rollback()) }
}

func TestReports(t *testing.T) {
	s := newServer(t)
	times := func(byDefault any) object { return object{"name": "times", "type": "integer", "default": byDefault} }

	s.tenant("are changed by their owner or an admin, one version at a time", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		saveQuery(admin, "one", "SELECT 1 AS n", "{{df.n}}")
		ana, _ := s.join(admin, "ana@example.com", "analyst")
		ben, _ := s.join(admin, "ben@example.com", "analyst")
		ana.Do(put, "/v1/reports/weekly", reportOf("two")).Refused(422, `"two"`)
		first := ana.Do(put, "/v1/reports/weekly", reportOf("one")).OK().Header.Get("ETag")
		ana.With("If-None-Match", "*").Do(put, "/v1/reports/weekly", reportOf()).Refused(412, "exists already")
		ben.Do(put, "/v1/reports/weekly", reportOf()).Refused(403, "someone else's")
		ben.Do(del, "/v1/reports/weekly", nil).Refused(403, "someone else's")
		assert.Equal(t, []any{false}, field(ben.Get("/v1/reports").Items(), "can_change"))

		admin.With("If-Match", first).Do(put, "/v1/reports/weekly", reportOf("one", "one")).OK()
		ana.With("If-Match", first).Do(put, "/v1/reports/weekly", reportOf()).Refused(412, "changed since")
		ana.Do(del, "/v1/reports/weekly", nil).OK()
		ana.Get("/v1/reports/weekly/result").Refused(404, "no report")
		assert.Equal(t, []any{"deleteReport", "putReport", "putReport"}, field(admin.Get("/v1/audit").Items(), "action")[:3])
	})

	s.tenant("share a filter among the parts that do not fix it", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		saveQuery(admin, "tens", "SELECT 10 * :times AS n", "{{df.n}}", times(1))
		saveQuery(admin, "hundreds", "SELECT 100 * :times AS n", "{{df.n}}", times(2))
		layout := object{"items": []object{{"analysis": "tens"}, {"analysis": "hundreds"}, {"analysis": "tens", "params": object{"times": 7}}}}
		saved := admin.Do(put, "/v1/reports/r", layout).OK().Object()
		assert.Equal(t, []any{object{"name": "times", "type": "integer", "varies": true}}, saved["parameters"])
		assert.Equal(t, []string{"10", "200", "70"}, outcomes(openReport(admin, "r", "")))
		assert.Equal(t, []string{"30", "300", "70"}, outcomes(openReport(admin, "r", "&times=3")))
		admin.Get("/v1/reports/r/result?times=many").Refused(422, "whole number")
		admin.Get("/v1/reports/r/result?time=3").Refused(422, "It takes: times")

		layout["params"] = object{"times": 5}
		admin.Do(put, "/v1/reports/r", layout).OK()
		assert.Equal(t, []string{"50", "500", "70"}, outcomes(openReport(admin, "r", "")))
		layout["params"] = object{"times": "many"}
		admin.Do(put, "/v1/reports/r", layout).Refused(422, "whole number")
		admin.Do(put, "/v1/reports/r", object{"items": []object{{"analysis": "tens", "params": object{"time": 1}}}}).Refused(422, `no parameter "time"`)

		saveQuery(admin, "bare", "SELECT 1 * :times AS n", "{{df.n}}", object{"name": "times", "type": "integer"})
		admin.Do(put, "/v1/reports/r", reportOf("bare")).OK()
		admin.Get("/v1/reports/r/result").Refused(422, "no default")
		admin.Do(put, "/v1/reports/r", reportOf("bare", "hundreds")).OK()
		assert.Equal(t, []string{"2", "200"}, outcomes(openReport(admin, "r", "")))
	})

	s.tenant("write a relative date as its day, in the source's calendar and language", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		admin.Do(put, "/v1/sources/db/knowledge", object{"time_zone": "Pacific/Kiritimati", "locale": "de-DE"}).OK()
		saveQuery(admin, "since", "SELECT :since::date AS day", "{{df.day|%d.%m.%Y}}", object{"name": "since", "type": "date", "default": "month_start-1m"})
		admin.Do(put, "/v1/reports/r", reportOf("since")).OK()
		for _, query := range []string{"", "&since=today"} {
			document := openReport(admin, "r", query)
			assert.Equal(t, []report.Filter{{Name: "since", Value: document.Parts[0].Answer}}, document.Filters)
			assert.Contains(t, document.Text(), " +14 · Since: ")
		}
	})

	s.tenant("run side by side, and a part fails alone", nil, func(t *testing.T, admin apitest.Client) {
		owner := database(t, admin, `CREATE TABLE gate AS SELECT 1 AS n; CREATE TABLE dropped (n int)`)
		saveQuery(admin, "slow", "SELECT n FROM gate", "{{df.n}}")
		saveQuery(admin, "broken", "SELECT n FROM dropped", "{{df.n}}")
		saveQuery(admin, "removed", "SELECT 3 AS n", "{{df.n}}")
		saveQuery(admin, "quick", "SELECT 4 AS n", "{{df.n}}")
		admin.Do(put, "/v1/reports/r", object{"title": "R", "items": reportOf("slow", "broken", "removed", "quick")["items"]}).OK()
		for _, path := range []string{"/v1/analyses/removed/dependents", "/v1/sources/db/dependents"} {
			assert.Equal(t, []any{object{"name": "r", "title": "R"}}, admin.Get(path).Object()["reports"])
		}
		admin.Do(del, "/v1/analyses/removed", nil).OK()
		pgtest.Exec(t, owner, `DROP TABLE dropped`)

		unlock := lockTable(t, owner, "gate")
		opened := make(chan apitest.Reply)
		go func() {
			reply, _ := admin.Try(get, "/v1/reports/r/result?format=json", nil)
			opened <- reply
		}()
		admin.Until("the last part has ended while the first waits", func() bool {
			for _, run := range admin.Get("/v1/runs").Items() {
				if run["answer"] == "4" {
					return true
				}
			}
			return false
		})
		unlock()
		reply := <-opened
		var document report.Document
		reply.OK().Into(&document)
		said := outcomes(document)
		assert.Equal(t, []string{"1", `Saved analysis "removed" has been removed.`, "4"}, []string{said[0], said[2], said[3]})
		assert.Contains(t, said[1], `"dropped" does not exist`)
		assert.Equal(t, "PART_FAILED", reply.Header.Get("Quern-Warnings"))
		admin.Do(put, "/v1/reports/r", reportOf("removed", "quick")).OK() // It can still be rearranged.
	})

	s.tenant("run as their reader, who alone gets a result again", nil, func(t *testing.T, admin apitest.Client) {
		database(t, admin, "")
		body := object{"plan": object{"steps": []object{sql("df", "SELECT random() AS n")}}, "max_age_seconds": 600}
		admin.Do(put, "/v1/analyses/kept", body).OK()
		saveQuery(admin, "always", "SELECT 1 AS n", "{{df.n}}")
		admin.Do(put, "/v1/reports/r", reportOf("kept", "always")).OK()
		viewer, other := admin.Key(object{"role": "viewer", "scope": "saved"}), admin.Key(object{"role": "viewer", "scope": "saved"})

		first, second := openReport(viewer, "r", "").Parts, openReport(viewer, "r", "").Parts
		assert.Equal(t, first[0].RunID, second[0].RunID)
		assert.NotEqual(t, first[1].RunID, second[1].RunID)
		assert.NotEqual(t, first[0].RunID, openReport(other, "r", "").Parts[0].RunID)
		other.Get("/v1/runs/"+first[0].RunID+"/export").Refused(404, "no run")
		fresh := rerun(viewer, "kept", object{"part": true, "fresh": true}).Run().ID
		assert.NotEqual(t, first[0].RunID, fresh)
		assert.Equal(t, fresh, rerun(viewer, "kept", object{"part": true}).Run().ID)

		table := "/v1/runs/" + first[1].RunID + "/steps/df/result"
		age := func(by time.Duration) {
			pgtest.Exec(t, s.storeURL, `UPDATE runs SET finished_at = now() - interval '`+by.String()+`' WHERE id = '`+first[1].RunID+`'`)
			require.NoError(t, s.store.Expire(t.Context()))
		}
		age(23 * time.Hour)
		viewer.Get(table).OK()
		age(25 * time.Hour)
		viewer.Get(table).Refused(410, "expired")
	})
}
