package causes

import "math"

// noise is how far the points' shares stray by chance. It is learnt from the points themselves, because real figures
// vary far more than the laws of chance say, and some far less.
type noise struct {
	variances []float64 // of each point, in the terms of point.shapes
	weights   []float64
	freedom   float64 // how many points it rests on
	kurtosis  float64 // above zero if single points stray further than a normal law has them
}

const (
	leastNoise = 1e-8
	// priorPoints is how many points' worth of trust the first shape gets.
	priorPoints = 4
	// sampleSize is enough points to choose a model by.
	sampleSize = 2000
)

// noiseModel gives a point the noise scale × (shape + common). The common term is the same in per cent for large cells and small.
type noiseModel struct {
	shape         int
	common, scale float64
}

func (m noiseModel) of(p *point) float64 { return m.scale * (p.shapes[m.shape] + m.common) }

func (m noiseModel) smooth(p *point) float64 {
	if m.shape == 0 {
		return m.scale * (p.smooth + m.common)
	}
	return m.of(p)
}

// residual is a point's squared distance from the others, in the terms of point.shapes.
type residual struct {
	*point
	squared float64
}

// priorNoise is what is assumed before any point is looked at.
func (k *contrast) priorNoise() noise {
	return k.noiseBy(func(p *point) (float64, float64) { return p.shapes[0], p.smooth })
}

func (k *contrast) noiseBy(of func(*point) (variance, smooth float64)) noise {
	n := noise{variances: make([]float64, len(k.points)), weights: make([]float64, len(k.points)), freedom: priorPoints}
	for i := range k.points {
		variance, smooth := of(&k.points[i])
		n.variances[i], n.weights[i] = max(variance, leastNoise), 1/max(smooth, leastNoise)
	}
	return n
}

// learnNoise looks at the points of the rest, around their mean by the weights known so far.
func (k *contrast) learnNoise(rest []int32, known noise) noise {
	if len(rest) < 2 {
		return k.priorNoise()
	}
	all := k.sum(rest, known)
	mean, freedom := all.mean(), float64(len(rest)-1)
	residuals := make([]residual, len(rest))
	for i, at := range rest {
		// A heavy point draws the mean towards itself, and so seems nearer to it than it is.
		leverage := min(known.weights[at]/all.weight, 0.99)
		residuals[i] = residual{&k.points[at], square(k.points[at].share-mean) / binomial(mean) / (1 - leverage)}
	}
	model, dispersion := chooseModel(residuals), fit(residuals, noiseModel{}).scale
	// Rows that come by chance are no steadier in one cell than that law makes them in all.
	floor := priorPoints / (priorPoints + freedom)
	if k.isSampled {
		floor = max(floor, min(1, dispersion))
	}
	n := k.noiseBy(func(p *point) (float64, float64) {
		return max(model.of(p), floor*p.shapes[0]), max(model.smooth(p), floor*p.smooth)
	})
	n.freedom = freedom
	if dispersion < 2 {
		n.freedom += priorPoints
	}
	var second, fourth float64
	for i, r := range residuals {
		z := r.squared / n.variances[rest[i]]
		second, fourth = second+z, fourth+z*z
	}
	// Half its standard error is taken off, as a normal law's own would otherwise count half the time.
	n.kurtosis = max(0, quotient(fourth*float64(len(rest)), square(second))-3-math.Sqrt(6/float64(len(rest))))
	return n
}

// binomial is the variance of one toss that comes up with this chance.
func binomial(share float64) float64 { return max(share*(1-share), leastNoise) }

// fit sets a model's scale.
func fit(residuals []residual, m noiseModel) noiseModel {
	m.scale = 1
	var sum float64
	for _, r := range residuals {
		sum += r.squared / m.of(r.point)
	}
	m.scale = sum / float64(len(residuals))
	return m
}

// chooseModel takes the likeliest, leaning to more common noise: too little of it would make a cause of any large cell.
func chooseModel(residuals []residual) noiseModel {
	const leaning = 0.4 // of log-likelihood, for each step
	sample := residuals
	if stride := len(residuals) / sampleSize; stride > 1 {
		sample = nil
		for i := 0; i < len(residuals); i += stride {
			sample = append(sample, residuals[i])
		}
	}
	var best noiseModel
	bestScore := math.Inf(-1)
	for shape := range 2 {
		least, most := math.Inf(1), 0.0
		for _, r := range sample {
			least, most = min(least, r.shapes[shape]), max(most, r.shapes[shape])
		}
		// The steps run from where the common term is slight for the largest cell to where it rules the smallest.
		for step, common := 0, max(least/4, most*1e-9); common <= 4*most; step, common = step+1, common*3 {
			m := fit(sample, noiseModel{shape: shape, common: common})
			if score := leaning*float64(min(step, 3)) + m.likelihood(sample); score > bestScore {
				best, bestScore = m, score
			}
		}
	}
	return fit(residuals, best)
}

// likelihood is the log-likelihood of a fitted model, but for a constant. It multiplies, as logarithms are slow.
func (m noiseModel) likelihood(residuals []residual) (sum float64) {
	const safe = 1e100
	product := 1.0
	for _, r := range residuals {
		product *= max(m.of(r.point), leastNoise)
		if product < 1/safe || product > safe {
			sum, product = sum-math.Log(product)/2, 1
		}
	}
	return sum - math.Log(product)/2
}
