package causes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

// world makes up incidents. Every one has three to five fields with very uneven values, and a trend in all cells.
type world struct {
	name string
	// rows is the range of a period's rows, and wobble how far a cell's level strays between periods, as a log.
	rows   [2]float64
	wobble float64
	// longTails draws the wobble from Student's law with 4 degrees of freedom.
	longTails bool
	// drift is a wobble that all cells with one value of a field share.
	drift float64
	// summed stores one row for each cell and period, so that rows and squares say nothing.
	summed bool
	// ragged is how far a cause's strength differs between its cells, as a log.
	ragged float64
}

type incident struct {
	cube
	planted []segment
}

func (w world) incident(seed uint64, causes int, isRatio bool) incident {
	r := rand.New(rand.NewPCG(seed, 1))
	between := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	var shares, levels, drifts [][]float64
	in := incident{cube: cube{isRatio: isRatio, cells: []cell{{}}}}
	for field := range 3 + r.IntN(3) {
		size, skew, sum := 2+r.IntN(9-field), between(0.5, 1.5), 0.0
		share, level, drift := make([]float64, size+1), make([]float64, size+1), make([]float64, size+1)
		var cells []cell
		for value := 1; value <= size; value++ {
			share[value], level[value], drift[value] = math.Pow(float64(value), -skew), math.Exp(0.3*r.NormFloat64()), math.Exp(w.drift*r.NormFloat64())
			sum += share[value]
			for _, one := range in.cells {
				cells = append(cells, cell{values: append(slices.Clone(one.values), int32(value))})
			}
		}
		for value := range share {
			share[value] /= sum
		}
		in.cells, in.sizes = cells, append(in.sizes, size+1)
		shares, levels, drifts = append(shares, share), append(levels, level), append(drifts, drift)
	}
	in.plant(r, causes, shares)
	var strengths []float64
	for range causes {
		strengths = append(strengths, math.Pow(between(1.7, 4), float64(1-2*r.IntN(2))))
	}
	rows, trend, baseRate := between(w.rows[0], w.rows[1]), between(0.9, 1.1), between(0.03, 0.15)
	wobble := func() float64 {
		if w.longTails {
			return math.Exp(w.wobble * distuv.StudentsT{Sigma: math.Sqrt(0.5), Nu: 4, Src: r}.Rand())
		}
		return math.Exp(w.wobble * r.NormFloat64())
	}
	for i := range in.cells {
		one := &in.cells[i]
		expected, level, growth := rows*math.Exp(0.7*r.NormFloat64()-0.25), 1.0, trend
		for field, value := range one.values {
			expected, level, growth = expected*shares[field][value], level*levels[field][value], growth*drifts[field][value]
		}
		for j, planted := range in.planted {
			if planted.holds(one.values) {
				growth *= math.Pow(strengths[j], math.Exp(w.ragged*r.NormFloat64()))
			}
		}
		if isRatio {
			one.numerator.before, one.denominator.before = w.trials(r, expected*wobble(), baseRate*level*wobble())
			one.numerator.after, one.denominator.after = w.trials(r, expected*wobble(), baseRate*level*wobble()*growth)
		} else {
			one.numerator = change{w.sales(r, expected*wobble(), level), w.sales(r, expected*wobble()*growth, level)}
		}
	}
	return in
}

// plant chooses segments that hold 2% to 40% of the rows, of which none lies within another.
func (in *incident) plant(r *rand.Rand, count int, shares [][]float64) {
	for length := 1 + r.IntN(3); len(in.planted) < count; {
		var s segment
		share := 1.0
		for _, field := range slices.Sorted(slices.Values(r.Perm(len(in.sizes))[:length])) {
			value := 1 + r.IntN(in.sizes[field]-1)
			s, share = append(s, condition{field, int32(value)}), share*shares[field][value]
		}
		fits := share >= 0.02 && share <= 0.4 && !slices.ContainsFunc(in.planted, func(other segment) bool { return s.within(other) || other.within(s) })
		if fits {
			in.planted = append(in.planted, s)
		}
		if fits || r.IntN(100) == 0 {
			length = 1 + r.IntN(3)
		}
	}
}

func (w world) stored(p part) part {
	if w.summed && p.rows > 0 {
		return part{p.total, 1, square(p.total)}
	}
	return p
}

// sales have log-normal amounts. Those past the first few are drawn as one sum.
func (w world) sales(r *rand.Rand, expected, price float64) part {
	p := part{rows: distuv.Poisson{Lambda: expected, Src: r}.Rand()}
	drawn := min(p.rows, 20)
	for range int(drawn) {
		amount := price * math.Exp(0.8*r.NormFloat64()-0.32)
		p.total, p.squares = p.total+amount, p.squares+square(amount)
	}
	more, spread := p.rows-drawn, math.Exp(0.64)
	p.total += price * max(0, more+math.Sqrt(more*(spread-1))*r.NormFloat64())
	p.squares += square(price) * more * spread
	return w.stored(p)
}

func (w world) trials(r *rand.Rand, expected, rate float64) (successes, trials part) {
	rate = min(rate, 0.95)
	hits := distuv.Poisson{Lambda: expected * rate, Src: r}.Rand()
	all := hits + distuv.Poisson{Lambda: expected * (1 - rate), Src: r}.Rand()
	return w.stored(part{hits, all, hits}), w.stored(part{all, all, all})
}

// score is the exact-match F1 of 200 incidents, and the share of 100 changes with no cause that get one.
func (w world) score(t *testing.T, firstSeed uint64) (f1, alarms float64) {
	var right, named, planted float64
	for i := range 300 {
		in := w.incident(firstSeed+uint64(i), i%3, i%2 == 0)
		found := in.find(t.Context()).causes
		if len(in.planted) == 0 {
			alarms += float64(min(1, len(found))) / 100
			continue
		}
		named, planted = named+float64(len(found)), planted+float64(len(in.planted))
		for _, one := range found {
			if slices.ContainsFunc(in.planted, func(other segment) bool { return slices.Equal(one, other) }) {
				right++
			}
		}
	}
	return 2 * right / (named + planted), alarms
}

func TestPlantedCausesAreFoundAndNoiseIsNot(t *testing.T) {
	for _, w := range []world{
		{name: "events", rows: [2]float64{50_000, 1_000_000}, wobble: 0.1},
		{name: "summed", rows: [2]float64{50_000, 1_000_000}, wobble: 0.1, summed: true},
	} {
		t.Run(w.name, func(t *testing.T) {
			f1, alarms := w.score(t, 0)
			t.Logf("F1 %.3f, false alarms %.0f%%", f1, 100*alarms)
			require.GreaterOrEqual(t, f1, 0.9)
			require.LessOrEqual(t, alarms, 0.05)
		})
	}
}
