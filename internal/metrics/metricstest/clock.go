package metricstest

import (
	"slices"
	"strings"
	"time"
)

// clock says which periods a measure's rows count for. It steps through days rather than calculating, and shares no
// code with the compiler. The zero time is a null.
type clock struct {
	question
	measure       measure
	shift         span
	fiscalStart   time.Month
	moments, days []time.Time // of each of the table's rows
}

func next(day time.Time) time.Time     { return day.AddDate(0, 0, 1) }
func previous(day time.Time) time.Time { return day.AddDate(0, 0, -1) }

func (s span) after(day time.Time) time.Time {
	later := day.AddDate(0, s.months, 0)
	if later.Day() != day.Day() { // That month is too short, so its last day stands in.
		later = later.AddDate(0, 0, -later.Day())
	}
	return later.AddDate(0, 0, s.days)
}

func (q question) distance() span {
	switch {
	case q.Compare == "previous_year" && q.grain == "week":
		return span{days: 364}
	case q.Compare == "previous_year":
		return span{months: 12}
	case q.grain != "":
		return map[string]span{"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "quarter": {months: 3}, "year": {months: 12}}[strings.TrimPrefix(q.grain, "fiscal_")]
	}
	var length span
	for day := q.from; day.Before(q.until); day = next(day) {
		length.days++
		if day.Day() == 1 {
			length.months++
		}
	}
	if q.from.Day() == 1 && q.until.Day() == 1 {
		return span{months: length.months}
	}
	return span{days: length.days}
}

func (c clock) begins(grain string, day time.Time) bool {
	first := time.January
	if strings.HasPrefix(grain, "fiscal_") {
		first = c.fiscalStart
	}
	switch strings.TrimPrefix(grain, "fiscal_") {
	case "week":
		return day.Weekday() == time.Monday
	case "month":
		return day.Day() == 1
	case "quarter":
		return day.Day() == 1 && (day.Month()-first)%3 == 0
	case "year":
		return day.Day() == 1 && day.Month() == first
	}
	return true
}

func (c clock) start(grain string, day time.Time) time.Time {
	for !c.begins(grain, day) {
		day = previous(day)
	}
	return day
}

// periodsOf gives the cell of each period that a row counts for. With no grain, there is one period.
func (c clock) periodsOf(index int) []string {
	if c.measure.window != "" {
		return c.windowsOf(c.days[index])
	}
	period, counts := c.periodOf(c.days[index])
	if !counts || c.measure.balance != "" && !c.isBalance(index, period) {
		return nil
	}
	return []string{period}
}

func (c clock) latest() time.Time { return slices.MaxFunc(c.days, time.Time.Compare) }

func (c clock) periodOf(day time.Time) (period string, counts bool) {
	isShifted, later := c.shift != span{}, c.shift.after(day)
	switch {
	case day.IsZero():
		return null, c.from.IsZero() && c.until.IsZero() && !isShifted && c.measure.balance == ""
	case later.Before(c.from), !c.until.IsZero() && !later.Before(c.until):
		return "", false
	case c.grain == "":
		return "", true
	case c.grain == "day" && (span{months: c.shift.months}).after(day).Day() != day.Day():
		return "", false
	}
	start := c.start(c.grain, later)
	return cellText(start), !c.until.IsZero() || !start.After(c.latest())
}

func (c clock) isBalance(index int, period string) bool {
	rows := c.measure.table.rows
	for i, day := range c.days {
		its, counts := c.periodOf(day)
		isRival := counts && its == period && (!c.measure.byColour || rows[i]["colour"] == rows[index]["colour"])
		if isRival && c.moments[i].Compare(c.moments[index]) == map[string]int{"last": 1, "first": -1}[c.measure.balance] {
			return false
		}
	}
	return true
}

func (c clock) windowsOf(day time.Time) (periods []string) {
	switch {
	case c.grain == "" && c.until.IsZero() && c.measure.window == "all":
		return []string{""}
	case day.IsZero():
		return nil
	case c.grain == "":
		end := c.until
		if end.IsZero() {
			end = next(today)
		}
		if c.inWindow(day, end) {
			return []string{""}
		}
		return nil
	}
	first, last := c.bounds()
	for start := c.start(c.grain, first); !start.After(last); {
		end := next(start)
		for !c.begins(c.grain, end) && !end.Equal(c.until) {
			end = next(end)
		}
		if c.inWindow(day, end) {
			periods = append(periods, cellText(start))
		}
		start = end
	}
	return periods
}

// bounds are the first and the last day that a period must hold.
func (c clock) bounds() (first, last time.Time) {
	first, last = c.from, c.latest()
	if first.IsZero() {
		first = slices.MinFunc(slices.DeleteFunc(slices.Clone(c.days), time.Time.IsZero), time.Time.Compare)
	}
	if !c.until.IsZero() && (!previous(c.until).After(today) || !last.Before(c.until)) {
		last = previous(c.until)
	}
	return first, last
}

func (c clock) inWindow(day, end time.Time) bool {
	if !c.shift.after(day).Before(end) {
		return false
	}
	grain, isToDate := strings.CutSuffix(c.measure.window, " to date")
	if !isToDate {
		return c.measure.window == "all" || !c.shift.after(lengths[c.measure.window].after(day)).Before(end)
	}
	for day = next(day); c.shift.after(day).Before(end); day = next(day) {
		if c.begins(grain, day) {
			return false
		}
	}
	return true
}
