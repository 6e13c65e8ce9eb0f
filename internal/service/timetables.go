package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/internal/timetable"
)

// Timetable is a cron expression as a person reads it.
type Timetable struct {
	Words string      `json:"words"`
	Next  []time.Time `json:"next"`
}

// Timetable words an expression and gives its next times, or refuses it as saving a schedule would.
func (s *Service) Timetable(_ context.Context, caller Caller, cron, timeZone string) (Timetable, error) {
	if err := Require(caller, Analyst); err != nil {
		return Timetable{}, err
	}
	times, err := checkTimes(caller.Limits, cron, cmp.Or(timeZone, "UTC"))
	if err != nil {
		return Timetable{}, err
	}
	view := Timetable{Words: times.Words(), Next: []time.Time{}}
	for due := times.Next(time.Now()); len(view.Next) < 5 && !due.IsZero(); due = times.Next(due) {
		view.Next = append(view.Next, due)
	}
	return view, nil
}

func checkTimes(limits store.Limits, cron, timeZone string) (timetable.Timetable, error) {
	zone, err := domain.LoadZone(timeZone)
	if err != nil {
		return timetable.Timetable{}, &refusal.Error{Reason: refusal.Invalid, Field: "time_zone", Message: "The " + err.Error() + "."}
	}
	times, err := timetable.Parse(cron, zone)
	if err != nil {
		return times, &refusal.Error{Reason: refusal.Invalid, Field: "cron", Message: fmt.Sprintf("The cron expression is wrong: %v.", err)}
	}
	if times.Gap() < leastGap(limits) {
		return times, &refusal.Error{Reason: refusal.Invalid, Field: "cron", Limit: "schedule_minutes", Message: fmt.Sprintf(
			"That is %s, and the service plan asks for %d minutes between two times (schedule_minutes).", times.Words(), limits.ScheduleMinutes)}
	}
	return times, nil
}

func leastGap(limits store.Limits) time.Duration {
	return time.Duration(limits.ScheduleMinutes) * time.Minute
}

func zoneOf(saved store.Schedule) *time.Location {
	zone, _ := domain.LoadZone(saved.Definition.TimeZone) // It was checked when it was saved.
	return cmp.Or(zone, time.UTC)
}

func timesOf(saved store.Schedule) timetable.Timetable {
	times, _ := timetable.Parse(saved.Definition.Cron, zoneOf(saved)) // So was this.
	return times
}

// Times sends only the latest of the times that have come. A schedule that has stopped fires once more, to say so.
func (courier) Times(saved store.Schedule, now time.Time) (due time.Time, next *time.Time) {
	times := timesOf(saved)
	due = times.Latest(*saved.NextAt, now)
	// A service plan that has become stricter since it was saved thins its times out.
	least := leastGap(saved.Limits)
	if rested := due.Add(least - time.Second); least > time.Minute && rested.After(now) && times.Gap() < least {
		now = rested
	}
	if coming := times.Next(now); !coming.IsZero() && !saved.Stopped() {
		next = &coming
	}
	return due, next
}
