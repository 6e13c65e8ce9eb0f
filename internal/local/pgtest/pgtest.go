// Package pgtest gives tests real PostgreSQL databases, on one throw-away server for each test binary.
package pgtest

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/local"
)

var (
	dir       string
	server    *local.PostgresServer
	databases atomic.Int64
)

var start = sync.OnceValue(func() (err error) {
	if dir, err = os.MkdirTemp("", "quern-pgtest-"); err != nil {
		return err
	}
	server, err = local.StartPostgres(context.Background(), local.PostgresOptions{Dir: dir, Progress: os.Stderr, Disposable: true})
	return err
})

// Main runs the tests and then removes the server: os.Exit(pgtest.Main(m)).
func Main(m *testing.M) int {
	code := m.Run()
	if server != nil {
		if err := server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = 1
		}
	}
	_ = os.RemoveAll(dir)
	return code
}

// Server returns the shared server, started at first use. It asks for no passwords.
func Server(t testing.TB) *local.PostgresServer {
	t.Helper()
	require.NoError(t, start())
	return server
}

// Database creates a database, runs setupSQL in it, and returns the superuser's URL for it.
// It lasts as long as the server. Roles belong to the server, so tests must not share their names.
func Database(t testing.TB, setupSQL string) (superuserURL string) {
	t.Helper()
	name := fmt.Sprintf("test%d", databases.Add(1))
	require.NoError(t, Server(t).EnsureDatabase(context.Background(), name))
	if setupSQL != "" {
		Exec(t, server.URL(name), setupSQL)
	}
	return server.URL(name)
}

// Dedicated starts a server from an environment for one test alone, and returns the superuser's URL for it.
func Dedicated(t testing.TB, programs local.Env) (superuserURL string) {
	t.Helper()
	own, err := local.StartPostgres(t.Context(), local.PostgresOptions{Dir: t.TempDir(), Progress: os.Stderr, Disposable: true, Programs: programs})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, own.Stop()) })
	return own.URL("postgres")
}

// Exec runs statements in the database at the URL.
func Exec(t testing.TB, databaseURL, statements string) {
	t.Helper()
	db, err := sql.Open("postgres", databaseURL)
	require.NoError(t, err)
	defer db.Close() //nolint:errcheck // The statements have committed.
	_, err = db.Exec(statements)
	require.NoError(t, err)
}

// As returns a URL from Database with another role as its user.
func As(databaseURL, role string) string {
	address, err := url.Parse(databaseURL)
	if err != nil {
		panic(err)
	}
	address.User = url.User(role)
	return address.String()
}
