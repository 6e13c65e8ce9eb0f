package causes

import (
	"context"
	"math"
	"slices"
)

const maxConditions = 3

// tally adds up some points.
type tally struct {
	weight, shares float64 // shares is weighted
	before, after  float64
	size           float64
	count          int
}

func (t *tally) add(p *point, weight float64) {
	t.weight, t.shares = t.weight+weight, t.shares+weight*p.share
	t.before, t.after, t.size, t.count = t.before+p.before, t.after+p.after, t.size+p.size(), t.count+1
}

func (t tally) without(part tally) tally {
	return tally{t.weight - part.weight, t.shares - part.shares, t.before - part.before, t.after - part.after, t.size - part.size, t.count - part.count}
}

func (t tally) mean() float64 { return min(1, max(0, quotient(t.shares, t.weight))) }

func (k *contrast) sum(points []int32, n noise) (t tally) {
	for _, at := range points {
		t.add(&k.points[at], n.weights[at])
	}
	return t
}

// gain is twice the log-likelihood that is won by giving the two a share each. By chance it is the square of a normal variable.
func gain(inside, rest tally) float64 {
	if inside.count == 0 || rest.count == 0 {
		return 0
	}
	common := (inside.shares + rest.shares) / (inside.weight + rest.weight)
	return 2 * (inside.weight*divergence(inside.mean(), common) + rest.weight*divergence(rest.mean(), common))
}

func divergence(share, from float64) (d float64) {
	if share > 0 && from > 0 {
		d += share * math.Log(share/from)
	}
	if share < 1 && from < 1 {
		d += (1 - share) * math.Log((1-share)/(1-from))
	}
	return max(d, 0)
}

// excess is the amount by which a segment ended above or below where the growth of the rest would have put it.
func excess(inside, rest tally) float64 {
	growth := 1.0
	if mean := rest.mean(); mean < 1 {
		growth = mean / (1 - mean)
	}
	return math.Abs(inside.after - growth*inside.before)
}

// cost is the log of the number of segments as long as this one. The best of that many gains about twice as much by chance.
func (s *search) cost(of segment) (cost float64) {
	for i, c := range of {
		cost += math.Log(float64(len(s.fields)*s.present[c.field]) / float64(i+1))
	}
	return cost
}

// best looks at every segment of the points that adds conditions to a parent, which may have none. It is nil if none will do.
func (s *search) best(ctx context.Context, points []int32, parent segment) (best segment) {
	all := s.sum(points, s.noise)
	bestScore := math.Inf(-1)
	points, _ = s.divide(points, parent)
	s.walk(ctx, append(make(segment, 0, maxConditions), parent...), points, s.fields, func(candidate segment, inside tally) {
		rest := all.without(inside)
		// The chi-square bounds the gain, at no cost in logarithms.
		bound := 2 * square(inside.mean()-rest.mean()) * inside.weight * rest.weight / all.weight / binomial(all.mean())
		if rest.count == 0 || bound+1 < bestScore || excess(inside, rest) < s.leastExcess || s.merelyStayed(candidate, inside, rest) {
			return
		}
		score := gain(inside, rest) - 2*s.cost(candidate)
		if math.Abs(inside.mean()-0.5) > math.Abs(rest.mean()-0.5) {
			score++ // Of two halves that differ, the change lies in the one that moved more.
		}
		if score > bestScore {
			best, bestScore = slices.Clone(candidate), score
		}
	})
	slices.SortFunc(best, func(a, b condition) int { return a.field - b.field })
	return best
}

// merelyStayed reports whether a segment stands out only by not moving, where it is better to name those that did.
func (s *search) merelyStayed(candidate segment, inside, rest tally) bool {
	const fewValues, sizeable, large = 4, 0.05, 0.3
	if 3*math.Abs(inside.mean()-0.5) >= math.Abs(rest.mean()-0.5) {
		return false
	}
	share := inside.size / (inside.size + rest.size)
	return share >= large || share >= sizeable && slices.ContainsFunc(candidate, func(c condition) bool { return s.present[c.field] <= fewValues })
}

// walk visits each segment that adds conditions on the fields to the parent, whose points are given.
func (s *search) walk(ctx context.Context, parent segment, points []int32, fields []int, visit func(segment, tally)) {
	room := &s.rooms[len(parent)]
	for i, field := range fields {
		if len(parent) < 2 && ctx.Err() != nil {
			return
		}
		room.seen = room.seen[:0]
		column := s.columns[field]
		for _, at := range points {
			t := &room.tallies[column[at]]
			if t.count == 0 {
				room.seen = append(room.seen, column[at])
			}
			t.add(&s.points[at], s.noise.weights[at])
		}
		goesOn := len(parent)+1 < maxConditions && i+1 < len(fields)
		if goesOn {
			room.sort(points, column)
		}
		start := 0
		for _, value := range room.seen {
			inside := room.tallies[value]
			room.tallies[value] = tally{}
			// A condition that holds of all its parent's points only makes the description longer.
			if child := append(parent, condition{field, value}); value != others && inside.count < len(points) {
				visit(child, inside)
				if goesOn {
					s.walk(ctx, child, room.sorted[start:start+inside.count], fields[i+1:], visit)
				}
			}
			start += inside.count
		}
	}
}

// room is the working memory for one depth of a walk.
type room struct {
	tallies []tally // by value
	seen    []int32 // the values that have points
	next    []int   // by value
	sorted  []int32
}

// sort groups the points by value, in the order of seen.
func (r *room) sort(points, column []int32) {
	start := 0
	for _, value := range r.seen {
		r.next[value], start = start, start+r.tallies[value].count
	}
	for _, at := range points {
		r.sorted[r.next[column[at]]] = at
		r.next[column[at]]++
	}
}
