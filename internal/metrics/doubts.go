package metrics

import (
	"fmt"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/period"
	"quern/sqlstep"
)

// Probe runs a statement on the source. It gives nil if that fails.
type Probe func(sql string) *frame.Frame

// Doubts gives the reasons to doubt a statement's result that only the data can show: a declared key that repeats, and
// a comparison of an unfinished period with a whole one. It reports only what it could check.
func (s Statement) Doubts(probe Probe) (findings []sqlstep.Finding) {
	for _, trial := range s.Assumptions {
		if repeats := probe(trial.SQL); repeats != nil && repeats.NumRows() != trial.Rows {
			findings = append(findings, sqlstep.Finding{Code: "JOIN_FANOUT", Message: trial.Otherwise, PrivateMessage: trial.Otherwise})
		}
	}
	if cause := s.whyUnfinished(probe); cause != "" {
		const advice = "It is compared with a whole period."
		incomplete := fmt.Sprintf("The period from %s is incomplete", s.Period.From.Format(time.DateOnly))
		findings = append(findings, sqlstep.Finding{
			Code: "INCOMPLETE_PERIOD", Message: incomplete + ": " + cause + ". " + advice, PrivateMessage: incomplete + ". " + advice,
		})
	}
	return findings
}

func (s Statement) whyUnfinished(probe Probe) string {
	if s.coverage == "" {
		return ""
	}
	today, lastDay := s.today, oneDay.Back(s.Period.Until)
	// A period such as month_to_date ends today, and is compared with as many days.
	if !today.Before(s.Period.From) && today.Before(lastDay) || s.Period.From.Equal(today) {
		return "it is not over yet"
	}
	found := probe(s.coverage)
	if found == nil || found.NumRows() != 1 {
		return ""
	}
	first, _ := found.Time(0, 0)
	latest, hasRows := found.Time(0, 1)
	days, _ := found.Float(0, 2)
	// Data with gaps must be missing for three times its usual gap before that means anything.
	if !hasRows || days < 2 || lastDay.Sub(latest).Hours() <= 3*latest.Sub(first).Hours()/(days-1) {
		return ""
	}
	return "the data ends on " + latest.Format(time.DateOnly)
}

// coverage selects the first day, the last day and the number of days that the first metric's table has rows for, from
// the earlier of two compared periods on.
func (c *compiler) coverage(before period.Range) string {
	m := c.outputs[0].term.measures()[0]
	all := c.rowsOf(m.table)
	moment := c.moment(all, m)
	all.conditions = between(moment, period.Range{From: before.From})
	list := []string{asDate("min(" + moment + ")"), asDate("max(" + moment + ")"), "count(DISTINCT " + asDate(moment) + ")"}
	return strings.ReplaceAll(selectList(list)+"\n"+all.clauses(), lineBreak, "\n")
}
