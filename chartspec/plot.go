package chartspec

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// datum is one mark: one measure of one row.
type datum struct {
	row       int
	key       int32 // the code of its x
	series    int32 // the code of its series, or else the index of its measure
	x, y      float64
	hasNumber bool
	summed    bool // y is no cell, and row only gives the labels
	joins     bool // it only ties a forecast to its history
}

func keyOf(d datum) int32    { return d.key }
func seriesOf(d datum) int32 { return d.series }

// plot is the data of a chart with an x axis, cut down to what can be read.
type plot struct {
	*layout
	data       []datum
	positional bool // x is a position on a scale, rather than a label

	keyLabels, seriesLabels, facetLabels labels
}

// labels names the codes that are drawn, in the order of their axis or legend.
type labels struct {
	order  []string
	byCode map[int32]string
}

func (l labels) rank(code int32) int { return slices.Index(l.order, l.byCode[code]) }

// newPlot has a datum for each measure of each row.
func (l *layout) newPlot(positional bool) *plot {
	p := &plot{layout: l, positional: positional, data: make([]datum, 0, l.rows()*len(l.measures))}
	unplaced, unmeasured := 0, 0
	for row := range p.rows() {
		d := datum{row: row, key: p.x.code(row), series: p.series.code(row)}
		var placed, measured bool
		if d.x, placed = p.x.position(row); positional && !placed {
			unplaced++
			continue
		}
		for _, m := range p.measures {
			d.y, d.hasNumber = m.number(row)
			p.data, measured = append(p.data, d), measured || d.hasNumber
			d.series++
		}
		if !measured && !p.hasOverlayAt(row) {
			unmeasured++
		}
	}
	p.noteUndrawn(unplaced, p.x)
	p.noteUndrawn(unmeasured, p.measures...)
	return p
}

func (l *layout) noteUndrawn(rows int, fields ...*field) {
	if rows > 0 {
		l.note("%s cannot be drawn for %s of %s rows (missing or infinite).", joinTitles(fields...), count(rows), count(l.rows()))
	}
}

func (p *plot) isEmpty() bool {
	return !slices.ContainsFunc(p.data, func(d datum) bool { return d.hasNumber })
}

func (p *plot) facetOf(d datum) int32 { return p.facet.code(d.row) }

func (p *plot) measureOf(d datum) *field {
	if p.series != nil || d.series == otherCode {
		return p.measures[0]
	}
	return p.measures[d.series]
}

// numberRepeats gives rows that share an x a place each. Adding them up could be wrong, as they may be averages.
func (p *plot) numberRepeats() {
	if !p.repeats() {
		return
	}
	for i, d := range p.data {
		p.data[i].key = int32(d.row)
	}
	p.note("Rows with the same %s are numbered, not added up.", lowerFirst(p.x.title))
}

// name labels and orders what is left. Where x is a label, its position becomes the label's rank.
func (p *plot) name() {
	if p.facet != nil {
		p.facetLabels = p.labelsOf(p.facet, p.inNaturalOrder(p.facet), p.facetOf)
	}
	if p.series != nil {
		p.seriesLabels = p.labelsOf(p.series, p.inNaturalOrder(p.series), seriesOf)
	} else if len(p.measures) > 1 {
		p.seriesLabels = titlesOf(p.measures)
	}
	if p.positional || p.x == nil {
		return
	}
	p.keyLabels = p.labelsOf(p.x, p.inKeyOrder(), keyOf)
	ranks := map[string]float64{}
	for i, label := range p.keyLabels.order {
		ranks[label] = float64(i)
	}
	for i, d := range p.data {
		p.data[i].x = ranks[p.keyLabels.byCode[d.key]]
	}
}

func titlesOf(fields []*field) labels {
	result := labels{byCode: map[int32]string{}}
	for i, f := range fields {
		result.order, result.byCode[int32(i)] = append(result.order, f.title), f.title
	}
	return result
}

// labelsOf lists codes as they first appear in data, with the rest last.
func (p *plot) labelsOf(f *field, data []datum, code func(datum) int32) labels {
	result, taken := labels{byCode: map[int32]string{}}, names{}
	add := func(code int32, label string) {
		label = taken.unique(label)
		result.order, result.byCode[code] = append(result.order, label), label
	}
	for _, d := range data {
		if _, named := result.byCode[code(d)]; !named && code(d) != otherCode {
			add(code(d), f.label(d.row))
		}
	}
	if slices.ContainsFunc(p.data, func(d datum) bool { return code(d) == otherCode }) {
		add(otherCode, otherLabel)
	}
	return result
}

func (p *plot) inKeyOrder() []datum {
	if p.sort == "" && p.isRanking() {
		return p.data
	}
	data := slices.Clone(p.inNaturalOrder(p.x))
	switch by := strings.TrimPrefix(p.sort, "-"); {
	case by == "y":
		totals := map[int32]float64{}
		for _, d := range p.data {
			totals[d.key] += d.y
		}
		slices.SortStableFunc(data, func(a, b datum) int { return cmp.Compare(totals[a.key], totals[b.key]) })
	case by == "x" && p.x.role >= category:
		slices.SortStableFunc(data, func(a, b datum) int {
			first, _ := p.x.number(a.row)
			second, _ := p.x.number(b.row)
			return cmp.Or(cmp.Compare(first, second), strings.Compare(strings.ToLower(p.x.label(a.row)), strings.ToLower(p.x.label(b.row))))
		})
	}
	if strings.HasPrefix(p.sort, "-") {
		slices.Reverse(data)
	}
	return data
}

// inNaturalOrder keeps the query's order for text, and sorts numbers and times.
func (p *plot) inNaturalOrder(f *field) []datum {
	if f.role == sequence {
		return p.mergeOrders(f)
	}
	if !f.continuous() {
		return p.data
	}
	places := map[int32]float64{}
	for _, d := range p.data {
		x, ok := f.position(d.row)
		if !ok {
			x = math.Inf(1)
		}
		places[f.code(d.row)] = x
	}
	return slices.SortedStableFunc(slices.Values(p.data), func(a, b datum) int { return cmp.Compare(places[f.code(a.row)], places[f.code(b.row)]) })
}

// mergeOrders orders a sequence by all series together. If the first series lacks February, the first appearance
// of February would be after December.
func (p *plot) mergeOrders(f *field) []datum {
	other := p.series
	if f == p.series {
		other = p.x
	}
	groups := groupBy(p.data, func(d datum) int { return int(p.facetOf(d))*other.distinct() + int(other.code(d.row)) })
	if len(groups) < 2 || f == p.facet || f.distinct() > maxSteps || p.keys < p.rows() {
		return p.data
	}
	var merged []datum
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		next := len(merged) // a new label goes before the known one that follows it
		for _, d := range slices.Backward(groups[group]) {
			if at := slices.IndexFunc(merged, func(m datum) bool { return f.code(m.row) == f.code(d.row) }); at >= 0 {
				next = at
			} else {
				merged = slices.Insert(merged, next, d)
			}
		}
	}
	return merged
}

func groupBy[K comparable](data []datum, key func(datum) K) map[K][]datum {
	groups := map[K][]datum{}
	for _, d := range data {
		groups[key(d)] = append(groups[key(d)], d)
	}
	return groups
}
