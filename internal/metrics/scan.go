package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/period"
)

// scan is one pass over a table, for all the measures that agree on its rows.
type scan struct {
	*measure // the first of them
	measures []*measure

	name   string
	groups []string // the SQL of each of the query's groups
	body   string   // from FROM to GROUP BY
}

// scans sorts measures by the rows that they need.
func (c *compiler) scans(measures []*measure) (all []*scan) {
	byRows := map[string]*scan{}
	for _, m := range measures {
		key := fmt.Sprintf("%p %q", m.table, slices.Sorted(slices.Values(m.filters)))
		if c.needsTime(m) {
			key += fmt.Sprintf(" %q %v %v %q %q %t", m.metric.Time, m.window, m.shift, m.metric.Balance, m.metric.BalanceBy, m.addsByDay())
		}
		if byRows[key] == nil {
			byRows[key] = &scan{measure: m}
			all = append(all, byRows[key])
		}
		byRows[key].measures = append(byRows[key].measures, m)
	}
	return all
}

func (c *compiler) needsTime(m *measure) bool {
	return c.finest != "" || !c.period.IsAllTime() || m.window != (window{}) || !m.shift.IsZero() || m.metric.Balance != ""
}

// build writes a scan.
func (c *compiler) build(s *scan) error {
	r := c.rowsOf(s.table)
	for _, m := range s.measures {
		m.aggregate = m.sql.operand(r.write("sql", r.root, m.sql))
		if r.err != nil {
			return fmt.Errorf("metric %q: %w", m.metric.Name, r.err)
		}
	}
	for _, filter := range s.filters {
		r.filter(filter)
	}
	s.groups = make([]string, len(c.groups))
	for i, g := range c.groups {
		if g.field == nil {
			continue
		}
		sql, overlaps := r.group(g.field)
		s.groups[i], c.groups[i].overlaps = sql, overlaps || g.overlaps
	}
	for _, condition := range c.conditions {
		r.keep(condition)
	}
	if c.noRows {
		r.conditions = append(r.conditions, never)
	}
	if c.needsTime(s.measure) {
		c.placeInTime(s, r)
	}
	r.checkStrays()
	if r.err != nil {
		return fmt.Errorf("metric %q: %w", s.metric.Name, r.err)
	}
	c.assume(r.root)
	if s.body == "" {
		s.body = r.clauses() + groupBy(len(s.groups))
	}
	return nil
}

const never = "1 = 0"

// moment joins what a measure's time needs, and gives its SQL.
func (c *compiler) moment(r *rows, m *measure) string {
	if m.metric.Time == "" {
		r.fail("it has no time, so it cannot be put in periods", errors.New("declare its time, the date or timestamp of a row"))
		return ""
	}
	e, err := c.parse(m.metric.Time, m.table)
	r.fail("time", err)
	column := e.plainColumn()
	if column != nil && (textType.MatchString(column.Type) || numberType.MatchString(column.Type)) {
		r.fail("time", fmt.Errorf("%s is of type %s, not a date or a timestamp", column.Name, column.Type))
	}
	return c.dialect.inSessionZone(e.operand(r.write("time", r.root, e)), column)
}

func (c *compiler) placeInTime(s *scan, r *rows) {
	moment := c.moment(r, s.measure)
	switch {
	case r.err != nil:
	case !s.shift.IsZero() && c.finest == "" && c.period.Until.IsZero():
		r.fail("it has an offset", errors.New(`give "during" or "until", or group by a period such as month`))
	case s.window != (window{}):
		c.accumulate(s, r, moment)
	default:
		r.conditions = append(r.conditions, c.inPeriod(s, moment)...)
		for i, g := range c.groups {
			if g.field == nil {
				s.groups[i] = c.periodOf(s, g.grain, moment)
			}
		}
		if s.metric.Balance != "" {
			c.keepBalance(s, r, moment)
		}
	}
}

// periodOf is the period that a row counts for.
func (c *compiler) periodOf(s *scan, grain period.Grain, moment string) string {
	if !s.shift.IsZero() {
		moment = moved(asDate(moment), "+", s.shift)
	}
	return c.dialect.startOf(c.options.Calendar, grain, moment)
}

func between(moment string, r period.Range) (conditions []string) {
	if !r.From.IsZero() {
		conditions = append(conditions, moment+" >= "+dateLiteral(r.From))
	}
	if !r.Until.IsZero() {
		conditions = append(conditions, moment+" < "+dateLiteral(r.Until))
	}
	return conditions
}

// inPeriod keeps the rows that count for the query's period.
func (c *compiler) inPeriod(s *scan, moment string) []string {
	conditions := between(moment, c.period.Earlier(s.shift))
	if s.shift.Months != 0 && c.finest == period.Day {
		// A day that the later month lacks, such as 29 February, would be added to the day before.
		later := moved(asDate(moment), "+", period.Span{Months: s.shift.Months})
		conditions = append(conditions, fmt.Sprintf("EXTRACT(DAY FROM %s) = EXTRACT(DAY FROM %s)", moment, later))
	}
	if !s.shift.IsZero() && c.period.Until.IsZero() {
		// The latest rows would otherwise make periods beyond the end of the data.
		all := c.rowsOf(s.table)
		latest := "SELECT max(" + c.moment(all, s.measure) + ")\n"
		conditions = append(conditions, c.periodOf(s, c.finest, moment)+" <= "+nested(latest+all.clauses()))
	}
	return conditions
}

// keepBalance keeps the rows of each period's last or first moment. That is found before any filter or group applies,
// so the balances of groups add up to the whole.
func (c *compiler) keepBalance(s *scan, r *rows, moment string) {
	all := c.rowsOf(s.table)
	allMoment := c.moment(all, s.measure)
	all.conditions = c.inPeriod(s, allMoment)
	alias := r.aliases.unique(s.metric.Balance + "_moments")
	var list []string
	matches := []string{alias + ".moment = " + moment}
	for i, text := range s.metric.BalanceBy.List() {
		e, err := c.parse(text, s.table)
		r.fail("balance_by", err)
		key, column := fmt.Sprintf("key_%d", i+1), e.plainColumn()
		list = append(list, as(all.write("balance_by", all.root, e), key))
		mayBeNull := column == nil || column.Nullable || e.refs[0].table != s.table
		matches = append(matches, same(alias+"."+key, e.operand(r.write("balance_by", r.root, e)), mayBeNull))
	}
	for _, g := range c.groups {
		if g.field == nil {
			list = append(list, as(c.periodOf(s, g.grain, allMoment), c.dialect.quote(g.name)))
		}
	}
	pick := map[string]string{"last": "max", "first": "min"}[s.metric.Balance]
	subquery := selectList(append(list, pick+"("+allMoment+") AS moment")) + "\n" + all.clauses() + groupBy(len(list))
	r.extraJoins = append(r.extraJoins, "JOIN "+nested(subquery)+" AS "+alias+" ON "+strings.Join(matches, " AND "))
}
