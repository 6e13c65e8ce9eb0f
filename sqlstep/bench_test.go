package sqlstep_test

import (
	database "database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

func timed(total *time.Duration, work func()) {
	began := time.Now()
	work()
	*total += time.Since(began)
}

// BenchmarkMillionRows compares a query into a frame with having the driver read the same rows and drop them.
func BenchmarkMillionRows(b *testing.B) {
	url := pgtest.Database(b, `CREATE UNLOGGED TABLE wide AS SELECT n::int8 AS id, n % 1000 AS shop, (n % 9999 / 100.0)::numeric(10,2) AS price,
		n / 7.0::float8 AS weight, 'item ' || n % 5000 AS label, n % 2 = 0 AS paid, DATE '2020-01-01' + n % 1500 AS day,
		TIMESTAMPTZ '2020-01-01' + n * INTERVAL '1 minute' AS at FROM generate_series(1, 1000000) n`)
	source := open(b, url)
	bare, err := database.Open("postgres", url)
	require.NoError(b, err)
	b.Cleanup(func() { _ = bare.Close() })
	var ours, floor time.Duration
	for b.Loop() {
		timed(&ours, func() { require.Equal(b, 1_000_000, query(b, source, sql("TABLE wide")).NumRows()) })
		timed(&floor, func() {
			_, err := bare.Exec("TABLE wide")
			require.NoError(b, err)
		})
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/query")
	b.ReportMetric(float64(ours)/float64(floor), "x-undecoded")
}

// BenchmarkCatalog compares what each question costs, a cached catalog and its values, with reading them afresh.
func BenchmarkCatalog(b *testing.B) {
	url := pgtest.Database(b, "")
	for batch := range 10 {
		pgtest.Exec(b, url, fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..200 LOOP EXECUTE format(
			'CREATE TABLE t%d_%%s AS SELECT 1 AS id, %%L::varchar(40) AS label, 1 a, 2 b, 3 c, 4 d, 5 e, 6 f, 7 g, 8 h', i, md5(i::text)); END LOOP; END $$`, batch))
	}
	source := open(b, url)
	ask := func() {
		require.Len(b, catalog(b, source, "").Tables, 2000)
		matched(b, source, "", "Which labels sold best in Germany last quarter?")
	}
	var fresh, cached time.Duration
	for b.Loop() {
		source.Refresh()
		timed(&fresh, ask)
		timed(&cached, ask)
	}
	b.ReportMetric(fresh.Seconds()*1000/float64(b.N), "ms/fresh")
	b.ReportMetric(float64(cached)/float64(fresh), "cached/fresh")
}

func BenchmarkSmallQuery(b *testing.B) {
	source := open(b, pgtest.Database(b, shop))
	for b.Loop() {
		query(b, source, sqlstep.Query{SQL: "SELECT customer_id, sum(total) FROM orders GROUP BY 1"})
	}
}

// BenchmarkReview compares the checks of a small query that gives them no cause with running it.
func BenchmarkReview(b *testing.B) {
	source := open(b, pgtest.Database(b, shop))
	for name, text := range map[string]string{
		"plain": "SELECT id, total FROM orders WHERE total > 5",
		"keyed": "SELECT c.country, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1",
	} {
		b.Run(name, func(b *testing.B) {
			result := query(b, source, sql(text))
			require.Empty(b, source.Review(b.Context(), sql(text), result)) // which reads the keys
			var checking, running time.Duration
			for b.Loop() {
				timed(&running, func() { query(b, source, sql(text)) })
				timed(&checking, func() { source.Review(b.Context(), sql(text), result) })
			}
			b.ReportMetric(float64(checking)/float64(running), "review/query")
		})
	}
}
