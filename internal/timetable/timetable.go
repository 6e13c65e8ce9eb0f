// Package timetable says when a cron expression is due in a time zone, across clock changes.
package timetable

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Timetable is a cron expression on the clocks of one zone.
//
// A time that the clocks skip comes as much later as they were put forward, and one that they show twice counts the first
// time. An expression for every hour follows the hours as they pass instead, so it leaves no gap in the repeated one.
type Timetable struct {
	// spec works on wall clock readings, written as times in UTC.
	spec *cron.SpecSchedule
	zone *time.Location
}

var (
	sundayAsSeven = regexp.MustCompile(`(^|,)7($|,)`)
	untilSeven    = regexp.MustCompile(`(^|,)([0-6])-7($|,)`)
	// epoch begins a leap year, so that every date that exists comes soon after it.
	epoch = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// Parse reads five fields, or a name such as @daily.
func Parse(expression string, zone *time.Location) (Timetable, error) {
	fields := strings.Fields(expression)
	if strings.Contains(expression, "=") || len(fields) != 5 && (len(fields) != 1 || !strings.HasPrefix(fields[0], "@")) {
		return Timetable{}, errors.New(`it needs a minute, an hour, a day of the month, a month and a weekday, such as "30 8 * * 1"`)
	}
	if len(fields) == 5 { // Other crons take 7 for Sunday, and the parser only 0.
		fields[4] = untilSeven.ReplaceAllString(sundayAsSeven.ReplaceAllString(fields[4], "${1}0${2}"), "${1}${2}-6,0${3}")
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return Timetable{}, fmt.Errorf("it cannot be read: %.200s", err.Error())
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok || spec.Minute == 0 || spec.Hour == 0 {
		return Timetable{}, errors.New("it names no time of day")
	}
	spec.Location = time.UTC
	if spec.Next(epoch).IsZero() {
		return Timetable{}, errors.New("it names a day that never comes")
	}
	return Timetable{spec: spec, zone: zone}, nil
}

// Next is the first time after the one given. It is zero if none comes within five years.
func (t Timetable) Next(after time.Time) (next time.Time) {
	// Near a clock change, readings and instants are not in the same order. So this begins with the earliest reading that
	// could come after, and goes on until none can come before the best so far.
	before, later := t.offsetsAround(after)
	for wall := t.spec.Next(after.UTC().Add(min(before, later))); !wall.IsZero(); wall = t.spec.Next(wall) {
		if before, later := t.offsetsAround(wall); !next.IsZero() && !wall.Add(-max(before, later)).Before(next) {
			break
		}
		for _, instant := range t.instants(wall) {
			if instant.After(after) && (next.IsZero() || instant.Before(next)) {
				next = instant
			}
		}
	}
	return next
}

// instants gives the times at which a reading of the clock counts as due.
func (t Timetable) instants(wall time.Time) []time.Time {
	before, later := t.offsetsAround(wall)
	first, second := wall.Add(-before), wall.Add(-later)
	shownFirst, shownSecond := t.offset(first) == before, t.offset(second) == later
	switch {
	case shownFirst && shownSecond && len(values(t.spec.Hour)) == 24:
		return []time.Time{first, second}
	case shownSecond && !shownFirst:
		return []time.Time{second}
	}
	return []time.Time{first}
}

func (t Timetable) offsetsAround(moment time.Time) (before, later time.Duration) {
	const margin = 48 * time.Hour
	return t.offset(moment.Add(-margin)), t.offset(moment.Add(margin))
}

func (t Timetable) offset(instant time.Time) time.Duration {
	_, seconds := instant.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Latest is the last time up to now, given one that is known to have come.
func (t Timetable) Latest(known, now time.Time) time.Time {
	// Looking back ever further spares going through each minute of a long downtime.
	for span := time.Minute; ; span *= 4 {
		from, latest := now.Add(-span), known
		for due := t.Next(from); !due.IsZero() && !due.After(now); due = t.Next(due) {
			if due.After(latest) {
				latest = due
			}
		}
		if latest.After(known) || !from.After(known) {
			return latest
		}
	}
}

// Gap is the least time between two of its times, on clocks that do not change.
func (t Timetable) Gap() time.Duration {
	const enough = 2 * 24 * 60 // two days of the busiest expression, and years of a daily one
	first := t.spec.Next(epoch)
	gap := 5 * 365 * 24 * time.Hour
	for previous, count := first, 0; count < enough && previous.Year() < first.Year()+12; count++ {
		due := t.spec.Next(previous)
		if due.IsZero() {
			break
		}
		gap, previous = min(gap, due.Sub(previous)), due
	}
	return gap
}

// values lists the numbers that a field allows.
func values(field uint64) (allowed []int) {
	for n := range 60 {
		if field&(1<<n) != 0 {
			allowed = append(allowed, n)
		}
	}
	return allowed
}
