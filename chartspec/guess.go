package chartspec

import (
	"cmp"
	"regexp"
	"slices"
)

// What a column's name and values suggest, when the hint leaves the measure open.

var forecastWords = regexp.MustCompile(`(?i)forecast|predict|project(ed|ion)|outlook|yhat|prognos|pr[eé]vis`)

func (l *layout) guessOverlays(wished *mark) {
	if l.hint.Y != "" || l.rows() == 1 || l.stack != "" || wished != nil && !wished.takes("low") {
		return
	}
	low, high := l.freeMeasureNamed("low", "lower", "lo"), l.freeMeasureNamed("high", "upper", "hi")
	if between := l.measureBetween(low, high); between != nil && l.low == nil {
		l.low, l.high, l.likeliest = low, high, between
	}
	fit := l.freeMeasureNamed("fit", "fitted")
	if peers := l.peersOf(fit); len(peers) > 0 && l.fit == nil {
		l.fit, l.likeliest = fit, peers[len(peers)-1] // what is explained follows what explains it
	}
	// Budget beside revenue is a scatter, unless each row is a place or a period.
	isSummary := wished != point && l.rows() <= maxSteps && len(l.free(instant, counter, sequence, category)) > 0
	target := l.freeMeasureNamed("target", "goal", "budget", "quota")
	if peers := l.peersOf(target); len(peers) > 0 && l.target == nil && isSummary {
		l.target, l.likeliest = target, cmp.Or(l.likeliest, peers[0])
	}
}

func (l *layout) freeMeasureNamed(words ...string) *field {
	for _, f := range l.free(measure) {
		if f.named(words...) && f.Name != l.hint.X {
			return f
		}
	}
	return nil
}

// measureBetween lies within the two in every row. Counts of low and high priority have none, and are no range.
func (l *layout) measureBetween(low, high *field) *field {
	if low == nil || high == nil {
		return nil
	}
	for _, f := range l.free(measure) {
		inside, outside := false, false
		for row := range min(l.rows(), maxPoints) {
			least, hasLow := low.number(row)
			most, hasHigh := high.number(row)
			if x, ok := f.number(row); ok && hasLow && hasHigh {
				inside, outside = true, outside || x < least || x > most
			}
		}
		if inside && !outside && f != low && f != high {
			return f
		}
	}
	return nil
}

// peersOf lists the measures that are about as large as f, and so may be what it fits or aims at.
func (l *layout) peersOf(f *field) []*field {
	return slices.DeleteFunc(l.free(measure), func(other *field) bool { return f == nil || other == f || !similarInSize(f, other, 2) })
}

// isFraction is strict, as a "rate" or "percent" of 0.5 could be half or half a per cent.
func (f *field) isFraction() bool {
	return slices.Contains([]string{"share", "retention", "retained", "proportion", "fraction"}, f.lastWord()) &&
		!f.named("per", "pct", "percent") && !f.whole && f.lowest >= 0 && f.highest <= 1
}

// findCohorts holds for a cohort, the periods since its start, and a measure for each pair. It arranges them so.
func (l *layout) findCohorts() bool {
	isCohort := func(f *field) bool { return f.named("cohort") && f.role != measure && f.role != unusable }
	i := slices.IndexFunc(l.fields, isCohort)
	if i < 0 || l.fields[i].distinct() == l.rows() {
		return false
	}
	for j, age := range l.fields[:len(l.fields)-1] {
		amounts := slices.DeleteFunc(slices.Clone(l.fields[j+1:]), func(f *field) bool { return f.role != measure })
		isAge := j != i && age.whole && age.lowest <= 1 && age.distinct() < l.rows()
		if isAge && len(amounts) > 0 && l.countKeys(age, l.fields[i]) == l.rows() {
			l.x, l.series, l.measures = age, l.fields[i], amounts[len(amounts)-1:]
			return true
		}
	}
	return false
}
