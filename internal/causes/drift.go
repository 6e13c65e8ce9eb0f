package causes

import (
	"math"
	"slices"
)

// slightDrift is one of about 4% in a period.
const slightDrift = 0.04 * 0.04 / 4

// departure is how far one value of a field lies from the others, squared, and the variance that the noise of its cells
// gives that. Both are in the terms of point.shapes.
type departure struct{ squared, variance float64 }

// drift is the variance by which whole values stray, beyond the noise of their cells: every country and every channel has
// a fortune of its own. values is the number that it was learnt from.
func (s *search) drift(rest []int32) (variance float64, values int) {
	// By Student's law with long tails, one value that is far out is not taken for the drift of all.
	const tails = 5
	departures := s.departures(rest)
	likelihood := func(drift float64) (sum float64) {
		for _, d := range departures {
			sum -= math.Log(d.variance+drift)/2 + (tails+1)/2*math.Log1p(d.squared/(d.variance+drift)/tails)
		}
		return sum
	}
	least, most := math.Inf(1), 0.0
	for _, d := range departures {
		least, most = min(least, d.variance), max(most, d.squared)
	}
	// A slight drift is assumed unless the values speak against it, and a greater one only if they speak for it.
	const telling = 1 // of log-likelihood
	none := likelihood(0)
	best := none
	for drift := least / 2; drift <= 2*most; drift *= 1.5 {
		score := likelihood(drift)
		if drift <= slightDrift && score > best-telling || score > max(best, none+telling) {
			variance = drift
		}
		best = max(best, score)
	}
	return variance, len(departures)
}

// departures leaves out each field's heaviest value, whose own only mirrors those of the others.
func (s *search) departures(rest []int32) (departures []departure) {
	all := s.sum(rest, s.noise)
	for _, field := range s.fields {
		tallies, heaviest := make([]tally, s.sizes[field]), 0
		for _, at := range rest {
			value := s.columns[field][at]
			tallies[value].add(&s.points[at], s.noise.weights[at])
			if tallies[value].weight > tallies[heaviest].weight {
				heaviest = int(value)
			}
		}
		for _, own := range slices.Delete(tallies, heaviest, heaviest+1) {
			if own.count > 0 {
				others := all.without(own)
				departures = append(departures, departure{square(own.mean()-others.mean()) / binomial(all.mean()), 1/own.weight + 1/others.weight})
			}
		}
	}
	return departures
}
