package causes

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// mostFields bounds the work, which grows with the cube of their number.
	mostFields = 8
	// leastMatched is the share of a ratio's weight that must lie in cells with rows in both periods, as only those have
	// rates to compare.
	leastMatched = 0.75
)

// narrowed pools the least promising fields, if there are too many, or if together they cut a ratio's rows too fine.
func (c cube) narrowed(ctx context.Context) cube {
	matched := c.matched()
	if len(c.sizes) <= mostFields && matched >= leastMatched {
		return c
	}
	fields, promise := make([]int, len(c.sizes)), make([]float64, len(c.sizes))
	for field := range fields {
		fields[field], promise[field] = field, c.keeping([]int{field}).promise(ctx)
	}
	slices.SortStableFunc(fields, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	kept := fields[:1]
	narrow := c.keeping(kept)
	// A segment that is new or gone is unmatched however few the fields are.
	least := leastMatched * narrow.matched()
	for _, field := range fields[1:] {
		if len(kept) == mostFields || ctx.Err() != nil {
			break
		}
		more := append(slices.Clone(kept), field)
		if wider := c.keeping(more); wider.matched() >= least {
			kept, narrow = more, wider
		}
	}
	return narrow
}

func (c cube) keeping(fields []int) cube {
	return c.pooled(func(field int, _ int32) bool { return !slices.Contains(fields, field) })
}

// matched is 1 for a sum, whose cells need no rows in both periods.
func (c cube) matched() float64 {
	if !c.isRatio {
		return 1
	}
	var both, all float64
	for _, one := range c.cells {
		before, after := one.denominator.before.total, one.denominator.after.total
		all += math.Abs(before) + math.Abs(after)
		if before*after > 0 {
			both += math.Abs(before) + math.Abs(after)
		}
	}
	return quotient(both, all)
}

// promise is the worth of the best segment, by the laws of chance alone.
func (c cube) promise(ctx context.Context) float64 {
	contrasts := []*contrast{c.ofTotals(numerators)}
	if c.isRatio {
		contrasts = []*contrast{c.ofRates(), c.ofTotals(denominators)}
	}
	most := math.Inf(-1)
	for _, k := range contrasts {
		s := newSearch(k)
		points := s.rest(nil)
		if best := s.best(ctx, points, nil); best != nil {
			most = max(most, s.worth(points, best))
		}
	}
	return most
}
