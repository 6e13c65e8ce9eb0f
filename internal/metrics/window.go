package metrics

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"quern/internal/period"
)

var oneDay = period.Day.Span()

// addsByDay reports whether a windowed measure can be added up from days, so that rows are not joined to every period.
func (m *measure) addsByDay() bool { return m.window != (window{}) && outline(m.sql.tokens) == "S" }

// accumulate makes a row count for each period whose window holds it.
func (c *compiler) accumulate(s *scan, r *rows, moment string) {
	if c.finest == "" {
		until := c.period.Until
		if until.IsZero() && !s.window.all {
			until = oneDay.Add(c.options.Calendar.Today)
		}
		r.conditions = append(r.conditions, between(moment, c.windowTo(s, until))...)
		return
	}
	at := slices.IndexFunc(c.groups, func(g group) bool { return g.field == nil })
	if slices.ContainsFunc(c.groups[at+1:], func(g group) bool { return g.field == nil }) {
		r.fail("it has a window", errors.New("group it by one period only"))
		return
	}
	reach := period.Range{Until: c.windowTo(s, c.period.Until).Until}
	if !c.period.From.IsZero() {
		reach.From = c.windowTo(s, oneDay.Add(c.period.From)).From
	}
	r.conditions = append(r.conditions, between(moment, reach)...)
	periods := c.periods(s)
	join := func(day string) string {
		sql := fmt.Sprintf("JOIN %s ON %s < %[1]s.window_end", periods, day)
		if !s.window.all {
			sql += fmt.Sprintf(" AND %s >= %s.window_start", day, periods)
		}
		return sql
	}
	if s.addsByDay() {
		s.groups[at] = asDate(moment)
		days := c.byDay(s, r)
		s.body = "FROM " + days + "\n" + join(s.groups[at]) + groupBy(len(s.groups))
	} else {
		r.extraJoins = append(r.extraJoins, join(asDate(moment)))
	}
	s.groups[at] = periods + ".starts"
}

// byDay moves a scan into a WITH query of each day's totals, and leaves the scan to add those up.
func (c *compiler) byDay(s *scan, r *rows) (days string) {
	days = c.relationName(s.table.Name + "_by_day")
	var list []string
	for i, sql := range s.groups {
		name := "day_of_row"
		if c.groups[i].field != nil {
			name = c.dialect.quote(c.groups[i].name)
		}
		list, s.groups[i] = append(list, as(sql, name)), days+"."+name
	}
	for _, m := range s.columns() {
		list = append(list, as(m.aggregate, m.column))
	}
	for _, m := range s.measures {
		m.aggregate = "sum(" + days + "." + m.column + ")"
		if m.isCount() {
			m.aggregate = c.dialect.asWhole(m.aggregate)
		}
	}
	c.with(days, selectList(list)+"\n"+r.clauses()+groupBy(len(s.groups)))
	return days
}

// windowTo is the range of rows for a period that ends at a date, which may be open.
func (c *compiler) windowTo(s *scan, until time.Time) period.Range {
	r := period.Range{Until: until}.Earlier(s.shift)
	switch {
	case until.IsZero() || s.window.all:
	case s.window.toDate != "":
		r.From = c.options.Calendar.Start(s.window.toDate, oneDay.Back(r.Until))
	default:
		r.From = s.window.length.Back(r.Until)
	}
	return r
}

// periods adds a WITH query of every period, also those with no rows, and its window. It is windowTo in SQL.
func (c *compiler) periods(s *scan) string {
	end := asDate(moved("starts", "+", c.finest.Span()))
	until := c.period.Until
	if !until.IsZero() && !c.options.Calendar.Start(c.finest, until).Equal(until) {
		end = "LEAST(" + end + ", " + dateLiteral(until) + ")"
	}
	// Only an end that is late in a month can be missing from an earlier month.
	mayBeLate := c.finest.Span().Months == 0 || until.Day() > 28 || s.shift.Days != 0
	end = back(end, s.shift, mayBeLate)
	list := []string{"starts", as(end, "window_end")}
	switch {
	case s.window.toDate != "":
		list = append(list, as(c.dialect.startOf(c.options.Calendar, s.window.toDate, moved(end, "-", oneDay)), "window_start"))
	case !s.window.all:
		list = append(list, as(back(end, s.window.length, mayBeLate), "window_start"))
	}
	series := c.dialect.series(nested(c.bounds(s))+" AS bounds", c.finest)
	name := c.relationName("periods")
	c.with(name, selectList(list)+"\nFROM "+nested(series)+" AS calendar")
	return name
}

// back is period.Span.Back in SQL.
func back(date string, span period.Span, mayBeLate bool) string {
	if span.IsZero() {
		return date
	}
	date = moved(date, "-", period.Span{Days: span.Days})
	earlier := moved(date, "-", period.Span{Months: span.Months})
	if span.Months == 0 || !mayBeLate {
		return asDate(earlier)
	}
	return asDate(fmt.Sprintf("CASE WHEN EXTRACT(DAY FROM %s) < EXTRACT(DAY FROM %s) THEN %s ELSE %[1]s END", earlier, date, moved(earlier, "+", oneDay)))
}

// bounds selects the first period's start and the last period's last day. The data supplies an end that the query
// leaves open or puts in the future.
func (c *compiler) bounds(s *scan) string {
	all := c.rowsOf(s.table)
	moment := c.moment(all, s.measure)
	from, until, calendar := c.period.From, c.period.Until, c.options.Calendar
	first, last := c.dialect.startOf(calendar, c.finest, "min("+moment+")"), asDate("max("+moment+")")
	if !from.IsZero() {
		first = dateLiteral(calendar.Start(c.finest, from))
	}
	isPast := !until.IsZero() && !oneDay.Back(until).After(calendar.Today)
	if isPast {
		last = dateLiteral(oneDay.Back(until))
	} else if !until.IsZero() {
		last = fmt.Sprintf("CASE WHEN %s >= %s THEN %s ELSE %[1]s END", last, dateLiteral(until), dateLiteral(oneDay.Back(until)))
	}
	sql := selectList([]string{as(first, "first_day"), as(last, "last_day")})
	if from.IsZero() || !isPast {
		sql += "\n" + all.clauses()
	}
	return sql
}
