package sqlstep_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/metrics/metricstest"
	"quern/internal/period"
	"quern/sqlstep"
)

var (
	metricSchemas = flag.Uint64("metric-schemas", 4, "random schemas on each engine")
	metricQueries = flag.Int("metric-queries", 15, "for each random schema")
)

// metricWorlds have the same rows and definitions whatever the syntax is.
func metricWorlds(syntax instantSyntax) (worlds []*metricstest.World) {
	for seed := range *metricSchemas {
		worlds = append(worlds, metricstest.NewWorld(seed, metricstest.Engine{Clock: syntax.clock, Instant: syntax.column, InstantLiteral: syntax.literal}))
	}
	return worlds
}

func metricsData(syntax instantSyntax) (statements []string) {
	for _, world := range metricWorlds(syntax) {
		statements = append(statements, world.Statements...)
	}
	return statements
}

func computesMetrics(t *testing.T, source *sqlstep.Source) {
	for _, world := range metricWorlds(standardInstants) {
		assert.Positive(t, world.Check(t, source, *metricQueries))
	}
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	model := metrics.NewModel(domain.Knowledge{Metrics: []domain.Metric{
		{Name: "n", Table: "events", SQL: "count(*)", Time: "moment"}, {Name: "so_far", Formula: "n", Window: "all"},
	}}, catalog, source.Engine())
	if source.Engine() != "trino" { // It refuses a series of more than 10,000.
		endsALongSeries(t, source, model)
	}
	statement, err := model.Compile(domain.Query{Metrics: []string{"n"}, By: []string{"fiscal_quarter"}, From: "2024-02-01", Until: "2024-12-01"},
		metrics.Options{Calendar: period.Calendar{FiscalStart: time.February}})
	require.NoError(t, err)
	for zone, want := range map[string]string{
		"UTC":           `[["2024-02-01",4],["2024-05-01",2],["2024-08-01",2],["2024-11-01",2]]`,
		"Europe/Berlin": `[["2024-02-01",5],["2024-05-01",2],["2024-08-01",2],["2024-11-01",1]]`,
	} {
		assert.Equal(t, want, rows(t, source, sqlstep.Query{SQL: statement.SQL, TimeZone: zone}), zone)
	}

	statement, err = model.Compile(domain.Query{Metrics: []string{"n"}, From: "2024-07-01", Until: "2025-07-01", Compare: period.PreviousYear},
		metrics.Options{Calendar: period.At(time.Now(), time.UTC, 0)})
	require.NoError(t, err)
	doubts := statement.Doubts(func(text string) *frame.Frame { return query(t, source, sql(text)) })
	require.Len(t, doubts, 1)
	assert.Contains(t, doubts[0].Message, "the data ends on 2024-11-30")
}

func endsALongSeries(t *testing.T, source *sqlstep.Source, model *metrics.Model) {
	for grain, from := range map[string]string{"month": "1100-01-01", "day": "1740-01-01"} {
		statement, err := model.Compile(
			domain.Query{Metrics: []string{"so_far"}, By: []string{grain}, From: from, Until: "2024-12-02", Order: []string{"-" + grain}, Limit: 1},
			metrics.Options{Calendar: period.At(time.Now(), time.UTC, 0)})
		require.NoError(t, err)
		assert.Contains(t, rows(t, source, sql(statement.SQL)), `"2024-12-01"`, grain)
	}
}
