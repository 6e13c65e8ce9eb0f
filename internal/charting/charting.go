// Package charting draws a plan's chart hint. The planner and the service both do, and must agree.
package charting

import (
	"quern/chartspec"
	"quern/frame"
	"quern/internal/domain"
)

// Draw charts a table for readers in a locale.
func Draw(table *frame.Frame, h domain.ChartHint, locale string) (chartspec.Chart, error) {
	return chartspec.BuildWith(table, chartspec.Hint{
		Mark: h.Mark, X: h.X, Y: h.Y, Color: h.Color, Title: h.Title, Stack: h.Stack, Low: h.Low, High: h.High,
		Fit: h.Fit, Target: h.Target, Y2: h.Y2, Facet: h.Facet, Format: h.Format, Sort: h.Sort,
	}, chartspec.Options{Locale: locale})
}

// WithMetricFormat gives a hint that has no format the one of the metric that it draws from a step's table.
func WithMetricFormat(hint domain.ChartHint, step *domain.Step) domain.ChartHint {
	if hint.Format == "" && hint.Stack == "" && hint.Y2 == "" {
		hint.Format = domain.FormatOf(step, hint.Y)
	}
	return hint
}
