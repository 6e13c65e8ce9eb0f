package causes

import (
	"fmt"
	"time"

	"quern/internal/domain"
	"quern/internal/period"
)

func days(from, until time.Time) int { return int((until.Unix() - from.Unix()) / (24 * 60 * 60)) }

// grainOf is the grain of which a range is exactly one period. It is empty if there is none.
func grainOf(r period.Range, calendar period.Calendar) period.Grain {
	for _, grain := range period.Grains() {
		if calendar.Start(grain, r.From).Equal(r.From) && grain.Span().Add(r.From).Equal(r.Until) {
			return grain
		}
	}
	return ""
}

// nameOf gives such as "March 2025", or else the first day and the last.
func nameOf(r period.Range) string {
	const day = "2 January 2006"
	switch grainOf(r, period.Calendar{}) {
	case period.Day:
		return r.From.Format(day)
	case period.Month:
		return r.From.Format("January 2006")
	case period.Quarter:
		return fmt.Sprintf("Q%d %d", (r.From.Month()+2)/3, r.From.Year())
	case period.Year:
		return r.From.Format("2006")
	}
	first, last := day, r.Until.AddDate(0, 0, -1)
	if r.From.Year() == last.Year() {
		first = "2 January"
	}
	return r.From.Format(first) + " to " + last.Format(day)
}

// over is the explanation's query for another period, with no comparison.
func (e *Explanation) over(r period.Range) domain.Query {
	q := e.query
	q.From, q.Until, q.During, q.Compare = r.From.Format(time.DateOnly), r.Until.Format(time.DateOnly), "", ""
	return q
}
