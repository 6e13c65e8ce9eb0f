package web_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
)

// chunked gives a table that takes several chunks in the store, as hashes do not compress.
const chunked = "SELECT n, md5(n::text) || md5((-n)::text) AS code FROM generate_series(1, 60000) n"

func (s *server) storeHolds(condition string) {
	s.T.Helper()
	pgtest.Exec(s.T, s.storeURL, fmt.Sprintf(`DO $$ BEGIN ASSERT %s; END $$`, condition))
}

func (s *server) untilNoMemoryIsHeld() {
	s.T.Helper()
	s.Until("no memory is held", func() bool { return strings.Contains(string(s.Get("/metrics").Body), "quern_table_memory_bytes 0\n") })
}

func TestALargeTableIsPagedSortedAndCounted(t *testing.T) {
	s := newServer(t)
	name, client := s.Tenant(object{"stored_mb": 6, "queued_runs": 1, "concurrent_runs": 1})
	database(t, client, "")
	run := client.Run(plan(nil, sql("df", chunked))).Succeeded()
	s.storeHolds(`(SELECT count(*) FROM step_chunks) > 1`)
	result := "/v1/runs/" + run.ID + "/steps/df/result"
	for _, offset := range []int{0, 4095, 31_000, 59_999} {
		assert.EqualValues(t, offset+1, client.Get(fmt.Sprint(result, "?limit=2&offset=", offset)).Object()["rows"].([]any)[0].([]any)[0])
	}
	lines := strings.Fields(string(client.Get(result + "?format=csv&sort=n&descending=true").Body))
	require.Len(t, lines, 60_001)
	assert.Regexp(t, "^60000,", lines[1])
	assert.Regexp(t, "^1,", lines[60_000])

	parquet := client.Get(result + "?format=parquet").Body
	assert.EqualValues(t, len(parquet), client.Get("/v1/usage").Object()["stored_bytes"])
	full := client.Run(plan(nil, sql("a", chunked), sql("b", chunked), sql("c", chunked)))
	assert.Contains(t, full.Failed("INTERRUPTED").Error.Message, "stored_mb")
	for _, ended := range []apitest.Run{run, full} {
		client.Do(del, "/v1/runs/"+ended.ID, nil).OK()
	}
	client.Get("/v1/runs/"+run.ID).Refused(404, "run")
	require.NoError(t, s.store.Expire(t.Context()))
	assert.Subset(t, client.Get("/v1/usage").Object(), object{"stored_bytes": 0.0, "runs": 2.0, "failures": object{"INTERRUPTED": 1.0}})
	s.storeHolds(`NOT EXISTS (TABLE step_chunks)`)

	slow := plan(nil, sql("df", "SELECT pg_sleep(25)"))
	running := client.Start(slow)
	client.Start(slow)
	client.Do(post, "/v1/runs", slow).Refused(429, "queued_runs")
	client.Do(del, "/v1/runs/"+running.ID, nil).Refused(409, "Cancel it first")
	assert.Subset(t, client.Get("/v1/usage").Object(), object{"queued_runs": 1.0, "max_queued_runs": 1.0})
	assert.EqualValues(t, 1, s.pressures(name)["queued_runs"]["hits"])
}

func TestLongRowsAreStoredOnceAndSentAsAsked(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	id, in := s.Conversation()
	run := s.Run(plan(in, sql("df", `SELECT repeat(md5(n::text), 300) AS body, E'{"a":\n1}'::json AS doc FROM generate_series(1, 120) n`)))
	rowsOf := func(step apitest.Step) (rows []json.RawMessage) {
		require.NoError(t, json.Unmarshal(step.Result.Rows, &rows))
		return rows
	}
	assert.Len(t, rowsOf(run.Last()), 100)
	s.storeHolds(`(SELECT octet_length(body) + octet_length(preview) FROM steps) < 70000`)
	for kb, rows := range map[int]int{1: 0, 20: 2, 200: 21, 5000: 100} {
		assert.Len(t, rowsOf(s.Get(fmt.Sprint("/v1/runs/", run.ID, "?preview_kb=", kb)).Run().Last()), rows, kb)
	}
	for _, path := range []string{"/v1/runs", "/v1/conversations/" + id + "/runs"} {
		var page struct{ Items []apitest.Run }
		s.Get(path).Into(&page)
		assert.Len(t, rowsOf(page.Items[0].Steps[0]), 100, path)
	}
	var lastData string
	for line := range strings.Lines(string(s.Get("/v1/runs/" + run.ID + "/events").Body)) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			require.True(t, json.Valid([]byte(data)))
			lastData = data
		}
	}
	assert.Greater(t, len(lastData), 100*9600)
	s.Do(del, "/v1/runs/"+run.ID, nil).Refused(409, "conversation")
}

// request sends a GET over a connection of the test's own, and reads nothing.
func (s *server) request(t *testing.T, path string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.BaseURL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: quern\r\nAuthorization: Bearer %s\r\n\r\n", path, operatorKey)
	require.NoError(t, err)
	return conn
}

func TestADownloadThatStopsIsNeverTakenForWhole(t *testing.T) {
	s := newServer(t, func(options *setup) { options.web.WriteStall = 2 * time.Second })
	database(t, s.Client, "")
	run := s.Run(plan(nil, sql("df", "SELECT md5(n::text) AS code, repeat('x', 600) AS filler FROM generate_series(1, 80000) n"))).Succeeded()
	start := func() io.Reader {
		response, err := http.ReadResponse(bufio.NewReader(s.request(t, "/v1/runs/"+run.ID+"/steps/df/result?format=csv")), nil)
		require.NoError(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return response.Body
	}
	stalled := start()
	s.untilNoMemoryIsHeld()
	_, err := io.Copy(io.Discard, stalled)
	assert.Error(t, err, "the client stopped reading, and was dropped")

	cut := start()
	s.Do(del, "/v1/runs/"+run.ID, nil).OK()
	_, err = io.Copy(io.Discard, cut)
	assert.Error(t, err, "the table went while it was being sent")
	s.untilNoMemoryIsHeld()
}

func TestPollsShareAFreshResultOnlyWithTheirLike(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "CREATE ROLE web_poller")
	save := func(maxAge int) {
		s.Do(put, "/v1/analyses/luck", plan(object{"max_age_seconds": maxAge, "parameters": []object{{"name": "n", "type": "integer", "default": 1}}},
			sql("df", "SELECT random() * :n AS luck, pg_sleep(0.2)::text AS slept"))).OK()
	}
	const result = "/v1/analyses/luck/result?format=csv"
	save(600)
	viewer := s.Key(object{"role": "viewer", "scope": "saved"})
	replies := make([]apitest.Reply, 6)
	var polls errgroup.Group
	for i := range replies {
		polls.Go(func() (err error) {
			replies[i], err = []apitest.Client{s.Client, viewer}[i%2].Try(get, result, nil)
			return err
		})
	}
	require.NoError(t, polls.Wait())
	first := replies[0].OK()
	for _, reply := range append(replies, s.Get(result+"&n=1")) {
		assert.Equal(t, string(first.Body), string(reply.Body))
	}
	assert.EqualValues(t, 1, s.Get("/v1/usage").Object()["runs"])
	holder := viewer.With("If-None-Match", first.Header.Get("ETag"))
	assert.Equal(t, 304, holder.Get(result).Status)
	assert.Equal(t, 200, holder.Get("/v1/analyses/luck/result?format=json").Status)
	assert.Equal(t, 200, holder.Get(result+"&n=2").Status)
	assert.NotEqual(t, first.Body, s.Key(object{"role": "viewer", "database_role": "web_poller"}).Get(result).OK().Body)
	s.Do(put, "/v1/sources/db/knowledge", object{"time_zone": "Asia/Tokyo"}).OK()
	second := holder.Get(result)
	assert.Equal(t, 200, second.Status, "the definitions have changed")

	pgtest.Exec(t, s.storeURL, `UPDATE runs SET finished_at = now() - interval '12 minutes'`)
	require.NoError(t, s.store.Expire(t.Context()))
	s.storeHolds(`NOT EXISTS (SELECT FROM steps WHERE parquet IS NOT NULL)`)
	assert.NotEqual(t, second.Body, viewer.Get(result).OK().Body)
}

func TestPollsLeaveLittleAndEndWithTheirClient(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	s.Do(put, "/v1/analyses/large", plan(nil, sql("df", chunked))).OK()
	reply := s.Get("/v1/analyses/large/result?format=csv").OK()
	assert.Equal(t, 60_001, bytes.Count(reply.Body, []byte("\n")))
	assert.Empty(t, reply.Header.Get("ETag"))
	s.storeHolds(`NOT EXISTS (TABLE stored_bytes) AND (SELECT preview IS NULL FROM steps)`)

	pgtest.Exec(t, s.storeURL, `
		INSERT INTO runs (id, thread_id, tenant_id, owner, question, request, service_plan, limits, fingerprint, status, polled, results_expired, finished_at)
		SELECT gen_random_uuid(), thread_id, tenant_id, owner, '', request, service_plan, limits, '', status, polled, true, now() - interval '1 hour'
		FROM runs, generate_series(1, 150)`)
	pgtest.Exec(t, s.storeURL, `UPDATE runs SET finished_at = now() - interval '1 hour'`)
	require.NoError(t, s.store.Expire(t.Context()))
	s.storeHolds(`(SELECT count(*) FROM runs) = 100`)

	s.Do(put, "/v1/analyses/slow", plan(nil, sql("df", "SELECT pg_sleep(29)"))).OK()
	conn := s.request(t, "/v1/analyses/slow/result")
	latest := func() any { return s.Get("/v1/runs?limit=1").Items()[0]["status"] }
	s.Until("it runs", func() bool { return latest() == "running" })
	require.NoError(t, conn.Close())
	s.Until("it ends", func() bool { return latest() != "running" })
	assert.Equal(t, "cancelled", latest())
}

func TestOldVersionsOfFilesMakeRoom(t *testing.T) {
	s := newServer(t)
	_, client := s.Tenant(object{"disk_mb": 4})
	_, in := client.Conversation()
	var cards []string
	for n := range 5 {
		run := client.Run(plan(in, python("a", fmt.Sprintf("open('out.bin', 'wb').write(bytes([%d]) * 1_500_000)", n)))).Succeeded()
		cards = append(cards, "/v1/files/"+run.Last().Files[0].ID)
	}
	for i, card := range cards {
		assert.Equal(t, i >= 3, client.Get(card).Status == 200, i)
	}
	s.storeHolds(`(SELECT sum(size) FROM blobs) = 3000000`)
}

func TestSilentModelsHoldUpNeitherPlansNorOtherTenants(t *testing.T) {
	s := newServer(t, func(options *setup) { options.service.Workers = 2 })
	_, busy := s.Tenant(object{"concurrent_runs": 2})
	s.model.Script(modeltest.Block{}, modeltest.Block{})
	for range 3 {
		busy.Start(object{"question": "Anyone there?"})
	}
	s.Until("every worker waits for the model", func() bool { return len(s.model.Prompts()) == 2 })
	busy.Run(plan(nil, python("a", "1"))).Succeeded()
	s.Run(plan(nil, python("a", "1"))).Succeeded()
	assert.Len(t, s.model.Prompts(), 2, "the third question still waits")
}

func TestALongConversationStillKnowsItsFirstTable(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	_, in := s.Conversation()
	s.Run(plan(in, sql("first", "SELECT 21 AS n"))).Succeeded()
	for range 55 {
		s.Start(plan(in, sql("later", "SELECT 1")))
	}
	run := s.Run(plan(in, python("twice", "first.n[0] * 2", "first"))).HasRows(`[[42]]`)
	s.Run(object{"plan": run.Plan}).HasRows(`[[42]]`)
}
