package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
)

const towns = `CREATE TABLE towns AS SELECT * FROM (VALUES ('Graz', 9), ('Linz', 5), ('Wels', 4)) t (town, n)`

func TestAnEditedChartSurvivesAReloadAndIsSaved(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, towns)
	id, request := s.Conversation()
	request["plan"] = object{"steps": []object{sql("df", "SELECT * FROM towns")}, "answer": "Towns.", "show": []object{
		{"kind": "text", "text": "{{df.town[:]}}"}, {"kind": "chart", "mark": "bar"}, {"kind": "chart", "mark": "bar"},
	}}
	run := "/v1/runs/" + s.Run(request).Succeeded().ID
	s.Do(put, run+"/chart", object{"mark": "pie", "title": "Shares"}).OK()
	s.Do(put, run+"/chart", object{"block": 2, "mark": "funnel"}).OK()
	s.Do(put, run+"/chart", object{"block": 0, "mark": "pie"}).Refused(http.StatusUnprocessableEntity, "not a chart")

	s.Do(put, "/v1/analyses/towns", object{"run": s.Get(run).Text("id")}).OK()
	s.Do(patch, "/v1/conversations/"+id, object{"shared": true}).OK()
	colleague := s.member("bo@example.com", "analyst")
	colleague.Do(put, run+"/chart", object{"mark": "line"}).Refused(http.StatusForbidden, "")
	rerun := "/v1/runs/" + s.Do(post, "/v1/analyses/towns/runs?wait=60", object{}).Run().Succeeded().ID

	type chart struct {
		Description string
		Usermeta    struct{ Quern struct{ Mark string } }
	}
	for _, reply := range []interface{ Into(any) }{s.Get(run), colleague.Get(run), s.Get(rerun)} {
		var shown struct {
			Chart  chart
			Blocks []struct {
				Text  string
				Chart chart
			}
		}
		reply.Into(&shown)
		require.Len(t, shown.Blocks, 3)
		assert.Equal(t, "Graz, Linz and Wels", shown.Blocks[0].Text)
		assert.Equal(t, shown.Chart, shown.Blocks[1].Chart)
		assert.Equal(t, []string{"Shares", "pie", "funnel"},
			[]string{shown.Chart.Description, shown.Chart.Usermeta.Quern.Mark, shown.Blocks[2].Chart.Usermeta.Quern.Mark})
	}
	assert.Contains(t, string(s.Get("/v1/conversations/"+id+"/notebook").OK().Body), "Graz, Linz and Wels")
}

func TestStaleWordsAreRewordedAndSaved(t *testing.T) {
	const saved = "/v1/analyses/graz"
	s := newServer(t)
	url := database(t, s.Client, towns)
	s.model.Script(object{"steps": []object{sql("df", "SELECT * FROM towns ORDER BY town")}}, object{"answer": "It leads, with {{df.n}}."})
	s.Do(put, saved, object{"run": s.Run(object{"question": "How is the first town doing?"}).Succeeded().ID}).OK()
	rerun := func() (answer string, warnings int) {
		run := s.Do(post, saved+"/runs?wait=60", object{}).Run().Succeeded()
		return run.Answer, len(run.Warnings)
	}
	pgtest.Exec(t, url, "UPDATE towns SET n = 1 WHERE town = 'Graz'")
	analysis := s.Get(saved).Object()
	s.Do(put, saved, object{"title": "Renamed", "question": analysis["question"], "source": "db", "plan": analysis["plan"]}).OK()
	_, warnings := rerun()
	assert.Equal(t, 1, warnings, "an edit that leaves the words alone leaves them stale")

	s.model.Script(object{"answer": "It {{if df.n > df.n[1]}}leads{{else}}trails{{end}}, with {{df.n}}."})
	s.member("bo@example.com", "analyst").Do(post, saved+"/reword", object{}).Refused(http.StatusForbidden, "")
	reworded := s.Do(post, saved+"/reword?wait=60", object{}).Run().Succeeded()
	assert.Equal(t, "It trails, with 1.", reworded.Answer)
	assert.Contains(t, s.model.Prompts()[0], "How is the first town doing?")
	answer, _ := rerun()
	assert.Equal(t, "It leads, with 1.", answer, "until its owner saves the new words")

	s.Do(put, saved, object{"run": reworded.ID}).OK()
	pgtest.Exec(t, url, "UPDATE towns SET n = 7 WHERE town = 'Graz'")
	answer, warnings = rerun()
	assert.Equal(t, "It leads, with 7.", answer)
	assert.Zero(t, warnings)
}

func TestAVerifiedAnswerWordedForOtherResultsGoesToTheModel(t *testing.T) {
	s := newServer(t)
	url, question := database(t, s.Client, towns), object{"question": "How is the first town doing?"}
	look := object{"steps": []object{sql("df", "SELECT * FROM towns ORDER BY town")}}
	s.model.Script(look, object{"answer": "It leads, with {{df.n}}."})
	first := s.Run(question).Succeeded()
	s.Do(post, "/v1/runs/"+first.ID+"/promote", nil).OK()

	s.model.Script(look, object{"answer": "It trails, with {{df.n}}."})
	assert.Equal(t, first.Answer, s.Run(question).Succeeded().Answer)
	pgtest.Exec(t, url, "UPDATE towns SET n = 1 WHERE town = 'Graz'")
	assert.Equal(t, "It trails, with 1.", s.Run(question).Succeeded().Answer)
}
