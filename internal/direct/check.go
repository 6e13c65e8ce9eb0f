package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/grammar"
	"quern/internal/metrics"
)

// check finds the doubts that the words alone do not show.
func (r *reader) check(ctx context.Context, reading grammar.Reading) (caveat string, err error) {
	if caveat, err = r.checkDefinitions(reading); err != nil {
		return "", err
	}
	for _, filter := range reading.Filters {
		if filter.Negated {
			err = cmp.Or(err, r.checkEveryRowHasAValue(ctx, reading, filter))
		}
		if filter.Unnamed {
			err = cmp.Or(err, r.checkNoOtherDimensionHas(ctx, reading, filter))
		}
	}
	if reading.Rank.Lowest && err == nil {
		err = r.checkEveryGroupIsThere(ctx, reading)
	}
	return caveat, err
}

func (r *reader) compile(q domain.Query) (metrics.Statement, error) {
	return r.model.Compile(q, metrics.Options{Calendar: r.vocabulary.Calendar})
}

// checkDefinitions groups by the filtered dimensions too, as the compiler then tells whether a row has several values.
// It reads no data.
func (r *reader) checkDefinitions(reading grammar.Reading) (caveat string, err error) {
	q := reading.Query()
	for _, filter := range reading.Filters {
		if !slices.Contains(q.By, filter.Dimension) {
			q.By = append(slices.Clip(q.By), filter.Dimension)
		}
	}
	statement, err := r.compile(q)
	if err != nil {
		return "", errors.New("its metric cannot be had by those dimensions or periods, or from what you may read")
	}
	for _, dimension := range statement.Definitions.Dimensions {
		if slices.ContainsFunc(statement.Definitions.Metrics, func(m domain.Metric) bool { return narrows(m, dimension) }) {
			return "", fmt.Errorf("its metric counts only some values of %s", dimension.Name)
		}
	}
	if len(statement.Overlapping) == 0 {
		return "", nil
	}
	// An order with some tea in it may pass for a tea order, but its whole value is not the revenue from tea.
	shared := statement.Overlapping[0]
	if reading.Why || !reading.OnlyCounts() || slices.ContainsFunc(reading.Filters, func(f grammar.Filter) bool { return f.Negated }) {
		return "", fmt.Errorf("a row of its metric can have several values of %s", shared)
	}
	return fmt.Sprintf("What has several values of %s counts under each, so the figures do not add up to the whole.", shared), nil
}

var (
	plainColumn = regexp.MustCompile(`(\w+)\W?\s*$`)
	conditional = regexp.MustCompile(`(?i)\b(where|case|if|\w+_?if)\b`)
)

// narrows reports whether a metric has a condition on a dimension's column. If orders are the completed ones,
// "cancelled orders" are not none.
func narrows(m domain.Metric, d domain.Dimension) bool {
	column := plainColumn.FindStringSubmatch(d.SQL)
	if column == nil {
		return false
	}
	conditions := m.Filter
	if conditional.MatchString(m.SQL) {
		conditions += " " + m.SQL
	}
	return regexp.MustCompile(`(?i)\b` + column[1] + `\b`).MatchString(conditions)
}

// checkEveryRowHasAValue guards an exclusion: SQL's "not" drops the rows that have no value as well, and a reader's does not.
func (r *reader) checkEveryRowHasAValue(ctx context.Context, reading grammar.Reading, filter grammar.Filter) error {
	q := reading.Query()
	q.Where = slices.DeleteFunc(q.Where, func(c domain.Condition) bool { return c.Field == filter.Dimension })
	q.Where = append(q.Where, domain.Condition{Field: filter.Dimension, Op: "is null"})
	q.By, q.Order, q.Limit = []string{filter.Dimension}, nil, 1
	if reading.Why || q.Compare != "" {
		q.During, q.From, q.Until, q.Compare = "", "", "", ""
	}
	if table, err := r.probe(ctx, q); err != nil || table.NumRows() > 0 {
		return fmt.Errorf("some rows may have no %s, and it does not say whether they count", filter.Dimension)
	}
	return nil
}

// checkNoOtherDimensionHas asks the dimensions whose values the grammar knows only in part.
func (r *reader) checkNoOtherDimensionHas(ctx context.Context, reading grammar.Reading, filter grammar.Filter) error {
	for _, other := range r.model.DimensionsOf(reading.Metrics[0].Name) {
		list := r.lists[other.Name]
		if other.Name == filter.Dimension || list.isWhole || !list.isText {
			continue
		}
		for _, value := range filter.Values {
			q := domain.Query{Metrics: []string{reading.Metrics[0].Name}, By: []string{other.Name}}
			q.Where = []domain.Condition{{Field: other.Name, Op: "contains", Value: value}}
			if table, err := r.probe(ctx, q); err != nil || table.Truncated() || grammar.NewValues(firstColumn(table)).Has(value) {
				return fmt.Errorf("a value in it may also be one of %s", other.Name)
			}
		}
	}
	return nil
}

// checkEveryGroupIsThere guards a ranking from the bottom: a product that never sold has no row, yet it sold the least.
func (r *reader) checkEveryGroupIsThere(ctx context.Context, reading grammar.Reading) error {
	q := reading.Query()
	q.Limit = 0
	if want := r.groupCount(ctx, reading); want > 0 {
		if table, err := r.probe(ctx, q); err == nil && table.NumRows() == want && !table.IsNull(want-1, 1) {
			return nil
		}
	}
	return errors.New("the lowest may be a group that has no rows, or a period that is not whole")
}

// groupCount is how many groups there are, with rows or without. It is 0 if that is not known.
func (r *reader) groupCount(ctx context.Context, reading grammar.Reading) (count int) {
	if reading.Grain == "" {
		// A kept list may lack a value that was added a minute ago, and that is the likeliest to have no rows.
		if list := r.readList(ctx, r.lists[reading.By[0]].sql); list.isWhole {
			return list.count
		}
		return 0
	}
	calendar, p := r.vocabulary.Calendar, reading.Period
	days, err := calendar.Resolve(p.From, p.Until, p.During)
	if err != nil || !days.IsBounded() || days.Until.After(calendar.Today) || !calendar.Start(reading.Grain, days.From).Equal(days.From) {
		return 0
	}
	day := days.From
	for ; day.Before(days.Until); day = reading.Grain.Span().Add(day) {
		count++
	}
	if !day.Equal(days.Until) {
		return 0
	}
	return count
}

func (r *reader) probe(ctx context.Context, q domain.Query) (*frame.Frame, error) {
	statement, err := r.compile(q)
	if err != nil {
		return nil, err
	}
	return r.look(ctx, statement.SQL, statement.Values)
}
