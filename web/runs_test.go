package web_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/fault"
	"quern/frame"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
	"quern/pyexec"
)

const sales = `CREATE TABLE sales AS SELECT (DATE '2024-01-01' + n * INTERVAL '1 month')::date AS month, 100 + 37 * n AS takings
	FROM generate_series(0, 11) n`

func TestAQuestionIsRepairedChartedAndStored(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, sales)
	s.model.Script(
		object{"steps": []object{sql("monthly", "SELECT * FROM sales ORDER BY 1"), python("trend", "monthly.takngs", "monthly")}, "answer": "x"},
		object{
			"steps":  []object{python("trend", "{'slope': stats.linregress(range(12), monthly.takings).slope}", "monthly")},
			"answer": "Up {{trend.slope}} a month.", "chart": object{"step": "monthly", "mark": "line"},
		})
	run := s.Run(object{"question": "Are takings growing?"}).HasRows(`[[37]]`)
	assert.Equal(t, "Up 37 a month.", run.Answer)
	assert.Equal(t, "db", run.Source, "the only source is the default")
	assert.Equal(t, "CODE_ERROR", run.Steps[1].Error.Class)
	assert.Contains(t, string(run.Chart), `"line"`)
	assert.Contains(t, string(s.Get("/v1/runs/"+run.ID+"/steps/monthly/chart?mark=bar").OK().Body), `"mark":"bar"`)
	assert.Len(t, s.Get("/v1/runs/" + run.ID).Object()["turns"], 2)

	s.Run(object{"plan": run.Plan}).HasRows(`[[37]]`)
	assert.Len(t, s.model.Prompts(), 2, "a run's plan runs again without the model")
}

func TestResultsComeWholeInEveryFormat(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	run := s.Run(plan(nil, sql("df", "SELECT 9007199254740992 + n AS id, '=1+1' AS note FROM generate_series(1, 250) n")))
	result := "/v1/runs/" + run.ID + "/steps/df/result"

	csv := string(s.Get(result + "?format=csv").OK().Body)
	assert.Contains(t, csv, "9007199254741242,'=1+1")
	assert.NotContains(t, string(s.Get(result+"?format=csv&raw=true").OK().Body), "'")
	assert.Len(t, s.Get(result).Object()["rows"], 250)
	assert.Equal(t, []any{[]any{"9007199254741241", "=1+1"}}, s.Get(result + "?sort=id&descending=true&offset=1&limit=1").Object()["rows"])
	for format, read := range map[string]func([]byte) (*frame.Frame, error){"arrow": frame.ReadArrow, "parquet": frame.ReadParquet} {
		table, err := read(s.Get(result + "?format=" + format).OK().Body)
		require.NoError(t, err)
		assert.Equal(t, 250, table.NumRows())
	}
	workbook := s.Get("/v1/runs/" + run.ID + "/steps/" + run.Last().ID + "/result?format=xlsx").OK()
	assert.Equal(t, "attachment; filename=df.xlsx", workbook.Header.Get("Content-Disposition"))

	s.Get(result+"?format=pdf").Refused(422, "format")
	s.Get(result+"?sort=nothing").Refused(422, "nothing")
	s.Get("/v1/runs/"+run.ID+"/steps/other/result").Refused(404, `step "other"`)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := newServer(t)
	for _, c := range []struct {
		body   string
		status int
		detail string
	}{
		{`{`, 400, "not valid JSON"},
		{strings.Repeat("[", 100_000), 400, "not valid JSON"},
		{`[]`, 422, "must be an object"},
		{``, 422, `either a "question" or a "plan"`},
		{`{"question": " "}`, 422, `either a "question" or a "plan"`},
		{`{"question": 5}`, 422, `"question"`},
		{`{"question": "a", "effort": "huge"}`, 422, `"effort"`},
		{`{"question": "a", "source": "nowhere"}`, 404, `source "nowhere"`},
		{`{"question": "a", "source": "nul\u0000"}`, 404, `source`},
		{`{"question": "a", "conversation": "7"}`, 404, `conversation "7"`},
		{`{"plan": {"steps": [{"kind": "cobol", "code": "x"}]}}`, 422, "cobol"},
		{`{"plan": {"steps": [{"kind": "sql", "code": "SELECT 1"}]}}`, 422, `"source"`},
		{`{"plan": {"steps": [{"kind": "shell", "code": "ls"}]}}`, 422, "workspace"},
		{`{"plan": {"steps": [{"kind": "python", "code": "1"}]}, "params": {"a": [1]}}`, 422, `Parameter "a"`},
		{`{"question": "` + strings.Repeat("a", 9<<20) + `"}`, 413, "8 MB"},
	} {
		s.Do(post, "/v1/runs", c.body).Refused(c.status, c.detail)
	}
	unsized := io.MultiReader(bytes.NewReader(make([]byte, 9<<20)))
	s.Do(post, "/v1/runs", unsized).Refused(413, "8 MB")
	s.Get("/v1/runs/x?wait=soon").Refused(422, "wait")
	s.Get("/v1/sources?cursor=!").Refused(422, "cursor")
	s.Get("/v1/conversations?cursor=YWJj").Refused(422, "cursor")
	s.Get("/v1/nothing").Refused(404, "")
	s.Do(del, "/v1/runs", nil).Refused(405, "")
	s.Run(plan(nil, python("out", `print('\0'); 'a\0b'`))).HasRows(`[["a\u0000b"]]`)
}

func TestEventsAreStoredAndResume(t *testing.T) {
	s := newServer(t)
	s.model.Script(object{"steps": []object{python("a", "print('hi'); 1")}, "answer": "{{a.value}}"})
	path := "/v1/runs/" + s.Start(object{"question": "One?"}).ID + "/events"
	names := func(stream []byte) (found []string) {
		for _, match := range regexp.MustCompile(`id: (\d+)\nevent: (\w+)\n.*?(?:"status":"(\w+)"|\n)`).FindAllSubmatch(stream, -1) {
			found = append(found, string(bytes.TrimSpace(bytes.Join(match[1:], []byte(" ")))))
		}
		return found
	}
	all := []string{"1 run running", "2 turn", "3 step running", "4 step succeeded", "5 run succeeded"}
	assert.Equal(t, all, names(s.Get(path).Body), "live")
	assert.Equal(t, all, names(s.Get(path).Body), "stored")
	assert.Equal(t, all[3:], names(s.With("Last-Event-ID", "3").Get(path).Body))
	assert.Empty(t, names(s.With("Last-Event-ID", "5").Get(path).Body))
}

func TestStopEndsAModelCallAndContinuePicksUp(t *testing.T) {
	s := newServer(t)
	s.model.Script(object{"steps": []object{python("base", "21")}}, modeltest.Block{})
	run := s.Start(object{"question": "Twice the base?"})
	s.Until("the second model call", func() bool { return len(s.model.Prompts()) == 2 })
	s.Do(post, "/v1/runs/"+run.ID+"/continue", nil).Refused(409, "running")
	s.Do(post, "/v1/runs/"+run.ID+"/cancel", nil).OK()
	assert.Equal(t, "cancelled", s.Await(run).Status)

	s.model.Script(object{"steps": []object{python("twice", "base.value[0] * 2", "base")}, "answer": "{{twice.value}}"})
	next := s.Do(post, "/v1/runs/"+run.ID+"/continue?wait=60", nil).Run().HasRows(`[[42]]`)
	assert.Equal(t, "Twice the base?", next.Question)
	assert.Equal(t, []any{[]any{21.0}}, s.Get("/v1/runs/" + next.ID + "/steps/base/result").Object()["rows"])
	assert.Equal(t, "succeeded", s.Do(post, "/v1/runs/"+next.ID+"/cancel", nil).Run().Status, "an ended run stays as it is")
}

func TestARepeatedRequestRunsOnce(t *testing.T) {
	s := newServer(t)
	once := s.With("Idempotency-Key", "once")
	ids := make([]string, 6)
	var group errgroup.Group
	for i := range ids {
		group.Go(func() error {
			reply, err := once.Try(post, "/v1/runs", fmt.Sprintf(`{"plan": %*s{"steps": [{"kind": "python", "code": "1"}]}}`, i, ""))
			ids[i] = reply.Header.Get("Quern-Run")
			return err
		})
	}
	require.NoError(t, group.Wait())
	for _, id := range ids {
		assert.Equal(t, ids[0], id)
	}
	assert.EqualValues(t, 1, s.Get("/v1/usage").Object()["runs"])
	once.Do(post, "/v1/runs", plan(nil, python("a", "2"))).Refused(422, "different request")
}

func TestWithoutASandboxOrAModelTheRestStillWorks(t *testing.T) {
	s := newServer(t, func(options *setup) {
		options.runtimes.OpenModel = func(context.Context) (*planner.Model, func(), error) { return nil, nil, errors.New("set QUERN_MODEL") }
		options.runtimes.OpenPool = func(context.Context, pyexec.Profile) (*pyexec.Pool, func(), error) {
			return nil, nil, fault.New(fault.SandboxUnavailable, "user namespaces are off")
		}
	})
	database(t, s.Client, "")
	s.Get("/readyz").OK()
	s.Do("HEAD", "/readyz", nil).OK()
	s.Run(plan(nil, sql("df", "SELECT 1"))).HasRows(`[[1]]`)
	assert.Contains(t, s.Run(plan(nil, python("a", "1"))).Failed("SANDBOX_UNAVAILABLE").Error.Message, "namespaces")
	assert.Contains(t, s.Run(object{"question": "Why?"}).Failed("MODEL_ERROR").Error.Message, "QUERN_MODEL")
	assert.Contains(t, string(s.Get("/v1/session").Body), "user namespaces are off")
}

func TestResultsExpireOnlyUnderAPlanThatSaysSo(t *testing.T) {
	s := newServer(t)
	_, brief := s.Tenant(object{"result_days": 1})
	body := plan(object{"chart": true}, python("a", "print('secret'); [1, 2]"))
	kept, lapsed, fresh := s.Run(body), brief.Run(body), brief.Run(body)
	pgtest.Exec(t, s.storeURL, `UPDATE runs SET finished_at = now() - interval '2 days' WHERE id <> '`+fresh.ID+`'`)
	require.NoError(t, s.store.Expire(t.Context()))

	s.Get("/v1/runs/" + kept.ID + "/steps/a/result").OK()
	brief.Get("/v1/runs/" + fresh.ID + "/steps/a/result").OK()
	brief.Get("/v1/runs/"+lapsed.ID+"/steps/a/result").Refused(410, "expired")
	after := brief.Await(lapsed).Succeeded()
	assert.Nil(t, after.Last().Result)
	assert.Empty(t, after.Last().Stdout)
	assert.Equal(t, "RESULTS_EXPIRED", after.Warnings[0].Code)
}
