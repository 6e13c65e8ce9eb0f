package llm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/modeltest"
)

func TestAStreamedReplyIsThePlainOne(t *testing.T) {
	server := modeltest.New(t)
	for _, reply := range []any{"héllo there", modeltest.CutOff("héllo th")} {
		server.Script(reply)
		want, err := clientOf(server.URL, "m").Complete(t.Context(), request)
		require.NoError(t, err)

		var heard []string
		streamed := request
		streamed.OnText = func(soFar string) { heard = append(heard, soFar) }
		got, err := clientOf(server.URL, "m").Complete(t.Context(), streamed)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, []string{"héllo ", want.Text}, heard[:2])
	}
}

const half = `data: {"choices": [{"delta": {"content": "hel"}}]}` + "\n\n"

func TestServersThatStreamBadly(t *testing.T) {
	const (
		whole = `data: {"choices": [{"delta": {"content": "hello"}, "finish_reason": "stop"}]}` + "\n\ndata: [DONE]\n\n"
		plain = `{"choices": [{"message": {"content": "hello"}}], "usage": {"prompt_tokens": 9}}`
	)
	server := modeltest.New(t)
	streamed := request
	streamed.OnText = func(string) {}
	for name, c := range map[string]struct {
		first        []any
		streamsAgain bool
	}{
		"refuses":           {[]any{refusal(`{"error": "unknown field stream_options"}`), "hello"}, false},
		"refuses and hides": {[]any{400, 400, 400, "hello"}, false},
		"breaks off":        {[]any{modeltest.Events(half), "hello"}, true},
		"fails half way":    {[]any{modeltest.Events(half + `data: {"error": {"message": "no"}}` + "\n\n"), "hello"}, true},
		"counts no tokens":  {[]any{modeltest.Events(whole)}, false},
		"sends one piece":   {[]any{modeltest.Failure{Status: 200, Body: plain}}, true},
		"is busy":           {[]any{modeltest.Failure{Status: 502, Body: "no upstream", RetryAfter: "0"}, "hello"}, true},
	} {
		client := clientOf(server.URL, "m")
		server.Script(c.first...)
		got, err := client.Complete(t.Context(), streamed)
		require.NoError(t, err, name)
		assert.Equal(t, "hello", got.Text, name)
		assert.Len(t, server.Bodies(), len(c.first), name)

		server.Script("hello")
		_, err = client.Complete(t.Context(), streamed)
		require.NoError(t, err, name)
		assert.Equal(t, c.streamsAgain, modeltest.WantsStream(server.Bodies()[0]), name)
		assert.Contains(t, string(server.Bodies()[0]), "json_schema", name)
	}
}

func TestStreamingStopsOnlyAfterThreeBreaksInARow(t *testing.T) {
	server := modeltest.New(t)
	client, streamed := clientOf(server.URL, "m"), request
	streamed.OnText = func(string) {}
	streams := func(replies ...any) bool {
		server.Script(replies...)
		got, err := client.Complete(t.Context(), streamed)
		require.NoError(t, err)
		require.Equal(t, "hello", got.Text)
		return modeltest.WantsStream(server.Bodies()[0])
	}
	breaks, works := []any{modeltest.Events(half), "hello"}, []any{"hello"}
	for i, replies := range [][]any{breaks, breaks, works, breaks, breaks, breaks} {
		assert.True(t, streams(replies...), i)
	}
	assert.False(t, streams(works...))
}
