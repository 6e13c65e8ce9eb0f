package causes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// falseAlarms is the chance allowed, for each length of segment, that noise alone gives a cause.
const falseAlarms = 0.01

// isReal reports whether a segment departs from the other points by more than the best of so many would by chance.
// A strictness above 1 divides the chance that is allowed.
func (s *search) isReal(candidate segment, points []int32, strictness float64) bool {
	inside, outside := s.divide(points, candidate)
	own, rest := s.sum(inside, s.noise), s.sum(outside, s.noise)
	if own.count == 0 || rest.count == 0 {
		return false
	}
	var variance, scatter, squaredWeights float64
	for _, at := range inside {
		weight := s.noise.weights[at]
		variance += square(weight) * s.noise.variances[at]
		scatter += square(s.points[at].share-own.mean()) / binomial(rest.mean()) / s.noise.variances[at]
		squaredWeights += square(weight)
	}
	// The segment's own points may be noisier than the others, and its peers may all differ from each other.
	const trustedPoints = 10
	drift, driftValues := s.drift(outside)
	drifted := 1 + float64(len(candidate))*drift/(1/own.weight+1/rest.weight)
	doubt := max(drifted, (trustedPoints+scatter)/float64(trustedPoints+own.count-1), s.unrestOfPeers(candidate, outside))
	statistic := gain(own, rest) / doubt / max(1, variance/own.weight)

	// Student's law stands both for noise that is known from few points, and for the long tails of a sum of few.
	effectivePoints := square(own.weight) / squaredWeights
	freedom := 1 / (1/s.noise.freedom + s.noise.kurtosis/(4*s.noise.kurtosis+6*effectivePoints) + quotient(square(1-1/drifted), float64(driftValues)))
	chance := mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+statistic))
	if holdsTheChange(own, rest, doubt) {
		strictness /= 10
	}
	return chance*math.Exp(s.cost(candidate))*strictness < falseAlarms
}

// holdsTheChange reports whether the whole clearly moved, and without the segment did not. Chance seldom does that too,
// so such a segment need not stand out as far.
func holdsTheChange(own, rest tally, doubt float64) bool {
	const clear, slight = 3 * 3, 2 * 2 // standard deviations, squared
	weight := own.weight + rest.weight
	whole := (own.shares + rest.shares) / weight
	return 2*weight*divergence(whole, 0.5) > clear*doubt && 2*rest.weight*divergence(rest.mean(), 0.5) < slight*doubt &&
		2*math.Abs(rest.mean()-0.5) < math.Abs(whole-0.5)
}

// unrestOfPeers is how many times more than their noise the other segments of the same fields differ. If every country
// goes its own way, one must go much further to stand out.
func (s *search) unrestOfPeers(candidate segment, rest []int32) float64 {
	const fewestPeers, medianOfChance = 4, 0.455
	peers := map[[maxConditions]int32]*tally{}
	for _, at := range rest {
		var key [maxConditions]int32
		for i, c := range candidate {
			key[i] = s.columns[c.field][at]
		}
		if peers[key] == nil {
			peers[key] = &tally{}
		}
		peers[key].add(&s.points[at], s.noise.weights[at])
	}
	if len(peers) < fewestPeers {
		return 1
	}
	all := s.sum(rest, s.noise)
	var gains []float64
	for _, peer := range peers {
		gains = append(gains, gain(*peer, all.without(*peer)))
	}
	slices.Sort(gains)
	// The median of a few is itself noisy, so only what is clearly above chance counts.
	return gains[(len(gains)-1)/2] / medianOfChance / (1 + 2/math.Sqrt(float64(len(gains))))
}
