package chartspec

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"quern/frame"
)

const maxBins = 40

var histogram = &mark{
	name: "histogram", about: "of raw rows' x", synonyms: []string{"hist", "distribution"},
	keys: []string{"color", "facet"}, summarises: true,
	arrange: arrangeHistogram,
	draw: func(l *layout) drawing {
		if l.isBinned() {
			return drawBars(l)
		}
		return drawBins(l)
	},
}

func arrangeHistogram(l *layout) {
	if l.hint.X != "" && l.table.Index(l.hint.Y) < 0 && slices.Contains(countWords, l.hint.Y) {
		l.hint.Y = "" // it names the axis, not a column
	}
	if i := l.table.Index(l.hint.X); i >= 0 && l.hint.Y == "" && l.fields[i].role == measure && l.fields[i].distinct() < l.rows() {
		l.hint.X, l.hint.Y = "", l.hint.X
	}
	l.arrange()
	if l.isBinned() {
		return
	}
	if l.hint.Y == "" && l.x != nil && l.x.role == measure {
		l.measures = []*field{l.x}
	}
	if l.hint.Color != "" { // bars that overlap cannot be compared
		l.facet = cmp.Or(l.facet, l.series)
	}
	l.x, l.series, l.measures = nil, nil, l.measures[:min(len(l.measures), 1)]
}

var countWords = []string{"count", "n", "cnt", "frequency", "freq", "rows"}

// isBinned holds when the query has counted already, so that counting again would draw how often each count occurs.
func (l *layout) isBinned() bool {
	if l.x == nil || len(l.measures) == 0 || l.repeats() || l.rows() > maxSteps {
		return false
	}
	return l.x.named("bin", "bucket", "range", "band") || l.x.evenlySpaced() && l.measures[0].whole && l.measures[0].lowest >= 0
}

// drawBins counts every row here, so the spec holds only the bins.
func drawBins(l *layout) drawing {
	f := l.measures[0]
	p := &plot{layout: l, positional: true}
	for row := range l.rows() {
		if x, ok := f.number(row); ok {
			p.data = append(p.data, datum{row: row, x: x, y: 1, hasNumber: true})
		}
	}
	l.noteUndrawn(l.rows()-len(p.data), f)
	p.keepLargest(p.facet, maxFacets, p.facetOf)
	edges := binEdges(slices.MinFunc(p.data, byX).x, slices.MaxFunc(p.data, byX).x, len(p.data), f.whole)
	if len(p.data) > maxPoints {
		l.note("%s rows are counted in %d bins.", count(len(p.data)), len(edges)-1)
	}
	d := drawing{title: f.title, height: plotHeight}
	if l.locale.English() {
		d.title = "Distribution of " + lowerFirst(l.titleBy(l.measures[:1], l.facet))
	}
	if l.facet != nil {
		p.facetLabels = p.labelsOf(p.facet, p.inNaturalOrder(p.facet), p.facetOf)
		d.panels, d.height = len(p.facetLabels.order), panelHeight
	}
	most := p.countBins(&d, edges)
	x := amountChannel("x", f, f.largest, false)
	x["bin"], x["axis"].(object)["tickCount"] = object{"binned": true}, l.ticksAcross(10)
	rows := &field{Column: frame.Column{Type: frame.Integer}, title: "Rows", locale: l.locale}
	d.layers = []object{newLayer(object{"type": "bar", "binSpacing": 1, "orient": "vertical"}, object{
		"x": x, "x2": object{"field": "x2"}, "y": amountChannel("y", rows, float64(most), true),
		"tooltip": []object{tooltipLine("t0", f.title), tooltipLine("t1", "Number of rows")},
	})}
	return d
}

// countBins adds a record for each bin of each panel, and gives the largest count.
func (p *plot) countBins(d *drawing, edges []float64) (most int) {
	var panels []int32
	counts := map[int32][]int{}
	for _, datum := range p.data {
		panel := p.facetOf(datum)
		if counts[panel] == nil {
			panels, counts[panel] = append(panels, panel), make([]int, len(edges)-1)
		}
		bin, onEdge := slices.BinarySearch(edges, datum.x)
		if !onEdge {
			bin--
		}
		counts[panel][bin]++
	}
	for _, panel := range panels {
		for i, n := range counts[panel] {
			record := p.binRecord(edges[i], edges[i+1])
			record["y"], record["t1"], most = n, p.formatted(float64(n), ",d"), max(most, n)
			if p.facet != nil {
				record["facet"], record["panel"] = p.facetLabels.byCode[panel], p.facetLabels.rank(panel)
			}
			d.values = append(d.values, record)
		}
	}
	return most
}

func (p *plot) binRecord(from, until float64) object {
	f := p.measures[0]
	label := func(x float64) string {
		if f.format != nil && until-from >= f.format.Step() {
			return f.amountLabel(x)
		}
		return p.formatted(x, ",.12~r")
	}
	if f.whole && until-from == 1 { // the bar of a single value stands over it
		return object{"x": from - 0.5, "x2": from + 0.5, "t0": label(from)}
	}
	return object{"x": from, "x2": until, "t0": label(from) + " to under " + label(until)}
}

// binEdges steps by 1, 2 or 5 times a power of ten, from at most low to beyond high.
func binEdges(low, high float64, rows int, whole bool) []float64 {
	bins := min(max(2*math.Cbrt(float64(rows)), 5), maxBins)
	least := max((high-low)/bins, max(-low, high)*1e-9, 1e-150)
	if whole || low == high {
		least = max(least, 1)
	}
	exponent := int(math.Floor(math.Log10(least)))
	digit := int64(10)
	for _, d := range []int64{5, 2, 1} {
		if float64(d)*math.Pow10(exponent) >= least {
			digit = d
		}
	}
	// Parsing gives the double nearest to 0.3, which 3 × 0.1 is not.
	edge := func(i int64) float64 {
		x, _ := strconv.ParseFloat(strconv.FormatInt(i*digit, 10)+"e"+strconv.Itoa(exponent), 64)
		return x
	}
	i := int64(math.Floor(low/edge(1))) + 1
	for edge(i) > low {
		i--
	}
	edges := []float64{edge(i)}
	for edges[len(edges)-1] <= high {
		i++
		edges = append(edges, edge(i))
	}
	return edges
}
