package llm

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/modeltest"
)

const key = "key-canary-123"

var request = Request{Messages: []Message{System("rules"), User("a"), User("b")}, Schema: json.RawMessage(`{"type":"object"}`)}

func clientOf(url, model string) *Client {
	return New(Options{BaseURL: url, APIKey: key, Model: model, Timeout: 5 * time.Second, MaxTokens: 99})
}

func refusal(body string) modeltest.Failure { return modeltest.Failure{Status: 400, Body: body} }

func TestFullestRequestAndRetries(t *testing.T) {
	server := modeltest.New(t)
	server.Script(429, modeltest.Failure{Status: 503, Body: "<html>"}, "hello")
	reply, err := clientOf(server.URL+"/", "").Complete(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "hello", Model: modeltest.Name, PromptTokens: 100, CompletionTokens: 20}, reply)
	assert.JSONEq(t, `{"temperature": 0, "model": "scripted", "max_tokens": 99, "stream": false,
		"messages": [{"role": "system", "content": "rules"}, {"role": "user", "content": "a\n\nb"}],
		"response_format": {"type": "json_schema", "json_schema": {"name": "plan", "schema": {"type": "object"}, "strict": false}}}`,
		string(server.Bodies()[2]))
}

func TestStepsDownAndRemembers(t *testing.T) {
	server := modeltest.New(t)
	client := clientOf(server.URL, "m")
	server.Script(
		refusal(`{"error": {"message": "Unsupported parameter", "param": "max_tokens"}}`),
		refusal(`[{"error": {"message": "temperature is fixed"}}]`),
		refusal(`{"error": "System role not supported"}`),
		refusal(`{"detail": "no json_schema"}`), refusal("bad request"), "hello")
	for range 2 {
		_, err := client.Complete(t.Context(), request)
		require.NoError(t, err)
	}
	bodies := server.Bodies()
	require.Len(t, bodies, 7)
	assert.Contains(t, string(bodies[4]), "json_object")
	assert.JSONEq(t, `{"model": "m", "max_completion_tokens": 99, "stream": false,
		"messages": [{"role": "user", "content": "rules\n\na\n\nb"}]}`, string(bodies[6]))
}

func TestForgetsAFixThatDidNotHelp(t *testing.T) {
	server := modeltest.New(t)
	client := clientOf(server.URL, "gpt-5")
	server.Script(400, 400, 400, "hello")
	_, err := client.Complete(t.Context(), request)
	require.Error(t, err)
	_, err = client.Complete(t.Context(), request)
	require.NoError(t, err)
	assert.Contains(t, string(server.Bodies()[3]), "json_schema")
}

func TestFailuresNameTheCauseAndNoSecret(t *testing.T) {
	server := modeltest.New(t)
	withPassword := strings.Replace(server.URL, "//", "//user:password-canary@", 1)
	echo := func(status int) modeltest.Failure {
		return modeltest.Failure{Status: status, Body: `{"error": {"message": "no ` + key + ` password-canary"}}`, RetryAfter: "0"}
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct {
		url   string
		reply any
		calls int
		want  string
	}{
		{withPassword, echo(401), 1, "OPENAI_API_KEY"},
		{withPassword, echo(403), 1, "HTTP 403"},
		{withPassword, echo(404), 1, "QUERN_MODEL"},
		{withPassword, echo(500), 5, "after 5 tries"},
		{withPassword, echo(200), 1, "did not answer with a chat completion"},
		{withPassword, modeltest.Block{}, 1, "did not reply within"},
		{closed.URL, nil, 0, "connection refused"},
		{"localhost/v1?key=canary", nil, 0, "not an http(s) URL"},
	} {
		server.Script(c.reply)
		client := clientOf(c.url, "m")
		if c.reply == (modeltest.Block{}) {
			client.options.Timeout = 500 * time.Millisecond
		}
		_, err := client.Complete(t.Context(), request)
		require.ErrorContains(t, err, c.want)
		assert.Equal(t, fault.ModelError, fault.From(err, "").Class)
		assert.NotContains(t, err.Error(), "canary")
		assert.Len(t, server.Bodies(), c.calls, c.want)
	}
}

func TestDropsAStopThatIsRefusedOrEndsAThought(t *testing.T) {
	for _, first := range []any{refusal(`{"error": {"message": "Unsupported parameter", "param": "stop"}}`), "<think>A draft:\n```sql\nSELECT 1"} {
		server := modeltest.New(t)
		server.Script(first, "hello")
		reply, err := clientOf(server.URL, "m").Complete(t.Context(), Request{Messages: request.Messages, Stop: "END"})
		require.NoError(t, err)
		assert.Equal(t, "hello", reply.Text)
		assert.Contains(t, string(server.Bodies()[0]), `"stop":["END"]`)
		assert.NotContains(t, string(server.Bodies()[1]), "END")
	}
}
