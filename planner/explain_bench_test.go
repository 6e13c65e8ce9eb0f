package planner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/causes"
	"quern/internal/domain"
	"quern/internal/local/pgtest"
	"quern/planner"
	"quern/sqlstep"
	_ "quern/sqlstep/duckdb"
)

// millionSales has uneven fields a to f with so many values each. In the later month, a = v1 and c = v0 halves.
func millionSales(sizes []int) string {
	var fields []string
	for i, size := range sizes {
		fields = append(fields, fmt.Sprintf("'v' || floor(%d * random() ^ 1.5) AS %c", size, 'a'+i))
	}
	return `SELECT setseed(0.5); CREATE TABLE sale AS
		SELECT day, a, b, c, d, e, f, (100 * random() * CASE WHEN day >= '2024-08-01' AND a = 'v1' AND c = 'v0' THEN 0.5 ELSE 1 END)::int AS amount
		FROM (SELECT DATE '2024-07-01' + n % 62 AS day, ` + strings.Join(fields, ", ") + ` FROM generate_series(1, 1000000) n) made; ANALYZE`
}

// BenchmarkExplain times a whole report on six fields of a million rows, turn by turn with one query that groups by them.
func BenchmarkExplain(b *testing.B) {
	knowledge := planner.Knowledge{Metrics: []domain.Metric{
		{Name: "sum", Table: "sale", SQL: "sum(amount)", Time: "day"}, {Name: "average", Table: "sale", SQL: "avg(amount)", Time: "day"},
	}}
	for _, field := range strings.Split("abcdef", "") {
		knowledge.Dimensions = append(knowledge.Dimensions, domain.Dimension{Name: field, Table: "sale", SQL: field})
	}
	for _, sizes := range [][]int{{8, 6, 5, 4, 3, 2}, {12, 10, 8, 6, 4, 3}, {40, 20, 10, 8, 5, 3}} {
		b.Run(strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "x"), func(b *testing.B) {
			postgres := openSource(b, "postgres", pgtest.Database(b, millionSales(sizes)))
			for _, source := range []planner.Source{postgres, asParquet(b, postgres)} {
				source.Knowledge = knowledge
				for _, metric := range knowledge.Metrics {
					b.Run(source.Name+"/"+metric.Name, func(b *testing.B) { explainBesideQuery(b, source, metric) })
				}
			}
		})
	}
}

func asParquet(b *testing.B, from planner.Source) planner.Source {
	table, err := from.DB.Query(b.Context(), sqlstep.Query{SQL: "SELECT * FROM sale"})
	require.NoError(b, err)
	folder := b.TempDir()
	file, err := os.Create(filepath.Join(folder, "sale.parquet"))
	require.NoError(b, err)
	require.NoError(b, table.Write(file, frame.WriteOptions{Format: frame.Parquet}))
	require.NoError(b, file.Close())
	return openSource(b, "duckdb", "duckdb://"+folder)
}

func explainBesideQuery(b *testing.B, source planner.Source, metric domain.Metric) {
	run := func(plan planner.Plan) (planner.Outcome, time.Duration) {
		began := time.Now()
		out := planner.Run(b.Context(), planner.Request{Plan: &plan, Sources: []planner.Source{source}})
		require.Nil(b, out.Error)
		return out, time.Since(began)
	}
	grouped := plan("", sql("g", "SELECT a, b, c, d, e, f, day >= '2024-08-01' AS later, "+metric.SQL+" FROM sale GROUP BY 1, 2, 3, 4, 5, 6, 7"))
	run(grouped)
	var query, report time.Duration
	for b.Loop() {
		_, took := run(grouped)
		query += took
		out, took := run(causes.Report(metric, domain.Query{During: "2024-08"}))
		report += took
		require.Contains(b, out.Answer, "(a: v1, c: v0)")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(report.Seconds()/float64(b.N), "s/report")
	b.ReportMetric(float64(report)/float64(query), "x-query")
}
