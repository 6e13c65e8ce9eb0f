package web_test

import (
	dbsql "database/sql"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

func (s *server) pressures(plan string) map[any]object {
	pressures := map[any]object{}
	for _, pressure := range s.Get("/v1/admin/plans/" + plan + "/pressure").Items() {
		pressures[pressure["limit"]] = pressure
	}
	return pressures
}

func TestAChangedLimitAppliesToTheNextRunAndShowsItsPressure(t *testing.T) {
	s := newServer(t)
	name, client := s.Tenant(object{"memory_mb": 64})
	hungry := plan(nil, python("a", "int(np.ones(100 * 2**20, 'u1').sum() > 0)"))
	client.Run(hungry).Failed("MEMORY_LIMIT")
	s.Do(put, "/v1/admin/plans/"+name, object{"memory_mb": 200}).OK()
	client.Run(hungry).HasRows(`[[1]]`)

	pressures := s.pressures(name)
	assert.Subset(t, pressures["memory_mb"], object{"hits": 1.0, "samples": 2.0})
	assert.InDelta(t, 150, pressures["memory_mb"]["max"], 50)
	assert.Subset(t, pressures["concurrent_runs"], object{"hits": 0.0, "max": 1.0})
	assert.Subset(t, client.Get("/v1/usage").Object(), object{"runs": 2.0, "failures": object{"MEMORY_LIMIT": 1.0}})
	assert.Contains(t, string(s.Get("/metrics").Body), `quern_runs_total{class="MEMORY_LIMIT",status="failed"} 1`)

	s.Do(put, "/v1/admin/plans/"+name, object{"timeout_seconds": 301}).Refused(422, "timeout_seconds")
	s.Do(put, "/v1/admin/plans/"+name, object{"memory": 1}).Refused(422, "memory")
	s.Do(put, "/v1/admin/tenants/"+name, object{"plan": "platinum"}).Refused(422, "platinum")
	s.Do(del, "/v1/admin/plans/"+name, nil).Refused(409, "still on")
	assert.Subset(t, s.Get("/v1/admin/plans/enterprise").Object(), object{"sandbox": "workspace", "memory_mb": 1024.0, "timeout_seconds": 120.0})
}

func TestASpentQuotaSaysWhenItResets(t *testing.T) {
	s := newServer(t)
	name, client := s.Tenant(object{"requests_per_minute": 3, "tokens_per_month": 1})
	s.model.Script(object{"answer": "Yes."})
	id, _ := client.Conversation()
	client.Run(object{"question": "Is it?", "conversation": id}).Succeeded()
	client.Do(del, "/v1/conversations/"+id, nil).OK()
	client.Do(post, "/v1/runs", object{"question": "Still?"}).Refused(429, "tokens a month is spent. It resets in")

	one := plan(nil, python("a", "1"))
	client.Run(one).Succeeded()
	client.Run(one).Succeeded()
	refused := client.Do(post, "/v1/runs", one)
	refused.Refused(429, "3 requests a minute")
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	s.Run(one).Succeeded()
	for _, limit := range []string{"tokens_per_month", "requests_per_minute"} {
		assert.EqualValues(t, 1, s.pressures(name)[limit]["hits"], limit)
	}
}

func TestCoresAndLifetimesShowTheirPressure(t *testing.T) {
	s := newServer(t)
	name, client := s.Tenant(object{"cpu_cores": 0.1, "timeout_seconds": 1.5, "result_days": 30})
	id, _ := client.Conversation()
	client.Run(plan(object{"conversation": id}, python("a", "while True: pass"))).Failed("TIMEOUT")
	db, err := dbsql.Open("postgres", s.storeURL)
	require.NoError(t, err)
	_, err = db.Exec(`UPDATE runs SET finished_at = now() - interval '2 hours'; UPDATE conversations SET created_at = now() - interval '3 days'`)
	require.NoError(t, errors.Join(err, db.Close()))
	client.Run(plan(object{"conversation": id}, python("a", "1"))).Succeeded()

	pressures := s.pressures(name)
	assert.Subset(t, pressures["cpu_cores"], object{"hits": 1.0, "samples": 2.0})
	for limit, want := range map[string][2]float64{"sandbox_minutes": {1, 120}, "workspace_hours": {0, 2}, "result_days": {0, 3}} {
		assert.Subset(t, pressures[limit], object{"hits": want[0], "samples": 1.0}, limit)
		assert.InEpsilon(t, want[1], pressures[limit]["max"], 0.05, limit)
	}
}

func TestABusyTenantDoesNotStarveAnother(t *testing.T) {
	s := newServer(t, func(options *setup) { options.service.Workers = 3 })
	name, busy := s.Tenant(object{"concurrent_runs": 2, "timeout_seconds": 300})
	var backlog []apitest.Run
	for range 6 {
		backlog = append(backlog, busy.Start(plan(nil, python("nap", "import time; time.sleep(300)"))))
	}
	s.Run(plan(nil, python("a", "1"))).Succeeded()
	assert.Equal(t, "queued", busy.Get("/v1/runs/"+backlog[2].ID).Run().Status)

	assert.Equal(t, "cancelled", busy.Do(post, "/v1/runs/"+backlog[2].ID+"/cancel", nil).Run().Status)
	busy.Do(post, "/v1/runs/"+backlog[0].ID+"/cancel", nil).OK()
	busy.AwaitStep(backlog[3])
	s.Do(put, "/v1/admin/plans/"+name, object{"concurrent_runs": 3}).OK()
	busy.AwaitStep(backlog[4])
	assert.Equal(t, "queued", busy.Get("/v1/runs/"+backlog[5].ID).Run().Status)
}

func TestAnOutageOfTheStoreDoesNotMakeLiveReplicasLookDead(t *testing.T) {
	s := newServer(t)
	run := s.Start(plan(nil, python("nap", "import time; time.sleep(25)")))
	s.AwaitStep(run)
	const peer = "00000000-0000-4000-8000-000000000001"
	require.NoError(t, s.store.Heartbeat(t.Context(), peer))
	pgtest.Exec(t, s.storeURL, `UPDATE replicas SET seen_at = now() - interval '1 minute', heard_since = now() - interval '1 hour'`)
	require.NoError(t, s.store.Heartbeat(t.Context(), peer))
	interrupted, err := s.store.InterruptOrphans(t.Context(), peer, nil)
	require.NoError(t, err)
	assert.Empty(t, interrupted)
}
