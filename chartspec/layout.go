package chartspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/locale"
)

const (
	maxDimensions = 4 // columns that are tried as x or series
	maxMeasures   = 5 // that share an axis unasked
	similarSize   = 5 // measures share an axis unasked when they are within this factor
)

// layout assigns columns to a chart's parts. It does not depend on the mark, so changing the mark keeps the columns.
type layout struct {
	table  *frame.Frame
	fields []*field

	x        *field   // nil when there is only one measure
	series   *field   // told apart by colour; may be nil
	measures []*field // several share the axis, as series; empty when there is nothing to chart
	keys     int      // distinct pairs of x and series

	notes []string
}

func newLayout(table *frame.Frame, hint Hint, reader locale.Locale) *layout {
	l := &layout{table: table, fields: describe(table, reader)}
	l.followHint(hint)
	hinted := len(l.measures) > 0
	if !hinted {
		l.chooseMeasure()
	}
	if len(l.measures) == 0 {
		return l
	}
	if l.x == nil {
		l.chooseX(hinted, markNamed(hint.Mark) == point)
	}
	if l.x != nil && l.series == nil && len(l.measures) == 1 {
		l.chooseSeries()
	}
	l.keys = l.countKeys(l.x, l.series)
	if !hinted && (l.rows() == 1 || l.x != nil && l.x.role != measure && l.series == nil && !l.repeats()) {
		l.addSimilarMeasures()
	}
	return l
}

func (l *layout) rows() int { return l.table.NumRows() }

// repeats reports whether two rows fall on the same x of the same series.
func (l *layout) repeats() bool { return l.keys < l.rows() }

func (l *layout) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layout) followHint(hint Hint) {
	names := []string{hint.Y}
	if l.table.Index(hint.Y) < 0 {
		names = strings.SplitN(hint.Y, ",", maxSeries)
	}
	l.x, l.series = l.find(hint.X), l.find(hint.Color)
	for _, name := range names {
		y := l.find(name)
		switch {
		case y == nil || slices.Contains(l.measures, y):
		case y.role != measure && l.x != nil && l.x.role == measure: // as for horizontal bars
			l.x, l.measures = y, append(l.measures, l.x)
		case y.hasNumbers():
			y.role, l.measures = measure, append(l.measures, y)
		case l.series != nil && l.series.role == measure: // as for a heat map
			l.series, l.measures = y, append(l.measures, l.series)
		default:
			l.note("%s is not a number, so it is not on the value axis.", y.title)
		}
	}
	if slices.Contains(l.measures, l.x) || l.x != nil && l.x.role == measure && len(l.measures) == 0 && len(l.free(measure)) == 0 {
		l.x = nil
	}
	if l.series == l.x || len(l.measures) > 1 || slices.Contains(l.measures, l.series) {
		l.series = nil
	}
	if l.series != nil && l.series.role == measure && (l.series.distinct() > maxSeries || len(l.measures)+len(l.free(measure)) == 0) {
		l.note("%s is an amount, so it does not set the colour.", l.series.title)
		l.series = nil
	}
}

// find forgives case and a name written with spaces.
func (l *layout) find(name string) *field {
	if strings.TrimSpace(name) == "" {
		return nil
	}
	i := l.table.Index(name)
	if i < 0 {
		title := readableTitle(name)
		i = slices.IndexFunc(l.fields, func(f *field) bool { return strings.EqualFold(f.title, title) })
	}
	switch {
	case i < 0:
		l.note("The table has no column “%s”.", clip(name, maxLabel))
	case l.fields[i].role == unusable:
		l.note("%s has nothing to draw.", l.fields[i].title)
	default:
		return l.fields[i]
	}
	return nil
}

// free lists the unassigned columns that have one of the roles, best role first.
func (l *layout) free(roles ...role) (fields []*field) {
	for _, r := range roles {
		for _, f := range l.fields {
			if f.role == r && f != l.x && f != l.series && !slices.Contains(l.measures, f) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// dimensions lists the free columns that could label rows. One that never varies labels nothing.
func (l *layout) dimensions(roles ...role) []*field {
	var fields []*field
	for _, f := range l.free(roles...) {
		if len(fields) < maxDimensions && (f.distinct() > 1 || l.rows() == 1) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (l *layout) chooseMeasure() {
	if measures := l.free(measure); len(measures) > 0 {
		l.measures = measures[:1]
	} else if counters := l.free(counter); len(counters) > 0 && len(l.fields) > 1 && counters[len(counters)-1].index == len(l.fields)-1 {
		// Amounts come last, so in (region, late_day) the name misled.
		l.measures = counters[len(counters)-1:]
		l.measures[0].role = measure
	}
}

func (l *layout) chooseX(yHinted, wantsScatter bool) {
	dimensions := l.dimensions(instant, counter, sequence, category, identifier)
	others := l.free(measure)
	if len(dimensions) > 0 {
		l.x = l.bestKey(dimensions)
	}
	isRaw := l.x == nil || l.x.role >= category && (wantsScatter || l.x.role == identifier && l.rows() > maxCategories || !l.labelsRows(dimensions))
	switch {
	case !isRaw || len(others) == 0 || l.rows() == 1:
	case yHinted:
		l.x = others[0]
	default:
		l.x, l.measures = l.measures[0], others[:1]
	}
}

// bestKey prefers time; of two counters, such as year and month, the finer; and else a column that alone tells rows apart.
func (l *layout) bestKey(dimensions []*field) *field {
	first := dimensions[0]
	for _, f := range dimensions {
		comparable := f.role == first.role || first.role == counter && f.role == sequence
		if comparable && l.countKeys(f, l.series) == l.rows() {
			return f
		}
	}
	if len(dimensions) > 1 && first.role <= sequence && dimensions[1].role <= sequence && first.role != instant {
		return slices.MaxFunc(dimensions[:2], func(a, b *field) int { return cmp.Compare(a.distinct(), b.distinct()) })
	}
	return first
}

// labelsRows reports whether x, perhaps with a second category, gives most rows a place of their own.
func (l *layout) labelsRows(dimensions []*field) bool {
	return l.mostlyUnique(l.countKeys(l.x, l.series)) || slices.ContainsFunc(dimensions, func(f *field) bool {
		return f.role != identifier && l.countKeys(l.x, f) == l.rows()
	})
}

func (l *layout) mostlyUnique(keys int) bool { return 5*keys >= 4*l.rows() }

func (l *layout) chooseSeries() {
	if l.x.role != measure && l.x.distinct() == l.rows() {
		return
	}
	candidates := l.dimensions(category, sequence, counter, instant, identifier)
	for _, f := range candidates {
		if l.x.role != measure && f.distinct() < l.rows() && l.countKeys(l.x, f) == l.rows() {
			l.series = f
			return
		}
	}
	for _, f := range candidates {
		if l.x.continuous() && f.role != identifier && f.distinct() <= maxSeries && f.distinct() < l.rows() {
			l.series = f
			return
		}
	}
}

func (l *layout) countKeys(x, series *field) int {
	if series == nil || x.distinct() == l.rows() {
		return x.distinct()
	}
	pairs := make([]int64, l.rows())
	for row := range pairs {
		pairs[row] = int64(x.code(row))<<32 | int64(series.code(row))
	}
	slices.Sort(pairs)
	return len(slices.Compact(pairs))
}

// addSimilarMeasures draws actual beside forecast, but not a count beside revenue, which would flatten it.
func (l *layout) addSimilarMeasures() {
	first := l.measures[0]
	for _, f := range l.free(measure) {
		alike := f.unit == first.unit && (f.Type == frame.Integer) == (first.Type == frame.Integer) &&
			f.largest <= similarSize*first.largest && first.largest <= similarSize*f.largest
		if alike && len(l.measures) < maxMeasures {
			l.measures = append(slices.Clone(l.measures), f)
		}
	}
}
