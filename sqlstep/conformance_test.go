package sqlstep_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep"
)

// conformanceData is SQL that every server takes, given its way to write an instant.
func conformanceData(instant instantSyntax) []string {
	numbers := make([]string, 1000)
	for i := range numbers {
		numbers[i] = fmt.Sprintf("(%d)", i)
	}
	return append(metricsData(instant),
		"CREATE TABLE numbers (n bigint)",
		"INSERT INTO numbers VALUES "+strings.Join(numbers, ", "),
		"CREATE TABLE orders (id bigint, client varchar(40), total decimal(30, 2), weight double precision, placed date)",
		`INSERT INTO orders VALUES (1, 'Zephyr Bakeries', 10.25, 0.5, DATE '2024-01-31'), (2, 'Größe''s 数量', 1234567890123456789012.75, NULL, DATE '2024-02-01'),
			(9007199254740993, NULL, NULL, 1e100, NULL)`,
		"CREATE TABLE items (order_id bigint)",
		"INSERT INTO items VALUES (1), (1), (2)",
		"CREATE TABLE visits (seen date)",
		"INSERT INTO visits VALUES (DATE '2024-01-30'), (DATE '2024-01-31'), (DATE '2024-02-01')",
		instant.table(),
		instant.rows(),
	)
}

const endless = "SELECT sum((a.n * b.n + c.n * d.n) % 7) AS endless FROM numbers a, numbers b, numbers c, numbers d"

// subject is an engine with conformanceData loaded, reached by an account that may do anything.
type subject struct {
	url string
	// busy reports whether the endless query is running on the server. It is nil if that cannot be seen.
	busy func() bool
	// month is the first day of the month of the column seen.
	month string
	// monthOfInstant is the same of the column moment, and fromUnix turns Unix time into an instant.
	monthOfInstant, fromUnix string
	// refused holds the engine's own ways to cause a side effect.
	refused []string
	// values maps the engine's own expressions to their JSON.
	values map[string]string
	// widening is more columns of numbers, each after a comma, whose types only the row with n = 990 settles.
	widening string
}

func conform(t *testing.T, s subject) {
	source := open(t, s.url)
	t.Run("values", func(t *testing.T) { s.keepsValues(t, source) })
	t.Run("spool", func(t *testing.T) { s.spools(t, source) })
	t.Run("parameters", func(t *testing.T) { s.bindsParameters(t, source) })
	t.Run("time zones", func(t *testing.T) { s.followsZones(t, source) })
	t.Run("guard", func(t *testing.T) { s.writesNothing(t, source) })
	t.Run("errors", func(t *testing.T) { s.explainsErrors(t, source) })
	t.Run("load", func(t *testing.T) { s.servesMany(t, source) })
	t.Run("catalog", func(t *testing.T) { s.describesItself(t, source) })
	t.Run("review", func(t *testing.T) { s.reviews(t, source) })
	t.Run("metrics", func(t *testing.T) { computesMetrics(t, source) })
	t.Run("limits", func(t *testing.T) { s.keepsLimits(t, source) })
	t.Run("cancel", func(t *testing.T) { s.cancels(t, source) })
}

func (s subject) keepsValues(t *testing.T, source *sqlstep.Source) {
	const all = "SELECT id, client, total, weight, placed FROM orders ORDER BY id DESC; -- all"
	assert.JSONEq(t, `[["9007199254740993", null, null, 1e100, null], [2, "Größe's 数量", "1234567890123456789012.75", null, "2024-02-01"],
		[1, "Zephyr Bakeries", 10.25, 0.5, "2024-01-31"]]`, rows(t, source, sql(all)))
	assert.Equal(t, []frame.Column{{Name: "id", Type: frame.Integer}, {Name: "id_2", Type: frame.Text}, {Name: "total", Type: frame.Decimal}},
		query(t, source, sql("SELECT id, client AS id, total FROM orders WHERE id < 0")).Columns())
	assert.Equal(t, `[["2024-10-27T02:30:00.25"]]`, rows(t, source, sql("SELECT TIMESTAMP '2024-10-27 02:30:00.25'")))
	for expression, want := range s.values {
		assert.JSONEq(t, "[["+want+"]]", rows(t, source, sql("SELECT "+expression)), expression)
	}
}

func (subject) bindsParameters(t *testing.T, source *sqlstep.Source) {
	const hostile = `x'); DELETE FROM items; -- \' ? :id`
	assert.JSONEq(t, fmt.Sprintf(`[[%q, ":id?"]]`, hostile), rows(t, source, sqlstep.Query{
		SQL: "SELECT :text, ':id?' FROM orders WHERE id = :id AND id < :id + :half AND placed = CAST(:day AS date) AND :yes " +
			"AND placed = :next - INTERVAL '1' DAY",
		Params: map[string]any{"text": hostile, "id": 1, "half": 0.5, "day": "2024-01-31", "next": sqlstep.Date("2024-02-01"), "yes": true},
	}))
}

func (s subject) writesNothing(t *testing.T, source *sqlstep.Source) {
	for _, text := range append([]string{
		"DELETE FROM items", "DROP TABLE items", "INSERT INTO items VALUES (3)", "CREATE TABLE copied AS SELECT 1 AS n",
		"SELECT 1; DELETE FROM items", "/* SELECT */ UPDATE items SET order_id = 0", "WITH t AS (SELECT 1 AS n) DELETE FROM items",
		"EXPLAIN ANALYZE DELETE FROM items", "SELECT 1) AS t; DELETE FROM items; SELECT (1", "",
	}, s.refused...) {
		_ = failure(t, source, sql(text), fault.SQLRejected, fault.SQLError)
	}
	assert.Equal(t, `[[3,2,"DROP TABLE; it"]]`,
		rows(t, source, sql("WITH deleted AS (SELECT * FROM items) SELECT count(*), max(order_id), 'DROP TABLE; it' AS updated FROM deleted")))
}

func (subject) explainsErrors(t *testing.T, source *sqlstep.Source) {
	assert.ErrorContains(t, failure(t, source, sql("SELECT missing_column FROM orders"), fault.SQLError), "missing_column")
	_ = failure(t, source, sql("SELECT FROM WHERE"), fault.SQLError)
	if _, err := source.Query(t.Context(), sql("SELECT CAST(client AS integer) FROM orders WHERE id = 1")); source.Engine() != "mysql" {
		require.ErrorContains(t, err, "Zephyr")
		assert.NotContains(t, sqlstep.PrivateMessage(err), "Zephyr")
	}
}

func (s subject) keepsLimits(t *testing.T, source *sqlstep.Source) {
	const billion = "SELECT a.n AS endless FROM numbers a, numbers b, numbers c"
	cut := query(t, source, sqlstep.Query{SQL: billion, MaxRows: 1500})
	assert.Equal(t, []any{1500, true}, []any{cut.NumRows(), cut.Truncated()})
	assert.False(t, query(t, source, sqlstep.Query{SQL: "SELECT n FROM numbers", MaxRows: 1000}).Truncated())
	_ = failure(t, source, sqlstep.Query{SQL: billion, MaxBytes: 10_000}, fault.MemoryLimit)
	_ = failure(t, source, sqlstep.Query{SQL: endless, Timeout: 300 * time.Millisecond}, fault.Timeout)
	s.awaitIdle(t)
}

func (s subject) awaitIdle(t *testing.T) {
	if s.busy != nil {
		require.Eventually(t, func() bool { return !s.busy() }, 15*time.Second, 20*time.Millisecond, "the query still runs on the server")
	}
}

func (s subject) cancels(t *testing.T, source *sqlstep.Source) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := source.Query(ctx, sqlstep.Query{SQL: endless, Timeout: time.Hour})
		ended <- err
	}()
	if s.busy != nil {
		require.Eventually(t, s.busy, time.Minute, 20*time.Millisecond)
	} else {
		time.Sleep(300 * time.Millisecond)
	}
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	s.awaitIdle(t)
	assert.Equal(t, "[[1]]", rows(t, source, sql("SELECT 1")))
}

func (subject) describesItself(t *testing.T, source *sqlstep.Source) {
	_, err := source.Check(t.Context())
	require.NoError(t, err)
	assert.NotEmpty(t, source.Dialect())
	orders := tablesByName(t, source)["orders"]
	require.Len(t, orders.Columns, 5)
	assert.ElementsMatch(t, []string{"Zephyr Bakeries", "Größe's 数量"}, orders.Columns[1].Samples)
	assert.Equal(t, 3, query(t, source, sql("SELECT "+orders.Columns[1].SQLName+" FROM "+orders.SQLName)).NumRows())
	assert.Equal(t, []string{"Zephyr Bakeries"}, matched(t, source, "", "orders of zephir bakeries"))
}

func (s subject) reviews(t *testing.T, source *sqlstep.Source) {
	expectFindings(t, source, "JOIN_FANOUT",
		[]string{"SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id"},
		[]string{"SELECT sum(i.order_id) FROM orders o JOIN items i ON i.order_id = o.id"})
	expectFindings(t, source, "NEAR_VALUE",
		[]string{"SELECT id FROM orders WHERE client = 'Zephir Bakeries'"},
		[]string{"SELECT id FROM orders WHERE client = 'Nobody'"})
	expectFindings(t, source, "INCOMPLETE_PERIOD", []string{"SELECT " + s.month + " AS m, count(*) FROM visits GROUP BY 1"}, nil)
}

func (subject) servesMany(t *testing.T, source *sqlstep.Source) {
	var group errgroup.Group
	for n := range 20 {
		group.Go(func() error {
			result, err := source.Query(t.Context(), sqlstep.Query{SQL: "SELECT n FROM numbers WHERE n = :n", Params: map[string]any{"n": n}})
			if err == nil {
				assert.EqualValues(t, n, result.Value(0, 0))
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
}
