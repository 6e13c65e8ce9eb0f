package duckdb_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/fault"
	"quern/frame"
	"quern/internal/ingest"
	"quern/sqlstep"
	"quern/sqlstep/duckdb"
)

const endless = "SELECT sum(hash(i)) FROM range(1000000000000000) t(i)"

// shop is two uploads, in a folder whose name means something in a URL, in SQL and in a glob.
func shop(t testing.TB) (source *sqlstep.Source, dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "it's [a] shop=1?")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for filename, content := range map[string]string{
		"order.csv": "id;Unit price;day;city;paid at\n1;1.250,50;25.03.2024;Köln;2024-03-25T10:00Z\n2;0,10;01.04.2024;Oslo;\n3;0,20;;Köln;\n",
		"都市.jsonl":  `{"city":"Köln","info":{"land":"DE"}}` + "\n" + `{"city":"Oslo","info":{"land":"NO"}}`,
	} {
		path := filepath.Join(t.TempDir(), "upload")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := ingest.Read(t.Context(), path, filename, dir, ingest.Options{})
		require.NoError(t, err)
	}
	source, err := sqlstep.Open((&url.URL{Scheme: "duckdb", Path: dir}).String(), sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, source.Close()) })
	return source, dir
}

func rowsOf(t *testing.T, source *sqlstep.Source, q sqlstep.Query) (*frame.Frame, string) {
	t.Helper()
	result, err := source.Query(t.Context(), q)
	require.NoError(t, err, q.SQL)
	rows, err := json.Marshal(result.Head(100).Rows)
	require.NoError(t, err)
	return result, string(rows)
}

func failureOf(t *testing.T, source *sqlstep.Source, q sqlstep.Query) *fault.Error {
	t.Helper()
	_, err := source.Query(t.Context(), q)
	var failure *fault.Error
	require.ErrorAs(t, err, &failure, q.SQL)
	return failure
}

func children(t *testing.T) (pids []int) {
	t.Helper()
	lists, err := filepath.Glob("/proc/self/task/*/children")
	require.NoError(t, err)
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestQueries(t *testing.T) {
	source, _ := shop(t)
	for sql, want := range map[string]string{
		`SELECT info->>'land', sum("Unit price") FROM "order" JOIN 都市 USING (city) GROUP BY 1 ORDER BY 2`: `[["NO",0.10],["DE",1250.70]]`,
		`SELECT day, "paid at", "Unit price" * 1e0 FROM "order" WHERE id = 1; -- done;`:                   `[["2024-03-25","2024-03-25T10:00:00Z",1250.5]]`,
		`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n`:              `[[1],[2],[3]]`,
		`(SELECT ';') UNION ALL (VALUES ('b')) ORDER BY 1 DESC`:                                           `[["b"],[";"]]`,
		`PIVOT (SELECT city FROM "order") ON city IN ('Köln', 'Oslo') USING count(*)`:                     `[[2,1]]`,
		`SELECT coalesce(NULL * "Unit price", 0.125) FROM "order" LIMIT 1`:                                `[[0.125]]`,
		`SELECT id FROM "order" WHERE false`:                                                              `[]`,
	} {
		_, rows := rowsOf(t, source, sqlstep.Query{SQL: sql})
		assert.JSONEq(t, want, rows, sql)
	}
	result, _ := rowsOf(t, source, sqlstep.Query{SQL: "SELECT 1 AS n, 2 AS n"})
	assert.Equal(t, []frame.Column{{Name: "n", Type: frame.Integer}, {Name: "n_2", Type: frame.Integer}}, result.Columns())
}

func TestPivotFindsItsColumnsInTheData(t *testing.T) {
	source, _ := shop(t)
	const cities = `(SELECT city, id FROM "order")`
	for sql, want := range map[string]string{
		`PIVOT ` + cities + ` ON city USING sum(id); -- all`:                                               `Köln Oslo [[4,2]]`,
		`PIVOT "order" ON city USING count(*) GROUP BY id ORDER BY id LIMIT 1`:                             `id Köln Oslo [[1,1,0]]`,
		`PIVOT ` + cities + ` ON upper(city), id IN (1, 2) USING count(*)`:                                 `KÖLN_1 KÖLN_2 OSLO_1 OSLO_2 [[1,0,0,1]]`,
		`PIVOT ` + cities + ` ON city IN (SELECT max(city) FROM 都市) USING sum(id)`:                         `Oslo [[2]]`,
		`PIVOT ` + cities + ` ON city || '_' || id USING count(*)`:                                         `Köln_1 Köln_3 Oslo_2 [[1,1,1]]`,
		`SELECT Oslo FROM (PIVOT (SELECT city FROM "order") ON city)`:                                      `Oslo [[1]]`,
		`WITH w AS (FROM ` + cities + ` WHERE id>:id AND city <> :text) PIVOT w ON city USING sum(id)`:     `Köln Oslo [[3,2]]`,
		`WITH p AS (PIVOT ` + cities + ` ON city USING sum(id)) SELECT Köln + Oslo AS both_ FROM p`:        `both_ [[6]]`,
		`PIVOT "order" o JOIN 都市 c ON o.city = c.city ON info->>'land' USING sum(id) GROUP BY day LIMIT 0`: `day DE NO []`,
	} {
		result, rows := rowsOf(t, source, sqlstep.Query{SQL: sql, Params: map[string]any{"id": 1, "text": "it's $1'); --"}})
		var names []string
		for _, column := range result.Columns() {
			names = append(names, column.Name)
		}
		assert.Equal(t, want, strings.Join(append(names, rows), " "), sql)
	}
}

func TestAColonNeedNotStartAParameter(t *testing.T) {
	source, _ := shop(t)
	_, rows := rowsOf(t, source, sqlstep.Query{
		SQL:    `SELECT list_transform(l, lambda n:n * :n), list_reduce(l, lambda a, b :a + b), {'k':n, j :n, m: :n}, l[n:n], twice:n * 2 FROM (SELECT [1, 2] AS l, 1 AS n)`,
		Params: map[string]any{"n": 5},
	})
	assert.Equal(t, `[[[5,10],3,{"k":1,"j":1,"m":5},[1],2]]`, rows)
}

func TestTypes(t *testing.T) {
	source, _ := shop(t)
	for expression, want := range map[string]string{
		`sum(1)`:                                `integer 1`,
		`9007199254740993`:                      `integer "9007199254740993"`,
		`18446744073709551615::UBIGINT`:         `decimal "18446744073709551615"`,
		`-.25`:                                  `decimal -0.25`,
		`12345678901234567890.12`:               `decimal "12345678901234567890.12"`,
		`1.1::FLOAT`:                            `float 1.1`,
		`'nan'::DOUBLE`:                         `float "NaN"`,
		`'-inf'::FLOAT`:                         `float "-Infinity"`,
		`true`:                                  `boolean true`,
		`NULL`:                                  `text null`,
		`'a'::ENUM('a')`:                        `text "a"`,
		`'101'::BIT`:                            `text "101"`,
		`'infinity'::DATE`:                      `date "infinity"`,
		`'-infinity'::TIMESTAMP`:                `timestamp "-infinity"`,
		`'2024-10-27 02:30:00.5'::TIMESTAMP_NS`: `timestamp "2024-10-27T02:30:00.5"`,
		`'2024-10-27 02:30:00+02'::TIMESTAMPTZ`: `timestamptz "2024-10-27T00:30:00Z"`,
		`TIME '24:00:00'`:                       `time "24:00:00"`,
		`'18:00:00'::TIME_NS`:                   `time "18:00:00"`,
		`INTERVAL '14 months 5 days 390 minutes'`: `interval "P1Y2M5DT6H30M"`,
		`'\x00\xff'::BLOB`:                        `bytes "AP8="`,
		`[1.5::DOUBLE, NULL, 'nan']`:              `array [1.5,null,"NaN"]`,
		`{'z': 1, 'a': ['NaN']}`:                  `json {"z":1,"a":["NaN"]}`,
		`MAP {'k': 2}`:                            `json {"k":2}`,
		`'{"n": 12345678901234567890}'::JSON`:     `json {"n":12345678901234567890}`,
	} {
		result, rows := rowsOf(t, source, sqlstep.Query{SQL: "SELECT " + expression})
		assert.Equal(t, want, fmt.Sprint(result.Columns()[0].Type, " ", rows[2:len(rows)-2]), expression)
	}
}

func TestParametersAreBound(t *testing.T) {
	source, _ := shop(t)
	_, rows := rowsOf(t, source, sqlstep.Query{
		SQL: `SELECT id, :text, :none, :flag, :ratio * 2, :exact, :at, [7, 8, 9][2:3] FROM "order" WHERE day >= :day AND id = :id LIMIT :id`,
		Params: map[string]any{
			"text": "'); DROP TABLE x; --", "none": nil, "flag": true, "ratio": 0.25, "exact": json.Number("12345678901234567.89"),
			"at": time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), "day": "2024-04-01", "id": 2,
		},
	})
	assert.Equal(t, `[[2,"'); DROP TABLE x; --",null,true,0.5,"12345678901234567.89","2024-02-29T00:00:00Z",[8,9]]]`, rows)
}

func TestOnlyReadingTheTablesIsAllowed(t *testing.T) {
	source, dir := shop(t)
	canary := filepath.Join(t.TempDir(), "canary.csv")
	require.NoError(t, os.WriteFile(canary, []byte("secret\n1\n"), 0o600))
	for _, sql := range []string{
		"", "SELECT 1; SELECT 2", `DROP VIEW "order"`, `DROP VIEW "order"; SELECT 1`, "SET lock_configuration = false", "INSTALL httpfs",
		"ATTACH 'new.db'", "COPY (SELECT 1) TO 'order.parquet'", "WITH w AS (COPY (SELECT 1) TO './order.parquet') SELECT 1",
		`WITH w AS (DELETE FROM "order" RETURNING *) SELECT 1`, "EXPLAIN ANALYZE SELECT 1", "CALL enable_logging()",
		"FROM read_text('CANARY')", "SELECT (SELECT 1 FROM range(1), main.READ_CSV('CANARY'))", "FROM 'CANARY'", "DESCRIBE FROM glob('*')",
		"FROM query('SELECT 1')", "FROM checkpoint()", "SELECT setseed(0.5)", "SELECT (0.5).setseed()",
		"PIVOT read_csv('CANARY') ON secret", `PIVOT "order" ON city IN (FROM query('SELECT 1'))`, `PIVOT "order" ON city USING max(setseed(0.5))`,
		`PIVOT "order" ON city; DROP VIEW "order"`, `CREATE TABLE made AS PIVOT "order" ON city`, "SET TimeZone = 'Asia/Tokyo'",
	} {
		failure := failureOf(t, source, sqlstep.Query{SQL: strings.ReplaceAll(sql, "CANARY", canary)})
		assert.Equal(t, fault.SQLRejected, failure.Class, "%s: %v", sql, failure)
	}
	_, rows := rowsOf(t, source, sqlstep.Query{SQL: `SELECT count(*) FROM "order"`})
	assert.Equal(t, "[[3]]", rows)
	files, _ := os.ReadDir(dir)
	assert.Len(t, files, 2)
}

func TestErrorsNameTheCause(t *testing.T) {
	source, _ := shop(t)
	for sql, cause := range map[string]string{
		"SELECT 'é',\n1 FRM x y": "line 2, at: x y", `SELECT citty FROM "order"`: `"city"`, "FROM orders": "orders",
	} {
		failure := failureOf(t, source, sqlstep.Query{SQL: sql})
		assert.Equal(t, fault.SQLError, failure.Class)
		assert.Contains(t, failure.Message, cause)
	}
	_, err := source.Query(t.Context(), sqlstep.Query{SQL: `SELECT city::INT FROM "order"`})
	require.ErrorContains(t, err, "Köln")
	assert.NotContains(t, sqlstep.PrivateMessage(err), "Köln")

	missing, err := sqlstep.Open("duckdb://"+filepath.Join(t.TempDir(), "gone"), sqlstep.Options{})
	require.NoError(t, err)
	assert.Equal(t, fault.SourceUnavailable, failureOf(t, missing, sqlstep.Query{SQL: "SELECT 1"}).Class)
}

func TestLimits(t *testing.T) {
	source, _ := shop(t)
	result, rows := rowsOf(t, source, sqlstep.Query{SQL: "FROM range(1000000000000)", MaxRows: 2})
	assert.True(t, result.Truncated())
	assert.Equal(t, "[[0],[1]]", rows)
	result, rows = rowsOf(t, source, sqlstep.Query{SQL: "FROM range(500000) ORDER BY 1 DESC", MaxRows: 500000})
	assert.False(t, result.Truncated())
	assert.Equal(t, int64(0), result.Value(499999, 0), rows)

	assert.Equal(t, fault.MemoryLimit, failureOf(t, source, sqlstep.Query{SQL: "FROM range(100000)", MaxBytes: 1000}).Class)
	duckdb.LimitResidentMemory(t, 150<<20)
	assert.Equal(t, fault.MemoryLimit, failureOf(t, source, sqlstep.Query{SQL: "SELECT length(repeat('x', 900000000))"}).Class)
	assert.Equal(t, fault.Timeout, failureOf(t, source, sqlstep.Query{SQL: endless, Timeout: 100 * time.Millisecond}).Class)
	assert.Empty(t, children(t))
}

func TestCancellingKillsOnlyThatQuery(t *testing.T) {
	source, _ := shop(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var slow, quick errgroup.Group
	slow.Go(func() error {
		_, err := source.Query(ctx, sqlstep.Query{SQL: endless})
		return err
	})
	for i := range 4 {
		quick.Go(func() error {
			if i == 2 {
				defer cancel()
			}
			_, err := source.Query(t.Context(), sqlstep.Query{SQL: `FROM "order"`})
			return err
		})
	}
	require.NoError(t, quick.Wait())
	require.ErrorIs(t, slow.Wait(), context.Canceled)
	require.NoError(t, source.Close())
	assert.Empty(t, children(t))
}

func TestADeadChildIsReplaced(t *testing.T) {
	source, _ := shop(t)
	rowsOf(t, source, sqlstep.Query{SQL: "SELECT 1"})
	require.Len(t, children(t), 1)
	require.NoError(t, syscall.Kill(children(t)[0], syscall.SIGKILL))
	_, rows := rowsOf(t, source, sqlstep.Query{SQL: "SELECT 2"})
	assert.Equal(t, "[[2]]", rows)
}

func TestCatalog(t *testing.T) {
	source, _ := shop(t)
	warnings, err := source.Check(t.Context())
	require.NoError(t, err)
	assert.Empty(t, warnings)
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, catalog.Tables, 2)
	orders := catalog.Tables[0]
	assert.Equal(t, `"order" 3 "Unit price" DECIMAL(24,1)`,
		fmt.Sprint(orders.SQLName, " ", orders.Rows, " ", orders.Columns[1].SQLName, " ", orders.Columns[1].Type))
	assert.Equal(t, []string{"Köln", "Oslo"}, orders.Columns[3].Samples)

	matches, err := source.MatchValues(t.Context(), "", "sales in oslo")
	require.NoError(t, err)
	assert.Contains(t, matches, sqlstep.ValueMatch{Table: `"order"`, Column: "city", Value: "Oslo"})
}
