package chartspec

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// datum is one mark: one measure of one row.
type datum struct {
	row       int
	key       int32 // the code of its x
	series    int32 // the code of its series, or else the index of its measure
	x, y      float64
	hasNumber bool
}

// plot is the data of a chart with an x axis, cut down to what can be read.
type plot struct {
	*layout
	data       []datum
	positional bool // x is a position on a scale, rather than a label

	keyLabels, seriesLabels labels
}

// labels names the codes that are drawn, in the order of their axis or legend.
type labels struct {
	order  []string
	byCode map[int32]string
}

func (l *layout) newPlot(m mark) *plot {
	p := &plot{layout: l, positional: l.x.continuous() && (m == line || m == area || m == point)}
	p.collect(m != point && l.repeats())

	seriesLimit, keyLimit := maxSeries, maxCategories
	if m == heatmap {
		seriesLimit = maxCategories
	}
	if m == line || m == area {
		keyLimit = l.rows()
	} else if l.x.role <= sequence {
		keyLimit = maxSteps
	}
	if l.series != nil {
		p.keepLargest(l.series, seriesLimit, func(d datum) int32 { return d.series })
	}
	if !p.positional {
		p.keepLargest(l.x, keyLimit, func(d datum) int32 { return d.key })
	}
	p.thin(m)
	p.name()
	return p
}

func (p *plot) collect(numberRepeats bool) {
	unplaced, unmeasured := 0, 0
	for row := range p.rows() {
		d := datum{row: row, key: p.x.code(row), series: p.series.code(row)}
		if numberRepeats {
			d.key = int32(row)
		}
		var placed, measured bool
		if d.x, placed = p.x.position(row); p.positional && !placed {
			unplaced++
			continue
		}
		for _, m := range p.measures {
			d.y, d.hasNumber = m.number(row)
			p.data, measured = append(p.data, d), measured || d.hasNumber
			d.series++
		}
		if !measured {
			unmeasured++
		}
	}
	p.noteUndrawn(unplaced, p.x)
	p.noteUndrawn(unmeasured, p.measures...)
	if numberRepeats {
		p.note("Rows with the same %s are numbered, not added up.", lowerFirst(p.x.title))
	}
}

func (l *layout) noteUndrawn(rows int, fields ...*field) {
	if rows > 0 {
		l.note("%s cannot be drawn for %s of %s rows (missing or infinite).", joinTitles(fields...), count(rows), count(l.rows()))
	}
}

// keepLargest keeps the groups with the largest absolute totals, in their own order.
func (p *plot) keepLargest(f *field, limit int, group func(datum) int32) {
	totals := map[int32]float64{}
	for _, d := range p.data {
		totals[group(d)] += math.Abs(d.y)
	}
	if len(totals) <= limit {
		return
	}
	ranked := slices.SortedFunc(maps.Keys(totals), func(a, b int32) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	p.data = slices.DeleteFunc(p.data, func(d datum) bool { return !slices.Contains(ranked[:limit], group(d)) })
	p.note("%s: showing the top %d of %s by %s.", f.title, limit, count(len(ranked)), lowerFirst(joinTitles(p.measures...)))
}

func (p *plot) thin(m mark) {
	all := len(p.data)
	switch {
	case all <= maxPoints:
	case m == line || m == area:
		p.keepPeaks()
		p.note("Thinned from %s points to %s, keeping the highs and lows.", count(all), count(len(p.data)))
	default:
		p.sample()
		p.note("Showing a sample of %s of %s points, with the extremes.", count(len(p.data)), count(all))
	}
}

// keepPeaks keeps each line's ends, and the lowest and highest point of each stretch, so that no spike is lost.
func (p *plot) keepPeaks() {
	lines := map[int32][]datum{}
	for _, d := range p.data {
		lines[d.series] = append(lines[d.series], d)
	}
	stretches := (maxPoints/len(lines) - 2) / 2
	p.data = p.data[:0]
	for _, code := range slices.Sorted(maps.Keys(lines)) {
		points := lines[code]
		if p.positional {
			slices.SortStableFunc(points, byX)
		}
		kept := []datum{points[0], points[len(points)-1]}
		for stretch := range slices.Chunk(points, (len(points)+stretches-1)/stretches) {
			kept = append(kept, extremesOfY(stretch)...)
		}
		p.data = append(p.data, inTableOrder(kept)...)
	}
	p.data = inTableOrder(p.data)
}

// sample is random, as every nth row would follow any rhythm in the table, and seeded, so that a chart is repeatable.
func (p *plot) sample() {
	kept := append(extremesOfY(p.data), slices.MinFunc(p.data, byX), slices.MaxFunc(p.data, byX))
	kept = inTableOrder(kept)
	rest := slices.DeleteFunc(p.data, func(d datum) bool { return !d.hasNumber || slices.Contains(kept, d) })
	random := rand.New(rand.NewPCG(1, 1))
	for i := 0; len(kept) < maxPoints && i < len(rest); i++ {
		j := i + random.IntN(len(rest)-i)
		kept, rest[j] = append(kept, rest[j]), rest[i]
	}
	p.data = inTableOrder(kept)
}

func byX(a, b datum) int { return cmp.Compare(a.x, b.x) }

// extremesOfY gives a datum without a number only when there is no other, so that a gap stays a gap.
func extremesOfY(data []datum) []datum {
	low, high := data[0], data[0]
	for _, d := range data {
		if d.hasNumber && (!low.hasNumber || d.y < low.y) {
			low = d
		}
		if d.hasNumber && (!high.hasNumber || d.y > high.y) {
			high = d
		}
	}
	return []datum{low, high}
}

func inTableOrder(data []datum) []datum {
	slices.SortFunc(data, func(a, b datum) int { return cmp.Or(a.row-b.row, int(a.series-b.series)) })
	return slices.CompactFunc(data, func(a, b datum) bool { return a.row == b.row && a.series == b.series })
}

func (p *plot) name() {
	if !p.positional {
		p.keyLabels = p.labelsOf(p.x, func(d datum) int32 { return d.key })
	}
	if p.series != nil {
		p.seriesLabels = p.labelsOf(p.series, func(d datum) int32 { return d.series })
	} else if len(p.measures) > 1 {
		p.seriesLabels.byCode = map[int32]string{}
		for i, m := range p.measures {
			p.seriesLabels.order, p.seriesLabels.byCode[int32(i)] = append(p.seriesLabels.order, m.title), m.title
		}
	}
}

// labelsOf keeps the query's order for text, and sorts numbers and times.
func (p *plot) labelsOf(f *field, code func(datum) int32) labels {
	data := slices.Clone(p.data)
	if f.continuous() {
		place := func(d datum) float64 {
			if x, ok := f.position(d.row); ok {
				return x
			}
			return math.Inf(1)
		}
		slices.SortStableFunc(data, func(a, b datum) int { return cmp.Compare(place(a), place(b)) })
	} else if f.role == sequence {
		data = p.mergeOrders(f)
	}
	result, taken := labels{byCode: map[int32]string{}}, names{}
	for _, d := range data {
		if _, named := result.byCode[code(d)]; !named {
			label := taken.unique(f.label(d.row))
			result.order, result.byCode[code(d)] = append(result.order, label), label
		}
	}
	return result
}

// mergeOrders orders a sequence by all series together. If the first series lacks February, the first appearance
// of February would be after December.
func (p *plot) mergeOrders(f *field) []datum {
	other := p.series
	if f == p.series {
		other = p.x
	}
	groups := map[int32][]datum{}
	for _, d := range p.data {
		groups[other.code(d.row)] = append(groups[other.code(d.row)], d)
	}
	if len(groups) < 2 || f.distinct() > maxSteps || p.repeats() {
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
