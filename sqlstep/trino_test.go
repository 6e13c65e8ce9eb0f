//go:build trino

package sqlstep_test

import (
	database "database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
	"quern/sqlstep"
)

func startTrinoNode(t *testing.T, env, name, port, coordinatorPort, role string) {
	dir := t.TempDir()
	for _, folder := range []string{"catalog", "plugin"} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, folder), 0o755))
	}
	for _, connector := range []string{"memory", "tpch"} {
		require.NoError(t, os.Symlink(filepath.Join(env, "opt/trino-server/plugin", connector), filepath.Join(dir, "plugin", connector)))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "catalog", connector+".properties"), []byte("connector.name="+connector), 0o600))
	}
	rules, access := filepath.Join(dir, "rules.json"), filepath.Join(dir, "access.properties")
	require.NoError(t, os.WriteFile(rules, []byte(`{"system_session_properties": [{"user": "restricted", "allow": false}, {"allow": true}]}`), 0o600))
	require.NoError(t, os.WriteFile(access, []byte("access-control.name=file\nsecurity.config-file="+rules), 0o600))
	config := filepath.Join(dir, "config.properties")
	require.NoError(t, os.WriteFile(config, []byte(role+`
access-control.config-files=`+access+`
node.environment=test
node.id=`+name+`
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=`+port+`
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:`+coordinatorPort+`
catalog.config-dir=`+filepath.Join(dir, "catalog")+`
plugin.dir=`+filepath.Join(dir, "plugin")), 0o600))
	startServer(t, filepath.Join(env, "bin", "java"), "-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true",
		"-Dconfig="+config, "-cp", filepath.Join(env, "opt/trino-server/lib/*"), "io.trino.server.TrinoServer")
}

func TestTrino(t *testing.T) {
	env, err := local.Install(t.Context(), local.Trino, os.Stderr)
	require.NoError(t, err)
	port := freePort(t)
	startTrinoNode(t, env, "coordinator", port, port, "coordinator=true\nnode-scheduler.include-coordinator=false")
	startTrinoNode(t, env, "worker", freePort(t), port, "coordinator=false")
	admin, err := database.Open("trino", "http://admin@127.0.0.1:"+port+"?catalog=memory&schema=default")
	require.NoError(t, err)
	t.Cleanup(func() { _ = admin.Close() })
	holds := func(query string) (yes bool) { return admin.QueryRow(query).Scan(&yes) == nil && yes }
	awaitServer(t, func() bool { return holds("SELECT count(*) = 25 FROM tpch.tiny.nation") })
	for _, statement := range conformanceData(instantSyntax{"timestamp with time zone", "TIMESTAMP '%s UTC'", "timestamp"}) {
		_, err := admin.Exec(statement)
		require.NoError(t, err, statement)
	}

	conform(t, subject{
		url: "trino://analyst@127.0.0.1:" + port + "/memory/default", month: "date_trunc('month', seen)",
		monthOfInstant: "date_trunc('month', moment)", fromUnix: "from_unixtime",
		busy: func() bool {
			return holds("SELECT count(*) > 0 FROM system.runtime.queries WHERE user = 'analyst' AND state = 'RUNNING' AND query LIKE 'SELECT%AS endless%'")
		},
		refused: []string{"CALL system.runtime.kill_query('x')", "SET SESSION query_max_run_time = '1h'", "SELECT * FROM TABLE(system.query(query => 'DELETE'))"},
		values: map[string]string{
			"TIMESTAMP '2024-10-27 02:30 +02:00', TIME '18:00:00', x'ff00', nan()":     `"2024-10-27T00:30:00Z", "18:00:00", "/wA=", "NaN"`,
			"INTERVAL '14' MONTH, INTERVAL -'1 06:30' DAY TO MINUTE":                   `"P1Y2M", "P-1DT-6H-30M"`,
			"ARRAY[ARRAY[1, NULL]], MAP(ARRAY['k'], ARRAY[1]), JSON '{\"a\": [true]}'": `[[1, null]], {"k": 1}, {"a": [true]}`,
			"CAST(ROW(1, 'x') AS ROW(n int, s varchar)), REAL '0.1', NULL":             `{"n": 1, "s": "x"}, 0.1, null`,
		},
	})

	restricted := open(t, "trino://restricted@127.0.0.1:"+port+"/memory/default")
	assert.Equal(t, "[[3]]", rows(t, restricted, sql("SELECT count(*) FROM items")))
	_ = failure(t, restricted, sqlstep.Query{SQL: endless, Timeout: 2 * time.Second}, fault.Timeout)
	awaitServer(t, func() bool {
		return holds("SELECT count(*) = 0 FROM system.runtime.queries WHERE user = 'restricted' AND state = 'RUNNING'")
	})

	cluster := open(t, "trino://analyst@127.0.0.1:"+port+"/tpch/tiny")
	assert.Equal(t, "[[60175]]", rows(t, cluster, sql("SELECT count(*) FROM lineitem")))
	assert.Contains(t, tablesByName(t, cluster), "lineitem")
	assert.ErrorContains(t, failure(t, cluster, sql("SELECT\n absent FROM nation"), fault.SQLError), "(line 2, at: absent")
	_, err = open(t, "trino://analyst@127.0.0.1:"+port+"/absent").Check(t.Context())
	assert.ErrorContains(t, err, "absent")
}
