package unusual_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/unusual"
)

var (
	week = []float64{1, 1.05, 1.1, 1.05, 1.2, 0.6, 0.4}
	year = []float64{0.8, 0.8, 0.9, 1, 1, 0.9, 0.9, 1, 1, 1.1, 1.3, 1.8}
)

// world makes the value of period t, which lies `noise` standard deviations from its mean.
type world struct {
	name            string
	periods, season int
	value           func(t int, noise float64) float64
}

var worlds = []world{
	{"flat days", 150, 7, func(_ int, noise float64) float64 { return 500 + 20*noise }},
	{"growing days with weekends", 150, 7, func(t int, noise float64) float64 {
		return 1000 * math.Pow(1.01, float64(t)) * week[t%7] * (1 + 0.05*noise)
	}},
	{"falling days that cross zero", 150, 7, func(t int, noise float64) float64 { return 400 - 6*float64(t) + 100*week[t%7] + 10*noise }},
	{"days whose level jumped a month ago", 150, 7, func(t int, noise float64) float64 {
		return float64(1000+600*min(t/120, 1)) * week[t%7] * (1 + 0.05*noise)
	}},
	{"days with earlier outages", 150, 7, func(t int, noise float64) float64 {
		if t%31 == 0 {
			return 0
		}
		return 1000*week[t%7] + 30*noise
	}},
	{"counts", 150, 7, func(t int, noise float64) float64 { return math.Round(200*week[t%7] + math.Sqrt(200*week[t%7])*noise) }},
	{"a month of days", 30, 7, func(t int, noise float64) float64 { return 1000 * week[t%7] * (1 + 0.05*noise) }},
	{"a year of rising weeks", 52, 52, func(t int, noise float64) float64 { return 1000 + 25*float64(t) + 30*noise }},
	{"four years of months with a peak", 48, 12, func(t int, noise float64) float64 {
		return 1000 * math.Pow(1.02, float64(t)) * year[t%12] * (1 + 0.03*noise)
	}},
}

func (w world) judge(t *testing.T, random *rand.Rand, lastNoise float64) int {
	values := make([]float64, w.periods+random.IntN(min(w.season, 12)-1))
	for i := range values {
		values[i] = w.value(i, random.NormFloat64())
	}
	if len(values)%31 == 1 {
		values = values[:len(values)-1] // The last value is never one of the outages.
	}
	values[len(values)-1] = w.value(len(values)-1, lastNoise)
	verdict, err := unusual.Judge(unusual.Series{Values: values, Season: w.season})
	require.NoError(t, err)
	return verdict.Direction
}

var trialsFlag = flag.Int("trials", 100, "series of each kind to judge")

// An incident here is eight standard deviations: a fall of 40% where days vary by 5%.
func TestFalseAlarmsAreRareAndIncidentsAreFound(t *testing.T) {
	trials, allAlarms, allHits := *trialsFlag, 0, 0
	for seed, w := range worlds {
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		alarms, hits := 0, 0
		for trial := range trials {
			if w.judge(t, random, random.NormFloat64()) != 0 {
				alarms++
			}
			if direction := trial%2*2 - 1; w.judge(t, random, 8*float64(direction)+random.NormFloat64()) == direction {
				hits++
			}
		}
		t.Logf("%-40s false alarms %4.1f%%, hits %5.1f%%", w.name, 100*float64(alarms)/float64(trials), 100*float64(hits)/float64(trials))
		assert.LessOrEqual(t, alarms, trials*3/100, w.name)
		assert.GreaterOrEqual(t, hits, trials*60/100, w.name)
		allAlarms, allHits = allAlarms+alarms, allHits+hits
	}
	assert.LessOrEqual(t, allAlarms, trials*len(worlds)/100)
	assert.GreaterOrEqual(t, allHits, trials*len(worlds)*94/100)
}

func TestEdgesOfASeries(t *testing.T) {
	direction := func(history []float64, last float64) int {
		verdict, err := unusual.Judge(unusual.Series{Values: append(slices.Clone(history), last), Season: 7})
		require.NoError(t, err)
		return verdict.Direction
	}
	steady, weeks := slices.Repeat([]float64{0.25}, 40), slices.Repeat([]float64{100, 101, 99, 100, 102, 20, 10}, 8)
	assert.Equal(t, 0, direction(steady, 0.25))
	assert.Equal(t, 1, direction(steady, 0.26))
	assert.Equal(t, 0, direction(make([]float64, 40), 1), "a first event of a rare kind")
	assert.Equal(t, 1, direction(make([]float64, 40), 9))
	assert.Equal(t, -1, direction(weeks, 0), "a day with nothing")
	assert.Equal(t, -1, direction(weeks, 20), "a Saturday's value on a Monday")
	assert.Equal(t, 0, direction(weeks[:54], 20), "and on a Saturday")
	dwindling := make([]float64, 30)
	for i := range dwindling {
		dwindling[i] = float64(290 - 10*i)
	}
	assert.Equal(t, 0, direction(dwindling, 0), "a fall that ends at nothing is not unusually high")
	weeks[49], weeks[52] = math.NaN(), math.NaN()
	assert.Equal(t, 0, direction(weeks, 100), "gaps")

	for _, values := range [][]float64{nil, steady[:unusual.MinValues-1], append(steady, math.NaN()), append(slices.Repeat([]float64{math.NaN()}, 40), 1)} {
		_, err := unusual.Judge(unusual.Series{Values: values, Season: 7})
		assert.ErrorIs(t, err, unusual.ErrTooLittle)
	}
}
