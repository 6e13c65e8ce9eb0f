package demo

import (
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/metrics"
)

// FirstPlans are the ready plans that every demo has been given.
var FirstPlans = []string{
	"revenue-by-category", "revenue-trend", "channel-mix", "order-values", "checkout-test", "segment-t-test", "delivery-and-rating",
	"refunds-by-channel", "retention", "revenue-forecast",
}

// shippedAdvice is what a demo's knowledge held in place of compiled metrics.
var shippedAdvice = []domain.Metric{
	{
		Name: "revenue", Description: "Completed orders only, before refunds. By product, sum quantity * unit_price instead.",
		SQL: "SELECT sum(total) FROM orders WHERE status = 'completed'",
	},
	{Name: "average order value", Description: "Completed orders only.", SQL: "SELECT avg(total) FROM orders WHERE status = 'completed'"},
	{
		Name: "refund rate", Description: "The share of completed orders that have a refund.",
		SQL: "SELECT count(r.order_id)::numeric / count(*) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id WHERE o.status = 'completed'",
	},
}

// WithMetrics adds the demo's compiled metrics and dimensions to its stored knowledge, in place of advice that nobody has
// edited. An admin's own definition stays, and keeps out the demo's of that name and the formulas that use it. It also
// adds the verified pairs that let the example questions go without a model.
func WithMetrics(stored domain.Knowledge) domain.Knowledge {
	shipped := Knowledge()
	own := slices.DeleteFunc(slices.Clone(stored.Metrics), func(metric domain.Metric) bool { return slices.Contains(shippedAdvice, metric) })
	isTaken := func(metric domain.Metric) bool {
		return slices.ContainsFunc(own, func(other domain.Metric) bool { return sameName(other.Name, metric.Name) })
	}
	var added []domain.Metric
	for _, metric := range shipped.Metrics {
		if !slices.ContainsFunc(metrics.Uses(shipped, domain.Query{Metrics: []string{metric.Name}}).Metrics, isTaken) {
			added = append(added, metric)
		}
	}
	stored.Metrics = append(slices.DeleteFunc(slices.Clone(stored.Metrics), func(advice domain.Metric) bool {
		return slices.ContainsFunc(added, func(metric domain.Metric) bool { return sameName(metric.Name, advice.Name) })
	}), added...)
	for _, dimension := range shipped.Dimensions {
		if !slices.ContainsFunc(stored.Dimensions, func(other domain.Dimension) bool { return sameName(other.Name, dimension.Name) }) {
			stored.Dimensions = append(slices.Clip(stored.Dimensions), dimension)
		}
	}
	for _, pair := range shipped.Verified {
		asksTheSame := func(other domain.VerifiedPair) bool { return strings.EqualFold(other.Question, pair.Question) }
		if slices.Contains(stored.Suggestions, pair.Question) && !slices.ContainsFunc(stored.Verified, asksTheSame) {
			stored.Verified = append(slices.Clip(stored.Verified), pair)
		}
	}
	return stored
}

func sameName(a, b string) bool { return strings.EqualFold(domain.Identifier(a), domain.Identifier(b)) }
