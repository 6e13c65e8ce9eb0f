// Package causes finds where a metric's change between two periods lies, and makes a report of it.
//
// The search's input is one grouped scan, whose rows are called cells. A cause is a segment, the cells that agree on up to three
// fields, which moved unlike all the others by more than chance would have it. A big segment that moved like the rest
// is no cause. A ratio is searched twice: for a change of rate within cells, and for a shift of weight between them.
package causes

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// part is a numerator or a denominator in one period. The rows behind it and the sum of their squares may be unknown.
type part struct{ total, rows, squares float64 }

func (p *part) add(other part) {
	p.total, p.rows, p.squares = p.total+other.total, p.rows+other.rows, p.squares+other.squares
}

// change is a part in both periods.
type change struct{ before, after part }

func (c *change) add(other change) {
	c.before.add(other.before)
	c.after.add(other.after)
}

// cell is one combination of the fields' values, each given by its number.
type cell struct {
	values                 []int32
	numerator, denominator change
}

func numerators(c cell) change   { return c.numerator }
func denominators(c cell) change { return c.denominator }

// cube is all that is searched.
type cube struct {
	sizes   []int // how many values each field has
	cells   []cell
	isRatio bool
}

// condition holds of the cells whose field has the value.
type condition struct {
	field int
	value int32
}

// segment lists its conditions in the order of the fields.
type segment []condition

func (s segment) holds(values []int32) bool {
	for _, c := range s {
		if values[c.field] != c.value {
			return false
		}
	}
	return true
}

// within reports whether s has all the conditions of the other.
func (s segment) within(other segment) bool {
	return !slices.ContainsFunc(other, func(c condition) bool { return !slices.Contains(s, c) })
}

// cause is a segment, and how far the metric would move if the segment had moved like the rest.
type cause struct {
	segment
	impact float64
}

// A cause must matter as well as be real, since with enough rows every segment differs a little.
const (
	leastOfChange  = 0.02 // of the whole change
	leastOfLargest = 0.05 // of the largest cause
	leastForMix    = 0.2  // of either, as weights shift all the time
	maxCauses      = 5
	chanceBound    = 2 // standard deviations
)

// finding is the result of a search.
type finding struct {
	// causes may overlap. A cell belongs to the first that holds of it.
	causes []segment
	// isChance says that the whole change is no larger than the cells' noise would make it.
	isChance bool
}

// find stops early, with a worthless result, once ctx is done.
func (c cube) find(ctx context.Context) finding {
	c = c.withoutRareValues().narrowed(ctx)
	whole := c.total(everywhere)
	moved := c.value(whole.numerator.after, whole.denominator.after) - c.value(whole.numerator.before, whole.denominator.before)
	var found []cause
	var deviation float64
	if c.isRatio {
		found, deviation = c.ofRates().search(ctx)
		deviation = math.Hypot(deviation, c.deviationOfSparseRatio(whole))
		found = append(found, c.shifts(ctx, found, max(leastForMix*max(math.Abs(moved), largest(found)), chanceBound*deviation))...)
	} else {
		found, deviation = c.ofTotals(numerators).search(ctx)
	}
	least := max(leastOfChange*math.Abs(moved), leastOfLargest*largest(found))
	found = slices.DeleteFunc(found, func(c cause) bool { return c.impact < least })
	slices.SortStableFunc(found, func(a, b cause) int { return cmp.Compare(b.impact, a.impact) })
	found = found[:min(len(found), maxCauses)]
	result := finding{isChance: math.Abs(moved) <= chanceBound*deviation}
	for _, one := range found {
		// One that lies within another goes before it, or it would be left with no cells.
		place := slices.IndexFunc(result.causes, one.within)
		if place < 0 {
			place = len(result.causes)
		}
		result.causes = slices.Insert(result.causes, place, one.segment)
	}
	return result
}

func largest(all []cause) (impact float64) {
	for _, c := range all {
		impact = max(impact, c.impact)
	}
	return impact
}

func (c cube) value(numerator, denominator part) float64 {
	if c.isRatio {
		return quotient(numerator.total, denominator.total)
	}
	return numerator.total
}

// quotient is zero where there is nothing to divide by.
func quotient(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func (c cube) total(keeps func(values []int32) bool) (sum cell) {
	for _, one := range c.cells {
		if keeps(one.values) {
			sum.numerator.add(one.numerator)
			sum.denominator.add(one.denominator)
		}
	}
	return sum
}

// rate is the ratio over both periods.
func (c cell) rate() float64 {
	return quotient(c.numerator.before.total+c.numerator.after.total, c.denominator.before.total+c.denominator.after.total)
}

// shifts are the segments whose weight moved, and whose rate is so unlike the others' that this moved the ratio.
func (c cube) shifts(ctx context.Context, known []cause, least float64) (shifts []cause) {
	moved, _ := c.ofTotals(denominators).search(ctx)
	for _, one := range moved {
		inside, outside := c.total(one.holds), c.total(func(values []int32) bool { return !one.holds(values) })
		weight := quotient(inside.denominator.after.total, inside.denominator.after.total+outside.denominator.after.total) -
			quotient(inside.denominator.before.total, inside.denominator.before.total+outside.denominator.before.total)
		one.impact = math.Abs(weight * (inside.rate() - outside.rate()))
		if one.impact >= least && !slices.ContainsFunc(known, func(other cause) bool { return one.within(other.segment) }) {
			shifts = append(shifts, one)
		}
	}
	return shifts
}

// deviationOfSparseRatio is the noise that cells with rows in one period only bring to a ratio. No rate is compared in them.
func (c cube) deviationOfSparseRatio(whole cell) float64 {
	var variance float64
	for _, one := range c.cells {
		before, after := one.denominator.before.total, one.denominator.after.total
		if isSmall := before+after < leastOfChange*whole.denominator.after.total; isSmall && (before == 0 || after == 0) {
			gap := one.rate() - whole.rate()
			variance += square(gap * (quotient(before, whole.denominator.before.total) + quotient(after, whole.denominator.after.total)))
		}
	}
	return math.Sqrt(variance)
}

func square(x float64) float64 { return x * x }

func everywhere([]int32) bool { return true }
