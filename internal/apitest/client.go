// Package apitest calls a running Quern in tests, and holds every reply to the server's own OpenAPI document.
package apitest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
)

// Object is a JSON object.
type Object = map[string]any

// Client is one caller. Its methods fail the test on a broken connection, so Try is the one for other goroutines.
type Client struct {
	T       testing.TB
	BaseURL string
	Header  http.Header
}

// Reply is a response that has been read whole.
type Reply struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   []byte
}

// New calls the server with an API key.
func New(t testing.TB, baseURL, key string) Client {
	return Client{T: t, BaseURL: baseURL, Header: http.Header{}}.With("Authorization", "Bearer "+key)
}

// With gives a client that also sends a header, or with an empty value one that does not.
func (c Client) With(name, value string) Client {
	c.Header = maps.Clone(c.Header)
	if c.Header.Set(name, value); value == "" {
		c.Header.Del(name)
	}
	return c
}

// Open sends a request and leaves the response unread. A body that is not bytes, text or a reader is sent as JSON.
func (c Client) Open(method, path string, body any) (*http.Response, error) {
	var content io.Reader
	switch given := body.(type) {
	case nil:
	case io.Reader:
		content = given
	case []byte:
		content = bytes.NewReader(given)
	case string:
		content = strings.NewReader(given)
	default:
		text, err := json.Marshal(given)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(text)
	}
	request, err := http.NewRequest(method, c.BaseURL+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = c.Header.Clone()
	return http.DefaultClient.Do(request)
}

// Try makes a call, and checks nothing.
func (c Client) Try(method, path string, body any) (Reply, error) {
	response, err := c.Open(method, path, body)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return Reply{t: c.T, Status: response.StatusCode, Header: response.Header, Body: content}, err
}

// Do makes a call, and checks that the OpenAPI document describes the reply.
func (c Client) Do(method, path string, body any) Reply {
	c.T.Helper()
	reply, err := c.Try(method, path, body)
	require.NoError(c.T, err)
	if operation := c.operation(method, path); operation != nil {
		reply.conforms(operation, method+" "+path)
	}
	return reply
}

// Get is Do with GET.
func (c Client) Get(path string) Reply {
	c.T.Helper()
	return c.Do(http.MethodGet, path, nil)
}

var (
	document     *openapi3.T
	loadDocument sync.Once
	placeholder  = regexp.MustCompile(`\{\w+\}`)
)

// Document is the server's OpenAPI document.
func (c Client) Document() *openapi3.T {
	loadDocument.Do(func() {
		reply, err := c.Try(http.MethodGet, "/openapi.json", nil)
		require.NoError(c.T, err)
		document, err = openapi3.NewLoader().LoadFromData(reply.Body)
		require.NoError(c.T, err)
	})
	return document
}

func (c Client) operation(method, path string) *openapi3.Operation {
	path, _, _ = strings.Cut(path, "?")
	for template, item := range c.Document().Paths.Map() {
		pattern := placeholder.ReplaceAllString(strings.ReplaceAll(template, "{path}", ".+"), "[^/]+")
		if regexp.MustCompile("^" + pattern + "$").MatchString(path) {
			return item.GetOperation(method)
		}
	}
	return nil
}

func (r Reply) conforms(operation *openapi3.Operation, call string) {
	r.t.Helper()
	response := operation.Responses.Status(r.Status)
	if r.Status >= http.StatusBadRequest {
		response = operation.Responses.Default()
	}
	require.NotNil(r.t, response, "%s: status %d is not in the OpenAPI document", call, r.Status)
	if r.Status == http.StatusNoContent || r.Status == http.StatusNotModified {
		return
	}
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	content := response.Value.Content[media]
	require.NotNil(r.t, content, "%s: %s is not in the OpenAPI document", call, media)
	if strings.HasSuffix(media, "json") {
		var value any
		require.NoError(r.t, json.Unmarshal(r.Body, &value), call)
		require.NoError(r.t, content.Schema.Value.VisitJSON(value), call)
	}
}

// Into requires success, and decodes the body.
func (r Reply) Into(value any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.OK().Body, value))
}

// OK requires success.
func (r Reply) OK() Reply {
	r.t.Helper()
	require.Less(r.t, r.Status, http.StatusMultipleChoices, string(r.Body))
	return r
}

// Object requires success, and decodes the body.
func (r Reply) Object() (object Object) {
	r.t.Helper()
	r.Into(&object)
	return object
}

// Text requires success, and reads one field.
func (r Reply) Text(field string) string {
	r.t.Helper()
	text, ok := r.Object()[field].(string)
	require.True(r.t, ok, "%s is not text in %s", field, r.Body)
	return text
}

// Items requires success, and reads a list's page.
func (r Reply) Items() []Object {
	r.t.Helper()
	var page struct{ Items []Object }
	r.Into(&page)
	return page.Items
}

// Refused requires a problem with that status, whose detail has the text.
func (r Reply) Refused(status int, detail string) {
	r.t.Helper()
	var problem struct{ Detail string }
	require.Equal(r.t, status, r.Status, string(r.Body))
	require.NoError(r.t, json.Unmarshal(r.Body, &problem))
	require.Contains(r.t, problem.Detail, detail)
}
