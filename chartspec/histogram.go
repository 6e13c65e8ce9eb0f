package chartspec

import (
	"math"
	"slices"
	"strconv"
)

const maxBins = 40

// drawHistogram counts every row here, so the spec holds only the bins.
func (l *layout) drawHistogram() drawing {
	f := l.measures[0]
	numbers, whole := make([]float64, 0, l.rows()), true
	for row := range l.rows() {
		if x, ok := f.number(row); ok {
			numbers, whole = append(numbers, x), whole && x == math.Trunc(x)
		}
	}
	l.noteUndrawn(l.rows()-len(numbers), f)
	edges := binEdges(slices.Min(numbers), slices.Max(numbers), len(numbers), whole)
	counts := make([]int, len(edges)-1)
	for _, x := range numbers {
		bin, onEdge := slices.BinarySearch(edges, x)
		if !onEdge {
			bin--
		}
		counts[bin]++
	}
	if len(numbers) > maxPoints {
		l.note("%s rows are counted in %d bins.", count(len(numbers)), len(counts))
	}
	d := drawing{title: "Distribution of " + lowerFirst(f.title), height: plotHeight, mark: object{"type": "bar", "binSpacing": 1}, hasValues: true}
	for i, n := range counts {
		span := f.exactNumber(edges[i]) + " to under " + f.exactNumber(edges[i+1])
		d.values = append(d.values, object{"x": edges[i], "x2": edges[i+1], "y": n, "t0": span, "t1": f.exactNumber(float64(n))})
	}
	x, y := amountChannel("x", f.title, f.largest, false), amountChannel("y", "Rows", float64(slices.Max(counts)), true)
	x["bin"], y["axis"].(object)["tickMinStep"] = object{"binned": true}, 1
	d.encoding = object{
		"x": x, "x2": object{"field": "x2"}, "y": y,
		"tooltip": []object{{"field": "t0", "title": f.title}, {"field": "t1", "title": "Number of rows"}},
	}
	return d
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
