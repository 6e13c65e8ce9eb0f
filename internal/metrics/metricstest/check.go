package metricstest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

// Check asks a source that holds the world's tables some random queries, and returns how many of them had rows.
func (w *World) Check(t *testing.T, source *sqlstep.Source, queries int) (withRows int) {
	t.Helper()
	require.NoError(t, w.Knowledge.Validate())
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	model := metrics.NewModel(w.Knowledge, catalog, source.Engine())
	options := metrics.Options{Calendar: period.At(today, time.UTC, w.Knowledge.FiscalYearStart)}
	for range queries {
		q := w.newQuestion()
		asked, err := json.Marshal([]any{q.Query, metrics.Uses(w.Knowledge, q.Query)})
		require.NoError(t, err)
		statement, err := model.Compile(q.Query, options)
		require.NoError(t, err, "%s", asked)
		result, err := source.Query(t.Context(), sqlstep.Query{SQL: statement.SQL, Params: statement.Values, TimeZone: w.Knowledge.TimeZone})
		if !assert.NoError(t, err, "%s\n%s", asked, statement.SQL) {
			continue
		}
		assert.Equal(t, w.evaluate(q), lines(result, len(q.By)), "%s\n%s\n%s", asked, statement.SQL, strings.Join(w.Statements, ";\n"))
		withRows += min(result.NumRows(), 1)
	}
	return withRows
}

func lines(result *frame.Frame, groups int) (all []string) {
	for row := range result.NumRows() {
		cells := make([]string, groups)
		for column := range cells {
			cells[column] = result.Text(row, column)
			if result.IsNull(row, column) {
				cells[column] = null
			}
		}
		line := strings.Join(cells, " ")
		for column := groups; column < len(result.Columns()); column++ {
			var figure *float64
			if value, ok := result.Float(row, column); ok {
				figure = &value
			}
			line += " " + figureText(figure)
		}
		all = append(all, line)
	}
	return all
}
