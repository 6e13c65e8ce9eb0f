package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/store"
	"quern/internal/timetable"
)

// scheduled is a schedule that a test fires by a clock of its own.
type scheduled struct {
	queue
	saved store.Schedule
	times timetable.Timetable
}

func newScheduled(q queue, name, cron string, since time.Time) scheduled {
	ctx, times := q.t.Context(), must(timetable.Parse(cron, must(domain.LoadZone("Europe/Berlin"))))
	must(q.PutAnalysis(ctx, q.caller, name, func(*store.Analysis) (store.Definition, error) { return store.Definition{}, nil }))
	return scheduled{queue: q, times: times, saved: must(q.PutSchedule(ctx, q.caller, name, func(*store.Schedule) (store.ScheduleChange, error) {
		return store.ScheduleChange{Definition: store.ScheduleDefinition{Analysis: name}, NextAt: new(times.Next(since))}, nil
	}))}
}

// fire has three replicas look at the same moment.
func (s scheduled) fire(now time.Time) {
	require.Empty(s.t, failures(atOnce(3, func(int) error {
		return s.Fire(s.t.Context(), now, func(schedule store.Schedule, now time.Time) (time.Time, *time.Time) {
			return s.times.Latest(*schedule.NextAt, now), new(s.times.Next(now))
		})
	})))
}

func (s scheduled) claimAll(replica string) (attempts []store.Attempt) {
	require.NoError(s.t, s.Heartbeat(s.t.Context(), replica))
	for _, id := range must(s.WaitingDeliveries(s.t.Context(), replica)) {
		attempts = append(attempts, must(s.ClaimDelivery(s.t.Context(), id, replica)))
	}
	return attempts
}

func (s scheduled) sendAll() (due []string) {
	for _, attempt := range s.claimAll(uuid.NewString()) {
		attempt.Status, due = store.Sent, append(due, attempt.DueAt.UTC().Format("Jan 2 15:04"))
		require.NoError(s.t, s.FinishDelivery(s.t.Context(), attempt, store.Ending{}))
	}
	return due
}

func TestEachTimeFiresOnceThroughBothClockChanges(t *testing.T) {
	for eve, want := range map[time.Time][]string{
		time.Date(2026, time.March, 28, 0, 0, 0, 0, time.UTC):   {"Mar 28 01:30", "Mar 29 01:30", "Mar 30 00:30"},
		time.Date(2026, time.October, 24, 0, 0, 0, 0, time.UTC): {"Oct 24 00:30", "Oct 25 00:30", "Oct 26 01:30"},
	} {
		t.Run(eve.Month().String(), func(t *testing.T) {
			s := newScheduled(newQueue(t, 8), "nightly", "30 2 * * *", eve)
			var fired []string
			for day := range 3 {
				for halfHours := range 8 {
					s.fire(eve.AddDate(0, 0, day).Add(time.Duration(halfHours) * 30 * time.Minute))
					fired = append(fired, s.sendAll()...)
				}
			}
			assert.Equal(t, want, fired)
		})
	}
}

var noon = time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC)

func TestOnlyTheLatestMissedTimeIsSent(t *testing.T) {
	s := newScheduled(newQueue(t, 8), "hourly", "0 * * * *", noon)
	s.fire(noon.Add(time.Hour)) // Its replica stopped before it could begin.
	s.fire(noon.Add(50*time.Hour + time.Minute))
	assert.Equal(t, []string{"May 6 14:00"}, s.sendAll())

	s.fire(noon.Add(51 * time.Hour))
	slow := s.claimAll(uuid.NewString())[0]
	s.fire(noon.Add(53 * time.Hour))
	assert.Empty(t, s.sendAll(), "a schedule does not run beside itself")
	slow.Content = []byte("made")
	require.NoError(t, s.RecordContent(t.Context(), slow))
	s.fire(noon.Add(53 * time.Hour))
	assert.Equal(t, []string{"May 6 17:00"}, s.sendAll())
}

func TestACheckThatSendsNothingLeavesAnAlertArmed(t *testing.T) {
	s := newScheduled(newQueue(t, 8), "hourly", "0 * * * *", noon)
	s.fire(noon.Add(time.Hour))
	assert.False(t, must(s.RecordCheck(t.Context(), s.claimAll(uuid.NewString())[0], "true")))
	assert.Empty(t, must(s.Schedule(t.Context(), s.caller.TenantID, "hourly")).AlertState)
}

func TestADeadReplicasDeliveryIsTakenOverWithItsContent(t *testing.T) {
	s, ctx := newScheduled(newQueue(t, 8), "hourly", "0 * * * *", noon), t.Context()
	dying, other := uuid.NewString(), uuid.NewString()
	s.fire(noon.Add(time.Hour))
	first := s.claimAll(dying)[0]
	first.Content = []byte("made")
	require.True(t, must(s.RecordCheck(ctx, first, "true")))
	assert.Empty(t, s.claimAll(other))
	_, err := s.ClaimDelivery(ctx, first.ID, other)
	assert.ErrorIs(t, err, store.ErrNotHeld)

	s.Exec(`UPDATE replicas SET heard_since = now() - interval '1 hour'; DELETE FROM replicas WHERE id = '` + dying + `'`)
	second := s.claimAll(other)[0]
	assert.Equal(t, []any{first.ID, first.Content, 2}, []any{second.ID, second.Content, second.Attempts})
	assert.ErrorIs(t, s.RetryLater(ctx, first, 0), store.ErrNotHeld)

	must(s.AddDelivery(ctx, s.saved, store.ByHand))
	third := s.claimAll(other)[0]
	third.Content = []byte("made again")
	assert.False(t, must(s.RecordCheck(ctx, third, "true")), "two checks that find the same send once")
}

func TestScheduledRunsTakeNoAnalystsPlace(t *testing.T) {
	q := newQueue(t, 2)
	schedule, plan := q, store.Submission{Request: store.Request{Plan: &domain.Plan{}}}
	schedule.caller.ScheduleID = uuid.NewString()
	running := schedule.start(plan)
	waiting, ready := schedule.submit(plan)
	assert.Empty(t, ready, "schedules have a quarter of the places")

	var admitted []store.Ready
	for range 3 {
		_, ready, err := q.Submit(t.Context(), q.caller, plan)
		require.NoError(t, err)
		admitted = append(admitted, ready...)
	}
	require.Len(t, admitted, 2)
	assert.True(t, admitted[0].First)
	assert.False(t, slices.ContainsFunc(admitted, func(run store.Ready) bool { return run.Scheduled }))
	assert.Equal(t, []string{waiting}, schedule.finish(running))

	q.Exec(`UPDATE runs SET finished_at = finished_at - interval '1 hour'`)
	require.NoError(t, q.Expire(t.Context()))
	_, err := q.Run(t.Context(), schedule.caller, running.ID)
	assert.ErrorContains(t, err, "There is no run")
}
