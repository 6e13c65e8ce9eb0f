package chartspec

import (
	"maps"
	"slices"
)

const maxOutliers = 20 // drawn on each side of a box

var box = &mark{
	name: "box", about: "of raw rows' y for each x", synonyms: []string{"boxplot", "whisker", "violin"},
	keys: []string{"color", "facet", "sort"}, summarises: true,
	arrange: arrangeBoxes,
	refuses: func(l *layout) string {
		switch {
		case l.keys == l.rows():
			return "A box plot needs the raw rows, several for each x, not their summary."
		case l.x != nil && l.x.role == measure && l.x.distinct() > maxCategories:
			return "A box plot needs groups as x, not an amount."
		}
		return ""
	},
	draw: drawBoxes,
}

// arrangeBoxes groups by a column whose values repeat, where other marks look for one that tells rows apart.
func arrangeBoxes(l *layout) {
	l.followAxes()
	if l.x == nil && l.series != nil {
		l.x, l.series = l.series, nil
	}
	if l.x == nil {
		groups := l.dimensions(category, sequence, counter, instant, identifier)
		if amounts := l.free(measure); len(amounts)+len(l.measures) > 1 && len(amounts) > 0 && amounts[0].isScale() {
			groups = append(groups, amounts[0])
		}
		if i := slices.IndexFunc(groups, func(f *field) bool { return 2*f.distinct() <= l.rows() }); i >= 0 {
			l.x = groups[i]
		}
	}
	if len(l.measures) == 0 {
		l.chooseMeasure()
	}
}

// spread sums up one group. Its whiskers reach the last values within one and a half boxes of the box, after Tukey.
type spread struct {
	rows                      int
	low, q1, median, q3, high float64
	below, above              []float64 // the outliers, ascending
}

func spreadOf(values []float64) spread {
	slices.Sort(values)
	// This is percentile_cont in SQL, and the default in pandas.
	quantile := func(q float64) float64 {
		place := q * float64(len(values)-1)
		i := int(place)
		return values[i] + (place-float64(i))*(values[min(i+1, len(values)-1)]-values[i])
	}
	s := spread{rows: len(values), q1: quantile(0.25), median: quantile(0.5), q3: quantile(0.75)}
	reach := 1.5 * (s.q3 - s.q1)
	first, _ := slices.BinarySearch(values, s.q1-reach)
	end := len(values)
	for values[end-1] > s.q3+reach {
		end--
	}
	s.low, s.high, s.below, s.above = min(values[first], s.q1), max(values[end-1], s.q3), values[:first], values[end:]
	return s
}

// boxPlot has a datum for each box, at its median. Only these summaries reach the spec, however many rows there are.
func (l *layout) boxPlot() (*plot, map[[3]int32]spread) {
	p := &plot{layout: l}
	groups, unmeasured := map[[3]int32][]float64{}, 0
	for row := range l.rows() {
		for i, f := range l.measures {
			y, ok := f.number(row)
			if !ok {
				unmeasured++
				continue
			}
			d := datum{row: row, key: l.x.code(row), series: l.series.code(row) + int32(i), hasNumber: true}
			place := p.placeOf(d)
			if groups[place] == nil {
				p.data = append(p.data, d)
			}
			groups[place] = append(groups[place], y)
		}
	}
	l.noteUndrawn(unmeasured/len(l.measures), l.measures...)
	spreads := map[[3]int32]spread{}
	for i, d := range p.data {
		spreads[p.placeOf(d)] = spreadOf(groups[p.placeOf(d)])
		p.data[i].y = spreads[p.placeOf(d)].median
	}
	return p, spreads
}

func drawBoxes(l *layout) drawing {
	p, spreads := l.boxPlot()
	if p.isEmpty() {
		return drawing{}
	}
	p.limitColors()
	if p.x == nil {
		p.keyLabels = labels{order: []string{joinTitles(p.measures...)}, byCode: map[int32]string{0: joinTitles(p.measures...)}}
	} else {
		p.limitLabels()
	}
	p.name()
	c := &canvas{plot: p, drawing: p.emptyDrawing(), legend: p.seriesLabels.order, offset: p.grouped()}
	c.addBoxValues(spreads)
	encode := func(from, to string) object {
		encoding := c.encode(from)
		if to != "" {
			encoding["y2"] = object{"field": to}
		}
		return encoding
	}
	inInk := func(encoding object) object {
		delete(encoding, "color")
		return encoding
	}
	boxes := encode("q1", "q3")
	c.spaceBands(boxes)
	c.add(
		filtered("!datum.outlier", newLayer(object{"type": "rule", "opacity": 0.7}, inInk(encode("low", "q1")))),
		filtered("!datum.outlier", newLayer(object{"type": "rule", "opacity": 0.7}, inInk(encode("q3", "high")))),
		filtered("!datum.outlier", newLayer(object{"type": "bar", "fillOpacity": underInk}, boxes)),
		filtered("!datum.outlier", newLayer(object{"type": "tick", "thickness": 2, "opacity": 1}, inInk(encode("y", "")))),
	)
	if c.has("outlier") {
		outliers := encode("y", "")
		outliers["tooltip"] = []object{tooltipLine("t0", p.measures[0].title)}
		c.add(filtered("datum.outlier", newLayer(object{"type": "point", "filled": true, "size": 18, "opacity": 0.6}, outliers)))
	}
	return c.finishAcross()
}

func (c *canvas) addBoxValues(spreads map[[3]int32]spread) {
	for _, part := range [][2]string{{"tHigh", "Upper whisker"}, {"tQ3", "Upper quartile"}, {"tMedian", "Median"}, {"tQ1", "Lower quartile"}, {"tLow", "Lower whisker"}, {"tRows", "Rows"}} {
		c.tooltip = append(c.tooltip, tooltipLine(part[0], part[1]))
	}
	all, drawn := 0, 0
	room := min(maxOutliers, max(maxPoints/len(c.data)/2, 2))
	for _, d := range c.data {
		s, f, place := spreads[c.placeOf(d)], c.measureOf(d), c.record(d)
		record := object{
			"low": s.low, "q1": s.q1, "q3": s.q3, "high": s.high, "tRows": c.formatted(float64(s.rows), ",d"),
			"tLow": f.amountLabel(s.low), "tQ1": f.amountLabel(s.q1), "tMedian": f.amountLabel(s.median),
			"tQ3": f.amountLabel(s.q3), "tHigh": f.amountLabel(s.high),
		}
		maps.Copy(record, place)
		c.values = append(c.values, record)
		for _, y := range slices.Concat(evenly(s.below, room), evenly(s.above, room)) {
			outlier := maps.Clone(place)
			outlier["y"], outlier["outlier"], outlier["t0"] = y, true, f.amountLabel(y)
			c.values = append(c.values, outlier)
			drawn++
		}
		all += len(s.below) + len(s.above)
	}
	if drawn < all {
		c.note("Showing %s of %s outliers, with the furthest.", count(drawn), count(all))
	}
}

// evenly picks at most limit values, with the first and the last.
func evenly(values []float64, limit int) []float64 {
	if len(values) <= limit {
		return values
	}
	picked := make([]float64, limit)
	for i := range picked {
		picked[i] = values[i*(len(values)-1)/(limit-1)]
	}
	return picked
}
