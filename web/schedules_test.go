package web_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

// yearly keeps a schedule from firing by itself during a test.
var yearly = fmt.Sprintf("0 0 1 %d *", (int(time.Now().Month())+5)%12+1)

func saveAnalysis(client apitest.Client, name, query, answer string) {
	client.T.Helper()
	client.Do(put, "/v1/analyses/"+name, object{"source": "db", "plan": object{"steps": []object{sql("df", query)}, "answer": answer}}).OK()
}

// putSchedule schedules the analysis of the same name, unless more says otherwise.
func putSchedule(client apitest.Client, name string, to any, more ...object) apitest.Reply {
	client.T.Helper()
	body := object{"analysis": name, "cron": yearly, "to": to}
	for _, fields := range more {
		maps.Copy(body, fields)
	}
	return client.Do(put, "/v1/schedules/"+name, body)
}

func mailTo(addresses ...string) (to []object) {
	for _, address := range addresses {
		to = append(to, object{"email": address})
	}
	return to
}

func send(client apitest.Client, name string, body ...object) object {
	client.T.Helper()
	return client.Do(post, "/v1/schedules/"+name+"/send?wait=120", append(body, object{})[0]).Object()
}

func lastDelivery(client apitest.Client, name string) object {
	client.T.Helper()
	return append(client.Get("/v1/schedules/"+name+"/deliveries").Items(), nil)[0]
}

// hurry has a delivery's tries made without the waits between them.
func (s *server) hurry(t *testing.T, name string) (ended object) {
	t.Helper()
	s.Until("the delivery ends", func() bool {
		pgtest.Exec(t, s.storeURL, `UPDATE deliveries SET try_at = now() WHERE replica_id IS NULL`)
		ended = lastDelivery(s.Client, name)
		return ended != nil && ended["status"] != "pending"
	})
	return ended
}

func (s *server) allowHosts(hosts ...string) {
	s.T.Helper()
	s.Do(put, "/v1/admin/tenants/default", object{"allowed_hosts": append([]string{}, hosts...)}).OK()
}

func receipts(delivery object) (list []object) {
	for _, receipt := range delivery["to"].([]any) {
		list = append(list, receipt.(object))
	}
	return list
}

func TestAWebhookIsSignedAndRetriedWithTheSameIDAndBody(t *testing.T) {
	s := newServer(t)
	db := database(t, s.Client, "CREATE TABLE stock AS SELECT 1234 AS units")
	saveAnalysis(s.Client, "stock", "SELECT units FROM stock", "{{df.units}} left.")
	flaky, steady := apitest.NewHook(t, 503, 404), apitest.NewHook(t)
	var saved struct{ To []map[string]string }
	putSchedule(s.Client, "stock", append(flaky.To(), steady.To()...)).Into(&saved)

	assert.Equal(t, 202, s.Do(post, "/v1/schedules/stock/send", nil).Status)
	s.Until("the first try has failed", func() bool { return len(steady.Received()) == 1 })
	pgtest.Exec(t, db, "UPDATE stock SET units = 0")
	sent := s.hurry(t, "stock")
	assert.Equal(t, []any{"sent", 3.0}, []any{sent["status"], sent["attempts"]})
	assert.Len(t, steady.Received(), 1, "who has had it does not get it again")

	verifier, err := standardwebhooks.NewWebhook(saved.To[0]["secret"])
	require.NoError(t, err)
	require.Len(t, flaky.Received(), 3)
	for _, request := range flaky.Received() {
		assert.NoError(t, verifier.Verify([]byte(request.Body), request.Header))
		assert.Equal(t, sent["id"], request.ID())
		assert.Contains(t, request.Body, `"answer":"1,234 left."`)
	}
	assert.Error(t, verifier.Verify([]byte(steady.Received()[0].Body), steady.Received()[0].Header), "each has a secret of its own")
	assert.Empty(t, s.Get("/v1/runs").Items(), "a schedule's runs are not in its owner's list")

	// What was read can be saved again, and no reply, log or row shows an address or a secret.
	read := s.Get("/v1/schedules/stock")
	s.Do(put, "/v1/schedules/stock", read.Body).OK()
	assert.Equal(t, "sent", send(s.Client, "stock")["status"])
	assert.NoError(t, verifier.Verify([]byte(flaky.Received()[3].Body), flaky.Received()[3].Header))
	shown := string(read.Body) + string(s.Get("/v1/schedules/stock/deliveries").Body) + string(s.Get("/v1/audit").Body)
	assert.NotContains(t, shown, "secret")
	pgtest.Exec(t, s.storeURL, `DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM schedules s WHERE s::text || encode(sealed_to, 'escape') LIKE '%secret%'); END $$`)
}

func TestPausingEndsTheRetriesOfATime(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	saveAnalysis(s.Client, "one", "SELECT 1 AS n", "{{df.n}}")
	hook := apitest.NewHook(t, slices.Repeat([]int{503}, 8)...)
	putSchedule(s.Client, "one", hook.To()).OK()
	pgtest.Exec(t, s.storeURL, `UPDATE schedules SET next_at = now()`)
	s.Until("the first try has failed", func() bool { return len(hook.Received()) > 0 })
	assert.Nil(t, s.Do(patch, "/v1/schedules/one", object{"paused": true}).Object()["next_at"])
	ended := s.hurry(t, "one")
	assert.Equal(t, []any{"skipped", "The schedule was paused."}, []any{ended["status"], ended["detail"]})
}

func TestAnAlertSendsWhenItsConditionTurnsTrue(t *testing.T) {
	s := newServer(t)
	db := database(t, s.Client, "CREATE TABLE stock AS SELECT 'tea' AS item, 50 AS units")
	saveAnalysis(s.Client, "low", "SELECT * FROM stock WHERE units < 10", "Only {{df.units}} of {{df.item}} left.")
	hook := apitest.NewHook(t, 204, 204, 410)
	putSchedule(s.Client, "low", hook.To(), object{"when": "len df > 0"}).OK()
	check := func(units int) any {
		pgtest.Exec(t, db, fmt.Sprint("UPDATE stock SET units = ", units))
		return send(s.Client, "low")["status"]
	}
	assert.Equal(t, "skipped", check(50), "though the words have no row to name")
	assert.Equal(t, "sent", send(s.Client, "low", object{"test": true})["status"])
	assert.Equal(t, []any{"sent", "skipped"}, []any{check(7), check(6)})
	assert.Contains(t, hook.Received()[1].Body, `"alert":"Only 7 of tea left."`)
	putSchedule(s.Client, "low", hook.To(), object{"when": "len df > 0", "time_zone": "Asia/Tokyo"}).OK()
	assert.Equal(t, "skipped", check(5), "other times do not make it say the same again")
	assert.Equal(t, []any{"skipped", "failed", "sent"}, []any{check(30), check(2), check(2)}, "an alert that nobody got is still news")

	putSchedule(s.Client, "low", hook.To(), object{"when": "len df == 0"}).OK()
	assert.Equal(t, "sent", check(30), "an empty table can be the news")
	assert.Contains(t, hook.Received()[4].Body, "NO_WORDS")

	putSchedule(s.Client, "low", hook.To(), object{"when": "df.units <"}).Refused(422, "")
	putSchedule(s.Client, "low", hook.To(), object{"when": "other.units < 1"}).Refused(422, "other")
	putSchedule(s.Client, "low", hook.To(), object{"when": "df.unit < 10"}).OK()
	assert.Equal(t, "failed", check(2))
	assert.Contains(t, lastDelivery(s.Client, "low")["detail"], "unit")
}

func TestAnUnusualMetricIsSentWithItsExplanation(t *testing.T) {
	s := newServer(t)
	db := database(t, s.Client, `CREATE TABLE sales AS
		SELECT (now() AT TIME ZONE 'UTC')::date - age AS day, region,
			(300 - age + (age * 37 + length(region) * 11) % 9) * CASE WHEN age % 7 = 1 THEN 1 ELSE 3 END AS amount
		FROM generate_series(0, 130) age, unnest(ARRAY['north', 'south-east', 'west', 'islands']) region`)
	s.Do(put, "/v1/sources/db/knowledge", object{
		"time_zone":  "UTC",
		"metrics":    []object{{"name": "revenue", "table": "sales", "sql": "sum(sales.amount)", "time": "sales.day", "format": "$,.0f"}},
		"dimensions": []object{{"name": "region", "table": "sales", "sql": "sales.region"}},
	}).OK()
	hook := apitest.NewHook(t)
	watch := func(metric, period string) apitest.Reply {
		return putSchedule(s.Client, "watch", hook.To(), object{"analysis": "", "unusual": object{"source": "db", "metric": metric, "period": period}})
	}
	watch("profit", "").Refused(422, "profit")
	watch("revenue", "hour").Refused(422, "day, week or month")
	watch("revenue", "month").OK()
	assert.Contains(t, send(s.Client, "watch")["detail"], "at least 16 in all")
	watch("revenue", "week").OK()
	assert.Contains(t, send(s.Client, "watch")["detail"], "Revenue was as usual in the week of ")
	watch("revenue", "").OK()
	quiet := send(s.Client, "watch")
	assert.Equal(t, "skipped", quiet["status"], "yesterday was the weak day of its week: %s", quiet["detail"])

	const yesterday = `day = (now() AT TIME ZONE 'UTC')::date - 1`
	pgtest.Exec(t, db, `UPDATE sales SET amount = CASE WHEN region = 'west' THEN 0 ELSE 303 END WHERE `+yesterday)
	require.Equal(t, "sent", send(s.Client, "watch")["status"])
	var body struct {
		Data struct {
			Alert string
			Parts []struct{ Answer string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(hook.Received()[0].Body), &body))
	assert.Contains(t, body.Data.Alert, "Revenue was unusually low on ")
	assert.Contains(t, body.Data.Parts[0].Answer, "It came to $909, where about $1,2")
	assert.Contains(t, body.Data.Parts[1].Answer, "west")

	pgtest.Exec(t, db, `DELETE FROM sales WHERE `+yesterday)
	still := send(s.Client, "watch")
	assert.Equal(t, "skipped", still["status"])
	assert.Contains(t, still["detail"], "it came to $0,", "a day with no rows has a total")
	assert.Equal(t, []any{object{"name": "watch", "owner": "operator"}}, s.Get("/v1/sources/db/metrics/revenue/dependents").Object()["schedules"])
}

func TestAFailedRunIsNeverSent(t *testing.T) {
	s := newServer(t)
	db := database(t, s.Client, "CREATE TABLE stock AS SELECT 5 AS units")
	saveAnalysis(s.Client, "fine", "SELECT 1 AS n", "{{df.n}}")
	saveAnalysis(s.Client, "stock", "SELECT units FROM stock", "{{df.units}}")
	s.Do(put, "/v1/reports/both", object{"items": []object{{"analysis": "fine"}, {"analysis": "stock"}}}).OK()
	hook := apitest.NewHook(t)
	putSchedule(s.Client, "both", hook.To(), object{"analysis": "", "report": "both"}).OK()
	pgtest.Exec(t, db, "ALTER TABLE stock RENAME TO gone")
	failed := send(s.Client, "both")
	assert.Equal(t, []any{"failed", 1.0}, []any{failed["status"], failed["attempts"]})
	assert.Contains(t, failed["detail"], "“stock” failed. SQL_ERROR")
	assert.Empty(t, hook.Received())

	// A database that is away is worth waiting for.
	name, others := db[strings.LastIndex(db, "/")+1:], s.storeURL
	name, _, _ = strings.Cut(name, "?")
	pgtest.Exec(t, db, "ALTER TABLE gone RENAME TO stock")
	pgtest.Exec(t, others, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	pgtest.Exec(t, others, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	s.Do(post, "/v1/schedules/both/send", nil).OK()
	s.Until("it waits to try again", func() bool { return lastDelivery(s.Client, "both")["retry_at"] != nil })
	pgtest.Exec(t, others, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	sent := s.hurry(t, "both")
	assert.Equal(t, []any{"sent", ""}, []any{sent["status"], sent["detail"]})
	assert.Len(t, hook.Received(), 1)
}

func TestAScheduleRunsAsItsOwnerAndStopsWithoutThem(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "CREATE ROLE schedule_reader")
	hook := apitest.NewHook(t)
	s.allowHosts(hook.Host)
	saveAnalysis(s.Client, "who", "SELECT current_user::text AS name", "I am {{df.name}}.")
	id := s.Do(post, "/v1/members", object{"email": "ana@example.com", "password": password, "role": "analyst", "database_role": "schedule_reader"}).Text("id")
	ana, ben := s.signIn(object{"email": "ana@example.com", "password": password}), s.member("ben@example.com", "analyst")
	putSchedule(ana, "who", hook.To()).OK()
	s.Do(patch, "/v1/schedules/who", object{"paused": true}).OK()
	assert.NotNil(t, s.Do(patch, "/v1/schedules/who", object{"paused": false}).Object()["next_at"])
	send(s.Client, "who")
	assert.Contains(t, hook.Received()[0].Body, "I am schedule_reader.", "whoever pauses or sends it")
	putSchedule(ben, "who", hook.To()).Refused(403, "someone else's")
	ben.Do(post, "/v1/schedules/who/send", nil).Refused(403, "someone else's")
	ben.Get("/v1/schedules/who/deliveries").Refused(403, "someone else's")

	s.Do(del, "/v1/members/"+id, nil).OK()
	assert.Contains(t, s.Get("/v1/schedules/who").Text("stopped"), "ana@example.com, has been removed")
	s.Do(post, "/v1/schedules/who/send", nil).Refused(409, "has stopped")
	pgtest.Exec(t, s.storeURL, `UPDATE schedules SET next_at = now()`)
	s.Until("its time has come and gone", func() bool { return lastDelivery(s.Client, "who")["status"] == "failed" })
	assert.Equal(t, true, s.Get("/v1/schedules/who").Object()["paused"])
	assert.Len(t, hook.Received(), 1)

	made := s.Do(post, "/v1/keys", object{"role": "admin", "name": "deploy"})
	assert.Equal(t, "deploy", putSchedule(apitest.New(t, s.BaseURL, made.Text("key")), "who", hook.To()).Text("owner"))
	assert.Equal(t, "sent", send(s.Client, "who")["status"])
	s.Do(del, "/v1/keys/"+made.Text("id"), nil).OK()
	s.Do(post, "/v1/schedules/who/send", nil).Refused(409, "deploy, has been removed")
}

func TestAnAuthorCannotBorrowTheRoleOfWhoeverSchedulesTheirWork(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "CREATE ROLE narrow_author")
	hook := apitest.NewHook(t)
	s.allowHosts(hook.Host)
	s.Do(post, "/v1/members", object{"email": "ana@example.com", "password": password, "role": "analyst", "database_role": "narrow_author"}).OK()
	ana, ben := s.signIn(object{"email": "ana@example.com", "password": password}), s.member("ben@example.com", "analyst")
	saveAnalysis(ana, "hers", "SELECT 1 AS n", "{{df.n}}")
	saveAnalysis(ben, "his", "SELECT 1 AS n", "{{df.n}}")
	layout := object{"title": "Both", "items": []object{{"analysis": "his"}, {"analysis": "hers"}}}
	ana.Do(put, "/v1/reports/both", layout).OK()
	scheduleReport := func() {
		s.Do(put, "/v1/schedules/both", object{"report": "both", "cron": yearly, "to": hook.To()}).OK()
	}
	scheduleReport()
	putSchedule(s.Client, "hers", hook.To()).OK()

	saveAnalysis(ben, "his", "SELECT 2 AS n", "{{df.n}}")
	assert.Equal(t, "sent", send(s.Client, "both")["status"], "an author with no role of their own sees every row anyway")
	saveAnalysis(ana, "hers", "SELECT 2 AS n", "{{df.n}}")
	assert.Contains(t, send(s.Client, "both")["detail"], `"hers" has changed`)
	assert.Contains(t, send(s.Client, "hers")["detail"], `"hers" has changed`)
	assert.Len(t, hook.Received(), 1)

	scheduleReport()
	assert.Equal(t, "sent", send(s.Client, "both")["status"])
	layout["title"] = "Changed"
	ana.Do(put, "/v1/reports/both", layout).OK()
	assert.Contains(t, send(s.Client, "both")["detail"], `"both" has changed`)
}

func TestAScheduleStopsWithWhatItSends(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	to, layout := apitest.NewHook(t).To(), object{"items": []object{{"analysis": "one"}}}
	saveAnalysis(s.Client, "one", "SELECT 1 AS n", "{{df.n}}")
	s.Do(put, "/v1/reports/page", layout).OK()
	putSchedule(s.Client, "one", to).OK()
	putSchedule(s.Client, "page", to, object{"analysis": "", "report": "page"}).OK()
	for path, count := range map[string]int{"sources/db": 2, "analyses/one": 2, "reports/page": 1} {
		assert.Len(t, s.Get("/v1/" + path + "/dependents").Object()["schedules"], count, path)
	}

	s.Do(del, "/v1/reports/page", nil).OK()
	s.Do(put, "/v1/reports/page", layout).OK()
	s.Do(post, "/v1/schedules/page/send", nil).Refused(409, `Report "page" has been removed`)
	assert.Equal(t, "sent", send(s.Client, "one")["status"])
	s.Do(del, "/v1/analyses/one", nil).OK()
	assert.Nil(t, s.Get("/v1/schedules/one").Object()["next_at"])
	putSchedule(s.Client, "one", to).Refused(422, `no saved analysis "one"`)
}

func TestWebhooksReachOnlyAllowedHosts(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	saveAnalysis(s.Client, "one", "SELECT 1 AS n", "{{df.n}}")
	admin, hook, elsewhere := s.Key(object{"role": "admin"}), apitest.NewHook(t), apitest.NewHook(t)
	redirecting := apitest.HookWith(t, func(w http.ResponseWriter, _ int) {
		w.Header().Set("Location", elsewhere.URL)
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	s.allowHosts(hook.Host, redirecting.Host)
	putSchedule(admin, "one", elsewhere.To()).Refused(403, "allowed_hosts")
	putSchedule(admin, "one", []object{{"slack": elsewhere.URL}}).Refused(403, "allowed_hosts")
	kept := putSchedule(s.Client, "one", elsewhere.To()).Object()["to"]
	putSchedule(admin, "one", kept).Refused(403, "allowed_hosts")

	putSchedule(admin, "one", append(hook.To(), redirecting.To()...)).OK()
	first := receipts(send(admin, "one"))
	assert.Equal(t, []any{"sent", "failed"}, field(first, "status"))
	assert.Contains(t, first[1]["detail"], "redirects are not followed")
	s.allowHosts()
	assert.Contains(t, receipts(send(admin, "one"))[0]["detail"], "allowed_hosts")
	assert.Len(t, hook.Received(), 1)
	assert.Empty(t, elsewhere.Received())
}

func TestSchedulesKeepToTheirServicePlanAndRefuseWhatCannotRun(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	saveAnalysis(s.Client, "one", "SELECT 1 AS n", "{{df.n}}")
	hook := apitest.NewHook(t)
	for cause, wrong := range map[string]object{
		"cron expression": {"cron": "every so often"}, "time zone": {"time_zone": "Mars/Olympus"}, "Give one of": {"report": "too"},
		`no parameter "x"`: {"params": object{"x": 1}}, "at least one": {"to": []object{}}, "only one": {"to": []object{{"email": "a@b.c", "slack": hook.URL}}},
		"must be a URL": {"to": []object{{"webhook": "hook"}}}, "secret must be": {"to": []object{{"webhook": hook.URL, "secret": "short"}}},
	} {
		putSchedule(s.Client, "one", hook.To(), wrong).Refused(422, cause)
	}
	putSchedule(s.Client, "one", hook.To(), object{"cron": "* * * * *", "paused": true}).OK()
	s.Do(put, "/v1/admin/plans/default", object{"schedules": 1, "schedule_minutes": 60}).OK()
	putSchedule(s.Client, "two", hook.To(), object{"analysis": "one"}).Refused(422, "allows 1 (schedules)")
	putSchedule(s.Client, "one", hook.To(), object{"cron": "0,30 8 * * 1"}).Refused(422, "schedule_minutes")
	assert.Equal(t, "every Monday at 8:30", s.Get("/v1/timetable?cron=30+8+*+*+1").Text("words"))

	// After a week of downtime it sends once, and then no more often than the stricter plan allows.
	pgtest.Exec(t, s.storeURL, `UPDATE schedules SET next_at = date_trunc('minute', now()) - interval '7 days'`)
	due, err := time.Parse(time.RFC3339, s.hurry(t, "one")["due_at"].(string))
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), due, 5*time.Minute)
	next, err := time.Parse(time.RFC3339, s.Get("/v1/schedules/one").Text("next_at"))
	require.NoError(t, err)
	assert.Equal(t, time.Hour, next.Sub(due))
	assert.Len(t, hook.Received(), 1)
}
