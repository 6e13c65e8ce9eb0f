// Package unusual says whether the last value of a series is out of line with its trend and season.
//
// It forecasts each recent value from those before it, and takes the spread of those errors as what is usual. Medians
// throughout keep an earlier incident from hiding the next.
package unusual

import (
	"errors"
	"math"
	"slices"
)

// Series has one value for each period, with NaN where there is none.
type Series struct {
	Values []float64
	// Season is the number of periods after which a pattern may repeat, such as 7 for days.
	Season int
}

// Band is what a value was expected to be, and the range that counts as usual.
type Band struct{ Expected, Low, High float64 }

// Verdict is about the last value.
type Verdict struct {
	// Bands has one for each value, NaN where too little came before it. The last decides.
	Bands []Band
	// Direction is 1 above the usual range, -1 below it and 0 within.
	Direction int
}

// MinValues is the shortest series that can be judged.
const MinValues = 16

// ErrTooLittle means that the last value is missing, or that too few came before it.
var ErrTooLittle = errors.New("there are too few values to say what is usual")

const (
	// A forecast looks back over this many seasons, and takes the level from this many periods.
	seasons, levelPeriods = 8, 7
	// The spread comes from this many earlier errors.
	minErrors, maxErrors = 8, 90
	// width is the half-width of the usual range, in standard deviations.
	width = 3
)

// Judge tries the series with and without its season, and with swings that are fixed or grow with its level.
// Whichever forecast the past best decides.
func Judge(series Series) (Verdict, error) {
	last := len(series.Values) - 1
	if last+1 < MinValues || math.IsNaN(series.Values[last]) {
		return Verdict{}, ErrTooLittle
	}
	var best *model
	for _, season := range []int{series.Season, 1} {
		for _, scale := range []scale{linear, logarithmic} {
			candidate := fit(series.Values, season, scale)
			if candidate != nil && (best == nil || candidate.beats(best)) {
				best = candidate
			}
		}
	}
	if best == nil {
		return Verdict{}, ErrTooLittle
	}
	verdict := Verdict{Bands: best.bands()}
	if value, band := series.Values[last], verdict.Bands[last]; value > band.High {
		verdict.Direction = 1
	} else if value < band.Low {
		verdict.Direction = -1
	}
	return verdict, nil
}

type scale struct{ to, from func(float64) float64 }

var (
	linear      = scale{func(x float64) float64 { return x }, func(x float64) float64 { return x }}
	logarithmic = scale{math.Log, math.Exp}
)

// model is one way to forecast a series. scaled and forecasts are on its scale.
type model struct {
	scale                     scale
	values, scaled, forecasts []float64
	// tested lists the latest periods before the last that have a value and a forecast.
	tested []int
}

// fit gives nil if the series is too short for the season, or has values that the scale lacks.
func fit(values []float64, season int, scale scale) *model {
	m, last := &model{scale: scale, values: values}, len(values)-1
	for t, value := range values {
		scaled := scale.to(value)
		if t < last && !math.IsNaN(value) && (math.IsNaN(scaled) || math.IsInf(scaled, 0)) {
			return nil
		}
		m.forecasts = append(m.forecasts, forecast(m.scaled, season))
		m.scaled = append(m.scaled, scaled)
		if t < last && !math.IsNaN(scaled-m.forecasts[t]) {
			m.tested = append(m.tested, t)
		}
	}
	if len(m.tested) < minErrors || math.IsNaN(m.forecasts[last]) {
		return nil
	}
	m.tested = m.tested[max(0, len(m.tested)-maxErrors):]
	return m
}

// forecast takes the value of each earlier season, and adds how far the latest periods lie above theirs of that season.
// That difference holds the trend, and any change of level.
func forecast(past []float64, season int) float64 {
	next := len(past)
	estimates := make([]float64, 0, seasons)
	for lag := season; lag <= seasons*season && lag < next; lag += season {
		growth := make([]float64, 0, levelPeriods)
		for t := max(next-levelPeriods, lag); t < next; t++ {
			growth = append(growth, past[t]-past[t-lag])
		}
		if len(growth) >= 3 {
			estimates = append(estimates, past[next-lag]+median(growth))
		}
	}
	return median(estimates)
}

// beats compares two models on the periods that both forecast. A model with a season is tried first, and keeps its place
// unless it is clearly worse: a peak that comes once a season costs the other too little to show.
func (m *model) beats(other *model) bool {
	var own, others float64
	for _, t := range other.tested {
		if _, shared := slices.BinarySearch(m.tested, t); shared {
			own, others = own+m.miss(t), others+other.miss(t)
		}
	}
	return own < 0.9*others
}

func (m *model) miss(t int) float64 { return math.Abs(m.values[t] - m.scale.from(m.forecasts[t])) }

func (m *model) bands() []Band {
	// Few errors say little of their spread, so the range widens as Student's t does.
	freedom := 0.6 * float64(len(m.tested))
	reach := m.spread() * width * (1 + (width*width+1)/(4*freedom) + 4.8/(freedom*freedom))
	// A count that has never moved is not unusual for moving by one, nor any value for the rounding of a float.
	slack := 0.0
	if !slices.ContainsFunc(m.tested, func(t int) bool { return m.values[t] != math.Round(m.values[t]) }) {
		slack = 1
	}
	neverNegative := !slices.ContainsFunc(m.values[:len(m.values)-1], func(value float64) bool { return value < 0 })
	bands := make([]Band, len(m.forecasts))
	for t, forecast := range m.forecasts {
		expected := m.scale.from(forecast)
		least := slack + 1e-9*math.Abs(expected)
		bands[t] = Band{expected, min(m.scale.from(forecast-reach), expected-least), max(m.scale.from(forecast+reach), expected+least)}
		if neverNegative {
			bands[t] = Band{max(expected, 0), max(bands[t].Low, 0), max(bands[t].High, least)}
		}
	}
	return bands
}

// spread is the root mean square of the errors, with earlier incidents cut down to the edge of the usual range.
func (m *model) spread() float64 {
	errs := make([]float64, len(m.tested))
	for i, t := range m.tested {
		errs[i] = math.Abs(m.scaled[t] - m.forecasts[t])
	}
	const medianToDeviation = 1.4826
	edge := width * medianToDeviation * median(slices.Clone(errs))
	if edge == 0 { // Most values are forecast exactly, as those of a rare event are, so the others are all there is to go by.
		edge = math.Inf(1)
	}
	squares := 0.0
	for _, err := range errs {
		squares += min(err, edge) * min(err, edge)
	}
	return math.Sqrt(squares / float64(len(errs)))
}

// median leaves NaN out, and is NaN if nothing else is there. It reorders the values.
func median(values []float64) float64 {
	known := slices.DeleteFunc(values, math.IsNaN)
	if len(known) == 0 {
		return math.NaN()
	}
	slices.Sort(known)
	return (known[(len(known)-1)/2] + known[len(known)/2]) / 2
}
