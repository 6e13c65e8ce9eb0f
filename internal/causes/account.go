package causes

import (
	"math/big"
	"slices"
	"strings"

	"quern/frame"
)

// line is one row of the account: a cause, the rest, or the whole. The arithmetic is exact, so the effects add up.
type line struct {
	numerator, denominator [2]*big.Rat // before and after
	before, after          *big.Rat    // nil for a ratio of nothing
	effect, mix, rate      *big.Rat    // nil where they have no meaning
}

// addUp gives the parts of each owner of a table's rows, and last those of all. places is the most decimals of a total.
func addUp(table *frame.Frame, owners []int, count int) (lines []line, places int) {
	lines = make([]line, count+1)
	for when, suffix := range []string{"_before", ""} {
		numerators, decimals := totals(table, "numerator"+suffix, owners, count)
		denominators, _ := totals(table, "denominator"+suffix, owners, count)
		places = max(places, decimals)
		for i := range lines {
			lines[i].numerator[when], lines[i].denominator[when] = numerators[i], denominators[i]
		}
	}
	return lines, places
}

// without is a line with the parts that another leaves of it.
func (l line) without(other line) (left line) {
	for when := range l.numerator {
		left.numerator[when], left.denominator[when] = minus(l.numerator[when], other.numerator[when]), minus(l.denominator[when], other.denominator[when])
	}
	return left
}

// evaluate works out the metric from a line's parts.
func (l *line) evaluate(isRatio bool) {
	l.before, l.after, l.effect, l.mix, l.rate = l.numerator[0], l.numerator[1], nil, nil, nil
	if isRatio {
		l.before, l.after = over(l.before, l.denominator[0]), over(l.after, l.denominator[1])
	} else {
		l.effect = minus(l.after, l.before)
	}
}

// settle divides the whole change among the rows, once each has its parts.
func (e *Explanation) settle() {
	all := &e.whole
	all.evaluate(e.isRatio)
	splits := e.isRatio && all.before != nil && all.after != nil
	if splits {
		all.effect, all.mix, all.rate = minus(all.after, all.before), new(big.Rat), new(big.Rat)
	}
	for i := range e.rows {
		one := &e.rows[i]
		one.evaluate(e.isRatio)
		if splits {
			one.split(*all)
			all.mix, all.rate = plus(all.mix, one.mix), plus(all.rate, one.rate)
		}
	}
	if all.effect == nil {
		e.verdict = emptyPeriod
		return
	}
	slices.SortStableFunc(e.causes(), func(a, b row) int { return absolute(b.effect).Cmp(absolute(a.effect)) })
}

// split divides a ratio's change. With weights w, rates r and the whole ratio R, the mix is Δw × (mean r − mean R) and the
// rate is mean w × Δr. A segment that is new or gone has one rate only, so its effect is all mix.
func (l *line) split(whole line) {
	moved := func(part [2]*big.Rat) *big.Rat {
		return minus(over(part[1], whole.denominator[1]), over(part[0], whole.denominator[0]))
	}
	weight, usual := moved(l.denominator), mean(whole.before, whole.after)
	l.effect = minus(moved(l.numerator), new(big.Rat).Mul(weight, usual))
	l.mix = new(big.Rat).Mul(weight, minus(mean(l.before, l.after), usual))
	l.rate = minus(l.effect, l.mix)
}

// totals adds up a column for each owner, and then for all. A column that is not there gives zeros.
func totals(table *frame.Frame, name string, owners []int, count int) (totals []*big.Rat, places int) {
	// Digits are added as whole numbers, apart for each number of decimals, as adding fractions is slow.
	type key struct{ owner, places int }
	wholes, floats := map[key]*big.Int{}, make([]float64, count)
	column := table.Index(name)
	isFloat := column >= 0 && table.Columns()[column].Type == frame.Float
	var digits big.Int
	for row, owner := range owners {
		if column < 0 || table.IsNull(row, column) {
			continue
		}
		if isFloat {
			number, _ := table.Float(row, column)
			floats[owner] += number
			continue
		}
		units, decimals, _ := strings.Cut(table.Text(row, column), ".")
		at := key{owner, len(decimals)}
		if wholes[at] == nil {
			wholes[at], places = new(big.Int), max(places, at.places)
		}
		digits.SetString(units+decimals, 10)
		wholes[at].Add(wholes[at], &digits)
	}
	for _, number := range append(floats, 0) {
		totals = append(totals, new(big.Rat))
		totals[len(totals)-1].SetFloat64(number)
	}
	for at, sum := range wholes {
		scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(at.places)), nil)
		totals[at.owner] = plus(totals[at.owner], new(big.Rat).SetFrac(sum, scale))
	}
	for _, total := range totals[:count] {
		totals[count] = plus(totals[count], total)
	}
	return totals, places
}

func plus(a, b *big.Rat) *big.Rat  { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func absolute(a *big.Rat) *big.Rat { return new(big.Rat).Abs(a) }

// over is nil if either is, or if there is nothing to divide by.
func over(a, b *big.Rat) *big.Rat {
	if a == nil || b == nil || b.Sign() == 0 {
		return nil
	}
	return new(big.Rat).Quo(a, b)
}

// mean is that of those that are not nil, and zero if both are.
func mean(all ...*big.Rat) *big.Rat {
	sum, count := new(big.Rat), int64(0)
	for _, one := range all {
		if one != nil {
			sum, count = plus(sum, one), count+1
		}
	}
	return over(sum, big.NewRat(max(count, 1), 1))
}
