package causes

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	manyValues = 100
	rareShare  = 0.002

	// others stands for all of a field's rare values together. It is never part of a cause.
	others int32 = 0
)

// withoutRareValues pools the values of a field such as a customer's name that are too small to matter. They would cut
// the cells so fine that few had rows in both periods. It also pools all values of a field that follows the calendar.
func (c cube) withoutRareValues() cube {
	isRare := make([][]bool, len(c.sizes))
	hasRare := false
	for field, size := range c.sizes {
		switch {
		case c.followsTheCalendar(field):
			isRare[field], hasRare = slices.Repeat([]bool{true}, size), true
		case size > manyValues:
			isRare[field], hasRare = c.rareValues(field), true
		}
	}
	if !hasRare {
		return c
	}
	return c.pooled(func(field int, value int32) bool { return isRare[field] != nil && isRare[field][value] })
}

// pooled counts some values as others, and merges the cells that then agree.
func (c cube) pooled(isOther func(field int, value int32) bool) cube {
	pooled := cube{sizes: c.sizes, isRatio: c.isRatio}
	places := map[string]int{}
	values := make([]int32, len(c.sizes))
	var key []byte
	for _, one := range c.cells {
		key = key[:0]
		for field, value := range one.values {
			if isOther(field, value) {
				value = others
			}
			values[field], key = value, binary.LittleEndian.AppendUint32(key, uint32(value))
		}
		place, isKnown := places[string(key)]
		if !isKnown {
			place, places[string(key)] = len(pooled.cells), len(pooled.cells)
			pooled.cells = append(pooled.cells, cell{values: slices.Clone(values)})
		}
		pooled.cells[place].numerator.add(one.numerator)
		pooled.cells[place].denominator.add(one.denominator)
	}
	return pooled
}

// rareValues marks those that have a tiny share of both parts. Both periods count together, so that the choice favours
// neither a rise nor a fall.
func (c cube) rareValues(field int) []bool {
	size := func(c change) float64 { return math.Abs(c.before.total) + math.Abs(c.after.total) }
	ofNumerator, ofDenominator := make([]float64, c.sizes[field]), make([]float64, c.sizes[field])
	var numerator, denominator float64
	for _, one := range c.cells {
		ofNumerator[one.values[field]] += size(one.numerator)
		ofDenominator[one.values[field]] += size(one.denominator)
		numerator, denominator = numerator+size(one.numerator), denominator+size(one.denominator)
	}
	isRare := make([]bool, c.sizes[field])
	for value := range isRare {
		isRare[value] = ofNumerator[value] <= rareShare*numerator && ofDenominator[value] <= rareShare*denominator
	}
	return isRare
}

// followsTheCalendar tells a field such as a date or a week's number, whose values are all new in each period.
func (c cube) followsTheCalendar(field int) bool {
	const fewValues, straddling = 4, 0.25
	sizes := make([][2]float64, c.sizes[field])
	for _, one := range c.cells {
		amounts := one.numerator
		if c.isRatio {
			amounts = one.denominator
		}
		sizes[one.values[field]][0] += math.Abs(amounts.before.total)
		sizes[one.values[field]][1] += math.Abs(amounts.after.total)
	}
	var lasting, all float64
	for _, size := range sizes {
		all += size[0] + size[1]
		if size[0] > 0 && size[1] > 0 {
			lasting += size[0] + size[1]
		}
	}
	// The first of the sizes is that of the others.
	return lasting == 0 || len(sizes)-1 > fewValues && lasting < straddling*all
}
