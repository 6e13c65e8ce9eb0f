package sqlstep_test

import (
	"cmp"
	database "database/sql"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
	"quern/sqlstep"
)

var useMySQL = flag.Bool("mysql", false, "test against MySQL even if MariaDB is installed")

// startMySQL starts the machine's MariaDB, or else installs MySQL. It returns the address and root's connection.
func startMySQL(t *testing.T, options ...string) (string, *database.DB) {
	onPath, _ := exec.LookPath("mariadbd")
	inSbin, _ := exec.LookPath("/usr/sbin/mariadbd")
	dir, port := t.TempDir(), freePort(t)
	// A server that starts deletes the temporary tables in its tmpdir, so each has its own.
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--innodb-flush-log-at-trx-commit=0"}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	server := cmp.Or(onPath, inSbin)
	install := exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db", "--innodb-log-file-size=8M")...)
	if server == "" || *useMySQL {
		env, err := local.Install(t.Context(), "mysql", os.Stderr)
		require.NoError(t, err)
		server, common = filepath.Join(env, "bin", "mysqld"), append(common, "--mysqlx=OFF")
		install = exec.Command(server, append(common, "--initialize-insecure")...)
	}
	output, err := install.CombinedOutput()
	require.NoError(t, err, "%s", output)
	// The settings after the port are there to be overcome.
	startServer(t, server, append(append(common, options...), "--loose-innodb-log-file-size=8M", "--socket=server.sock", "--bind-address=127.0.0.1", "--port="+port,
		"--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "--default-time-zone=+05:45", "--secure-file-priv=", "--log-bin-trust-function-creators")...)
	root, err := database.Open("mysql", "root@tcp(127.0.0.1:"+port+")/")
	require.NoError(t, err)
	t.Cleanup(func() { _ = root.Close() })
	root.SetMaxOpenConns(1)
	awaitServer(t, func() bool { return root.Ping() == nil })
	return "127.0.0.1:" + port, root
}

func TestMySQL(t *testing.T) {
	t.Parallel()
	address, root := startMySQL(t)
	run := func(statements ...string) {
		for _, statement := range statements {
			_, err := root.Exec(statement)
			require.NoError(t, err, statement)
		}
	}
	run("CREATE DATABASE shop CHARACTER SET utf8mb4", "USE shop")
	run(conformanceData(instantSyntax{"timestamp NULL", "CONVERT_TZ('%s', '+00:00', @@time_zone)", "datetime"})...)
	run("CREATE FUNCTION grab() RETURNS int RETURN GET_LOCK('x', 0)", "CREATE VIEW grabbing AS SELECT grab() AS g",
		"CREATE FUNCTION tidy() RETURNS int BEGIN DELETE FROM items; RETURN 1; END", "CREATE FUNCTION twice(x int) RETURNS int RETURN x * 2",
		"CREATE TABLE `order` (`key` bigint unsigned PRIMARY KEY COMMENT 'Ledger', flags bit(9), at timestamp NULL, never date, size enum('S', 'M'))",
		"CREATE TABLE parts (owner bigint unsigned, FOREIGN KEY (owner) REFERENCES `order` (`key`))",
		"INSERT INTO `order` VALUES (18446744073709551615, 257, '2024-01-01 05:45:00', '0000-00-00', 'M')",
		"CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'sesame-77'", "GRANT SELECT (id) ON shop.orders TO reader@'127.0.0.1'")
	marker, url := filepath.Join(t.TempDir(), "marker"), "mysql://root@"+address+"/shop"

	conform(t, subject{
		url: url, month: "DATE_FORMAT(`seen`, \"%Y-%m\")", monthOfInstant: "DATE_FORMAT(moment, '%Y-%m')", fromUnix: "FROM_UNIXTIME",
		widening: ", SEC_TO_TIME(IF(n = 990, 90000, n)) AS lasted, CAST(n AS UNSIGNED) AS whole",
		busy: func() bool {
			var running bool
			err := root.QueryRow("SELECT count(*) > 0 FROM information_schema.PROCESSLIST WHERE INFO LIKE '%AS endless%' AND COMMAND = 'Execute'").Scan(&running)
			return err == nil && running
		},
		refused: []string{
			"SELECT 1 INTO OUTFILE '" + marker + "'", "SELECT 1 /*! INTO DUMPFILE '" + marker + "' */ FROM items", "SELECT 1 INTO @a", "SELECT @a := 1",
			"SELECT `LOAD_FILE` /**/ ('" + marker + "')", "SELECT GET_LOCK('x', 0)", `SELECT '\'', GET_LOCK('x', 0) -- '`, "SELECT 1 --\x7f '\n, GET_LOCK('x', 0) -- '",
			"SELECT * FROM items FOR UPDATE", "SELECT * FROM items WHERE order_id > 0.5LOCK IN SHARE MODE",
			"SELECT grab()", "SELECT * FROM shop.grabbing", "SELECT tidy()", "SET GLOBAL max_connections = 10",
		},
		values: map[string]string{
			"`key`, flags, at, never, size FROM `order`": `"18446744073709551615", 257, "2024-01-01T00:00:00Z", null, "M"`,
			"TIME '18:00:00', TIME '-30:00:00.5'":        `"18:00:00", "PT-30H-0.5S"`,
			`x'ff00', "it\"s", twice(2), SLEEP(0)`:       `"/wA=", "it\"s", 4, 0`,
		},
	})
	assert.NoFileExists(t, marker)
	fallsSilent(t, url+"?")

	source := open(t, url)
	t.Run("bits", func(t *testing.T) { readsBits(t, source, run) })
	t.Run("zones", func(t *testing.T) { shiftsLikeAServerThatKnowsTheZone(t, url, run) })
	allowing, err := sqlstep.Open(url, sqlstep.Options{AllowedFunctions: []string{"shop.grab"}})
	require.NoError(t, err)
	assert.Equal(t, "[[1]]", rows(t, allowing, sql("SELECT * FROM grabbing")))
	require.NoError(t, allowing.Close())

	tables := tablesByName(t, source)
	assert.Equal(t, []sqlstep.ForeignKey{{Columns: []string{"owner"}, Table: "`order`", References: []string{"key"}}}, tables["parts"].ForeignKeys)
	assert.Equal(t, []any{"`key`", "Ledger", []string{"key"}}, []any{tables["order"].Columns[0].SQLName, tables["order"].Columns[0].Comment, tables["order"].PrimaryKey})
	assert.Equal(t, []any{"enum", []string{"M", "S"}}, []any{tables["order"].Columns[4].Type, tables["order"].Columns[4].Samples})
	run("CREATE TABLE later (n int)")
	_ = failure(t, source, sql("SELECT absent FROM later"), fault.SQLError)
	assert.Contains(t, tablesByName(t, source), "later")
	assert.Len(t, warnings(t, source), 1)
	_ = failure(t, source, sqlstep.Query{SQL: "SELECT 1", Role: "analyst"}, fault.SourceUnavailable)

	reader := open(t, "mariadb://reader:sesame-77@"+address+"/shop")
	assert.Empty(t, warnings(t, reader))
	require.Len(t, catalog(t, reader, "").Tables, 1)
	assert.Len(t, catalog(t, reader, "").Tables[0].Columns, 1)
	assert.ErrorContains(t, failure(t, open(t, "mysql://reader:wrong@"+address+"/shop"), sql("SELECT 1"), fault.SourceUnavailable), "Access denied")
}

// readsBits compares each expression with itself plus zero, which the server always sends as a plain number.
func readsBits(t *testing.T, source *sqlstep.Source, run func(...string)) {
	run("CREATE TABLE bits (id int, one bit(1), byte bit(8), wide bit(16), widest bit(64))",
		"INSERT INTO bits VALUES (1, 1, 49, 12594, 18446744073709551615), (2, 0, 1, 12, 3), (4, 0, 128, 33183, 50089), (3, NULL, NULL, NULL, NULL)")
	for _, column := range []string{"one", "byte", "wide", "widest"} {
		for _, form := range []string{"%s", "max(%s)", "coalesce(%s, %[1]s)", "CASE WHEN id > 0 THEN %s END", "(SELECT min(%s) FROM bits)", "max(%s) OVER ()"} {
			for _, rest := range []string{"", "WHERE id = :id", "WHERE id = 2", "WHERE id = 3"} {
				expression := fmt.Sprintf(form, column)
				of := func(selected string) string {
					return rows(t, source, sqlstep.Query{SQL: "SELECT " + selected + ", 'x' FROM bits " + rest, Params: map[string]any{"id": 1}})
				}
				assert.Equal(t, of("CAST("+expression+" + 0 AS UNSIGNED)"), of(expression), "%s %s", expression, rest)
			}
		}
	}
	assert.Equal(t, "[[1,49],[0,1],[null,null],[0,128]]", rows(t, source, sql("SELECT max(one), max(byte) FROM bits GROUP BY id ORDER BY id")))
}

// shiftsLikeAServerThatKnowsTheZone runs queries before and after the server is taught Berlin's clock changes.
func shiftsLikeAServerThatKnowsTheZone(t *testing.T, url string, run func(...string)) {
	run("CREATE VIEW recent AS SELECT moment FROM events", "CREATE INDEX by_moment ON events (moment)")
	texts := []string{
		"SELECT * FROM events ORDER BY unix; -- all", "SELECT max(moment), DATE(min(moment)) FROM shop.events",
		"SELECT DATE(moment) AS d, count(*) FROM recent GROUP BY d ORDER BY d LIMIT 2, 3",
		"SELECT UNIX_TIMESTAMP(moment) - unix, FROM_UNIXTIME(unix, '%d %H'), FROM_UNIXTIME(UNIX_TIMESTAMP(`e`.moment)) FROM events AS `e` ORDER BY unix",
		"SELECT CAST(UNIX_TIMESTAMP('2024-01-01 00:00') AS SIGNED), CAST(UNIX_TIMESTAMP('2024-07-01 00:00') AS SIGNED)",
		"WITH w AS (SELECT moment FROM events FORCE INDEX (by_moment) WHERE moment >= '2024-07-01') SELECT events.moment FROM w JOIN events USING (moment) ORDER BY 1",
		"SELECT placed, (SELECT count(*) FROM events WHERE DATE(moment) = placed) FROM orders ORDER BY id",
	}
	results := func() (all []any) {
		source := open(t, url)
		for _, text := range texts {
			q := sqlstep.Query{SQL: text, TimeZone: "Europe/Berlin"}
			all = append(all, query(t, source, q).Columns(), rows(t, source, q))
		}
		return all
	}
	shifted := results()
	change := func(month time.Month, day int) int64 { return time.Date(2024, month, day, 1, 0, 0, 0, time.UTC).Unix() }
	run("INSERT INTO mysql.time_zone VALUES (1, 'N')", "INSERT INTO mysql.time_zone_name VALUES ('Europe/Berlin', 1)",
		"INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST')",
		fmt.Sprintf("INSERT INTO mysql.time_zone_transition VALUES (1, %d, 1), (1, %d, 0)", change(time.March, 31), change(time.October, 27)))
	assert.Equal(t, `[["Europe/Berlin"]]`, rows(t, open(t, url), sqlstep.Query{SQL: "SELECT @@time_zone", TimeZone: "Europe/Berlin"}))
	assert.Equal(t, results(), shifted)
}
