package trino

import (
	"cmp"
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
			DialContext: options.Dial, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: concurrentQueries,
		},
		slots: make(chan struct{}, concurrentQueries),
	}, nil
}

func serverURL(source *url.URL) (*url.URL, error) {
	_, hasPassword := source.User.Password()
	secure := hasPassword || source.Port() == "443"
	for name, values := range source.Query() {
		if name == "connect_timeout" {
			continue
		}
		if name != "tls" || values[0] != "true" && values[0] != "false" {
			return nil, fmt.Errorf("its only option is tls=true or tls=false, not this %q", name)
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
