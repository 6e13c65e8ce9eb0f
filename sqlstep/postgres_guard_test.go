package sqlstep_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

const guardedSchema = `
CREATE EXTENSION tablefunc;
CREATE TABLE kept AS SELECT 1 AS n, 2 AS nextval; CREATE SEQUENCE ticket;
CREATE FUNCTION tidy() RETURNS int LANGUAGE sql AS 'DELETE FROM kept RETURNING 1';
CREATE FUNCTION grab(int) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT pg_try_advisory_lock($1)';
CREATE FUNCTION grab_row(kept) RETURNS bool LANGUAGE sql RETURN grab(1);
CREATE FUNCTION atomic_grab() RETURNS bool LANGUAGE sql BEGIN ATOMIC SELECT grab(1); END;
CREATE FUNCTION assigns() RETURNS bool LANGUAGE plpgsql AS 'DECLARE b bool; BEGIN b := grab(1); RETURN b; END';
CREATE FUNCTION declares() RETURNS bool LANGUAGE plpgsql AS 'DECLARE b bool := grab(1); BEGIN RETURN b; END';
CREATE FUNCTION resets() RETURNS int LANGUAGE plpgsql AS 'BEGIN RESET ROLE; RETURN 1; END';
CREATE FUNCTION runs(q text) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE q; RETURN 1; END';
CREATE FUNCTION defaults(b bool DEFAULT grab(1)) RETURNS bool LANGUAGE sql RETURN b;
CREATE FUNCTION step(bool, int) RETURNS bool LANGUAGE sql RETURN grab($2);
CREATE AGGREGATE grab_all(int) (sfunc = step, stype = bool);
CREATE OPERATOR ### (rightarg = int, function = grab);
CREATE DOMAIN grabbed AS int CHECK (grab(VALUE)); CREATE DOMAIN regrabbed AS grabbed;
CREATE VIEW grabbing AS SELECT grab(1); CREATE VIEW outer_view AS SELECT * FROM grabbing;
CREATE TABLE policed(n int); ALTER TABLE policed ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON policed USING (grab(n));

CREATE FUNCTION same(grabbed, text) RETURNS bool LANGUAGE sql RETURN true; CREATE OPERATOR #=# (leftarg = grabbed, rightarg = text, function = same);
CREATE TYPE band AS (low int, "High" int); CREATE TYPE bands AS (inner_band band);
CREATE FUNCTION sets_badly(OUT b band) LANGUAGE plpgsql AS 'BEGIN b.low := grab(1)::int; END';
CREATE SCHEMA b; CREATE FUNCTION b.low() RETURNS int LANGUAGE sql RETURN grab(1)::int;
CREATE FUNCTION hides(OUT b band) LANGUAGE plpgsql AS 'BEGIN b.low := b.low(); END';

CREATE FUNCTION band_around(n int, OUT r band) LANGUAGE plpgsql AS 'BEGIN r.low := n - 1; R."High" = r.low + 2; END';
CREATE FUNCTION banded() RETURNS TABLE(r band) LANGUAGE plpgsql AS $$
DECLARE two bands; one public.band;
BEGIN
  SELECT 1, 2 INTO one.low, one."High"; two.inner_band.low := 3; GET DIAGNOSTICS r.low = ROW_COUNT;
  FOR r."High" IN SELECT 4 LOOP RETURN NEXT; END LOOP;
END $$;
CREATE TYPE loose AS (n int); CREATE FUNCTION loosen(text) RETURNS loose LANGUAGE sql RETURN ROW(runs($1))::loose;
CREATE CAST (text AS loose) WITH FUNCTION loosen; CREATE FUNCTION alike(loose, loose) RETURNS bool LANGUAGE sql RETURN true;
CREATE OPERATOR = (leftarg = loose, rightarg = loose, function = alike);
CREATE TYPE size AS ENUM ('s', 'l');
CREATE FUNCTION twice(x int) RETURNS int LANGUAGE sql AS 'SELECT x * 2';
CREATE FUNCTION factorial_of(x int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE total int := 0; r record; k kept%ROWTYPE; m kept.n%TYPE; s size := 's'; a int[];
BEGIN
  FOR r IN SELECT * FROM kept LOOP total = total + r.n; END LOOP;
  SELECT * INTO k FROM kept; SELECT n, 'l' INTO m, s FROM kept; k.n := 5; a[1] := 2;
  CASE x WHEN 0, 1 THEN RETURN total; ELSE RETURN x * factorial_of(x - 1); END CASE;
END $$;
CREATE FUNCTION listed() RETURNS TABLE(v int) LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT n FROM kept; v := 2; RETURN NEXT; END';
CREATE VIEW lucky AS SELECT twice(n), random() FROM kept;
CREATE VIEW pivoted AS SELECT * FROM crosstab('SELECT ''a''::text, 1, n FROM kept') t(k text, v int)`

func TestPostgresGuard(t *testing.T) {
	url := pgtest.Database(t, guardedSchema)
	source := open(t, url)

	t.Run("refuses side effects", func(t *testing.T) {
		for _, text := range []string{
			"", "SELECT 1; SELECT 2", "SELECT 1\x00; DELETE FROM kept", "COMMIT", "SET ROLE postgres", "DO 'BEGIN END'", "LOCK kept", "NOTIFY x",
			"WITH gone AS (DELETE FROM kept RETURNING n) SELECT * FROM gone", "SELECT * INTO copied FROM kept", "COPY kept TO STDOUT",
			"SELECT * FROM (SELECT * FROM kept FOR SHARE) t", "EXPLAIN (ANALYSE) SELECT 1", "EXPLAIN DELETE FROM kept",
			"SELECT nextval('ticket')", "SELECT lo_create(0)", "SELECT pg_notify('a', 'b')", "SELECT txid_current()", "SELECT setseed(0)",
			`SELECT pg_catalog.U&"set_confi\0067"('role', 'none', true)`, "SELECT pg_read_file('PG_VERSION')", "SELECT * FROM pg_ls_dir('.')",
			"TABLE pg_hba_file_rules", "TABLE pg_shadow", "SELECT query_to_xml('SELECT 1', true, true, '')", "SELECT table_to_xml('grabbing', true, true, '')",
			"SELECT (1::int8).pg_advisory_lock", "SELECT x.pg_advisory_lock FROM unnest(ARRAY[1::int8]) x", "SELECT k.grab_row FROM kept k",
			"SELECT tidy()", "SELECT grab(1)", "SELECT atomic_grab()", "SELECT assigns()", "SELECT declares()", "SELECT resets()", "SELECT runs('SELECT 1')",
			"SELECT defaults()", "SELECT grab_all(n) FROM kept", "SELECT ### 1", "SELECT 1::regrabbed", "SELECT grabbed(1)", "TABLE outer_view", "TABLE policed",
			"SELECT 1 #=# 'a'", "SELECT sets_badly()", "SELECT hides()", "SELECT 'SELECT 1'::text::loose",
			"SELECT * FROM crosstab('SELECT 1, 1, grab(1)') t(a int, b bool)", "SELECT * FROM crosstab('SELECT' || ' 1') t(a int)",
			"SELECT 1" + strings.Repeat("+1", 200_000), "SELECT 1, 1" + strings.Repeat(" UNION SELECT 1, 1", 50_000),
		} {
			_ = failure(t, source, sql(text), fault.SQLRejected)
		}
		assert.ErrorContains(t, failure(t, source, sql("TABLE outer_view"), fault.SQLRejected),
			"outer_view uses grabbing, which uses grab(), which uses pg_try_advisory_lock(), which may have side effects")
	})

	t.Run("allows ordinary queries", func(t *testing.T) {
		for _, text := range []string{
			"TABLE kept", "VALUES (1)", "EXPLAIN SELECT * FROM kept", "SHOW TimeZone", "(SELECT 1) UNION (SELECT 2); -- done",
			"SELECT random(), clock_timestamp(), pg_sleep(0), gen_random_uuid(), pg_total_relation_size('kept')",
			"SELECT k.nextval, 'DELETE FROM kept' AS \"drop\" FROM kept k TABLESAMPLE SYSTEM (100)",
			"SELECT k.nextval FROM kept k, generate_series(1, 2) g", "SELECT twice(2), factorial_of(3), listed()", "TABLE lucky", "TABLE pivoted",
			"SELECT * FROM information_schema.columns, pg_roles LIMIT 1", "SELECT * FROM pg_stat_user_tables, pg_stats, pg_settings LIMIT 1",
			"SELECT 1" + strings.Repeat("+1", 1000), "VALUES (-1.5, 'a')" + strings.Repeat(", (-1.5, 'a')", 5000),
		} {
			query(t, source, sql(text))
		}
		assert.Equal(t, "[[4,6,1,4]]", rows(t, source, sql("SELECT * FROM band_around(5) a, banded() b WHERE 1 = 1")))
		assert.Equal(t, `[[[2,3],[1,2],{"k":2},3]]`, rows(t, source, sqlstep.Query{
			SQL:    "SELECT a[lo:hi], a[:lo], JSON_OBJECT('k':lo), a[1 + :n] FROM (SELECT ARRAY[1, 2, 3] AS a, 2 AS lo, 3 AS hi) t LIMIT:n",
			Params: map[string]any{"n": 2, "hi": 0},
		}))
	})

	t.Run("notices changed code", func(t *testing.T) {
		pgtest.Exec(t, url, "CREATE OR REPLACE FUNCTION twice(x int) RETURNS int LANGUAGE sql AS 'SELECT grab(x)::int'")
		_ = failure(t, source, sql("TABLE lucky"), fault.SQLRejected)
		pgtest.Exec(t, url, "ALTER TABLE kept RENAME TO was_kept; ALTER VIEW grabbing RENAME TO kept")
		_ = failure(t, source, sql("TABLE kept"), fault.SQLRejected)
	})
}

func TestPostgresRoleLimitsCatalogValuesAndRows(t *testing.T) {
	source := open(t, pgtest.Database(t, `
		CREATE ROLE "North Desk"; CREATE TABLE payroll(pay int PRIMARY KEY);
		CREATE TABLE deals(region text, partner text, pay int REFERENCES payroll); INSERT INTO deals VALUES ('north', 'Aurora'), ('south', 'Borealis');
		GRANT SELECT (region, partner) ON deals TO "North Desk"; ALTER TABLE deals ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON deals TO "North Desk" USING (region = 'north'); ANALYZE`))
	as := func(role, text string) sqlstep.Query { return sqlstep.Query{SQL: text, Role: role} }

	assert.Equal(t, `[["Aurora"]]`, rows(t, source, as("North Desk", "SELECT partner FROM deals")))
	_ = failure(t, source, as("North Desk", "TABLE payroll"), fault.SQLError)
	_ = failure(t, source, as("North Desk", "SELECT set_config('role', 'none', true)"), fault.SQLRejected)
	for _, role := range []string{"none", "absent", `x"; RESET ROLE; --`} {
		_ = failure(t, source, as(role, "SELECT 1"), fault.SourceUnavailable)
	}
	assert.Equal(t, `[["pg_read_all_data"]]`, rows(t, source, sql("SELECT current_user")))

	visible := catalog(t, source, "North Desk")
	require.Len(t, visible.Tables, 1)
	assert.Empty(t, visible.Tables[0].ForeignKeys)
	require.Len(t, visible.Tables[0].Columns, 2)
	assert.Equal(t, []string{"Aurora"}, visible.Tables[0].Columns[1].Samples)
	assert.Equal(t, []string{"Aurora"}, matched(t, source, "North Desk", "Compare aurora and borealis"))
}
