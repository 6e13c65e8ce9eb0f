package llm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxResponseBytes = 8 << 20
	maxStreamBytes   = 64 << 20 // Each token comes wrapped in an event.
)

// call carries what go-openai loses: a temperature of zero on the way out, and the headers and raw body on the way back.
type call struct {
	temperature *float64
	status      int
	retryAfter  *time.Duration
	body        []byte
	events      io.Reader // in place of body, if the reply is a stream
}

type callKey struct{}

func withCall(ctx context.Context) (context.Context, *call) {
	c := &call{}
	return context.WithValue(ctx, callKey{}, c), c
}

type transport struct {
	client *http.Client
	query  string // of the base URL, which go-openai would append the route to
	apiKey string
}

func newTransport(query, apiKey string) transport {
	pool := &http.Transport{Proxy: http.ProxyFromEnvironment}
	if standard, ok := http.DefaultTransport.(*http.Transport); ok {
		pool = standard.Clone()
	}
	pool.MaxIdleConnsPerHost = 64
	return transport{client: &http.Client{Transport: pool}, query: query, apiKey: apiKey}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	c := request.Context().Value(callKey{}).(*call)
	c.status, c.retryAfter, c.body = 0, nil, nil
	request.URL.RawQuery = t.query
	if request.URL.Query().Has("api-version") && t.apiKey != "" { // Azure's dated API takes its key here.
		request.Header.Set("Api-Key", t.apiKey)
	}
	if c.temperature != nil {
		if err := addTemperature(request, *c.temperature); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		c.status, c.events = response.StatusCode, io.LimitReader(response.Body, maxStreamBytes)
		return response, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	c.status, c.retryAfter, c.body = response.StatusCode, retryAfter(response.Header), body
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func addTemperature(request *http.Request, temperature float64) error {
	object, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	body := fmt.Appendf(nil, `{"temperature":%g,%s`, temperature, bytes.TrimPrefix(object, []byte("{")))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.ContentLength = int64(len(body))
	request.Body, err = request.GetBody()
	return err
}

func retryAfter(header http.Header) *time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return new(time.Duration(min(seconds, longestBackOff.Seconds()) * float64(time.Second)))
	}
	if when, err := http.ParseTime(value); err == nil {
		return new(max(time.Until(when), 0))
	}
	return nil
}
