package trino

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"quern/sqlstep/internal/engine"
)

// tracker carries one query's requests. It remembers where the results are polled: deleting that address cancels the
// query, which the client does not do by itself before the first rows have come.
type tracker struct {
	next    http.RoundTripper
	zone    *time.Location
	silence *time.Timer // stopped by the coordinator's first reply
	last    atomic.Pointer[http.Request]
}

func (t *tracker) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "/v1/statement/") {
		t.last.Store(request)
	}
	request = request.Clone(request.Context())
	request.Header.Set("X-Trino-Time-Zone", t.zone.String())
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.silence.Stop()
	}
	return response, err
}

func (t *tracker) abort() {
	last := t.last.Load()
	if last == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), engine.Grace)
	defer cancel()
	request := last.Clone(ctx)
	request.Method = http.MethodDelete
	if response, err := t.next.RoundTrip(request); err == nil { // else the server's own timeout remains
		_ = response.Body.Close()
	}
}
