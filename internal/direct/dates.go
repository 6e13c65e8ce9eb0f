package direct

import (
	"context"
	"errors"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/grammar"
	"quern/internal/metrics"
)

// read gives a question's meaning, with any period settled that depends on where the data ends.
func (r *reader) read(ctx context.Context, question string) (grammar.Reading, error) {
	reading, err := r.vocabulary.Read(question)
	switch {
	case err != nil:
		return reading, err
	case reading.Period.Month != 0:
		return r.inLatestYear(ctx, reading)
	case grammar.CountsFromEndOfData(r.Knowledge, reading.Period):
		return r.fromEndOfData(ctx, question, reading)
	}
	return reading, nil
}

// inLatestYear takes a month with no year for the latest one that has begun and has data. Of a private source it takes
// the latest that has begun.
func (r *reader) inLatestYear(ctx context.Context, reading grammar.Reading) (_ grammar.Reading, err error) {
	latest := r.vocabulary.Calendar.Today
	if !r.Private {
		if latest, err = r.lastDay(ctx, reading); err != nil {
			return reading, err
		}
	}
	if latest.Month() < reading.Period.Month {
		return reading.InYear(latest.Year() - 1), nil
	}
	return reading.InYear(latest.Year()), nil
}

// fromEndOfData reads the question again, on the day after the data's last.
func (r *reader) fromEndOfData(ctx context.Context, question string, reading grammar.Reading) (grammar.Reading, error) {
	if r.Private {
		return reading, errors.New("its period depends on where the data ends, which a private source does not tell")
	}
	last, err := r.lastDay(ctx, reading)
	if err != nil {
		return reading, err
	}
	then := r.vocabulary
	then.Calendar.Today = last.AddDate(0, 0, 1)
	if !then.Calendar.Today.Before(r.vocabulary.Calendar.Today) {
		return reading, nil
	}
	if reading, err = then.Read(question); err != nil {
		return reading, err
	}
	return reading.FixedOn(then.Calendar)
}

// lastDay is the latest day, up to today, on which the reading's first metric has rows. It asks a plain part of a formula,
// since a running total goes on after its rows have ended.
func (r *reader) lastDay(ctx context.Context, reading grammar.Reading) (time.Time, error) {
	metric := reading.Metrics[0]
	parts := metrics.Uses(r.Knowledge, domain.Query{Metrics: []string{metric.Name}}).Metrics
	if i := slices.IndexFunc(parts, func(part domain.Metric) bool { return part.Formula+part.Window+part.Offset == "" }); i >= 0 {
		metric = parts[i]
	}
	q := domain.Query{Metrics: []string{metric.Name}, By: []string{"day"}, Until: "tomorrow", Order: []string{"-day"}, Limit: 1}
	if table, err := r.probe(ctx, q); err == nil && table.NumRows() > 0 {
		if day, isDate := table.Time(0, 0); isDate {
			return day, nil
		}
	}
	return time.Time{}, errors.New("its period depends on where the data ends, which could not be found")
}
