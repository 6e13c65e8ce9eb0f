package demo

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/sqlstep"
)

func TestTheMetricsRunAndAgreeWithPlainSQL(t *testing.T) {
	shop := openShop(t)
	catalog, err := shop.Catalog(t.Context(), "")
	require.NoError(t, err)
	model := metrics.NewModel(Knowledge(), catalog, shop.Engine())
	var names []string
	for _, metric := range model.Metrics() {
		names = append(names, metric.Name)
		assert.Len(t, model.DimensionsOf(metric.Name), len(Knowledge().Dimensions), metric.Name)
	}
	statement, err := model.Compile(domain.Query{Metrics: names, During: "2024"}, metrics.Options{})
	require.NoError(t, err)
	got, err := shop.Query(t.Context(), sqlstep.Query{SQL: statement.SQL})
	require.NoError(t, err)
	want, err := shop.Query(t.Context(), sqlstep.Query{SQL: `SELECT sum(total) AS revenue, avg(total) AS average_order_value,
		count(r.order_id)::numeric / count(*) AS refund_rate FROM orders o LEFT JOIN refunds r ON r.order_id = o.id
		WHERE status = 'completed' AND extract(year FROM ordered_at) = 2024`})
	require.NoError(t, err)
	for i, column := range want.Columns() {
		assert.Equal(t, want.Text(0, i), got.Text(0, got.Index(column.Name)), column.Name)
	}
}

func TestAnOlderDemoGainsTheMetricsAndKeepsItsEdits(t *testing.T) {
	shipped := Knowledge()
	untouched := WithMetrics(domain.Knowledge{Description: "Mine", Metrics: shippedAdvice})
	assert.Equal(t, domain.Knowledge{Description: "Mine", Metrics: shipped.Metrics, Dimensions: shipped.Dimensions}, untouched)
	assert.Equal(t, shipped, WithMetrics(shipped))

	advice := slices.Clone(shippedAdvice)
	advice[0].Description = "After refunds."
	edited := WithMetrics(domain.Knowledge{Metrics: advice})
	require.NoError(t, edited.Validate())
	assert.Equal(t, advice[:2], edited.Metrics[:2])
	assert.Equal(t, []string{`metric "revenue"`, `metric "gross_margin"`},
		metrics.Unknown(edited, domain.Query{Metrics: []string{"revenue", "gross_margin", "refund_rate"}, By: []string{"country"}}))
}
