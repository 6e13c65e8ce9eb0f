package trino

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"quern/sqlstep/internal/engine"
)

const concurrentQueries = 8

// Open is an engine.Opener for trino://user:password@host:port/catalog/schema.
func Open(source *url.URL, options engine.Options) (engine.Engine, error) {
	server, err := serverURL(source)
	var security *tls.Config
	if err == nil {
		security, err = trustedCA(source, options.Trusted)
	}
	if err != nil {
		return nil, fmt.Errorf("the source's URL cannot be used: %w", err)
	}
	catalog, schema, _ := strings.Cut(strings.Trim(source.Path, "/"), "/")
	attempts := 3
	return &Engine{
		config: trino.Config{
			ServerURI: server.String(), Source: "quern", Catalog: strings.ToLower(catalog), Schema: strings.ToLower(schema),
			// The client would move a timestamp that its zone's clocks skip. The server is told the query's zone by tracker.
			TimeZone: "UTC", RequestRetryMaxAttempts: &attempts,
		},
		server: server, connectTimeout: options.ConnectTimeout,
		// It uses no proxy, so every address that the coordinator sends the client to passes through Dial.
		transport: &http.Transport{
			DialContext: options.Dial, TLSClientConfig: security, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: concurrentQueries,
		},
		slots: make(chan struct{}, concurrentQueries),
	}, nil
}

// trustedCA is nil unless the URL gives a CA to trust in place of this machine's.
func trustedCA(source *url.URL, trusted bool) (*tls.Config, error) {
	authority, err := engine.ReadPEM("sslrootcert", source.Query().Get("sslrootcert"), trusted)
	if authority == "" {
		return nil, err
	}
	return engine.Certificates{CA: authority}.TLS("", engine.VerifyHost) // the transport fills in each host
}

func serverURL(source *url.URL) (*url.URL, error) {
	_, hasPassword := source.User.Password()
	secure := hasPassword || source.Port() == "443" || source.Query().Has("sslrootcert")
	for name, values := range source.Query() {
		if name == "connect_timeout" || name == "sslrootcert" {
			continue
		}
		if name != "tls" || values[0] != "true" && values[0] != "false" {
			return nil, fmt.Errorf("its options are tls=true or tls=false, sslrootcert and connect_timeout, not this %q", name)
		}
		secure = values[0] == "true"
	}
	switch {
	case source.User.Username() == "" || source.Hostname() == "" || strings.Trim(source.Path, "/") == "":
		return nil, errors.New("write it as trino://user@host:8080/catalog/schema, where the schema is optional")
	case hasPassword && !secure:
		return nil, errors.New("a password needs TLS")
	case secure:
		return &url.URL{Scheme: "https", User: source.User, Host: net.JoinHostPort(source.Hostname(), cmp.Or(source.Port(), "443"))}, nil
	default:
		return &url.URL{Scheme: "http", User: source.User, Host: net.JoinHostPort(source.Hostname(), cmp.Or(source.Port(), "8080"))}, nil
	}
}
