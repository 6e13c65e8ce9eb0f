package runner

import (
	"context"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/period"
	"quern/internal/refusal"
	"quern/planner"
	"quern/sqlstep"
)

// relativeDate is an argument such as today-30d, which has no value until a source's calendar is known.
type relativeDate string

func parseDate(text string) (any, error) {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return sqlstep.Date(text), nil
	}
	_, err := period.At(time.Now(), time.UTC, 0).Date(text)
	return relativeDate(text), err
}

// FixDates replaces each relative date among arguments by its day. It asks for the calendar only if there is one.
func FixDates(arguments map[string]any, calendarOf func() (period.Calendar, error)) error {
	for name, argument := range arguments {
		text, isRelative := argument.(relativeDate)
		if !isRelative {
			continue
		}
		calendar, err := calendarOf()
		if err != nil {
			return err
		}
		date, err := calendar.Date(string(text))
		if err != nil {
			return refusal.New(refusal.Invalid, "Parameter %q: %v.", name, err)
		}
		arguments[name] = sqlstep.Date(date.Format(time.DateOnly))
	}
	return nil
}

// calendarAt is the calendar of a request's own source, or else of the first that its plan reads, or else UTC's.
func calendarAt(ctx context.Context, request planner.Request, now time.Time) (period.Calendar, error) {
	names := []string{request.Source}
	if request.Plan != nil {
		for _, step := range request.Plan.Steps {
			names = append(names, step.Source)
		}
	}
	for _, name := range names {
		i := slices.IndexFunc(request.Sources, func(source planner.Source) bool { return source.Name == name })
		if i < 0 {
			continue
		}
		source := request.Sources[i]
		zone, err := domain.LoadZone(source.Knowledge.TimeZone)
		if source.Knowledge.TimeZone == "" {
			zone, err = source.DB.TimeZone(ctx, source.Role)
		}
		if err != nil {
			return period.Calendar{}, err
		}
		return period.At(now, zone, source.Knowledge.FiscalYearStart), nil
	}
	return period.At(now, time.UTC, 0), nil
}
