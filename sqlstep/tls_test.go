package sqlstep_test

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
	"quern/internal/local/certtest"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

// tlsSubject is a server that offers TLS with a certificate of its authority, but takes plaintext too.
type tlsSubject struct {
	certtest.Authority
	url, plainURL string // with no options; the second is of a server without TLS
	encrypted     string // a query for whether its own connection is
}

func (s tlsSubject) usesTheCA(t *testing.T) {
	stranger := certtest.New(t).CA
	attempt := func(address, options, ca string, trusted bool) (string, error) {
		source, err := sqlstep.Open(address+"?"+options+"sslrootcert="+url.QueryEscape(ca), sqlstep.Options{Trusted: trusted})
		if err != nil {
			return "", err
		}
		defer func() { require.NoError(t, source.Close()) }()
		result, err := source.Query(t.Context(), sql(s.encrypted))
		if err != nil {
			assert.Equal(t, fault.SourceUnavailable, fault.From(err, "").Class, err)
			return "", err
		}
		return result.Text(0, 0), nil
	}
	for _, options := range []string{"", "sslinline=true&sslmode=prefer&", "sslmode=require&", "sslmode=verify-ca&", "sslinline=true&sslmode=verify-full&"} {
		for _, trusted := range []bool{false, true} {
			encrypted, err := attempt(s.url, options, s.CA, trusted)
			require.NoError(t, err, options)
			assert.Equal(t, "1", encrypted, options)
			_, err = attempt(s.url, options, stranger, trusted)
			assert.ErrorContains(t, err, "unknown authority", options)
			_, err = attempt(s.plainURL, options, s.CA, trusted)
			assert.ErrorContains(t, err, "TLS", options)
		}
	}

	byName := strings.Replace(s.url, "127.0.0.1", "localhost", 1)
	_, err := attempt(byName, "sslmode=verify-ca&", s.CA, false)
	assert.NoError(t, err)
	_, err = attempt(byName, "sslmode=verify-full&", s.CA, false)
	assert.ErrorContains(t, err, "localhost")
	_, err = attempt(s.url, "", "-----BEGIN CERTIFICATE----- cut short", false)
	assert.ErrorContains(t, err, "CA certificate cannot be read")

	_, err = attempt(s.url, "", certtest.File(t, s.CA), true)
	assert.NoError(t, err)
	_, err = attempt(s.url, "", certtest.File(t, stranger), true)
	assert.ErrorContains(t, err, "unknown authority")
	_, err = attempt(s.url, "", filepath.Join(t.TempDir(), "absent.pem"), true)
	assert.ErrorContains(t, err, "absent.pem")
	_, err = attempt(s.url, "", certtest.File(t, s.CA), false)
	assert.ErrorContains(t, err, "only the operator")
}

func TestPostgresUsesACACertificate(t *testing.T) {
	t.Parallel()
	server, issued := pgtest.Dedicated(t, local.Postgres), certtest.New(t)
	// The server writes its own files, as it may run as another user.
	for name, text := range map[string]string{"server.crt": issued.Certificate, "server.key": issued.Key} {
		pgtest.Exec(t, server, fmt.Sprintf("COPY (SELECT string_to_table('%s', E'\\n')) TO PROGRAM 'umask 077; cat > %s'", text, name))
	}
	pgtest.Exec(t, server, "ALTER SYSTEM SET ssl = on")
	pgtest.Exec(t, server, "CREATE ROLE reader LOGIN; SELECT pg_reload_conf()")
	address, _, _ := strings.Cut(pgtest.As(server, "reader"), "?")
	plain, _, _ := strings.Cut(pgtest.Database(t, ""), "?")
	neon := open(t, address+"?sslmode=require&channel_binding=require")
	awaitServer(t, func() bool {
		_, err := neon.Check(t.Context())
		return err == nil
	})

	tlsSubject{issued, address, plain, "SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}.usesTheCA(t)

	assert.Contains(t, strings.Join(warnings(t, neon), " "), "channel binding")
	verified := open(t, address+"?sslmode=verify-full&channel_binding=require&sslrootcert="+url.QueryEscape(issued.CA))
	assert.NotContains(t, strings.Join(warnings(t, verified), " "), "channel binding")
	assert.ErrorContains(t, failure(t, open(t, plain+"?channel_binding=require"), sql("SELECT 1"), fault.SourceUnavailable), "does not offer TLS")
}

func TestMySQLUsesACACertificate(t *testing.T) {
	t.Parallel()
	issued := certtest.New(t)
	address, _ := startMySQL(t, "--ssl-cert="+certtest.File(t, issued.Certificate), "--ssl-key="+certtest.File(t, issued.Key))
	plain, root := startMySQL(t, "--tls-version=")
	status := "information_schema.SESSION_STATUS"
	if _, err := root.Exec("SELECT 1 FROM " + status); err != nil {
		status = "performance_schema.session_status" // as MySQL has it
	}
	tlsSubject{issued, "mysql://root@" + address + "/", "mysql://root@" + plain + "/",
		"SELECT VARIABLE_VALUE <> '' FROM " + status + " WHERE VARIABLE_NAME = 'Ssl_cipher'"}.usesTheCA(t)
}
