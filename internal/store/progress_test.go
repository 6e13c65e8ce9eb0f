package store_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
)

// Queued becomes running once. A job can be sent twice, so several replicas may try.
func TestOfManyClaimersOneWins(t *testing.T) {
	q := newQueue(t, 8)
	id, _ := q.submit(question)
	lost := failures(atOnce(12, func(int) error {
		_, err := q.Claim(t.Context(), q.caller.TenantID, id, uuid.NewString())
		return err
	}))
	require.Len(t, lost, 11)
	for _, err := range lost {
		assert.ErrorIs(t, err, store.ErrNotHeld)
	}
	assert.Equal(t, domain.Running, q.run(id).Status)
	assert.Equal(t, []store.EventKind{store.RunStarted}, q.events(id))
}

func TestACancelDoesWhatTheRunsStatusAllows(t *testing.T) {
	q := newQueue(t, 1)

	// Queued: the run ends at once, its job finds nothing to claim, and its place goes to the next.
	queued, _ := q.submit(question)
	next, _ := q.submit(question)
	assert.Equal(t, []string{next}, q.cancel(queued))
	assert.Equal(t, domain.Cancelled, q.run(queued).Status)
	_, err := q.Claim(t.Context(), q.caller.TenantID, queued, q.replica)
	assert.ErrorIs(t, err, store.ErrNotHeld)

	// Running: only the holder can stop the work, so the run keeps its place until the holder has heard.
	claim := q.claim(next)
	q.submit(question)
	assert.Empty(t, q.unwanted(next))
	assert.Empty(t, q.cancel(next))
	assert.Equal(t, domain.Running, q.run(next).Status)
	assert.Equal(t, []string{next}, q.unwanted(next))

	// Ended: an answer that was ready first stands, and a further cancel changes nothing.
	assert.Len(t, q.finish(claim), 1)
	ended := q.run(next)
	assert.Empty(t, q.cancel(next))
	assert.Equal(t, domain.Succeeded, ended.Status)
	assert.Equal(t, ended, q.run(next))
}

// Either the cancel ends the run and the claim fails, or the claim wins and its holder is told. No cancel falls between.
func TestACancelRacesAClaim(t *testing.T) {
	q := newQueue(t, 100)
	for range 25 {
		id, _ := q.submit(question)
		run := q.run(id)
		errs := atOnce(2, func(i int) (err error) {
			if i == 0 {
				_, err = q.Cancel(t.Context(), run)
			} else {
				_, err = q.Claim(t.Context(), run.TenantID, id, q.replica)
			}
			return err
		})
		require.NoError(t, errs[0])
		if errs[1] == nil {
			assert.Equal(t, []store.EventKind{store.RunStarted}, q.events(id))
		} else {
			assert.ErrorIs(t, errs[1], store.ErrNotHeld)
			assert.Equal(t, []store.EventKind{store.RunEnded}, q.events(id))
		}
		assert.Equal(t, []string{id}, q.unwanted(id))
	}
}

// In either order the run ends once, with its holder's outcome, and frees one place.
func TestACancelRacesAFinish(t *testing.T) {
	q := newQueue(t, 1)
	id, _ := q.submit(question)
	for range 25 {
		claim := q.claim(id)
		next, _ := q.submit(question)
		var ready [2][]store.Ready
		require.Empty(t, failures(atOnce(2, func(i int) (err error) {
			if i == 0 {
				ready[i], err = q.Cancel(t.Context(), claim.Run)
			} else {
				ready[i], err = q.Finish(t.Context(), claim, succeeded, 0)
			}
			return err
		})))
		assert.Equal(t, []string{next}, idsOf(append(ready[0], ready[1]...)))
		assert.Equal(t, domain.Succeeded, q.run(id).Status)
		assert.Equal(t, []store.EventKind{store.RunStarted, store.RunEnded}, q.events(id))
		id = next
	}
}

// Only the holder of a running run writes to it. A replica that was given up for dead may still try.
func TestNothingIsWrittenAfterTheEndOrByAnotherReplica(t *testing.T) {
	q := newQueue(t, 8)
	refusesWrites := func(claim store.Claim) {
		before := q.run(claim.ID)
		_, err := q.beginStep(claim)
		assert.ErrorIs(t, err, store.ErrNotHeld)
		assert.ErrorIs(t, q.RecordTurn(t.Context(), claim, domain.Turn{PromptTokens: 9}), store.ErrNotHeld)
		assert.ErrorIs(t, q.RecordNotice(t.Context(), claim, "Waiting."), store.ErrNotHeld)
		assert.Equal(t, before, q.run(claim.ID))
	}
	claim := q.start(question)
	stranger := claim
	stranger.Replica = uuid.NewString()
	refusesWrites(stranger)

	require.NoError(t, q.RecordTurn(t.Context(), claim, domain.Turn{PromptTokens: 5, CompletionTokens: 2}))
	q.finish(claim)
	refusesWrites(claim)
	_, err := q.Finish(t.Context(), claim, store.Interrupted(), 0)
	assert.ErrorIs(t, err, store.ErrNotHeld)

	assert.Equal(t, []store.EventKind{store.RunStarted, store.TurnTaken, store.RunEnded}, q.events(claim.ID))
	usage, err := q.Usage(t.Context(), q.caller.TenantID)
	require.NoError(t, err)
	assert.EqualValues(t, 7, usage.Tokens)
	assert.Empty(t, usage.Failures)
}

// A thorough run's samples report at the same time. Each event gets a number of its own.
func TestEventsThatAreRecordedAtOnceAreNumberedInTurn(t *testing.T) {
	q := newQueue(t, 8)
	claim := q.start(question)
	require.Empty(t, failures(atOnce(10, func(int) error { return q.RecordTurn(t.Context(), claim, domain.Turn{}) })))
	assert.Len(t, q.events(claim.ID), 11)
	assert.Len(t, q.run(claim.ID).Turns, 10)
}

// The deletion ends the runs itself, so that a holder who has not heard yet cannot put content back.
func TestDeletingAConversationEndsItsRuns(t *testing.T) {
	q := newQueue(t, 1)
	followUp := q.NewConversation(q.caller)
	claim := q.start(followUp)
	waiting, _ := q.submit(followUp)
	other, _ := q.submit(question)

	var ready []store.Ready
	errs := atOnce(6, func(i int) (err error) {
		if i == 0 {
			ready, err = q.DeleteConversation(t.Context(), q.caller.TenantID, *followUp.ConversationID)
		} else {
			_, err = q.beginStep(claim)
		}
		return err
	})
	require.NoError(t, errs[0])
	for _, err := range failures(errs) {
		assert.ErrorIs(t, err, store.ErrNotHeld)
	}
	q.Exec(`DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM steps WHERE body LIKE '%SELECT 3%'); END $$`)
	assert.Equal(t, []string{other}, idsOf(ready))
	assert.ElementsMatch(t, []string{claim.ID, waiting}, q.unwanted(claim.ID, waiting, other))

	_, err := q.Finish(t.Context(), claim, succeeded, 0)
	assert.ErrorIs(t, err, store.ErrNotHeld)
	_, err = q.Run(t.Context(), q.caller, claim.ID)
	assert.True(t, refusal.Is(err, refusal.NotFound), err)
	_, _, err = q.Submit(t.Context(), q.caller, followUp)
	assert.True(t, refusal.Is(err, refusal.NotFound), err)
}

// A large table takes several statements. If its run is deleted meanwhile, none of them counts.
func TestALargeTableRacesADeletion(t *testing.T) {
	q := newQueue(t, 8)
	table := make([]byte, 3<<20)
	for range 8 { // more than may be written at once, so that a place which is not given back shows
		followUp := q.NewConversation(q.caller)
		claim := q.start(followUp)
		must(q.storeTable(claim, table))
		errs := atOnce(2, func(i int) (err error) {
			if i == 0 {
				_, err = q.DeleteConversation(t.Context(), q.caller.TenantID, *followUp.ConversationID)
			} else {
				_, err = q.storeTable(claim, table)
			}
			return err
		})
		require.NoError(t, errs[0])
		if errs[1] != nil {
			assert.ErrorIs(t, errs[1], store.ErrNotHeld)
		}
	}
	q.Exec(`DO $$ BEGIN ASSERT NOT EXISTS (TABLE step_chunks); END $$`)
	assert.Zero(t, must(q.Usage(t.Context(), q.caller.TenantID)).StoredBytes)
}
