package web_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/internal/local/pgtest"
)

func TestASavedAnalysisRerunsOnTodaysDataWithBoundParameters(t *testing.T) {
	s := newServer(t)
	owner := database(t, s.Client, `CREATE TABLE entries AS SELECT 'north' AS region, DATE '2024-03-01' AS day, 10 AS amount`)
	id, _ := s.Conversation()
	fields := object{"conversation": id, "params": object{"region": "north", "since": "2024-01-01", "rate": 1.5}}
	s.Run(plan(fields, sql("rows", "SELECT amount FROM entries WHERE region = :region AND day >= :since"))).Succeeded()
	run := s.Run(plan(fields, python("total", "{'region': params['region'], 'total': rows.amount.sum() * params['rate']}", "rows")))
	saved := s.Do(put, "/v1/analyses/total", object{"run": run.ID}).Object()
	assert.Len(t, saved["parameters"], 3, "the run's values become defaults")
	s.Do(put, "/v1/analyses/total", object{"run": run.ID, "parameters": []object{
		{"name": "region", "type": "text"}, {"name": "since", "type": "date", "default": "2024-01-01"}, {"name": "rate", "type": "number", "default": 1},
	}}).OK()
	s.Do(del, "/v1/conversations/"+id, nil).OK()
	pgtest.Exec(t, owner, `INSERT INTO entries VALUES ('north', '2024-04-01', 5)`)

	viewer := s.Key(object{"role": "viewer"})
	const result = "/v1/analyses/total/result?"
	rows := func(query string) any { return viewer.Get(result + query).Object()["rows"] }
	assert.Equal(t, []any{[]any{"north", 15.0}}, rows("region=north"))
	assert.Equal(t, []any{[]any{"north", 2.5}}, rows("region=north&since=2024-03-02&rate=0.5"))
	hostile := `' OR true --"); import os`
	assert.Equal(t, []any{[]any{hostile, 0.0}}, rows("region="+url.QueryEscape(hostile)))
	assert.Equal(t, []any{[]any{"north", 0.0}}, rows("region=north&since=month_start-1m"))
	csv := viewer.Get(result + "region=north&format=csv")
	assert.Contains(t, string(csv.Body), "north,15")
	viewer.Get("/v1/runs/"+csv.Header.Get("Quern-Run")+"/steps/total/result").Refused(410, "expired")
	viewer.Do(post, "/v1/analyses/total/runs?wait=60", object{"params": object{"region": "north"}}).Run().HasRows(`[["north", 15]]`)
	chart, err := viewer.Try(get, result+"region=north&format=vega-lite", nil)
	assert.NoError(t, err)
	assert.Contains(t, chart.Text("$schema"), "vega-lite")

	viewer.Get(result).Refused(422, `"region" (text) has no default`)
	viewer.Get(result+"region=north&since=someday").Refused(422, "a date")
	viewer.Get(result+"region=north&regoin=south").Refused(422, `no parameter "regoin"`)
	assert.Empty(t, s.model.Prompts())
	pgtest.Exec(t, owner, `DROP TABLE entries`)
	viewer.Get(result+"region=north").Refused(422, "SQL_ERROR")
}

func TestAnAnalysisIsNeitherCutSilentlyNorTakenOver(t *testing.T) {
	s := newServer(t)
	s.Do(put, "/v1/admin/plans/default", object{"max_rows": 2}).OK()
	database(t, s.Client, "")
	ana, ben := s.member("ana@example.com", "analyst"), s.member("ben@example.com", "analyst")
	many := plan(nil, sql("df", "SELECT generate_series(1, 3)"))
	ana.Do(put, "/v1/analyses/many", many).OK()
	ben.Get("/v1/analyses/many/result?format=csv").Refused(422, "ROW_LIMIT")
	assert.Equal(t, true, ben.Get("/v1/analyses/many/result").Object()["truncated"])
	ben.Do(put, "/v1/analyses/many", many).Refused(403, "someone else's")
	ben.Do(del, "/v1/analyses/many", nil).Refused(403, "someone else's")
	ben.Do(put, "/v1/analyses/bad", object{"run": ben.Run(plan(nil, sql("df", "SELECT 1/0"))).ID}).Refused(422, "failed")
	s.Do(del, "/v1/analyses/many", nil).OK()
}
