package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// pause lets the last contender's aftermath, such as forking a spare, end before the next is timed.
const pause = 200 * time.Millisecond

// trial is one measurement.
type trial struct {
	Figure float64 `json:"seconds"` // seconds, unless the row says otherwise
	Check  float64 `json:"check"`   // a sum over the result, on which the contenders must agree
}

type contender struct {
	name  string
	try   func(context.Context) (trial, error)
	every int // a slow contender runs only in every nth round
}

// timed makes a contender's trial from work that returns its check.
func timed(work func(context.Context) (float64, error)) func(context.Context) (trial, error) {
	return func(ctx context.Context) (trial, error) {
		started := time.Now()
		check, err := work(ctx)
		return trial{Figure: time.Since(started).Seconds(), Check: check}, err
	}
}

// race gives each contender a turn in each round, starting with another every time. A round before the first warms them up.
func race(ctx context.Context, rounds int, contenders ...contender) ([]samples, error) {
	results := make([]samples, len(contenders))
	var agreed float64
	for round := range rounds + 1 {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			c := contenders[i]
			if round > 0 && (round-1)%max(c.every, 1) != 0 {
				continue
			}
			time.Sleep(pause)
			t, err := c.try(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			if round == 0 && turn == 0 {
				agreed = t.Check
			}
			if !(math.Abs(t.Check-agreed) <= 1e-6*math.Abs(agreed)) {
				return nil, fmt.Errorf("%s computed %v, and %s %v", c.name, t.Check, contenders[0].name, agreed)
			}
			if round > 0 {
				results[i] = append(results[i], t.Figure)
			}
		}
	}
	return results, nil
}

type samples []float64

// percentile interpolates between the two nearest samples.
func (s samples) percentile(p float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	whole, fraction := math.Modf(p / 100 * float64(len(s)-1))
	low := int(whole)
	return sorted[low] + fraction*(sorted[min(low+1, len(s)-1)]-sorted[low])
}

func (s samples) median() float64 { return s.percentile(50) }
