package chartspec

import (
	"fmt"
	"regexp"
	"time"

	"quern/frame"
)

// grain is the coarsest calendar unit that holds all of a column's times exactly.
type grain int

const (
	years grain = iota
	quarters
	months
	days
	minutes
	seconds
	milliseconds
	clock // times of day
)

// The units are all UTC ones: in local time, 2024-01-01 would be 31 December in America.
var grains = [...]struct{ timeUnit, axisFormat, layout string }{
	years:        {"utcyear", "%Y", "2006"},
	quarters:     {"utcyearquarter", "Q%q %Y", ""},
	months:       {"utcyearmonth", "%b %Y", "Jan 2006"},
	days:         {"utcyearmonthdate", "%-d %b %Y", "2 Jan 2006"},
	minutes:      {"utcyearmonthdatehoursminutes", "%-d %b %H:%M", "2 Jan 2006 15:04"},
	seconds:      {"utcyearmonthdatehoursminutesseconds", "%-d %b %H:%M:%S", "2 Jan 2006 15:04:05"},
	milliseconds: {"", "%-d %b %H:%M:%S.%L", "2 Jan 2006 15:04:05.000"},
	clock:        {"utcyearmonthdatehoursminutesseconds", "%H:%M", "15:04:05"},
}

var isoDateText = regexp.MustCompile(`^\d{4}-(0[1-9]|1[0-2])(-\d\d)?$`)

// time is false for what an axis cannot show: infinities, and placeholders such as 9999-12-31.
func (f *field) time(row int) (time.Time, bool) {
	t, ok := f.table.Time(row, f.index)
	if !f.Type.Temporal() {
		text, layout := f.table.Text(row, f.index), time.DateOnly
		if f.Type == frame.Time {
			text, layout = "1970-01-01 "+text, time.DateTime
		} else if len(text) == len("2006-01") {
			layout = "2006-01"
		}
		parsed, err := time.Parse(layout, text)
		t, ok = parsed, err == nil
	}
	return t, ok && t.Year() >= 100 && t.Year() < 9999
}

// findGrain reports whether the column has any time to draw.
func (f *field) findGrain() bool {
	var first time.Time
	varies := false
	for row := range f.table.NumRows() {
		if t, ok := f.time(row); ok {
			if first.IsZero() {
				first = t
			}
			f.grain, varies = max(f.grain, grainOf(t)), varies || !t.Equal(first)
		}
	}
	switch {
	case f.Type == frame.Time:
		f.grain = clock
	case !varies && f.Type != frame.Text: // one date is no evidence of a monthly series
		f.grain = max(f.grain, days)
	}
	return !first.IsZero()
}

func grainOf(t time.Time) grain {
	_, month, day := t.Date()
	switch {
	case t.Nanosecond() != 0:
		return milliseconds
	case t.Unix()%60 != 0:
		return seconds
	case t.Unix()%86400 != 0:
		return minutes
	case day != 1:
		return days
	case month%3 != 1:
		return months
	case month != time.January:
		return quarters
	default:
		return years
	}
}

func (g grain) label(t time.Time, zoned bool) string {
	switch {
	case g == quarters:
		return fmt.Sprintf("Q%d %d", (t.Month()+2)/3, t.Year())
	case g > days && zoned:
		return t.Format(grains[g].layout) + " UTC"
	default:
		return t.Format(grains[g].layout)
	}
}

// axisFormat drops the time of day from an axis whose ticks are days apart, and fractions from one whose ticks are seconds apart.
func (g grain) axisFormat(span time.Duration) string {
	switch {
	case g == clock:
	case span > 365*24*time.Hour:
		g = min(g, months)
	case span > 14*24*time.Hour:
		g = min(g, days)
	case span > 30*time.Minute:
		g = min(g, minutes)
	case span > 30*time.Second:
		g = min(g, seconds)
	}
	return grains[g].axisFormat
}
