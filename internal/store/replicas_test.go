package store_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/store"
)

// veteran adds a replica that has been heard without a break for a minute.
func (q queue) veteran() string {
	id := uuid.NewString()
	q.Exec(`INSERT INTO replicas VALUES ('` + id + `', now(), now() - interval '1 minute')`)
	return id
}

func (q queue) silence(replica string) {
	q.Exec(`UPDATE replicas SET seen_at = now() - interval '1 minute' WHERE id = '` + replica + `'`)
}

func (q queue) interruptOrphans(replica string, working ...string) []string {
	q.t.Helper()
	require.NoError(q.t, q.Heartbeat(q.t.Context(), replica))
	interrupted, err := q.InterruptOrphans(q.t.Context(), replica, working)
	require.NoError(q.t, err)
	return interrupted
}

// Running becomes failed when the holder falls silent, or cancelled if that was asked for. Several survivors may notice at once.
func TestTheRunsOfADeadReplicaEndOnce(t *testing.T) {
	q := newQueue(t, 2)
	q.replica = q.veteran()
	lost, cancelled := q.start(question), q.start(question)
	waiting, _ := q.submit(question)
	_, err := q.beginStep(lost)
	require.NoError(t, err)
	q.cancel(cancelled.ID)
	assert.Empty(t, q.interruptOrphans(q.veteran()), "it still lives")

	q.silence(q.replica)
	survivor, interrupted := q.veteran(), make([][]string, 2)
	require.Empty(t, failures(atOnce(2, func(i int) (err error) {
		interrupted[i], err = q.InterruptOrphans(t.Context(), survivor, nil)
		return err
	})))
	assert.ElementsMatch(t, []string{lost.ID, cancelled.ID}, append(interrupted[0], interrupted[1]...))
	run := q.run(lost.ID)
	assert.Equal(t, fault.Interrupted, run.Error.Class)
	assert.Equal(t, domain.Failed, run.Steps[0].Status, "no step stays running")
	assert.Equal(t, domain.Cancelled, q.run(cancelled.ID).Status)
	assert.Equal(t, []string{waiting}, idsOf(q.stalled()))

	_, err = q.Finish(t.Context(), lost, succeeded, 0)
	assert.ErrorIs(t, err, store.ErrNotHeld, "a replica that was only slow cannot undo the end")
}

// An outage of the store silences every replica. The first to be heard again must give the others time.
func TestAnOutageMakesNobodyLookDead(t *testing.T) {
	q := newQueue(t, 8)
	q.replica = q.veteran()
	firstBack, claim := q.veteran(), q.start(question)
	q.silence(q.replica)
	q.silence(firstBack)
	assert.Empty(t, q.interruptOrphans(firstBack))
	assert.Empty(t, q.interruptOrphans(uuid.NewString()), "nor does a replica that has just started judge")

	q.Exec(`UPDATE replicas SET heard_since = now() - interval '1 minute'`)
	assert.Equal(t, []string{claim.ID}, q.interruptOrphans(firstBack))
}

// A claim can commit while its reply is lost. Its replica lives, and alone can tell that nobody works on the run.
func TestAClaimThatItsReplicaNeverHeardOfIsInterrupted(t *testing.T) {
	q := newQueue(t, 8)
	known, unknown := q.start(question), q.start(question)
	q.Exec(`UPDATE runs SET started_at = now() - interval '1 minute'`)
	q.start(question) // too young to judge
	assert.Equal(t, []string{unknown.ID}, q.interruptOrphans(q.replica, known.ID))
}

// A follow-up goes to the replica that has its sandbox. If its job is lost or that replica dies, it is offered again.
func TestAFollowUpGoesToItsSandboxWhileThatReplicaLives(t *testing.T) {
	q := newQueue(t, 8)
	followUp := q.NewConversation(q.caller)
	first := q.start(followUp)
	second, _ := q.submit(followUp)
	require.NoError(t, q.NoteSandbox(t.Context(), first))
	require.NoError(t, q.Heartbeat(t.Context(), q.replica))
	ready, err := q.Finish(t.Context(), first, succeeded, time.Hour)
	require.NoError(t, err)
	require.Len(t, ready, 1)
	assert.Equal(t, &q.replica, ready[0].Replica)

	q.Exec(`UPDATE runs SET admitted_at = now() - interval '1 minute'`)
	assert.Equal(t, ready, q.stalled(), "it has no job")
	q.Exec(`INSERT INTO river_job (kind, max_attempts, queue, args) VALUES ('run', 1, '` + q.replica + `', '{"run": "` + second + `"}')`)
	assert.Empty(t, q.stalled())

	require.NoError(t, q.Retire(t.Context(), q.replica))
	ready[0].Replica = nil
	assert.Equal(t, ready, q.stalled(), "its job waits for a replica that is gone")
}
