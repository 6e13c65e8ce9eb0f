package causes

import (
	"context"
	"fmt"
	"time"

	"quern/internal/period"
)

// Unfinished says that the period is not whole. It is empty for one that is, and for one with no rows.
func (e *Explanation) Unfinished() string {
	if e.unfinishedAt.IsZero() || e.verdict == emptyPeriod {
		return ""
	}
	return fmt.Sprintf("The period is unfinished: it counts only up to %s, so a part of the change may come from that.", e.unfinishedAt.Format(time.DateOnly))
}

// unfinishedAt is the last day that counts of a period that is not over, or whose rows stop well before its end. It is
// the zero time for a whole period. rows is how many the period has, if that is known.
func (s scan) unfinishedAt(now, before period.Range, today time.Time, rows float64) time.Time {
	last, lastBefore := s.lastDay("last_day"), s.lastDay("last_day_before")
	switch isOver := !now.Until.After(today); {
	case !isOver && last.IsZero():
		return today
	case !isOver && !last.After(today): // Later rows are a plan or a forecast, which today does not bound.
		return last
	case last.IsZero() || lastBefore.IsZero():
		return time.Time{}
	}
	// Rows that come once a month leave about the same gap in both periods, a weekend leaves a short one, and few rows any.
	const weekend, telling = 3, 10
	gap := min(days(last, now.Until)-days(lastBefore, before.Until), days(before.From, lastBefore)-days(now.From, last))
	if missed := rows * float64(gap) / float64(days(now.From, last)+1); gap > weekend && (rows == 0 || missed >= telling) {
		return last
	}
	return time.Time{}
}

// rowsAfter is the number of rows in the later period, or zero if that is not known.
func (c cube) rowsAfter() float64 {
	whole := c.total(everywhere)
	return max(whole.numerator.after.rows, whole.denominator.after.rows)
}

// lastDay is the zero time if it is not known.
func (s scan) lastDay(name string) (last time.Time) {
	column := s.table.Index(name)
	for row := 0; column >= 0 && row < s.table.NumRows(); row++ {
		if day, ok := s.table.Time(row, column); ok && day.After(last) {
			last = day
		}
	}
	return last
}

func (e *Explanation) daysSoFar() int { return max(0, days(e.Scan.Period.From, e.unfinishedAt)+1) }

// measureBeforeSoFar compares like with like: it cuts the earlier period after as many days as the unfinished one has.
func (e *Explanation) measureBeforeSoFar(ctx context.Context, source Source) error {
	cut := period.Range{From: e.Scan.Before.From, Until: e.Scan.Before.From.AddDate(0, 0, e.daysSoFar())}
	if e.daysSoFar() == 0 || !cut.Until.Before(e.Scan.Before.Until) {
		return nil
	}
	measured, err := source.measure(ctx, e.over(cut))
	if err != nil {
		return err
	}
	measured.evaluate(e.isRatio)
	e.beforeSoFar = measured.after
	return nil
}
