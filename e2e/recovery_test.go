package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
)

func kill(t *testing.T, pid int) {
	require.Greater(t, pid, 1)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestNothingAcknowledgedIsLostWhateverIsKilled(t *testing.T) {
	t.Parallel()
	q := newQuern(t)
	q.flags = []string{"--drain", "3s"}
	q.start().AddSource("db", strings.Replace(pgtest.Database(t, ""), "@", ":hunter2@", 1))
	done := q.Run(plan(nil, sql("df", "SELECT 42 AS n"))).HasRows(`[[42]]`)
	stored := q.Get("/v1/runs/" + done.ID).Body
	works := func(q *quern) {
		assert.JSONEq(t, string(stored), string(q.Get("/v1/runs/"+done.ID).Body))
		assert.Contains(t, string(q.Get("/v1/runs/"+done.ID+"/steps/df/result?format=csv").Body), "42")
		q.Run(plan(nil, sql("df", "SELECT 1 AS n"), python("next", "df.n[0] + 1", "df"))).HasRows(`[[2]]`)
	}

	t.Log("the zygote")
	cut := q.Start(plan(nil, nap))
	q.AwaitStep(cut)
	kill(t, q.zygote())
	q.Do(post, "/v1/runs/"+cut.ID+"/cancel", nil).OK() // The step may not have had its jail yet, and then it naps in the next zygote's.
	assert.Contains(t, []string{"failed", "cancelled"}, q.Await(cut).Status)
	works(q)

	t.Log("the private database")
	cut = q.Start(plan(nil, python("short", "import time; time.sleep(0.5)")))
	database := postmaster(q.dir)
	kill(t, database)
	q.Until("it is back", func() bool { return !slices.Contains([]int{0, database}, postmaster(q.dir)) })
	q.Until("the run ends", func() bool {
		reply, err := q.Try(http.MethodGet, "/v1/runs/"+cut.ID, nil)
		return err == nil && reply.Status == http.StatusOK && slices.Contains([]string{"succeeded", "failed"}, reply.Run().Status)
	})
	works(q.ready())

	t.Log("Quern")
	cut = q.Start(plan(nil, nap))
	q.AwaitStep(cut)
	orphans, cgroups := append(q.jails(), q.zygote()), q.cgroupPool()
	q.stop(syscall.SIGKILL)
	works(q.start())
	q.Await(cut).Failed("INTERRUPTED")
	assert.False(t, slices.ContainsFunc(orphans, alive))
	assert.Empty(t, cgroupsUnder(cgroups))

	t.Log("a backup of the running server")
	backup, restored := q.path("backup"), newQuern(t)
	output, err := q.command("backup", backup).CombinedOutput()
	require.NoError(t, err, string(output))
	output, err = q.command("restore", backup).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "not empty")
	output, err = restored.command("restore", backup).CombinedOutput()
	require.NoError(t, err, string(output))
	secret, err := os.ReadFile(q.path("data/secret-key"))
	require.NoError(t, err)
	restored.env = append(restored.env, "QUERN_SECRET_KEY="+string(secret))
	works(restored.start())

	t.Log("SIGTERM")
	_, in := q.Conversation()
	short, long := q.Start(plan(nil, python("short", "import time; time.sleep(0.5); result = 1"))), q.Start(plan(in, nap))
	waiting := q.Start(plan(in, python("later", "2")))
	q.AwaitStep(short)
	q.AwaitStep(long)
	orphans, cgroups = append(q.jails(), q.zygote(), postmaster(q.dir)), q.cgroupPool()
	q.stop(syscall.SIGTERM)
	assert.True(t, q.process.ProcessState.Success())
	assert.False(t, slices.ContainsFunc(orphans, alive))
	assert.Empty(t, cgroupsUnder(cgroups))
	q.start().Await(short).HasRows(`[[1]]`)
	q.Await(long).Failed("INTERRUPTED")
	q.Await(waiting).HasRows(`[[2]]`)

	assert.Contains(t, q.log(), `"run":"`+done.ID)
	assert.NotContains(t, q.log(), operatorKey)
	assert.NotContains(t, q.log(), "hunter2")
}
