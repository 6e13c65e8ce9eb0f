package sqlstep_test

import (
	"cmp"
	database "database/sql"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
	"quern/sqlstep"
)

var useMySQL = flag.Bool("mysql", false, "test against MySQL even if MariaDB is installed")

// startMySQL starts the machine's MariaDB, or else installs MySQL. It returns the address and root's connection.
func startMySQL(t *testing.T) (string, *database.DB) {
	onPath, _ := exec.LookPath("mariadbd")
	inSbin, _ := exec.LookPath("/usr/sbin/mariadbd")
	dir, port := t.TempDir(), freePort(t)
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--innodb-flush-log-at-trx-commit=0"}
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
	startServer(t, server, append(common, "--loose-innodb-log-file-size=8M", "--socket=server.sock", "--bind-address=127.0.0.1", "--port="+port,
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
	run(conformanceData(instantSyntax{"timestamp NULL", "CONVERT_TZ('%s', '+00:00', @@time_zone)"})...)
	run("CREATE FUNCTION grab() RETURNS int RETURN GET_LOCK('x', 0)", "CREATE VIEW grabbing AS SELECT grab() AS g",
		"CREATE FUNCTION tidy() RETURNS int BEGIN DELETE FROM items; RETURN 1; END", "CREATE FUNCTION twice(x int) RETURNS int RETURN x * 2",
		"CREATE TABLE `order` (`key` bigint unsigned PRIMARY KEY COMMENT 'Ledger', flags bit(9), at timestamp NULL, never date, size enum('S', 'M'))",
		"CREATE TABLE parts (owner bigint unsigned, FOREIGN KEY (owner) REFERENCES `order` (`key`))",
		"INSERT INTO `order` VALUES (18446744073709551615, 257, '2024-01-01 05:45:00', '0000-00-00', 'M')",
		"CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'sesame-77'", "GRANT SELECT (id) ON shop.orders TO reader@'127.0.0.1'")
	marker, url := filepath.Join(t.TempDir(), "marker"), "mysql://root@"+address+"/shop"

	conform(t, subject{
		url: url, month: "DATE_FORMAT(`seen`, \"%Y-%m\")", monthOfInstant: "DATE_FORMAT(moment, '%Y-%m')", fromUnix: "FROM_UNIXTIME",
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

	source := open(t, url)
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
