package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

func TestTwoReplicasShareTheWorkAndOneIsKilled(t *testing.T) {
	t.Parallel()
	shared := []string{"QUERN_DATABASE_URL=" + pgtest.Database(t, ""), "QUERN_SECRET_KEY=shared"}
	holder, other := newQuern(t, shared...).launch(), newQuern(t, shared...).launch()
	holder.ready().AddSource("db", pgtest.Database(t, ""))
	_, in := other.ready().Conversation()
	other.Run(plan(in, sql("base", "SELECT 5 AS n"), python("first", "kept = 7; open('memo', 'w').write('4')"))).Succeeded()
	if !strings.Contains(holder.metrics(), "quern_idle_sandboxes 1") {
		holder, other = other, holder
	}
	assert.False(t, other.Run(plan(in, python("second", "kept"))).HasRows(`[[7]]`).Last().Restarted, "the conversation stays with its sandbox")

	_, elsewhere := other.Conversation()
	other.Run(plan(elsewhere, python("first", "1"))).Succeeded()
	for _, canceller := range []*quern{holder, other} {
		run := holder.Start(plan(elsewhere, nap))
		stream, err := other.Open(http.MethodGet, "/v1/runs/"+run.ID+"/events", nil) //nolint:bodyclose // readAll closes it.
		require.NoError(t, err)
		canceller.AwaitStep(run)
		canceller.Do(post, "/v1/runs/"+run.ID+"/cancel", nil).OK()
		assert.Contains(t, readAll(t, stream), `"status":"cancelled"`)
	}

	cut := other.Start(plan(in, nap))
	other.AwaitStep(cut)
	var load []apitest.Run
	for n := range 60 {
		through := []*quern{holder, other}[n%2]
		load = append(load, through.Start(plan(nil, sql("df", fmt.Sprintf("SELECT %d AS n, pg_sleep(0.1)", n)), python("twice", "df.n[0] * 2", "df"))))
	}
	holder.stop(syscall.SIGKILL)
	next := other.Start(plan(in, python("third", "base.n[0] * int(open('memo').read())", "base")))

	succeeded := 0
	for n, run := range load {
		if run = other.Await(run); run.Status == "succeeded" {
			succeeded++
			run.HasRows(fmt.Sprintf("[[%d]]", n*2))
		} else {
			run.Failed("INTERRUPTED")
		}
	}
	assert.GreaterOrEqual(t, succeeded, len(load)-8, "only runs under way can be lost")
	assert.Equal(t, "failed", other.Await(cut).Failed("INTERRUPTED").Last().Status)
	assert.True(t, other.Await(next).HasRows(`[[20]]`).Last().Restarted)
}
