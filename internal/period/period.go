// Package period reads dates and periods as people write them, such as today-30d or last_month, in a source's calendar.
// A date is a time.Time at midnight UTC, whatever the source's zone.
package period

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Calendar is a source's view of the date.
type Calendar struct {
	Today       time.Time
	FiscalStart time.Month // 0 means January
}

// At is the calendar at an instant. fiscalStart is a month from 1 to 12, or 0.
func At(now time.Time, zone *time.Location, fiscalStart int) Calendar {
	year, month, day := now.In(zone).Date()
	return Calendar{Today: time.Date(year, month, day, 0, 0, 0, 0, time.UTC), FiscalStart: time.Month(fiscalStart)}
}

// Lag is the number of months by which a grain's periods begin after those of the ordinary calendar.
func (c Calendar) Lag(g Grain) int {
	if g != FiscalQuarter && g != FiscalYear {
		return 0
	}
	return int(cmp.Or(c.FiscalStart, time.January)-1) % g.Span().Months
}

// Start is the first day of the period that holds a date.
func (c Calendar) Start(g Grain, date time.Time) time.Time {
	switch g {
	case Day:
		return date
	case Week:
		return date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
	}
	into := (int(date.Month()) - 1 - c.Lag(g) + 12) % g.Span().Months
	return time.Date(date.Year(), date.Month()-time.Month(into), 1, 0, 0, 0, 0, time.UTC)
}

var (
	relativeDate = regexp.MustCompile(`^(today|yesterday|tomorrow|[a-z_]+_start)((?:[+-]\d{1,4}[dwmqy]){0,4})$`)
	move         = regexp.MustCompile(`([+-]\d+)([dwmqy])`)
	movedByDays  = regexp.MustCompile(`(?i)^\s*(today|yesterday|tomorrow|week_start)\s*-\s*\d+[dw]\s*$`)
	lostPlus     = regexp.MustCompile(`([a-z]) (\d)`) // In a URL, a plus is read as a space.
	moveUnits    = map[string]Grain{"d": Day, "w": Week, "m": Month, "q": Quarter, "y": Year}
	nearDays     = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
)

// Date reads 2024-02-29, or a relative date: today, yesterday, tomorrow or a grain's start such as month_start, and then
// any moves such as -30d or +1m.
func (c Calendar) Date(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil {
		date = c.relative(strings.Join(strings.Fields(lostPlus.ReplaceAllString(strings.ToLower(text), "$1+$2")), ""))
	}
	if !inRange(date) {
		return time.Time{}, fmt.Errorf("%.40q is not a date: write one such as 2024-02-29, today, today-30d, month_start or month_start-1m", text)
	}
	return date, nil
}

func inRange(date time.Time) bool { return date.Year() >= 1000 && date.Year() <= 9999 }

// relative gives the zero time for what it cannot read.
func (c Calendar) relative(text string) time.Time {
	match := relativeDate.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	date := c.Today.AddDate(0, 0, nearDays[match[1]])
	if name, isStart := strings.CutSuffix(match[1], "_start"); isStart {
		grain, known := ParseGrain(name)
		if !known {
			return time.Time{}
		}
		date = c.Start(grain, date)
	}
	for _, step := range move.FindAllStringSubmatch(match[2], -1) {
		count, _ := strconv.Atoi(step[1]) // The pattern has checked it.
		date = moveUnits[step[2]].Span().Times(count).Add(date)
	}
	return date
}

// Range is the days from From up to, but without, Until. A zero end is open.
type Range struct {
	From, Until time.Time
	// step leads to the previous period, where the ends do not tell: month_to_date goes back a month, and last_30_days goes
	// back 30 days, even if those are a whole month.
	step Span
}

// Resolve reads a query's two ends, or the period that stands for both. All may be empty.
func (c Calendar) Resolve(from, until, during string) (r Range, err error) {
	if during != "" {
		if from != "" || until != "" {
			return Range{}, errors.New(`give either "during", or "from" and "until"`)
		}
		return c.During(during)
	}
	if from != "" {
		if r.From, err = c.Date(from); err != nil {
			return Range{}, fmt.Errorf("from: %w", err)
		}
	}
	if until != "" {
		if r.Until, err = c.Date(until); err != nil {
			return Range{}, fmt.Errorf("until: %w", err)
		}
	}
	// Relative ends may meet, as month_start and today do on the first, and a saved analysis must still run then.
	if r.IsBounded() && (r.Until.Before(r.From) || from == until) {
		return Range{}, fmt.Errorf("until (%s) must come after from (%s), as it is the first day that is left out",
			r.Until.Format(time.DateOnly), r.From.Format(time.DateOnly))
	}
	if r.IsBounded() && movedByDays.MatchString(from) {
		r.step = r.inDays()
	}
	return r, nil
}

// During reads a period's name: today, yesterday, this_month, last_quarter, next_week, year_to_date, last_30_days, or one
// such as 2024, 2024-Q1, 2024-03 or 2024-03-05. "Last" counts whole periods before the present one.
func (c Calendar) During(text string) (Range, error) {
	r := c.named(canonical(text))
	if !inRange(r.From) || !inRange(r.Until) {
		return Range{}, fmt.Errorf("during: %.40q is not a period: write one such as today, yesterday, this_month, last_quarter, "+
			"last_fiscal_year, last_30_days, year_to_date, 2024, 2024-Q1 or 2024-03", text)
	}
	return r, nil
}

var (
	numberedQuarter = regexp.MustCompile(`^(\d{4})[-_]?q([1-4])$`)
	layouts         = map[Grain]string{Year: "2006", Month: "2006-01", Day: time.DateOnly}
	nearPeriods     = map[string]int{"last": -1, "this": 0, "next": 1}
)

func (c Calendar) named(name string) Range {
	whole := func(g Grain, first time.Time) Range { return Range{From: first, Until: g.Span().Add(first)} }
	if days, ok := nearDays[name]; ok {
		return whole(Day, c.Today.AddDate(0, 0, days))
	}
	for grain, layout := range layouts {
		if first, err := time.Parse(layout, name); err == nil {
			return whole(grain, first)
		}
	}
	if match := numberedQuarter.FindStringSubmatch(name); match != nil {
		year, _ := time.Parse(layouts[Year], match[1])
		return whole(Quarter, year.AddDate(0, 3*int(match[2][0]-'1'), 0))
	}
	unit, toDate := strings.CutSuffix(name, "_to_date")
	if grain, known := ParseGrain(unit); known && toDate {
		return Range{From: c.Start(grain, c.Today), Until: c.Today.AddDate(0, 0, 1), step: grain.Span()}
	}
	which, rest, _ := strings.Cut(name, "_")
	distance, isNear := nearPeriods[which]
	if grain, known := ParseGrain(rest); known && isNear {
		return whole(grain, grain.Span().Times(distance).Add(c.Start(grain, c.Today)))
	}
	if span, err := ParseSpan(rest); err == nil && which == "last" {
		_, unit, _ := strings.Cut(rest, "_")
		until := c.Start(Grain(strings.TrimSuffix(unit, "s")), c.Today)
		return Range{From: span.Back(until), Until: until, step: Span{Days: span.Days}}
	}
	return Range{}
}

// IsBounded reports whether the range has both ends.
func (r Range) IsBounded() bool { return !r.From.IsZero() && !r.Until.IsZero() }

// IsAllTime reports whether the range has neither end.
func (r Range) IsAllTime() bool { return r.From.IsZero() && r.Until.IsZero() }

// Earlier is the range moved back. An open end stays open.
func (r Range) Earlier(by Span) Range {
	for _, end := range []*time.Time{&r.From, &r.Until} {
		if !end.IsZero() {
			*end = by.Back(*end)
		}
	}
	return r
}

// The values of a query's "compare".
const (
	PreviousPeriod = "previous_period"
	PreviousWeek   = "previous_week"
	PreviousYear   = "previous_year"
)

// Distance says how far back a comparison lies. grain is the finest that the figures are grouped by, or empty.
//
// With a grain, the previous period is the one before each row's. Without one it is the range of the same length just
// before. Weeks are compared with those 52 weeks earlier, so that both are whole.
func (r Range) Distance(compare string, grain Grain) (Span, error) {
	compare = canonical(compare)
	switch {
	case compare != PreviousPeriod && compare != PreviousWeek && compare != PreviousYear:
		return Span{}, fmt.Errorf("compare must be %s, %s or %s, not %.40q", PreviousWeek, PreviousPeriod, PreviousYear, compare)
	case compare == PreviousWeek && grain != "" && grain != Day && grain != Week:
		return Span{}, fmt.Errorf("%s compares days or weeks, and the query is by %s", PreviousWeek, grain)
	case grain == "" && !r.IsBounded() && (compare == PreviousPeriod || r.Until.IsZero()):
		return Span{}, errors.New(`compare needs a period: give "during", or "from" and "until", or group by one such as month`)
	case compare == PreviousWeek:
		return Week.Span(), nil
	case compare == PreviousYear && grain == Week:
		return Week.Span().Times(52), nil
	case compare == PreviousYear:
		return Year.Span(), nil
	case grain != "":
		return grain.Span(), nil
	case !r.step.IsZero():
		return r.step, nil
	case r.From.Day() == 1 && r.Until.Day() == 1:
		return Span{Months: 12*(r.Until.Year()-r.From.Year()) + int(r.Until.Month()-r.From.Month())}, nil
	}
	return r.inDays(), nil
}

func (r Range) inDays() Span {
	return Span{Days: int((r.Until.Unix() - r.From.Unix()) / (24 * 60 * 60))}
}
