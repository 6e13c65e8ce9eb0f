package chartspec

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// The groups that are too small to tell apart are added up under this code, where a whole must stay whole.
const (
	otherCode  = -1
	otherLabel = "(other)"
)

// largestGroups ranks by absolute totals. It is nil if all the groups fit.
func (p *plot) largestGroups(limit int, group func(datum) int32) (kept map[int32]bool, all int) {
	totals := map[int32]float64{}
	for _, d := range p.data {
		totals[group(d)] += math.Abs(d.y)
	}
	if len(totals) <= limit {
		return nil, len(totals)
	}
	ranked := slices.SortedFunc(maps.Keys(totals), func(a, b int32) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	kept = map[int32]bool{}
	for _, code := range ranked[:limit] {
		kept[code] = true
	}
	return kept, len(ranked)
}

// keepLargest keeps the largest groups, in their own order. It does nothing for a nil field.
func (p *plot) keepLargest(f *field, limit int, group func(datum) int32) {
	if f == nil {
		return
	}
	if kept, all := p.largestGroups(limit, group); kept != nil {
		p.data = slices.DeleteFunc(p.data, func(d datum) bool { return !kept[group(d)] })
		p.note("%s: showing the top %d of %s by %s.", f.title, limit, count(all), lowerFirst(joinTitles(p.measures...)))
	}
}

// keepLast keeps the end of an ordered column, where dropping the smallest would hide gaps in time.
func (p *plot) keepLast(f *field, limit int, group func(datum) int32) {
	kept, all := map[int32]bool{}, len(groupBy(p.data, group))
	if all <= limit {
		return
	}
	for _, d := range slices.Backward(p.inNaturalOrder(f)) {
		if len(kept) < limit {
			kept[group(d)] = true
		}
	}
	p.data = slices.DeleteFunc(p.data, func(d datum) bool { return !kept[group(d)] })
	p.note("%s: showing the last %d of %s.", f.title, limit, count(all))
}

// foldSmallest adds up all but the largest groups. code points at the part of a datum that holds its group.
func (p *plot) foldSmallest(f *field, limit int, code func(*datum) *int32) {
	group := func(d datum) int32 { return *code(&d) }
	kept, all := p.largestGroups(limit-1, group)
	if all <= limit {
		return
	}
	for i, d := range p.data {
		if !kept[group(d)] {
			*code(&p.data[i]), p.data[i].summed = otherCode, true
		}
	}
	p.addUp()
	p.note("%s: the smallest %s of %s are added up as “%s”.", f.title, count(all-len(kept)), count(all), otherLabel)
}

// addUp leaves one datum for each x of each series.
func (p *plot) addUp() {
	places := map[[3]int32]int{}
	sums := p.data[:0]
	for _, d := range p.data {
		place := p.placeOf(d)
		i, seen := places[place]
		if !seen {
			places[place], sums = len(sums), append(sums, d)
			continue
		}
		sums[i].y, sums[i].hasNumber, sums[i].summed = sums[i].y+d.y, sums[i].hasNumber || d.hasNumber, true
	}
	p.data = sums
}

// limitColors cuts panels and series down to what can be told apart.
func (p *plot) limitColors() {
	p.keepLargest(p.facet, maxFacets, p.facetOf)
	if p.stack == "" {
		p.keepLargest(p.series, maxSeries, seriesOf)
		p.keepFirstMeasures()
		return
	}
	if p.keys < p.rows() {
		p.addUp()
		p.note("Rows with the same %s are added up.", lowerFirst(joinTitles(present(p.x, p.series)...)))
	}
	if p.series != nil {
		p.foldSmallest(p.series, maxSeries, func(d *datum) *int32 { return &d.series })
	}
}

func (p *plot) keepFirstMeasures() {
	if len(p.measures) > maxSeries {
		p.note("Showing the first %d of %d numbers.", maxSeries, len(p.measures))
		p.measures, p.data = p.measures[:maxSeries], slices.DeleteFunc(p.data, func(d datum) bool { return d.series >= maxSeries })
	}
}

// limitLabels cuts an axis of labels down to what can be read.
func (p *plot) limitLabels() {
	room := maxPoints / max(len(groupBy(p.data, p.lineOf)), 1)
	if p.x.role <= sequence && p.sort == "" && !p.isRanking() {
		p.keepLast(p.x, min(maxSteps, room), keyOf)
	} else {
		p.keepLargest(p.x, maxCategories, keyOf)
	}
}

func (p *plot) placeOf(d datum) [3]int32 { return [3]int32{p.facetOf(d), d.key, d.series} }

func (p *plot) lineOf(d datum) [2]int32 { return [2]int32{p.facetOf(d), d.series} }

// thinLines keeps each line's ends, and the lowest and highest point of each stretch, so that no spike is lost.
// A stack is thinned by its total, as its series must keep the same places.
func (p *plot) thinLines() {
	all, lines := len(p.data), groupBy(p.data, p.lineOf)
	var kept []datum
	if p.stack != "" {
		kept = p.peaksOfStacks(maxPoints / max(len(lines), 1))
	} else if all > maxPoints {
		for _, points := range lines {
			kept = append(kept, p.peaks(points, maxPoints/len(lines))...)
		}
	}
	if len(kept) > 0 && len(kept) < all {
		p.data = inTableOrder(kept)
		p.note("Thinned from %s points to %s, keeping the highs and lows.", count(all), count(len(p.data)))
	}
}

func (p *plot) peaksOfStacks(limit int) []datum {
	stacks := groupBy(p.data, keyOf)
	var totals, kept []datum
	for _, key := range slices.Sorted(maps.Keys(stacks)) {
		total := stacks[key][0]
		for _, d := range stacks[key][1:] {
			total.y, total.hasNumber = total.y+d.y, total.hasNumber || d.hasNumber
		}
		totals = append(totals, total)
	}
	for _, total := range p.peaks(totals, limit) {
		kept = append(kept, stacks[total.key]...)
	}
	return kept
}

func (p *plot) peaks(points []datum, limit int) []datum {
	if len(points) <= limit {
		return points
	}
	if p.positional {
		slices.SortStableFunc(points, byX)
	}
	stretches := max((limit-2)/2, 1)
	kept := []datum{points[0], points[len(points)-1]}
	for stretch := range slices.Chunk(points, (len(points)+stretches-1)/stretches) {
		kept = append(kept, extremesOfY(stretch)...)
	}
	return inTableOrder(kept)
}

// sample is random, as every nth row would follow any rhythm in the table, and seeded, so that a chart is repeatable.
func (p *plot) sample() {
	all := len(p.data)
	if all <= maxPoints {
		return
	}
	kept := append(extremesOfY(p.data), slices.MinFunc(p.data, byX), slices.MaxFunc(p.data, byX))
	kept = inTableOrder(kept)
	rest := slices.DeleteFunc(p.data, func(d datum) bool { return !d.hasNumber || slices.Contains(kept, d) })
	random := rand.New(rand.NewPCG(1, 1))
	for i := 0; len(kept) < maxPoints && i < len(rest); i++ {
		j := i + random.IntN(len(rest)-i)
		kept, rest[j] = append(kept, rest[j]), rest[i]
	}
	p.data = inTableOrder(kept)
	p.note("Showing a sample of %s of %s points, with the extremes.", count(len(p.data)), count(all))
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
