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

// ledger makes incidents of another kind: one stored row for each cell and period, sizes that have nothing to do with the
// fields, and the same noise in per cent for large cells and small.
func ledger(seed uint64, causes int, isRatio bool) incident {
	const noise = 0.15
	r := rand.New(rand.NewPCG(seed, 2))
	in := incident{cube: cube{isRatio: isRatio, sizes: []int{7, 6, 5, 4, 3}}}
	var shares [][]float64
	for _, size := range in.sizes {
		shares = append(shares, slices.Repeat([]float64{1 / float64(size-1)}, size))
	}
	in.plant(r, causes, shares)
	strengths := []float64{0.3 + 0.4*r.Float64(), 0.3 + 0.4*r.Float64()}
	sizes := distuv.Weibull{K: 0.5 + 0.5*r.Float64(), Lambda: 1000, Src: r}
	around := func(amount float64) part {
		total := math.Round(amount * max(0, 1+noise*r.NormFloat64()))
		return part{total, 1, square(total)}
	}
	for number := range 6 * 5 * 4 * 3 * 2 {
		var one cell
		for _, size := range in.sizes {
			one.values, number = append(one.values, int32(1+number%(size-1))), number/(size-1)
		}
		size, rate, growth := sizes.Rand(), 0.05+0.1*r.Float64(), 1.0
		for j, planted := range in.planted {
			if planted.holds(one.values) {
				growth *= strengths[j]
			}
		}
		one.numerator = change{around(size), around(size * growth)}
		if isRatio {
			one.denominator = change{around(size), around(size)}
			one.numerator = change{around(rate * one.denominator.before.total), around(rate * growth * one.denominator.after.total)}
		}
		in.cells = append(in.cells, one)
	}
	return in
}

type generator func(seed uint64, causes int, isRatio bool) incident

// score is the exact-match F1 of 200 incidents, and the share of 100 changes with no cause that get one.
func score(t *testing.T, generate generator) (f1, alarms float64) {
	var right, named, planted float64
	for i := range 300 {
		in := generate(uint64(i), i%3, i%2 == 0)
		found := in.find(t.Context()).causes
		if len(in.planted) == 0 {
			alarms += float64(min(1, len(found)))
			continue
		}
		named, planted = named+float64(len(found)), planted+float64(len(in.planted))
		for _, one := range found {
			if slices.ContainsFunc(in.planted, func(other segment) bool { return slices.Equal(one, other) }) {
				right++
			}
		}
	}
	return 2 * right / (named + planted), alarms / 100
}

func TestPlantedCausesAreFoundAndNoiseIsNot(t *testing.T) {
	rows := [2]float64{50_000, 1_000_000}
	for name, generate := range map[string]generator{
		"events": world{rows: rows, wobble: 0.1}.incident,
		"unruly": world{rows: rows, wobble: 0.1, longTails: true, drift: 0.02, ragged: 0.3, summed: true}.incident,
		"ledger": ledger,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f1, alarms := score(t, generate)
			t.Logf("F1 %.3f, false alarms %.0f%%", f1, 100*alarms)
			require.GreaterOrEqual(t, f1, 0.9)
			require.LessOrEqual(t, alarms, 0.05)
		})
	}
}

// Twelve fields leave nearly every cell with one row, so that none has a rate in both periods.
func TestACauseIsFoundAmongManyFieldsOfFewRows(t *testing.T) {
	planted := segment{{9, 1}, {11, 2}}
	for _, isRatio := range []bool{false, true} {
		r := rand.New(rand.NewPCG(1, 3))
		c := cube{sizes: slices.Repeat([]int{5}, 12), isRatio: isRatio}
		for i := range 8000 {
			var one cell
			for range c.sizes {
				one.values = append(one.values, 1+r.Int32N(4))
			}
			amount := 10 + r.Float64()
			one.numerator.before, one.denominator.before = part{amount, 1, square(amount)}, part{1, 1, 1}
			if i%2 == 0 {
				if planted.holds(one.values) {
					amount *= 3
				}
				one.numerator, one.denominator = change{after: part{amount, 1, square(amount)}}, change{after: part{1, 1, 1}}
			}
			c.cells = append(c.cells, one)
		}
		require.Equal(t, []segment{planted}, c.find(t.Context()).causes)
	}
}
