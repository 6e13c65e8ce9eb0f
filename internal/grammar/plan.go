package grammar

import (
	"fmt"
	"strings"

	"quern/internal/domain"
)

const (
	stepName = "measured"
	// runnersUp is how many groups "which had the most" fetches, to show a tie and the size of the lead.
	runnersUp = 10
)

// Query is the reading for the compiler.
func (r Reading) Query() domain.Query {
	q := domain.Query{By: r.groups(), During: r.Period.During, From: r.Period.From, Until: r.Period.Until, Compare: r.Before.Compare}
	for _, m := range r.Metrics {
		q.Metrics = append(q.Metrics, m.Name)
	}
	for _, f := range r.Filters {
		q.Where = append(q.Where, f.condition())
	}
	switch {
	case r.Why:
	case r.Rank.Lowest:
		q.Order = []string{q.Metrics[0]}
	case r.Rank.Highest || r.Grain == "" && len(r.By) > 0:
		q.Order = []string{"-" + q.Metrics[0]}
	}
	if r.Rank != (Rank{}) && len(r.By) > 0 { // Rows with no discount code are not the top discount code.
		q.Where = append(q.Where, domain.Condition{Field: r.By[0], Op: "is not null"})
	}
	q.Limit = r.Rank.Count
	if q.Limit == 1 {
		q.Limit = runnersUp
	}
	return q
}

func (f Filter) condition() domain.Condition {
	one, many := "=", "in"
	if f.Negated {
		one, many = "!=", "not in"
	}
	if len(f.Values) == 1 {
		return domain.Condition{Field: f.Dimension, Op: one, Value: f.Values[0]}
	}
	values := make([]any, len(f.Values))
	for i, value := range f.Values {
		values[i] = value
	}
	return domain.Condition{Field: f.Dimension, Op: many, Value: values}
}

// Plan answers a reading that does not ask why. Its words repeat all that was understood, and hold for any rows.
func (r Reading) Plan() domain.Plan {
	q := r.Query()
	plan := domain.Plan{
		Steps:  []domain.PlanStep{{Name: stepName, Kind: domain.KindMetrics, Purpose: r.title(), Query: &q}},
		Answer: choose(isEmpty, r.nothing(), r.findings()),
	}
	if len(q.By) > 0 {
		plan.Chart = r.chart()
	}
	return plan
}

func (r Reading) chart() *domain.ChartHint {
	hint, groups := &domain.ChartHint{Step: stepName, Title: r.title()}, r.groups()
	if len(r.Metrics) == 2 && len(r.By) == 0 && r.Before.Compare == "" {
		hint.Mark, hint.X, hint.Y, hint.Y2 = "line", groups[0], r.Metrics[0].Name, r.Metrics[1].Name
	}
	if len(r.Metrics) > 1 || r.Before.Compare != "" || len(r.By) == 2 {
		return hint
	}
	hint.Mark, hint.X, hint.Y = "bar", groups[0], r.Metrics[0].Name
	if r.Grain != "" && r.Grain.Span().Months < 12 && r.Rank == (Rank{}) {
		hint.Mark = "line"
	}
	if len(groups) == 2 {
		hint.Mark, hint.Color = "line", groups[1]
	}
	return hint
}

func (r Reading) title() string {
	title := r.subject() + " by " + list(spokenAll(r.groups()), "and")
	switch {
	case len(r.groups()) == 0:
		title = r.subject()
	case r.Rank.Count > 1:
		end := map[bool]string{false: "top", true: "bottom"}[r.Rank.Lowest]
		title = fmt.Sprintf("%s %d %s by %s", end, r.Rank.Count, plural(spoken(r.groups()[0])), r.subject())
	}
	return capital(title + r.scope())
}

func (r Reading) subject() string { return list(spokenAll(r.Query().Metrics), "and") }

// scope is the period and the filters, with a space before them.
func (r Reading) scope() string {
	if r.Period == (Period{}) {
		return r.filterWords()
	}
	return " " + r.Period.words() + r.filterWords()
}

// fullScope says so too when there is no period, and there could be one.
func (r Reading) fullScope() string {
	if m := r.Metrics[0]; r.Period == (Period{}) && r.Grain == "" && m.Time+m.Formula != "" && !r.isLatest {
		return " for all dates" + r.filterWords()
	}
	return r.scope()
}

// filterWords gives " (country: France or Spain; channel: all but app)".
func (r Reading) filterWords() string {
	var parts []string
	for _, f := range r.Filters {
		values := list(f.Values, "or")
		if f.Negated {
			values = "all but " + list(f.Values, "and")
		}
		parts = append(parts, spoken(f.Dimension)+": "+values)
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}
