package sqlstep_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

// authority is a CA, with a certificate and key that it made for a server at 127.0.0.1. All are PEM.
type authority struct{ ca, certificate, key string }

func newAuthority(t *testing.T) authority {
	issue := func(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) (string, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		if signer == nil {
			signer = key
		}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		signed, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
		require.NoError(t, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), key
	}
	root := &x509.Certificate{Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	ca, caKey := issue(root, root, nil)
	certificate, key := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "server"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, root, caKey)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	return authority{ca, certificate, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))}
}

func writeTemp(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// tlsSubject is a server that offers TLS with a certificate of its authority, but takes plaintext too.
type tlsSubject struct {
	authority
	url, plainURL string // with no options; the second is of a server without TLS
	encrypted     string // a query for whether its own connection is
}

func (s tlsSubject) usesTheCA(t *testing.T) {
	stranger := newAuthority(t).ca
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
			encrypted, err := attempt(s.url, options, s.ca, trusted)
			require.NoError(t, err, options)
			assert.Equal(t, "1", encrypted, options)
			_, err = attempt(s.url, options, stranger, trusted)
			assert.ErrorContains(t, err, "unknown authority", options)
			_, err = attempt(s.plainURL, options, s.ca, trusted)
			assert.ErrorContains(t, err, "TLS", options)
		}
	}

	byName := strings.Replace(s.url, "127.0.0.1", "localhost", 1)
	_, err := attempt(byName, "sslmode=verify-ca&", s.ca, false)
	assert.NoError(t, err)
	_, err = attempt(byName, "sslmode=verify-full&", s.ca, false)
	assert.ErrorContains(t, err, "localhost")
	_, err = attempt(s.url, "", "-----BEGIN CERTIFICATE----- cut short", false)
	assert.ErrorContains(t, err, "CA certificate cannot be read")

	_, err = attempt(s.url, "", writeTemp(t, s.ca), true)
	assert.NoError(t, err)
	_, err = attempt(s.url, "", writeTemp(t, stranger), true)
	assert.ErrorContains(t, err, "unknown authority")
	_, err = attempt(s.url, "", filepath.Join(t.TempDir(), "absent.pem"), true)
	assert.ErrorContains(t, err, "absent.pem")
	_, err = attempt(s.url, "", writeTemp(t, s.ca), false)
	assert.ErrorContains(t, err, "only the operator")
}

func TestPostgresUsesACACertificate(t *testing.T) {
	t.Parallel()
	server, issued := pgtest.Dedicated(t, local.Postgres), newAuthority(t)
	// The server writes its own files, as it may run as another user.
	for name, text := range map[string]string{"server.crt": issued.certificate, "server.key": issued.key} {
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
	verified := open(t, address+"?sslmode=verify-full&channel_binding=require&sslrootcert="+url.QueryEscape(issued.ca))
	assert.NotContains(t, strings.Join(warnings(t, verified), " "), "channel binding")
	assert.ErrorContains(t, failure(t, open(t, plain+"?channel_binding=require"), sql("SELECT 1"), fault.SourceUnavailable), "does not offer TLS")
}

func TestMySQLUsesACACertificate(t *testing.T) {
	t.Parallel()
	issued := newAuthority(t)
	address, _ := startMySQL(t, "--ssl-cert="+writeTemp(t, issued.certificate), "--ssl-key="+writeTemp(t, issued.key))
	plain, root := startMySQL(t, "--tls-version=")
	status := "information_schema.SESSION_STATUS"
	if _, err := root.Exec("SELECT 1 FROM " + status); err != nil {
		status = "performance_schema.session_status" // as MySQL has it
	}
	tlsSubject{issued, "mysql://root@" + address + "/", "mysql://root@" + plain + "/",
		"SELECT VARIABLE_VALUE <> '' FROM " + status + " WHERE VARIABLE_NAME = 'Ssl_cipher'"}.usesTheCA(t)
}
