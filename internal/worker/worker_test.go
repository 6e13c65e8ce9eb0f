package worker_test

import (
	"bytes"
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/local/pgtest"
	"quern/internal/store"
	"quern/internal/store/storetest"
	"quern/internal/worker"
)

// performMany has two replicas compete for a batch of runs.
func (c *cluster) performMany(log ...slog.Handler) {
	replicas := []*replica{c.startReplica(log...), c.startReplica(log...)}
	var submitted, performed []string
	for i := range 20 {
		submitted = append(submitted, c.submit(replicas[i%2], question))
	}
	for range submitted {
		run := receive(c.t, c.begun)
		require.NoError(c.t, run.beginStep())
		run.end(succeeded)
		performed = append(performed, run.claim.ID)
	}
	for _, id := range submitted {
		assert.Equal(c.t, domain.Succeeded, c.await(replicas[0], id).Status)
	}
	assert.ElementsMatch(c.t, submitted, performed)
	assert.Empty(c.t, c.begun)
	for _, r := range replicas {
		r.Drain(patience)
	}
}

func TestEachRunIsPerformedOnce(t *testing.T) { newCluster(t).performMany() }

// Each statement may meet another of the server's sessions. The upkeep would hide a failure, so the log must have none.
func TestRunsArePerformedBehindPgBouncer(t *testing.T) {
	t.Parallel()
	c := clusterOn(t, storetest.Open(t, pgtest.Bouncer(t, pgtest.Database(t, ""))))
	var log bytes.Buffer
	c.performMany(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	assert.Empty(t, log.String())
}

// The cancel reaches the Performer through its context: at once on the same replica, and through the store from another.
func TestACancelStopsARunOnAnyReplica(t *testing.T) {
	c := newCluster(t)
	holder := c.startReplica()
	here, elsewhere := c.begin(holder, question), c.begin(holder, question)
	other := c.startReplica()

	require.NoError(t, holder.Cancel(t.Context(), here.claim.Run))
	assert.Equal(t, domain.Cancelled, c.await(holder, here.claim.ID).Status)
	assert.Equal(t, domain.Running, c.MustRun(c.caller, elsewhere.claim.ID).Status)

	require.NoError(t, other.Cancel(t.Context(), elsewhere.claim.Run))
	assert.Equal(t, domain.Cancelled, c.await(other, elsewhere.claim.ID).Status)
}

// The cancel may come before the job, between the job and the claim, or after the claim. None of these loses it.
func TestACancelRightAfterASubmissionIsNeverLost(t *testing.T) {
	c := newCluster(t)
	r := c.startReplica()
	for i := range 20 {
		id := c.submit(r, question)
		time.Sleep(time.Duration(i) * 500 * time.Microsecond)
		require.NoError(t, r.Cancel(t.Context(), store.Run{ID: id, TenantID: c.caller.TenantID}))
		assert.Equal(t, domain.Cancelled, c.await(r, id).Status)
	}
}

func TestDeletingAConversationOnAnotherReplicaStopsItsRun(t *testing.T) {
	c := newCluster(t)
	followUp := c.NewConversation(c.caller)
	run := c.begin(c.startReplica(), followUp)
	require.NoError(t, c.startReplica().DeleteConversation(t.Context(), c.caller.TenantID, *followUp.ConversationID))
	receive(t, run.stopped)
	require.NoError(t, run.beginStep())
	assert.ErrorIs(t, run.endStep(), store.ErrNotHeld)
}

// The run does not wait for its events, but its end does, and one that cannot be stored stops it.
func TestARunWhoseStepCannotBeStoredIsInterrupted(t *testing.T) {
	c := newCluster(t)
	r := c.startReplica()
	run := c.begin(r, question)
	require.NoError(t, run.beginStep())
	require.NoError(t, run.progress.Record(domain.Event{Step: &domain.Step{ID: "no UUID", Status: domain.Running}}))
	require.NoError(t, run.beginStep())

	ended := c.await(r, run.claim.ID)
	assert.Equal(t, fault.Interrupted, ended.Error.Class)
	assert.Len(t, ended.Steps, 1, "nothing is stored after a gap")
}

// A replica's own commits wake its watchers. Those of another replica are woken by its poll.
func TestWatchersHearOfARunOnAnyReplica(t *testing.T) {
	c := newCluster(t)
	holder := c.startReplica()
	run := c.begin(holder, question)
	for _, r := range []*replica{c.startReplica(), holder} {
		watch := r.Watch(run.claim.ID)
		for range 3 { // The first news may be of the run's start.
			require.NoError(t, run.beginStep())
			receive(t, watch.News())
		}
		watch.Close()
	}

	require.NoError(t, run.endStep())
	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	unfinished, err := holder.Await(impatient, c.caller, run.claim.ID)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(unfinished.Steps), 6, "a wait that ends gives the run as it is")
}

// The run fails, its conversation's next run gets its turn, and what was put off until the end is still done.
func TestAPanicEndsOnlyItsRun(t *testing.T) {
	c := newCluster(t)
	r, followUp := c.startReplica(slog.DiscardHandler), c.NewConversation(c.caller)
	run, next := c.begin(r, followUp), c.submit(r, followUp)
	cleanedUp := make(chan struct{})
	run.progress.AfterEnd(func() { close(cleanedUp) })
	run.ending <- func() worker.Result { panic("a secret") }

	failure := c.await(r, run.claim.ID).Error
	assert.Equal(t, fault.Interrupted, failure.Class)
	assert.NotContains(t, failure.Message, "secret")
	receive(t, cleanedUp)
	c.expect(next)
}

// A run that ends within the grace keeps its outcome. The one that it made ready stays queued, for the next replica.
func TestDrainLetsARunFinishAndTakesNoMore(t *testing.T) {
	c := newCluster(t)
	r, followUp := c.startReplica(), c.NewConversation(c.caller)
	run, next := c.begin(r, followUp), c.submit(r, followUp)
	time.AfterFunc(200*time.Millisecond, func() { run.end(succeeded) })
	r.Drain(patience)
	assert.True(t, r.Draining())
	assert.Equal(t, domain.Succeeded, c.MustRun(c.caller, run.claim.ID).Status)
	assert.Equal(t, domain.Queued, c.MustRun(c.caller, next).Status)
	c.startReplica()
	c.expect(next)
}

// The Performer says cancelled, but nobody cancelled: the run counts as interrupted, and keeps its steps.
func TestDrainInterruptsWhatOutlastsItsGrace(t *testing.T) {
	c := newCluster(t)
	r := c.startReplica()
	run := c.begin(r, question)
	require.NoError(t, run.beginStep())
	r.Drain(0)
	ended := c.MustRun(c.caller, run.claim.ID)
	require.Equal(t, domain.Failed, ended.Status)
	assert.Equal(t, fault.Interrupted, ended.Error.Class)
	assert.Len(t, ended.Steps, 1)
}

// The store accepted both runs, but one's job was lost in a crash, and the other's names no tenant, as the first release's did.
func TestARunWithoutAUsableJobIsQueuedAgain(t *testing.T) {
	c := newCluster(t)
	lost, _, err := c.Submit(t.Context(), c.caller, question)
	require.NoError(t, err)
	old, _, err := c.Submit(t.Context(), c.caller, question)
	require.NoError(t, err)
	c.Exec(`UPDATE runs SET admitted_at = now() - interval '1 minute';
		INSERT INTO river_job (kind, max_attempts, args) VALUES ('run', 1, '{"run": "` + old + `"}')`)
	c.startReplica()
	assert.ElementsMatch(t, []string{lost, old}, []string{receive(t, c.begun).claim.ID, receive(t, c.begun).claim.ID})
}

// The survivor ends the dead replica's run, tells those who wait for it, and takes the conversation's next one.
func TestASurvivorTakesOverFromADeadReplica(t *testing.T) {
	c := newCluster(t)
	followUp := c.NewConversation(c.caller)
	orphan, _, err := c.Submit(t.Context(), c.caller, followUp)
	require.NoError(t, err)
	_, err = c.Claim(t.Context(), c.caller.TenantID, orphan, uuid.NewString())
	require.NoError(t, err)

	survivor := c.startReplica(slog.DiscardHandler)
	next := c.submit(survivor, followUp)
	c.Exec(`UPDATE replicas SET heard_since = now() - interval '1 minute'`)
	assert.Equal(t, fault.Interrupted, c.await(survivor, orphan).Error.Class)
	c.expect(next)
}

func TestAFollowUpRunsWhereItsSandboxIs(t *testing.T) {
	c := newCluster(t)
	followUp := c.NewConversation(c.caller)
	first := c.begin(c.startReplica(), followUp)
	other := c.startReplica()
	require.NoError(t, c.NoteSandbox(t.Context(), first.claim))
	first.end(worker.Result{Outcome: succeeded.Outcome, SandboxFor: time.Hour})
	c.await(other, first.claim.ID)
	assert.Equal(t, first.claim.Replica, c.begin(other, followUp).claim.Replica)
}

// The first runs start with no job and the others come through River, but together they have only so many workers.
func TestRunsThatStartAtOnceCountAmongTheWorkers(t *testing.T) {
	c := newCluster(t)
	c.caller = c.NewTenant(2 * workers)
	r := c.startReplica()
	first := c.begin(r, question)
	for range workers - 1 {
		c.begin(r, question)
	}
	extra := c.submit(r, question)
	time.Sleep(500 * time.Millisecond)
	require.Empty(t, c.begun)
	first.end(succeeded)
	c.expect(extra)
}

// One tenant's runs hold every worker. Another's first run goes through the reserve.
func TestATenantWithNothingUnderWayGetsPastABusyOne(t *testing.T) {
	c := newCluster(t)
	r := c.startReplica()
	for range workers {
		c.begin(r, question)
	}
	c.caller = c.NewTenant(1)
	c.begin(r, question).end(succeeded)
}

// A transient run's results go to a caller on the replica that accepted it. If that replica has gone, nobody could read them.
func TestATransientRunWithoutItsCallerIsNotPerformed(t *testing.T) {
	c := newCluster(t)
	id := c.submit(c.startReplica(), store.Submission{
		Request: store.Request{Plan: &domain.Plan{}, Transient: true}, Poll: &store.Poll{Analysis: "sales", Home: uuid.NewString()},
	})
	assert.Equal(t, domain.Cancelled, c.await(c.startReplica(), id).Status)
	assert.Empty(t, c.begun)
}
