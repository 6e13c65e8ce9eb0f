package causes

import (
	"context"
	"errors"
	"math"
	"slices"

	"quern/fault"
	"quern/frame"
	"quern/internal/period"
)

// How many earlier changes are looked at, how many give a band, and how many give one that overrules the cells' noise.
const (
	earlierChanges = 12
	fewestChanges  = 4
	trustedChanges = 8
)

// band is the range of a metric's usual changes, as shares of the earlier figure.
type band struct{ low, high float64 }

// judgeByHistory sets a change in which no segment stands out beside those of the periods before it. The cells' noise
// cannot show what moves them all together, such as the season or the weather.
func (e *Explanation) judgeByHistory(ctx context.Context, source Source) error {
	now, isKnown := growth(e.whole).(float64)
	if !isKnown {
		return nil
	}
	changes, err := e.earlierChanges(ctx, source)
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Class == fault.Timeout {
		return nil // It reads many more rows than the scan, whose verdict stands.
	}
	if err != nil || len(changes) < fewestChanges {
		return err
	}
	usual := bandOf(changes)
	switch {
	case usual.low <= now && now <= usual.high:
		e.verdict, e.usual = withinUsual, &usual
	case e.verdict == spreadEvenly || len(changes) >= trustedChanges:
		e.verdict, e.usual = spreadEvenly, &usual
	}
	return nil
}

// bandOf goes by medians, so that an earlier incident and its recovery do not widen it. It also holds any change that
// has been seen twice, as that of each Saturday has.
func bandOf(changes []float64) band {
	const deviations, perMedian, rounding = 2.5, 1.4826, 1e-9
	sorted := slices.Sorted(slices.Values(changes))
	middle := median(changes)
	distances := make([]float64, len(changes))
	for i, change := range changes {
		distances[i] = math.Abs(change - middle)
	}
	reach := deviations * perMedian * median(distances)
	return band{min(middle-reach, sorted[1]) - rounding, max(middle+reach, sorted[len(sorted)-2]) + rounding}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// earlierChanges makes the query's comparison for each of the periods before its own that has rows.
func (e *Explanation) earlierChanges(ctx context.Context, source Source) (changes []float64, err error) {
	now, grain := e.Scan.Period, period.Day
	if !e.Scan.SumsOverTime {
		grain = grainOf(now, source.Options.Calendar)
	}
	// The scan's compiler has checked both.
	length, _ := now.Distance(period.PreviousPeriod, "")
	distance, _ := now.Distance(e.query.Compare, "")
	q := e.over(period.Range{From: now.Earlier(length.Times(earlierChanges)).Earlier(distance).From, Until: now.From})
	q.By = []string{string(grain)}
	statement, err := source.Model.CompileParts(q, source.Options)
	if err != nil {
		return nil, nil // No grain fits the period, or its history would begin before the calendar does.
	}
	err = source.Query(ctx, statement, func(table *frame.Frame) error {
		for back := 1; back <= earlierChanges && !table.Truncated(); back++ {
			later := now.Earlier(length.Times(back))
			after, hasAfter := valueIn(table, later)
			if before, hasBefore := valueIn(table, later.Earlier(distance)); hasAfter && hasBefore && before != 0 {
				changes = append(changes, (after-before)/math.Abs(before))
			}
		}
		return nil
	})
	return changes, err
}

// valueIn is the metric over a range, from a table of its parts by date.
func valueIn(table *frame.Frame, r period.Range) (value float64, hasRows bool) {
	var parts [2]float64
	width := len(table.Columns())
	for row := range table.NumRows() {
		if day, ok := table.Time(row, 0); !ok || day.Before(r.From) || !day.Before(r.Until) {
			continue
		}
		hasRows = true
		for column := 1; column < width; column++ {
			number, _ := table.Float(row, column)
			parts[column-1] += number
		}
	}
	value = parts[0]
	if isRatio := width > 2; isRatio {
		value /= parts[1]
	}
	return value, hasRows && !math.IsNaN(value) && !math.IsInf(value, 0)
}
