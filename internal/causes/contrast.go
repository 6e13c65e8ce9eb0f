package causes

import (
	"cmp"
	"math"
	"slices"
)

// contrast puts totals and rates in one form: each cell has an amount before and one after, and if the change is even,
// the later amount is the same share of the two in every cell. A share also serves for a cell that is new (1) or gone (0).
type contrast struct {
	sizes  []int
	points []point
	// unit turns an amount into the metric's own terms.
	unit float64
	// isSampled says that the first shape is the law of chance for such rows, and not just a guess.
	isSampled bool
}

type point struct {
	values        []int32
	before, after float64
	share         float64
	// shapes are two ideas of how noise differs between cells. The first has a meaningful scale too. A share p with the
	// noise v has the variance p(1-p)v, so v is one over the number of coin tosses that would be as noisy.
	shapes [2]float64
	// smooth is the first shape as expected of a cell of this size. Weights use it, so that they follow the amounts.
	smooth float64
}

func (p point) size() float64 { return math.Abs(p.before) + math.Abs(p.after) }

// usualNoise, a change of about 7%, is assumed of a cell until there are enough others to tell.
const usualNoise = 0.07 * 0.07 / 4

// ofTotals compares a part that adds up.
func (c cube) ofTotals(of func(cell) change) *contrast {
	k := &contrast{sizes: c.sizes, unit: 1}
	var whole change
	var size float64
	for _, one := range c.cells {
		whole.add(of(one))
		size += math.Abs(of(one).before.total) + math.Abs(of(one).after.total)
	}
	rows, squares := whole.before.rows+whole.after.rows, whole.before.squares+whole.after.squares
	k.isSampled = rows > 0 && !c.hasFixedRows(of, whole)
	for _, one := range c.cells {
		amounts := of(one)
		p := point{values: one.values, before: amounts.before.total, after: amounts.after.total}
		if p.size() == 0 {
			continue
		}
		if k.isSampled {
			const borrowedRows = 5
			own := amounts.before.squares + amounts.after.squares
			p.shapes[0] = own / square(p.size())
			p.smooth = (own + borrowedRows*squares/rows) / (p.size() + borrowedRows*size/rows) / p.size()
		} else {
			p.shapes[0] = max(usualNoise, (amounts.before.scatter()+amounts.after.scatter())/square(p.size()))
			p.smooth = p.shapes[0]
		}
		p.shapes[1] = 1 / p.size()
		k.points = append(k.points, p)
	}
	k.setShares()
	return k
}

// scatter is the sum of the rows' squared distances from their mean.
func (p part) scatter() float64 { return max(0, p.squares-quotient(square(p.total), p.rows)) }

// hasFixedRows tells a table with a row for each day or each account, whose counts are no matter of chance, from one of events.
func (c cube) hasFixedRows(of func(cell) change, whole change) bool {
	const most = 0.8
	var same, inStep, size float64
	for _, one := range c.cells {
		amounts := of(one)
		own := math.Abs(amounts.before.total) + math.Abs(amounts.after.total)
		size += own
		if amounts.before.rows == amounts.after.rows {
			same += own
		}
		if amounts.before.rows*whole.after.rows == amounts.after.rows*whole.before.rows {
			inStep += own
		}
	}
	return same >= most*size || len(c.cells) > 1 && inStep >= most*size
}

// ofRates compares each cell's rates at one weight for both periods, as Mantel and Haenszel do. So no shift of weight
// shows here, and cells of a few rows add up without bias.
func (c cube) ofRates() *contrast {
	k := &contrast{sizes: c.sizes}
	whole := c.total(everywhere)
	isProportion := !slices.ContainsFunc(c.cells, func(one cell) bool {
		return !isCountOf(one.numerator.before, one.denominator.before) || !isCountOf(one.numerator.after, one.denominator.after)
	})
	spread := c.spreadOfRows()
	k.isSampled = isProportion || spread > 0
	var weights float64
	for _, one := range c.cells {
		before, after := one.denominator.before.total, one.denominator.after.total
		if before*after <= 0 {
			continue
		}
		weight := math.Abs(before * after / (before + after))
		weights += weight
		p := point{values: one.values, before: weight * one.numerator.before.total / before, after: weight * one.numerator.after.total / after}
		switch {
		case p.size() == 0:
			continue
		case isProportion:
			const borrowedTrials = 10
			rate := (one.rate()*(before+after) + borrowedTrials*whole.rate()) / (before + after + borrowedTrials)
			p.shapes = [2]float64{max(1-rate, leastNoise) / (2 * p.size()), 1 / weight}
		case spread > 0:
			p.shapes = [2]float64{spread / (4 * weight), weight / square(p.size())}
		default:
			p.shapes = [2]float64{usualNoise, 1 / p.size()}
		}
		p.smooth = p.shapes[0]
		k.points = append(k.points, p)
	}
	k.unit = quotient(1, weights)
	k.setShares()
	return k
}

// isCountOf reports whether the numerator could count some of the things that the denominator counts.
func isCountOf(numerator, denominator part) bool {
	return numerator.total >= 0 && numerator.total <= denominator.total &&
		numerator.total == math.Trunc(numerator.total) && denominator.total == math.Trunc(denominator.total)
}

// spreadOfRows is, for an average of rows, their variance within a cell over their squared mean. It is zero if unknown.
func (c cube) spreadOfRows() float64 {
	var scatter, level float64
	for _, one := range c.cells {
		if one.numerator.before.rows != one.denominator.before.total || one.numerator.after.rows != one.denominator.after.total {
			return 0
		}
		for _, p := range []part{one.numerator.before, one.numerator.after} {
			scatter, level = scatter+p.scatter(), level+(p.rows-1)*square(quotient(p.total, p.rows))
		}
	}
	return quotient(scatter, level)
}

// setShares also places cells with negative amounts, for which a share means nothing, by how far they rose above or
// fell below what the usual growth would have given.
func (k *contrast) setShares() {
	for i, p := range k.points {
		k.points[i].share = math.Abs(p.after) / p.size()
	}
	if !slices.ContainsFunc(k.points, func(p point) bool { return p.before < 0 || p.after < 0 }) {
		return
	}
	usual := k.medianShare()
	for i, p := range k.points {
		k.points[i].share = min(1, max(0, usual+((1-usual)*p.after-usual*p.before)/p.size()))
	}
}

// medianShare is that of the middle unit of size.
func (k *contrast) medianShare() float64 {
	var size float64
	for _, p := range k.points {
		size += p.size()
	}
	half := size / 2
	for _, p := range slices.SortedFunc(slices.Values(k.points), func(a, b point) int { return cmp.Compare(a.share, b.share) }) {
		half -= p.size()
		if half <= 0 {
			return p.share
		}
	}
	return 0.5
}
