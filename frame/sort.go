package frame

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// firstRows lists the first n rows in sorted order. It keeps at most 2n candidates, so an early page of a long table
// costs one pass and no full sort.
func (v *vector) firstRows(n int, descending bool) Order {
	if n == 0 {
		return Order{}
	}
	byValue := v.comparer()
	compare := func(a, b int32) int {
		switch aNull, bNull := v.isNull(int(a)), v.isNull(int(b)); {
		case aNull && bNull:
			return int(a - b)
		case aNull:
			return 1
		case bNull:
			return -1
		case descending:
			return cmp.Or(byValue(int(b), int(a)), int(a-b))
		default:
			return cmp.Or(byValue(int(a), int(b)), int(a-b))
		}
	}
	best, cutoff := make(Order, 0, min(2*n, v.length)), int32(-1)
	for row := range int32(v.length) {
		if cutoff >= 0 && compare(row, cutoff) > 0 {
			continue
		}
		if best = append(best, row); len(best) == 2*n {
			slices.SortFunc(best, compare)
			best, cutoff = best[:n], best[n-1]
		}
	}
	slices.SortFunc(best, compare)
	return best[:n]
}

func (v *vector) comparer() func(a, b int) int {
	switch {
	case v.kind == Float:
		return func(a, b int) int { return compareFloats(v.floats[a], v.floats[b]) }
	case v.offsets == nil:
		return func(a, b int) int { return cmp.Compare(v.ints[a], v.ints[b]) }
	case v.kind == Decimal:
		return func(a, b int) int { return compareDecimals(viewString(v.bytesAt(a)), viewString(v.bytesAt(b))) }
	case v.kind == Interval:
		seconds := make([]float64, v.length)
		for row := range seconds {
			seconds[row], _ = intervalSeconds(viewString(v.bytesAt(row)))
		}
		return func(a, b int) int { return cmp.Compare(seconds[a], seconds[b]) }
	case v.kind == Text:
		return func(a, b int) int { return compareFolded(v.bytesAt(a), v.bytesAt(b)) }
	default:
		return func(a, b int) int { return bytes.Compare(v.bytesAt(a), v.bytesAt(b)) }
	}
}

// compareFloats puts NaN above every number, as PostgreSQL does.
func compareFloats(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

var specialRanks = map[string]int{"-Infinity": -1, "Infinity": 1, "NaN": 2}

func compareDecimals(a, b string) int {
	x, xFinite := splitDecimal(a)
	y, yFinite := splitDecimal(b)
	switch {
	case !xFinite || !yFinite:
		return specialRanks[a] - specialRanks[b]
	case x.negative && y.negative:
		x, y = y, x
	case x.negative:
		return -1
	case y.negative:
		return 1
	}
	fraction := func(d plainDecimal) []byte { return bytes.TrimRight(viewBytes(d.fraction), "0") }
	return cmp.Or(len(x.whole)-len(y.whole), cmp.Compare(x.whole, y.whole), bytes.Compare(fraction(x), fraction(y)))
}

// compareFolded ignores case, so that apple comes before Banana.
func compareFolded(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		if a[0] == b[0] && a[0] < utf8.RuneSelf {
			a, b = a[1:], b[1:]
			continue
		}
		x, xSize := utf8.DecodeRune(a)
		y, ySize := utf8.DecodeRune(b)
		if x != y {
			if order := cmp.Compare(unicode.ToLower(x), unicode.ToLower(y)); order != 0 {
				return order
			}
		}
		a, b = a[xSize:], b[ySize:]
	}
	return len(a) - len(b)
}
