package grammar

import (
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
)

// judge raises the doubts that only a whole question shows.
func (p *parser) judge(s *state) {
	for _, m := range s.Metrics {
		s.doubtIf(s.counted && !isCount(m), "it asks for a count of a metric that is not one")
		s.doubtIf(s.weighed && isCount(m), "it asks for an amount of a metric that is a count")
		s.doubtIf(s.totalled && !isTotal(m), "it asks for the total of a metric that is not one")
	}
	groups := s.groups()
	if !s.counted && !s.totalled && slices.ContainsFunc(s.Metrics, countsRows) {
		s.assumeIf(s.shown && len(groups) == 0 || s.listed && s.Rank == Rank{}, "It gives their number, not a list of them.")
		s.assumeIf(s.sized, "It ranks by their number, not by their size.")
	}
	s.doubtIf(len(groups) > 2, "it has more than two groups")
	s.doubtIf(s.Rank != Rank{} && len(groups) > 1, "it may ask for a ranking within each group")
	s.doubtIf(s.Rank != Rank{} && s.Before != Comparison{}, "it may ask for a ranking of the change")
	s.doubtIf(s.Rank.Count == 1 && s.Grain == period.Day, `"day" may mean a day of the week`)
	s.doubtIf(s.mustCompare && len(groups) == 0 && s.Before == Comparison{}, "it does not say what to compare with")
	s.doubtIf(s.mustNarrow && len(groups)+len(s.Filters) == 0 && s.Period == Period{}, "it may ask what the metric means")
	s.doubtIf(s.Why && (s.Grain != "" || s.Period.During == "" && s.Period.Month == 0), "it does not name one period whose change to explain")
	s.assumeIf(!s.Why && s.Period.Month != 0, "A month with no year was taken to be the latest one.")
	s.assumeIf(s.Period.wholeUnits != "" && s.Period.wholeUnits != s.Grain, "Only whole "+plural(spoken(string(s.Period.wholeUnits)))+" were counted.")
	for _, f := range s.Filters {
		s.doubtIf(f.each && !f.Negated && !slices.Contains(s.By, f.Dimension), `"and" may ask for the values together or apart`)
	}
	p.settleComparison(s)
	p.heedNotes(s)
	s.cutEnds = s.Grain != "" && p.cuts(s.Period, s.Grain)
	s.isLatest = slices.ContainsFunc(metrics.Uses(p.Knowledge, domain.Query{Metrics: []string{s.Metrics[0].Name}}).Metrics, func(part domain.Metric) bool {
		return part.Balance != "" || part.Window != "" && part.Window != "all"
	})
}

// heedNotes gives way to what admins have written for the model: a term, a metric that is only advice, or a remark on
// what a relative period means.
func (p *parser) heedNotes(s *state) {
	var terms []string
	notes := p.Knowledge.Description
	for _, entry := range p.Knowledge.Glossary {
		terms, notes = append(terms, entry.Term), notes+"\n"+entry.Meaning
	}
	for _, m := range p.Knowledge.Metrics {
		if !domain.IsCompiled(m) {
			terms = append(terms, namesOf(m.Name, m.Synonyms)...)
		}
	}
	for _, term := range terms {
		key := keyOf(term)
		isDefined := slices.ContainsFunc(s.Metrics, func(m domain.Metric) bool { return slices.Contains(metricNames(m), key) }) ||
			slices.ContainsFunc(p.Knowledge.Dimensions, func(d domain.Dimension) bool { return slices.Contains(dimensionNames(d), key) })
		s.doubtIf(!isDefined && (mentions(p.question, key) || mentions(p.question, plural(key))), "the source's knowledge gives some of its words a meaning of their own")
	}
	isRelative := strings.Contains(s.Period.During, "_") && !CountsFromEndOfData(p.Knowledge, s.Period)
	s.doubtIf(isRelative && mentions(notes, s.Period.During), "the source's knowledge says how to count that period")
}

// cuts reports whether a period begins or ends within a unit. A unit that is not over is left to the query's review.
func (p *parser) cuts(asked Period, unit period.Grain) bool {
	if asked.Month != 0 {
		return unit != period.Day && unit != period.Month
	}
	days, _ := p.Calendar.Resolve(asked.From, asked.Until, asked.During) // The compiler refuses a wrong period.
	isWithin := func(day time.Time) bool {
		return !day.IsZero() && !day.After(p.Calendar.Today) && !p.Calendar.Start(unit, day).Equal(day)
	}
	return isWithin(days.From) || isWithin(days.Until)
}
