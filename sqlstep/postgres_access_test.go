package sqlstep_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

const securedSchema = `
CREATE ROLE counts LOGIN; CREATE ROLE desk; CREATE ROLE builder; CREATE ROLE sees_all LOGIN BYPASSRLS; GRANT desk TO counts WITH INHERIT false;
CREATE TABLE plain AS SELECT 1 AS id;
CREATE TABLE visit AS SELECT generate_series(1, 500) AS id; ALTER TABLE visit ENABLE ROW LEVEL SECURITY;
CREATE TABLE partly AS TABLE visit; ALTER TABLE partly ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON partly USING (id < 3);
CREATE TABLE opened AS TABLE visit; ALTER TABLE opened ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON opened FOR SELECT TO counts USING (true);
CREATE TABLE narrowed AS TABLE visit; ALTER TABLE narrowed ENABLE ROW LEVEL SECURITY;
CREATE POLICY p ON narrowed USING (true); CREATE POLICY q ON narrowed AS RESTRICTIVE USING (id < 3);
CREATE VIEW as_owner AS TABLE visit; CREATE VIEW as_invoker WITH (security_invoker) AS TABLE visit; CREATE VIEW above AS TABLE as_invoker;
CREATE VIEW as_builder AS TABLE visit; ALTER VIEW as_builder OWNER TO builder; CREATE MATERIALIZED VIEW copied AS TABLE visit;
CREATE FUNCTION visits() RETURNS SETOF visit LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT * FROM visit; END';
CREATE FUNCTION all_visits() RETURNS SETOF visit SECURITY DEFINER LANGUAGE sql AS 'TABLE visit';
CREATE SCHEMA other; CREATE TABLE other.plain(id int); ALTER TABLE other.plain ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO counts, desk, builder; GRANT SELECT ON visit TO sees_all`

func TestRowSecurityIsNoSilentZero(t *testing.T) {
	database := pgtest.Database(t, securedSchema)
	source := open(t, pgtest.As(database, "counts"))
	for _, from := range []string{"visit", "public.visit", "partly", "opened", "narrowed", "as_owner", "as_invoker", "above", "as_builder", "copied", "visits()", "all_visits()"} {
		q := sql("SELECT count(*) FROM " + from)
		var want []string
		if rows(t, source, q) != "[[500]]" {
			want = []string{"ROW_SECURITY false"}
		}
		var got []string
		for _, finding := range review(t, source, q) {
			got = append(got, fmt.Sprint(finding.Code, " ", finding.Mendable))
		}
		assert.Equal(t, want, got, from)
	}
	assert.Empty(t, review(t, source, sql("TABLE plain")))
	assert.Empty(t, review(t, source, sqlstep.Query{SQL: "TABLE visit", Role: "desk"}))
	assert.Len(t, review(t, open(t, database), sql("TABLE visit")), 1, "a superuser is dropped to a role that it applies to")

	found := warnings(t, source)
	require.Len(t, found, 1)
	assert.Regexp(t, `^ROW_SECURITY: .* of narrowed, partly, visit from counts`, found[0])
	assert.Empty(t, warnings(t, open(t, pgtest.As(database, "sees_all"))))
}

func TestRowSecurityIsNoticedOnceItIsTurnedOn(t *testing.T) {
	database := pgtest.Database(t, "CREATE TABLE visit AS SELECT 1 AS id")
	source := open(t, database)
	assert.Empty(t, review(t, source, sql("TABLE visit")))
	pgtest.Exec(t, database, "ALTER TABLE visit ENABLE ROW LEVEL SECURITY")
	assert.Len(t, review(t, source, sql("TABLE visit")), 1)

	_, remedy, _ := strings.Cut(warnings(t, source)[0], "a policy: ")
	pgtest.Exec(t, database, strings.TrimSuffix(remedy, "."))
	assert.Equal(t, "[[1]]", rows(t, source, sql("TABLE visit")))
	assert.Empty(t, review(t, source, sql("TABLE visit")))
}

func TestASuperuserReadsItsForeignTables(t *testing.T) {
	remote, err := url.Parse(pgtest.Database(t, "CREATE TABLE stock AS SELECT 7 AS n, 'Quince' AS item"))
	require.NoError(t, err)
	source := open(t, pgtest.Database(t, fmt.Sprintf(`CREATE EXTENSION postgres_fdw; CREATE ROLE unmapped;
		CREATE SERVER depot FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '%s', dbname '%s');
		CREATE USER MAPPING FOR CURRENT_USER SERVER depot OPTIONS (user 'postgres'); IMPORT FOREIGN SCHEMA public FROM SERVER depot INTO public;
		GRANT SELECT ON stock TO unmapped; CREATE TABLE guarded(n int); ALTER TABLE guarded ENABLE ROW LEVEL SECURITY`,
		remote.Hostname(), remote.Port(), remote.Path[1:])))

	assert.Equal(t, "[[7]]", rows(t, source, sql("SELECT sum(n)::int FROM stock WHERE item = 'Quince'")))
	assert.Equal(t, []string{"Quince"}, tablesByName(t, source)["stock"].Columns[1].Samples)
	assert.Equal(t, `[["pg_read_all_data"]]`, rows(t, source, sql("SELECT current_user")))
	assert.ErrorContains(t, failure(t, source, sqlstep.Query{SQL: "TABLE stock", Role: "unmapped"}, fault.SQLError), "user mapping not found")
	for _, text := range []string{
		"SELECT current_setting('data_directory') FROM stock", "SELECT * FROM stock, information_schema.user_mapping_options",
		"SELECT * FROM stock LEFT JOIN guarded USING (n)",
	} {
		_ = failure(t, source, sql(text), fault.SQLRejected, fault.SQLError)
	}
}

func TestTheURLsOfHostingServices(t *testing.T) {
	database := pgtest.Bouncer(t, pgtest.Database(t, `CREATE SCHEMA "Shop EU"; CREATE TABLE "Shop EU".t AS SELECT 1 AS n`))
	for _, options := range []string{
		"&pgbouncer=true&connection_limit=1&schema=Shop%20EU", `&supa=base-pooler.x&search_path=$user,PUBLIC,%22Shop%20EU%22`,
		"&channel_binding=prefer&gssencmode=disable&connect_timeout=30&currentSchema=%22Shop%20EU%22",
	} {
		for _, trusted := range []bool{false, true} {
			source, err := sqlstep.Open(database+options, sqlstep.Options{Trusted: trusted})
			require.NoError(t, err)
			assert.Equal(t, "[[1]]", rows(t, source, sql("TABLE t")), options)
			require.NoError(t, source.Close())
		}
	}
}

func TestTheOperatorCanAllowAFunction(t *testing.T) {
	database := pgtest.Database(t, `CREATE EXTENSION dblink; CREATE SCHEMA other; CREATE TABLE t AS SELECT 4 AS n;
		CREATE FUNCTION total(name text, OUT n int) LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('SELECT sum(n) FROM %I', name) INTO n; END $$;
		CREATE FUNCTION other.total() RETURNS bool LANGUAGE sql RETURN pg_try_advisory_lock(1);
		CREATE FUNCTION tidy() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM t RETURNING 1'; CREATE VIEW totals AS SELECT public.total('t')`)
	_ = failure(t, open(t, database), sql("SELECT public.total('t')"), fault.SQLRejected)

	source, err := sqlstep.Open(database, sqlstep.Options{AllowedFunctions: []string{"public.total", "tidy", "dblink_exec", "set_config"}})
	require.NoError(t, err)
	defer func() { require.NoError(t, source.Close()) }()
	assert.Equal(t, "[[4]]", rows(t, source, sql("SELECT public.total('t')")))
	for _, text := range []string{"SELECT other.total()", "SELECT tidy()", "SELECT dblink_exec('SELECT 1')", "SELECT set_config('role', 'none', true)"} {
		_ = failure(t, source, sql(text), fault.SQLRejected)
	}
}
