package chartspec

import (
	"cmp"
	"slices"

	"quern/frame"
)

const (
	maxDimensions = 4 // columns that are tried as x or series
	maxMeasures   = 5 // that share an axis unasked
	similarSize   = 5 // measures share an axis unasked when they are within this factor
)

// arrange fills in the axes that the hint leaves open. Most marks share it, so changing the mark keeps the columns.
func (l *layout) arrange() { l.arrangeAxes(false) }

func (l *layout) arrangeAxes(wantsScatter bool) {
	l.followAxes()
	hinted := len(l.measures) > 0
	if !hinted {
		l.chooseMeasure()
	}
	if len(l.measures) == 0 {
		return
	}
	if l.x == nil && l.series != nil && l.series.role >= sequence && l.series.distinct() == l.rows() && !wantsScatter {
		l.x, l.series = l.series, nil // a colour for each row, as a pie is often asked for
	}
	if l.x == nil {
		l.chooseX(hinted || l.measures[0] == l.likeliest, wantsScatter)
	}
	if l.x != nil && l.series == nil && len(l.measures) == 1 {
		l.chooseSeries()
	}
	l.keys = l.countKeys(l.x, l.series)
	switch {
	case hinted || l.series != nil && l.rows() > 1:
	case l.stack != "":
		l.takeAllMeasures(maxCategories)
	case l.rows() == 1 || l.x != nil && l.x.role != measure && !l.repeats():
		l.addSimilarMeasures()
	}
}

// arrangeParts is for the marks that show one measure's parts or stages. A single row has them as its columns.
func (l *layout) arrangeParts() {
	l.arrange()
	if l.hint.Y == "" && l.rows() == 1 {
		l.takeAllMeasures(maxCategories)
	} else if l.hint.Y == "" {
		l.measures = l.measures[:min(len(l.measures), 1)]
	}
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
	measures, counters := l.free(measure), l.free(counter)
	switch {
	case slices.Contains(measures, l.likeliest):
		l.measures = []*field{l.likeliest}
	case len(measures) > 0:
		l.measures = measures[:1]
	case len(counters) > 0 && len(l.fields) > 1 && counters[len(counters)-1].index == len(l.fields)-1:
		// Amounts come last, so in (region, late_day) the name misled.
		l.measures = counters[len(counters)-1:]
		l.measures[0].role = measure
	}
}

func (l *layout) chooseX(yIsSettled, wantsScatter bool) {
	dimensions := l.dimensions(instant, counter, sequence, category, identifier)
	others := l.free(measure)
	if len(dimensions) > 0 {
		l.x = l.bestKey(dimensions)
	}
	isRaw := l.x == nil || l.x.role >= category && (wantsScatter || l.x.role == identifier && l.rows() > maxCategories || !l.labelsRows(dimensions))
	switch {
	case !isRaw || len(others) == 0 || l.rows() == 1:
	case yIsSettled, l.rows() <= maxCategories && others[0].distinct() == l.rows() && others[0].isScale() && !l.measures[0].isScale():
		l.x = others[0]
	default:
		l.x, l.measures = l.measures[0], others[:1]
	}
}

// bestKey prefers time; of two counters, such as year and month, the finer; and else a column that alone tells rows apart.
func (l *layout) bestKey(dimensions []*field) *field {
	first := dimensions[0]
	// In a list of customers with their last order's date, the date is only a detail.
	named := slices.IndexFunc(dimensions, func(f *field) bool { return f.role == category && f.distinct() == l.rows() })
	if named > 0 && first.role <= sequence && l.measures[0].inOrder() && (first.distinct() < l.rows() || !first.inOrder()) {
		return dimensions[named]
	}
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

func (l *layout) chooseSeries() {
	if l.x.role != measure && l.countKeys(l.x, nil) == l.rows() {
		l.series = l.forecastColumn()
		return
	}
	candidates := l.dimensions(category, sequence, counter, instant, identifier)
	for _, f := range candidates {
		if (l.x.role != measure || l.x.evenlySpaced()) && f.distinct() < l.rows() && l.countKeys(l.x, f) == l.rows() {
			l.series = f
			return
		}
	}
	for _, f := range candidates {
		if (l.x.continuous() || l.stack != "") && f.role != identifier && f.distinct() <= maxSeries && f.distinct() < l.rows() {
			l.series = f
			return
		}
	}
}

// addSimilarMeasures draws actual beside forecast, but not a count beside revenue, which would flatten it.
func (l *layout) addSimilarMeasures() {
	first := l.measures[0]
	isForecast := func(f *field) bool { return forecastWords.MatchString(f.Name) }
	for _, f := range l.free(measure) {
		forecasts := isForecast(f) != isForecast(first)
		sameKind := (f.Type == frame.Integer) == (first.Type == frame.Integer) && len(l.overlays()) == 0
		if (forecasts || sameKind) && similarInSize(first, f, similarSize) && len(l.measures) < maxMeasures {
			l.measures = append(slices.Clone(l.measures), f)
		}
	}
	slices.SortFunc(l.measures, byIndex)
}

func (l *layout) takeAllMeasures(limit int) {
	all := slices.Concat(l.measures, l.free(measure))
	slices.SortFunc(all, byIndex)
	if len(all) > limit {
		l.note("Showing the first %d of %d numbers.", limit, len(all))
	}
	l.measures = all[:min(len(all), limit)]
}

func byIndex(a, b *field) int { return a.index - b.index }

func similarInSize(a, b *field, factor float64) bool {
	return a.unit == b.unit && a.largest <= factor*b.largest && b.largest <= factor*a.largest
}

func largestOf(fields []*field) (largest float64) {
	for _, f := range fields {
		largest = max(largest, f.largest)
	}
	return largest
}

// supplyX gives an axis to a table that has none: the names of a single row's measures, or else the rows' numbers.
func (l *layout) supplyX() {
	if l.rows() == 1 && len(l.measures) > 1 && l.stack == "" && len(l.overlays()) == 0 {
		l.transpose()
	} else if l.x == nil && l.rows() <= maxPoints {
		numbers := frame.NewBuilder([]frame.Column{{Name: "row", Type: frame.Integer}})
		for row := range l.rows() {
			numbers.Column(0).Int(int64(row + 1))
		}
		if table, err := numbers.Frame(false); err == nil {
			l.x, l.keys = &newSource(table, l.locale).columns[0], l.rows()
			l.x.role, l.x.supplied = counter, true
		}
	}
}

func (l *layout) transpose() {
	var rows [][]any
	for _, f := range l.measures {
		amount, _ := f.number(0)
		rows = append(rows, []any{f.title, amount})
	}
	table, err := frame.New([]frame.Column{{Name: "measure", Type: frame.Text}, {Name: "value", Type: frame.Float}}, rows)
	if err != nil {
		return
	}
	l.hint.Title = cmp.Or(l.hint.Title, l.titleBy(l.measures))
	l.source = newSource(table, l.locale)
	names, amounts := &l.columns[0], &l.columns[1]
	names.role, names.supplied, amounts.role, amounts.supplied, amounts.format = category, true, measure, true, l.measures[0].format
	l.x, l.series, l.facet, l.measures, l.keys = names, nil, nil, []*field{amounts}, len(rows)
}
