package sqlstep_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/sqlstep"
)

func TestASilentServerIsUnavailable(t *testing.T) {
	t.Parallel()
	silent := fakeServer(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	for _, scheme := range []string{"postgres", "mysql", "trino"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			source := open(t, scheme+"://u@"+silent+"/db?connect_timeout=1")
			assert.ErrorContains(t, failure(t, source, sqlstep.Query{SQL: "SELECT 1", Timeout: time.Hour}, fault.SourceUnavailable), "did not answer in time")
		})
	}
}

// mutable is a connection whose requests can be made to vanish, as they do when its server freezes.
type mutable struct {
	net.Conn
	muted *atomic.Bool
}

func (m mutable) Write(p []byte) (int, error) {
	if m.muted.Load() {
		return len(p), nil
	}
	return m.Conn.Write(p)
}

// fallsSilent checks a source that stops answering on a connection that is already open.
func fallsSilent(t *testing.T, url string) {
	var muted atomic.Bool
	source, err := sqlstep.Open(url+"connect_timeout=2", sqlstep.Options{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return mutable{conn, &muted}, err
	}})
	require.NoError(t, err)
	defer func() { require.NoError(t, source.Close()) }()
	query(t, source, sql("SELECT 1"))
	muted.Store(true)
	assert.ErrorContains(t, failure(t, source, sqlstep.Query{SQL: "SELECT 1", Timeout: time.Hour}, fault.SourceUnavailable), "did not answer in time")
	muted.Store(false)
	query(t, source, sql("SELECT 1"))
}

// The stand-in refuses the session property as Trino's access control does, and leaves any other query running.
func TestTrinoKeepsTheTimeLimitThatTheClusterRefuses(t *testing.T) {
	var refusals, cancels atomic.Int64
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := map[string]any{"id": "q", "nextUri": "http://" + r.Host + "/v1/statement/q"}
		switch {
		case strings.Contains(r.Header.Get("X-Trino-Session"), "query_max_run_time"):
			refusals.Add(1)
			reply = map[string]any{"id": "q", "error": map[string]any{
				"errorName": "PERMISSION_DENIED", "message": "Access Denied: Cannot set system session property query_max_run_time",
			}}
		case r.Method == http.MethodDelete:
			cancels.Add(1)
		case r.Method == http.MethodGet:
			time.Sleep(10 * time.Millisecond)
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	defer cluster.Close()
	source := open(t, strings.Replace(cluster.URL, "http://", "trino://u@", 1)+"/c")
	for range 2 {
		_ = failure(t, source, sqlstep.Query{SQL: "SELECT 1", Timeout: time.Second}, fault.Timeout)
	}
	assert.EqualValues(t, 1, refusals.Load())
	assert.GreaterOrEqual(t, cancels.Load(), int64(2))
}
