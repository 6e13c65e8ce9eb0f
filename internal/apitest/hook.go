package apitest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Hook is a webhook's receiver on loopback.
type Hook struct {
	// URL has a path that stands for a secret, and Host is its host:port.
	URL, Host string

	mu       sync.Mutex
	received []Posted
}

// Posted is a request that a Hook got.
type Posted struct {
	Header http.Header
	Body   string
}

// ID is the request's webhook-id.
func (p Posted) ID() string { return p.Header.Get("webhook-id") }

// NewHook answers its first requests with those statuses, and the rest with 204.
func NewHook(t testing.TB, statuses ...int) *Hook {
	return HookWith(t, func(w http.ResponseWriter, number int) {
		w.WriteHeader(append(slices.Clone(statuses), http.StatusNoContent)[min(number, len(statuses))])
	})
}

// HookWith has answer reply to each request, once it is noted. They are numbered from 0.
func HookWith(t testing.TB, answer func(w http.ResponseWriter, number int)) *Hook {
	hook := &Hook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		hook.mu.Lock()
		number := len(hook.received)
		hook.received = append(hook.received, Posted{Header: r.Header, Body: string(body)})
		hook.mu.Unlock()
		answer(w, number)
	}))
	t.Cleanup(server.Close)
	hook.URL, hook.Host = server.URL+"/secret-path", server.Listener.Addr().String()
	return hook
}

// To is a schedule's recipients, with this hook alone.
func (h *Hook) To() []Object { return []Object{{"webhook": h.URL}} }

// Received gives the requests so far.
func (h *Hook) Received() []Posted {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.received)
}
