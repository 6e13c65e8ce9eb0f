package store_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// A client that retries may have several copies of a request in flight. They make one run, which is paid for once.
func TestRepeatsOfASubmissionAtOnceMakeOneRun(t *testing.T) {
	q := newQueue(t, 8)
	submission := question
	submission.IdempotencyKey, submission.Fingerprint = new("key"), "same"
	submission.Afford = func(meter store.Meter) error { return meter.SpendRequest(t.Context(), 1) }
	ids, ready := make([]string, 10), make([][]store.Ready, 10)
	require.Empty(t, failures(atOnce(10, func(i int) (err error) {
		ids[i], ready[i], err = q.Submit(t.Context(), q.caller, submission)
		return err
	})))
	assert.Equal(t, slices.Compact(ids), idsOf(slices.Concat(ready...)))
	usage, err := q.Usage(t.Context(), q.caller.TenantID)
	require.NoError(t, err)
	assert.EqualValues(t, 1, usage.Runs)

	submission.Fingerprint = "other"
	_, _, err = q.Submit(t.Context(), q.caller, submission)
	assert.ErrorContains(t, err, "different request")
}

// Each submission sees those before it, so a burst passes neither the quota nor the limit on runs under way.
func TestSubmissionsAtOnceKeepToTheLimits(t *testing.T) {
	q := newQueue(t, 3)
	submission := question
	submission.Afford = func(meter store.Meter) error { return meter.SpendRequest(t.Context(), 7) }
	ready := make([][]store.Ready, 12)
	refused := failures(atOnce(12, func(i int) (err error) {
		_, ready[i], err = q.Submit(t.Context(), q.caller, submission)
		return err
	}))
	require.Len(t, refused, 5)
	assert.True(t, refusal.Is(refused[0], refusal.TooMany), refused[0])
	assert.Len(t, slices.Concat(ready...), 3)
}

// A run that ends hands its place to its tenant's oldest waiting run. Other tenants have places of their own.
func TestRunsAreAdmittedInOrderWithinTheirTenantsLimit(t *testing.T) {
	q := newQueue(t, 2)
	q.start(question)
	second := q.start(question)
	var waiting []string
	for range 4 {
		id, ready := q.submit(question)
		assert.Empty(t, ready)
		waiting = append(waiting, id)
	}
	neighbour := q
	neighbour.caller = q.NewTenant(1)
	id, ready := neighbour.submit(question)
	assert.Equal(t, []string{id}, ready)

	assert.Equal(t, waiting[:1], q.finish(second))

	// A raised limit makes room with no run ending, which only the upkeep can notice.
	q.SetConcurrentRuns(q.caller.ServicePlan, 4)
	assert.Subset(t, idsOf(q.stalled()), waiting[1:3])
	assert.NotContains(t, idsOf(q.stalled()), waiting[3])
}

// A follow-up needs the variables of the run before it. While it waits, it holds up nobody else.
func TestAConversationsRunsTakeTurns(t *testing.T) {
	q := newQueue(t, 2)
	followUp := q.NewConversation(q.caller)
	first := q.start(followUp)
	second, _ := q.submit(followUp)
	third, _ := q.submit(followUp)
	fourth, _ := q.submit(followUp)
	alone, ready := q.submit(question)
	assert.Equal(t, []string{alone}, ready)

	assert.Empty(t, q.finish(q.claim(alone)), "a free place is no turn")
	assert.Empty(t, q.cancel(second))
	assert.Equal(t, []string{third}, q.finish(first))
	assert.Equal(t, []string{fourth}, q.finish(q.claim(third)))
}

// Questions keep their places for as long as a model is silent. Plans need none, so a few of them run beside those.
func TestAPlanGetsPastQuestionsThatHoldEveryPlace(t *testing.T) {
	q := newQueue(t, 2)
	q.start(question)
	q.start(question)
	q.submit(question)
	plan := store.Submission{Request: store.Request{Plan: &domain.Plan{}}}
	first, ready := q.submit(plan)
	assert.Equal(t, []string{first}, ready)
	second, ready := q.submit(plan)
	assert.Empty(t, ready)
	assert.Equal(t, []string{second}, q.finish(q.claim(first)))
}

// Identical polls share the run that is under way, and then its result while that is fresh. A cancelled run is shared no more.
func TestPollsAtOnceShareOneRun(t *testing.T) {
	q := newQueue(t, 8)
	poll := store.Submission{Request: store.Request{Plan: &domain.Plan{}}, Poll: &store.Poll{Analysis: "sales", ShareKey: "key", MaxAgeSeconds: 60}}
	pollAtOnce := func() string {
		ids := make([]string, 8)
		require.Empty(t, failures(atOnce(len(ids), func(i int) (err error) {
			ids[i], _, err = q.Submit(t.Context(), q.caller, poll)
			return err
		})))
		require.Len(t, slices.Compact(ids), 1)
		return ids[0]
	}
	cancelled := q.claim(pollAtOnce())
	q.cancel(cancelled.ID)
	fresh := q.claim(pollAtOnce())
	q.finish(fresh)
	assert.Equal(t, fresh.ID, pollAtOnce())
	q.Exec(`UPDATE runs SET finished_at = finished_at - interval '61 seconds'`)
	assert.NotContains(t, []string{cancelled.ID, fresh.ID}, pollAtOnce())
}
