package sqlstep_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/metrics/metricstest"
	"quern/internal/period"
	"quern/sqlstep"
)

var metricQueries = flag.Int("metric-queries", 20, "for each random schema")

func metricWorlds() []*metricstest.World {
	return []*metricstest.World{metricstest.NewWorld(1, false), metricstest.NewWorld(2, false), metricstest.NewWorld(3, false)}
}

func metricsData() (statements []string) {
	for _, world := range metricWorlds() {
		statements = append(statements, world.Statements...)
	}
	return statements
}

func computesMetrics(t *testing.T, source *sqlstep.Source) {
	for _, world := range metricWorlds() {
		assert.Positive(t, world.Check(t, source, *metricQueries))
	}
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	model := metrics.NewModel(domain.Knowledge{Metrics: []domain.Metric{{Name: "n", Table: "events", SQL: "count(*)", Time: "moment"}}}, catalog, source.Engine())
	statement, err := model.Compile(domain.Query{Metrics: []string{"n"}, By: []string{"fiscal_quarter"}, From: "2024-02-01", Until: "2024-12-01"},
		metrics.Options{Calendar: period.Calendar{FiscalStart: time.February}})
	require.NoError(t, err)
	for zone, want := range map[string]string{
		"UTC":           `[["2024-02-01",4],["2024-05-01",2],["2024-08-01",2],["2024-11-01",2]]`,
		"Europe/Berlin": `[["2024-02-01",5],["2024-05-01",2],["2024-08-01",2],["2024-11-01",1]]`,
	} {
		assert.Equal(t, want, rows(t, source, sqlstep.Query{SQL: statement.SQL, TimeZone: zone}), zone)
	}
}
