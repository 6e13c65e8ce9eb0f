package causes

import (
	"context"
	"math"
	"slices"
)

// search chooses the segments of one contrast.
type search struct {
	*contrast
	noise       noise
	fields      []int     // those with more than one value
	present     []int     // how many values each field has among the points
	columns     [][]int32 // each field's value at each point
	leastExcess float64
	rooms       [maxConditions]room
}

// search gives the causes, and the standard deviation that chance gives to the whole change.
func (k *contrast) search(ctx context.Context) (found []cause, deviation float64) {
	s := newSearch(k)
	chosen := s.grow(ctx, nil, func() noise { return s.noise })
	if len(s.points) <= sampleSize {
		// Causes that fill the few largest cells can pass for their noise, so the laws of chance get to propose some too.
		chosen = s.grow(ctx, chosen, s.priorNoise)
	}
	for range 2 {
		s.learn(chosen)
		refined := s.prune(s.refine(ctx, s.merge(chosen)))
		if slices.EqualFunc(refined, chosen, slices.Equal) {
			break
		}
		chosen = refined
	}
	s.learn(chosen)
	for i, one := range chosen {
		inside, rest := s.divide(s.rest(without(chosen, i)), one)
		found = append(found, cause{one, k.unit * excess(s.sum(inside, s.noise), s.sum(rest, s.noise))})
	}
	var variance float64
	for i, p := range k.points {
		variance += square(p.size()) * min(1, s.noise.variances[i])
	}
	return found, k.unit * math.Sqrt(variance)
}

func newSearch(k *contrast) *search {
	s := &search{contrast: k, noise: k.priorNoise(), present: make([]int, len(k.sizes))}
	widest := 0
	for field, size := range k.sizes {
		column, isSeen := make([]int32, len(k.points)), make([]bool, size)
		for i, p := range k.points {
			column[i] = p.values[field]
			if !isSeen[column[i]] {
				isSeen[column[i]] = true
				s.present[field]++
			}
		}
		if s.present[field] > 1 {
			s.fields = append(s.fields, field)
		}
		s.columns, widest = append(s.columns, column), max(widest, size)
	}
	for i := range s.rooms {
		s.rooms[i] = room{tallies: make([]tally, widest), next: make([]int, widest), sorted: make([]int32, len(k.points))}
	}
	all := s.sum(s.rest(nil), s.noise)
	s.leastExcess = leastOfChange * math.Abs(all.after-all.before)
	return s
}

// rest lists the points that are in none of the segments.
func (s *search) rest(chosen []segment) []int32 {
	points := make([]int32, 0, len(s.points))
	for i := range s.points {
		if !inAny(chosen, s.points[i].values) {
			points = append(points, int32(i))
		}
	}
	return points
}

func inAny(segments []segment, values []int32) bool {
	return slices.ContainsFunc(segments, func(one segment) bool { return one.holds(values) })
}

func (s *search) divide(points []int32, by ...segment) (inside, outside []int32) {
	for _, at := range points {
		if inAny(by, s.points[at].values) {
			inside = append(inside, at)
		} else {
			outside = append(outside, at)
		}
	}
	return inside, outside
}

func without(all []segment, i int) []segment { return slices.Delete(slices.Clone(all), i, i+1) }

func (s *search) learn(chosen []segment) { s.noise = s.learnNoise(s.rest(chosen), s.noise) }

// grow adds the best segment again and again, and keeps all up to the last that is real. It goes on past one that is not,
// as a cause that is still to be found passes for noise, and so can hide the one before it. The best is
// chosen by the noise that is assumed, and judged by the noise that is learnt without it.
func (s *search) grow(ctx context.Context, path []segment, assumed func() noise) []segment {
	const patience = 2
	kept := len(path)
	s.learn(path)
	for len(path) < maxCauses && len(path) < kept+patience {
		points := s.rest(path)
		s.noise = assumed()
		next := s.best(ctx, points, nil)
		if next == nil {
			break
		}
		path = append(path, next)
		s.learn(path)
		// In the noise of a few points, removing the two furthest makes any third look real.
		if s.isReal(next, points, math.Pow(4, float64(len(path)-kept-1))) {
			kept = len(path)
		}
	}
	return path[:kept]
}

// worth is what some segments gain as one group among the points, less the cost of describing them.
func (s *search) worth(points []int32, group ...segment) float64 {
	inside, outside := s.divide(points, group...)
	worth := gain(s.sum(inside, s.noise), s.sum(outside, s.noise))
	for _, one := range group {
		worth -= 2 * s.cost(one)
	}
	return worth
}

// refine chooses each segment again, now that the others and the noise are known. It also tries two in its place, as the
// first choice may have been a wide segment that holds two causes and much else.
func (s *search) refine(ctx context.Context, chosen []segment) []segment {
	chosen = slices.Clone(chosen)
	for i := range len(chosen) {
		points := s.rest(without(chosen, i))
		if better := s.best(ctx, points, nil); better != nil {
			chosen[i] = better
		}
		if len(chosen[i]) == maxConditions || len(chosen) == maxCauses {
			continue
		}
		first := s.best(ctx, points, chosen[i])
		if first == nil {
			continue
		}
		_, left := s.divide(points, first)
		second := s.best(ctx, left, chosen[i])
		if second != nil && s.worth(points, first, second) > s.worth(points, chosen[i]) {
			chosen = append(chosen, second)
			chosen[i] = first
		}
	}
	return chosen
}

// merge puts one shorter segment in place of several that fill it and moved the same way, though not equally far.
func (s *search) merge(chosen []segment) []segment {
	for _, one := range chosen {
		for i := range one {
			parent := slices.Delete(slices.Clone(one), i, i+1)
			isPart := func(other segment) bool { return other.within(parent) }
			apart := slices.DeleteFunc(slices.Clone(chosen), isPart)
			parts := slices.DeleteFunc(slices.Clone(chosen), func(other segment) bool { return !isPart(other) })
			if len(parent) == 0 || len(parts) < 2 {
				continue
			}
			if points := s.rest(apart); s.agree(points, parts) && s.worth(points, parent) > s.worth(points, parts...) {
				return s.merge(append(apart, parent))
			}
		}
	}
	return chosen
}

// agree reports whether the segments all lie on one side of the other points.
func (s *search) agree(points []int32, parts []segment) bool {
	_, outside := s.divide(points, parts...)
	usual, above := s.sum(outside, s.noise).mean(), 0
	for _, one := range parts {
		if inside, _ := s.divide(points, one); s.sum(inside, s.noise).mean() > usual {
			above++
		}
	}
	return above == 0 || above == len(parts)
}

// prune drops the segments that are not real beside the others, the latest first.
func (s *search) prune(chosen []segment) []segment {
	s.learn(chosen)
	for i := len(chosen) - 1; i >= 0; i-- {
		if !s.isReal(chosen[i], s.rest(without(chosen, i)), 1) {
			chosen = without(chosen, i)
			s.learn(chosen)
		}
	}
	return chosen
}
