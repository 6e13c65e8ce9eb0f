package chartspec

import (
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

// The units are all UTC ones, which no browser shifts. See [wallClock].
var grains = [...]struct{ timeUnit, axisFormat, timeOfDay string }{
	years:        {"utcyear", "%Y", ""},
	quarters:     {"utcyearquarter", "Q%q %Y", ""},
	months:       {"utcyearmonth", "%b %Y", ""},
	days:         {"utcyearmonthdate", "%-d %b %Y", ""},
	minutes:      {"utcyearmonthdatehoursminutes", "%-d %b %H:%M", " 15:04"},
	seconds:      {"utcyearmonthdatehoursminutesseconds", "%-d %b %H:%M:%S", " 15:04:05"},
	milliseconds: {"", "%-d %b %H:%M:%S.%L", " 15:04:05.000"},
	clock:        {"utcyearmonthdatehoursminutesseconds", "%H:%M", ""},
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

// wallClock is the UTC time that reads as t does in its own zone. Vega knows only UTC and the browser's zone, so
// this is how every reader sees the table's. When clocks go back, the two passes through the repeated hour get half
// of it each, so that a line never doubles back.
func wallClock(t time.Time) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, offset := t.Zone()
		return time.Duration(offset) * time.Second
	}
	offset := offsetAt(t)
	wall := t.UTC().Add(offset)
	since, until := t.ZoneBounds()
	if repeated := offset - offsetAt(until); !until.IsZero() && until.Sub(t) < repeated {
		return wall.Add(-(repeated - until.Sub(t)) / 2)
	}
	if repeated := offsetAt(since.Add(-time.Second)) - offset; !since.IsZero() && t.Sub(since) < repeated {
		return wall.Add((repeated - t.Sub(since)) / 2)
	}
	return wall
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
	hour, minute, second := t.Clock()
	switch {
	case t.Nanosecond() != 0:
		return milliseconds
	case second != 0:
		return seconds
	case hour+minute != 0 && t.Add(-time.Second).Day() == day: // a day whose midnight was skipped starts at one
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

// showsZone reports whether the column's labels would be ambiguous without their zone.
func (f *field) showsZone() bool { return f.Type == frame.TimestampTZ && f.grain > days }

func (f *field) timeLabel(t time.Time) string {
	switch {
	case f.grain == clock:
		return t.Format(time.TimeOnly)
	case f.showsZone():
		return f.locale.Time(t, f.timeFormat(days)) + t.Format(grains[f.grain].timeOfDay+" MST")
	default:
		return f.locale.Time(t, f.timeFormat(min(f.grain, days))) + t.Format(grains[f.grain].timeOfDay)
	}
}

// timeFormat writes English days as 5 Mar 2024, which reads the same on both sides of the Atlantic.
func (f *field) timeFormat(g grain) string {
	if g == days && !f.locale.English() {
		return f.locale.DateFormat()
	}
	return grains[g].axisFormat
}

// axisFormat drops the time of day from an axis whose ticks are days apart, and fractions from one whose ticks are seconds apart.
func (f *field) axisFormat(span time.Duration) string {
	g := f.grain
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
	return f.timeFormat(g)
}
