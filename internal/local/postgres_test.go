package local

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func query(address, statement string) (value string, err error) {
	db, err := sql.Open("postgres", address)
	if err != nil {
		return "", err
	}
	defer db.Close() //nolint:errcheck // The statement has committed.
	err = db.QueryRow(statement).Scan(&value)
	return value, err
}

// The steps share one cluster, since a durable initdb takes seconds.
func TestPrivatePostgres(t *testing.T) {
	defer unix.Umask(unix.Umask(0o077))
	dir := filepath.Join(t.TempDir(), strings.Repeat("a long name, with 'quotes' and é/", 40))
	start := func() *PostgresServer {
		server, err := StartPostgres(t.Context(), PostgresOptions{Dir: dir})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, server.Stop()) })
		return server
	}
	server := start()
	require.NoError(t, server.EnsureDatabase(t.Context(), "kept"))
	require.NoError(t, server.EnsureDatabase(t.Context(), "kept"))
	_, err := query(server.URL("kept"), "CREATE TABLE note AS SELECT 'acknowledged' AS text; SELECT 1")
	require.NoError(t, err)
	serves := func() bool {
		text, _ := query(server.URL("kept"), "SELECT text FROM note")
		return text == "acknowledged"
	}
	pid := func() int {
		state, _ := server.cluster.postmaster()
		return state.pid
	}

	t.Run("is durable and asks for the password", func(t *testing.T) {
		settings, err := query(server.URL("kept"), "SELECT concat_ws(' ', current_setting('fsync'), current_setting('synchronous_commit'), current_setting('listen_addresses'))")
		require.NoError(t, err)
		require.Equal(t, "on on 127.0.0.1", settings)
		address, _ := url.Parse(server.URL("kept"))
		address.User = url.UserPassword(superuser, "wrong")
		_, err = query(address.String(), "SELECT 1")
		require.ErrorContains(t, err, "password authentication failed")
	})

	t.Run("comes back after kill -9, despite a busy backend", func(t *testing.T) {
		go query(server.URL("kept"), "DO 'BEGIN LOOP END LOOP; END'") //nolint:errcheck // It ends with the server.
		require.Eventually(t, func() bool {
			busy, _ := query(server.URL("kept"), "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO%'")
			return busy == "1"
		}, time.Minute, 20*time.Millisecond)
		killed := pid()
		require.NoError(t, unix.Kill(killed, unix.SIGKILL))
		require.Eventually(t, func() bool { return pid() != killed && serves() }, time.Minute, 50*time.Millisecond)
	})

	t.Run("is shared until the last user stops", func(t *testing.T) {
		first, before := server, pid()
		server = start()
		require.NoError(t, first.Stop())
		require.True(t, serves())
		require.Equal(t, before, pid())
	})

	t.Run("is adopted when its user and the keeper were killed", func(t *testing.T) {
		before := pid()
		server.stop.Do(func() { server.unwatch(); server.keeper.dismiss(); _ = server.share.Close() })
		server = start()
		require.Equal(t, before, pid())
	})

	t.Run("is stopped by the keeper of a killed user", func(t *testing.T) {
		before := pid()
		server.stop.Do(func() { server.unwatch(); _ = server.keeper.lifeline.Close() })
		require.NoError(t, server.keeper.process.Wait())
		require.Eventually(t, func() bool { return !processLives(before) }, time.Minute, 10*time.Millisecond)
	})

	t.Run("ignores a stale pid that another program has", func(t *testing.T) {
		stale := strconv.Itoa(os.Getpid()) + "\n\n\n1\n\n\n\nready\n"
		require.NoError(t, os.WriteFile(server.cluster.path("data/postmaster.pid"), []byte(stale), 0o600))
		server = start()
		require.True(t, serves())
		require.NoError(t, server.Stop())
		require.False(t, serves())
	})

	t.Run("refuses another major version", func(t *testing.T) {
		require.NoError(t, os.WriteFile(server.cluster.path("data/PG_VERSION"), []byte("17\n"), 0o600))
		_, err := StartPostgres(t.Context(), PostgresOptions{Dir: dir})
		require.ErrorContains(t, err, "written by PostgreSQL 17 and this Quern runs PostgreSQL 18")
	})
}
