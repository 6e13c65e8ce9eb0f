package sqlstep_test

import (
	"context"
	database "database/sql"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

func warnings(t *testing.T, source *sqlstep.Source) []string {
	t.Helper()
	found, err := source.Check(t.Context())
	require.NoError(t, err)
	return found
}

func postgresSubject(t *testing.T) subject {
	url := pgtest.Database(t, strings.Join(conformanceData(standardInstants), ";"))
	admin, err := database.Open("postgres", url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = admin.Close() })
	return subject{
		url: url, month: "date_trunc('month', seen)", monthOfInstant: "date_trunc('month', moment)", fromUnix: "to_timestamp",
		busy: func() (running bool) {
			return admin.QueryRow(`SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database()
				AND application_name = 'quern' AND state = 'active' AND query LIKE '%AS endless%'`).Scan(&running) == nil && running
		},
	}
}

func TestPostgresConforms(t *testing.T) { conform(t, postgresSubject(t)) }

func TestPostgresConformsBehindPgBouncer(t *testing.T) {
	pooled := postgresSubject(t)
	pooled.url = pgtest.Bouncer(t, pooled.url)
	conform(t, pooled)
}

func TestPostgresFallsSilent(t *testing.T) {
	t.Parallel()
	fallsSilent(t, pgtest.Database(t, "")+"&")
}

func TestPostgresErrorsHelpTheModel(t *testing.T) {
	source := open(t, pgtest.Database(t, "CREATE TABLE pay AS SELECT 'secret_name' AS label"))
	err := failure(t, source, sql("SELECT 1,\n  lable FROM pay"), fault.SQLError)
	assert.Equal(t, `column "lable" does not exist (line 2, at: lable FROM pay)
Hint: Perhaps you meant to reference the column "pay.label".`, sqlstep.PrivateMessage(err))

	// The same class of error quotes a cell when it arises from a row.
	err = failure(t, source, sql("SELECT label::regclass FROM pay"), fault.SQLError)
	assert.ErrorContains(t, err, "secret_name")
	assert.NotContains(t, sqlstep.PrivateMessage(err), "secret_name")
}

func TestPostgresCheckWarns(t *testing.T) {
	url := pgtest.Database(t, `CREATE TABLE t(n int); CREATE ROLE looks LOGIN; CREATE ROLE edits LOGIN; CREATE ROLE blind LOGIN;
		GRANT SELECT ON t TO looks, edits; GRANT UPDATE (n) ON t TO edits`)
	assert.Empty(t, warnings(t, open(t, pgtest.As(url, "looks"))))
	for account, want := range map[string]string{url: "superuser", pgtest.As(url, "edits"): "can write", pgtest.As(url, "blind"): "can read no table"} {
		assert.Contains(t, strings.Join(warnings(t, open(t, account)), " "), want)
	}
}

func TestPostgresOutlivesItsConnections(t *testing.T) {
	url := pgtest.Database(t, "")
	source := open(t, strings.Split(url, "?")[0]) // with no sslmode, against a server with no TLS
	for range 3 {
		assert.Equal(t, "[[1]]", rows(t, source, sql("SELECT 1")))
		pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'quern' AND datname = current_database()")
	}
}

// fakeServer answers each connection with serve.
func fakeServer(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				serve(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func TestUnavailableSourcesSayWhy(t *testing.T) {
	url, closed := strings.Split(pgtest.Database(t, ""), "?")[0], "127.0.0.1:"+freePort(t)
	garbled := fakeServer(t, func(conn net.Conn) {
		_, _ = conn.Write([]byte("R\x00\x00\x00\x04"))
		_, _ = io.Copy(io.Discard, conn)
	})
	for address, want := range map[string]string{
		url + "_absent":                                   "does not exist",
		url + "?sslmode=require":                          "does not offer TLS",
		pgtest.As(url, "nobody"):                          `"nobody" does not exist`,
		"postgres://u:sesame-77@" + closed:                "refused",
		"mysql://u:sesame-77@" + closed:                   "refused",
		"trino://u:sesame-77@" + closed + "/c":            "refused",
		"postgres://u@" + garbled + "/db?sslmode=disable": "cannot be understood",
	} {
		err := failure(t, open(t, address), sql("SELECT 1"), fault.SourceUnavailable)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "sesame")
	}
}

func TestEveryEngineDialsThroughOptions(t *testing.T) {
	closed := "127.0.0.1:" + freePort(t)
	for refusal, want := range map[error]string{errors.New("not on the list"): "not on the list", &net.DNSError{}: "DNS"} {
		for _, scheme := range []string{"postgres", "mysql", "trino"} {
			source, err := sqlstep.Open(scheme+"://u@"+closed+"/db", sqlstep.Options{
				Dial: func(context.Context, string, string) (net.Conn, error) { return nil, refusal },
			})
			require.NoError(t, err)
			assert.ErrorContains(t, failure(t, source, sql("SELECT 1"), fault.SourceUnavailable), want)
			require.NoError(t, source.Close())
		}
	}
}

func TestASilentServerCanBeGivenUp(t *testing.T) {
	silent := fakeServer(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	for _, scheme := range []string{"postgres", "mysql", "trino"} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := open(t, scheme+"://u@"+silent+"/db").Query(ctx, sql("SELECT 1"))
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded, scheme)
	}
}

func TestOnlyATrustedURLUsesTheEnvironmentsPassword(t *testing.T) {
	t.Setenv("PGPASSWORD", "operators-own")
	sent := make(chan string, 1)
	address := fakeServer(t, func(conn net.Conn) {
		readMessage := func() []byte {
			var length int32
			_ = binary.Read(conn, binary.BigEndian, &length)
			body, _ := io.ReadAll(io.LimitReader(conn, int64(length-4)))
			return body
		}
		readMessage()
		_, _ = conn.Write([]byte("R\x00\x00\x00\x08\x00\x00\x00\x03")) // asks for the password in the clear
		_, _ = conn.Read(make([]byte, 1))
		sent <- strings.TrimSuffix(string(readMessage()), "\x00")
	})
	for trusted, want := range map[bool]string{true: "operators-own", false: ""} {
		source, err := sqlstep.Open("postgres://u@"+address+"/db?sslmode=disable", sqlstep.Options{Trusted: trusted})
		require.NoError(t, err)
		_ = failure(t, source, sql("SELECT 1"), fault.SourceUnavailable)
		assert.Equal(t, want, <-sent)
		require.NoError(t, source.Close())
	}
}
