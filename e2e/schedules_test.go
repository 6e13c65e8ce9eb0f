package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

// One replica is killed with deliveries in every state: sent, posted and not yet answered, being run, and not begun.
func TestAKilledReplicaLosesNoDeliveryAndRepeatsNoneUnderANewID(t *testing.T) {
	t.Parallel()
	const schedules = 12
	storeURL := pgtest.Database(t, "")
	shared := []string{"QUERN_DATABASE_URL=" + storeURL, "QUERN_SECRET_KEY=shared"}
	doomed, survivor := newQuern(t, shared...).start(), newQuern(t, shared...)
	doomed.AddSource("db", pgtest.Database(t, ""))
	killed := make(chan struct{})
	hook := apitest.HookWith(t, func(_ http.ResponseWriter, number int) {
		if number == 2 {
			select {
			case <-killed:
			case <-t.Context().Done():
			}
		}
	})
	doomed.Do(http.MethodPut, "/v1/analyses/slow", object{"plan": object{"steps": []object{sql("df", "SELECT 1 AS n, pg_sleep(0.3)")}, "answer": "{{df.n}}"}}).OK()
	yearly := fmt.Sprintf("0 0 1 %d *", (int(time.Now().Month())+5)%12+1)
	for n := range schedules {
		doomed.Do(http.MethodPut, fmt.Sprint("/v1/schedules/s", n), object{"analysis": "slow", "cron": yearly, "to": hook.To()}).OK()
	}

	// The second starts once the first has posted the request that is never answered, so that it is the first that loses it.
	pgtest.Exec(t, storeURL, `UPDATE schedules SET next_at = next_at - interval '3 years' WHERE name < 's2'`)
	doomed.Until("it waits for the receiver", func() bool { return len(hook.Received()) > 2 })
	survivor.start()
	before := len(hook.Received())
	pgtest.Exec(t, storeURL, `UPDATE schedules SET next_at = next_at - interval '3 years' WHERE name >= 's2'`)
	doomed.Until("both are at work", func() bool { return len(hook.Received()) > before+1 })
	doomed.stop(syscall.SIGKILL)
	close(killed)

	ids := map[string]string{}
	for n := range schedules {
		name := fmt.Sprint("s", n)
		survivor.Until(name+" is sent", func() bool {
			history := survivor.Get("/v1/schedules/" + name + "/deliveries").Items()
			require.Len(t, history, 1)
			ids[name] = history[0]["id"].(string)
			return history[0]["status"] == "sent"
		})
	}
	counts := map[string]int{}
	for _, request := range hook.Received() {
		name := regexp.MustCompile(`"schedule":"(\w+)"`).FindStringSubmatch(request.Body)[1]
		assert.Equal(t, ids[name], request.ID())
		counts[request.ID()]++
	}
	assert.Len(t, counts, schedules)
	assert.Equal(t, 2, counts[hook.Received()[2].ID()], "the one that was never answered is sent again")
}
