package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type object = map[string]any

// asked is a request as a stand-in provider sees it. A byte of the prompt counts as a token.
type asked struct {
	*http.Request
	w              http.ResponseWriter
	number         int
	prompt, tokens int
	stream         bool
}

func (a asked) fail(status int, format string, args ...any) {
	a.w.WriteHeader(status)
	_ = json.NewEncoder(a.w).Encode(object{"error": object{"message": fmt.Sprintf(format, args...)}})
}

// say replies in the form that was asked for.
func (a asked) say(message object, finish string) {
	field := map[bool]string{false: "message", true: "delta"}[a.stream]
	a.send(object{"choices": []object{{field: message, "finish_reason": finish}}, "usage": object{"prompt_tokens": 10, "completion_tokens": 5}})
}

func (a asked) hello() { a.say(object{"content": "hello"}, "stop") }

func (a asked) send(reply object) {
	body, _ := json.Marshal(reply)
	if a.stream {
		a.w.Header().Set("Content-Type", "text/event-stream")
		body = fmt.Appendf(nil, "%sdata: %s\n\ndata: [DONE]\n\n", strings.Repeat(": PROCESSING\n\n", 400), body)
	}
	_, _ = a.w.Write(body)
}

// provider is a client of a stand-in, with a record of the caps that it asked with and of the time that it would have waited.
type provider struct {
	*Client
	stream bool
	caps   []int
	waited time.Duration
}

func (p *provider) ask(t *testing.T, prompt int) (Reply, error) {
	p.caps = nil
	question := Request{Messages: []Message{User(strings.Repeat("x", prompt))}, Schema: request.Schema}
	if p.stream {
		question.OnText = func(string) {}
	}
	return p.Complete(t.Context(), question)
}

func (p *provider) greets(t *testing.T, prompt int, caps ...int) Reply {
	t.Helper()
	reply, err := p.ask(t, prompt)
	require.NoError(t, err)
	assert.Equal(t, "hello", reply.Text)
	assert.Equal(t, caps, p.caps)
	return reply
}

// bothWays checks a stand-in with plain replies and with streamed ones. options.BaseURL is only the path.
func bothWays(t *testing.T, options Options, answer func(asked), check func(*testing.T, *provider)) {
	for _, stream := range []bool{false, true} {
		t.Run(fmt.Sprint("stream=", stream), func(t *testing.T) {
			p := &provider{stream: stream}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var body struct {
					Messages  []struct{ Content string }
					MaxTokens int `json:"max_tokens"`
					Stream    bool
				}
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
				p.caps = append(p.caps, body.MaxTokens)
				answer(asked{r, w, len(p.caps), len(body.Messages[0].Content), body.MaxTokens, body.Stream})
			}))
			defer server.Close()
			own := options
			own.BaseURL, own.APIKey, own.Model, own.Timeout = server.URL+options.BaseURL, key, "m", time.Minute
			p.Client = New(own)
			p.pause = func(_ context.Context, wait time.Duration) { p.waited += wait }
			check(t, p)
		})
	}
}

func TestAModelThatThinksGetsRoomToFinish(t *testing.T) {
	for _, cutOff := range []object{{"reasoning": "Hmm"}, {"reasoning_content": "Hmm", "content": "hel"}, {"content": "<think>Hmm"}, {"content": nil}} {
		thinks := func(a asked) {
			if a.tokens < 5*a.prompt {
				a.say(cutOff, "length")
			} else {
				a.hello()
			}
		}
		bothWays(t, Options{MaxTokens: 2048, MostTokens: 12288}, thinks, func(t *testing.T, p *provider) {
			assert.Equal(t, 20, p.greets(t, 1000, 2048, 8192).PromptTokens, "both calls are paid for")
			p.greets(t, 1000, 8192)
			reply, err := p.ask(t, 5000)
			assert.Equal(t, []int{8192, 12288}, p.caps)
			assert.True(t, reply.CutOff)
			if cutOff["content"] != "hel" {
				assert.ErrorContains(t, err, "12288 tokens of its reply on thinking: raise QUERN_MODEL_REPLY")
			}
		})
	}
}

func TestAReplyIsFoundWhereverItIsPut(t *testing.T) {
	for _, message := range []object{
		{"content": "", "reasoning_content": "hello"}, {"reasoning": "hello"}, {"content": "hello", "reasoning": "a draft"},
		{"content": []object{{"type": "thinking", "thinking": []object{{"text": "a draft"}}}, {"type": "text", "text": "hello"}}},
	} {
		bothWays(t, Options{}, func(a asked) { a.say(message, "stop") }, func(t *testing.T, p *provider) { p.greets(t, 1, 0) })
	}
}

func TestTheCapCountsAgainstTokensPerMinute(t *testing.T) {
	for _, status := range []int{413, 429} { // Groq's, and OpenAI's
		limited := func(a asked) {
			if a.prompt+a.tokens > 8000 {
				a.fail(status, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested %d, please reduce it", a.prompt+a.tokens)
			} else {
				a.hello()
			}
		}
		bothWays(t, Options{MaxTokens: 8192}, limited, func(t *testing.T, p *provider) {
			p.greets(t, 2000, 8192, 2968)
			_, err := p.ask(t, 7500)
			assert.ErrorIs(t, err, ErrContextFull)
			assert.Zero(t, p.waited, "waiting cannot help")
		})
	}
}

func TestAnOverflowLowersTheCapOfOneCallOnly(t *testing.T) {
	vllm := func(a asked) {
		if a.prompt+a.tokens > 16384 {
			a.fail(400, "'max_tokens' or 'max_completion_tokens' is too large: %d. This model's maximum context length is 16384 tokens "+
				"and your request has %d input tokens", a.tokens, a.prompt)
		} else {
			a.hello()
		}
	}
	bothWays(t, Options{MaxTokens: 8192}, vllm, func(t *testing.T, p *provider) {
		p.greets(t, 12000, 8192, 4320)
		_, err := p.ask(t, 16000)
		assert.ErrorIs(t, err, ErrContextFull)
		p.greets(t, 100, 8192)
	})
}

func TestACapAboveTheModelsOwnIsLoweredAndNotDropped(t *testing.T) {
	older := func(a asked) {
		if a.tokens > 4096 {
			a.fail(400, "max_tokens is too large: %d. This model supports at most 4096 completion tokens", a.tokens)
		} else {
			a.hello()
		}
	}
	bothWays(t, Options{MaxTokens: 8192}, older, func(t *testing.T, p *provider) { p.greets(t, 1, 8192, 4096) })
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	bothWays(t, Options{}, func(a asked) { a.fail(429, "Rate limit reached") }, func(t *testing.T, p *provider) {
		_, err := p.ask(t, 1)
		assert.ErrorContains(t, err, "after 9 tries")
		assert.Greater(t, p.waited, time.Minute)
	})
	saysWhen := func(a asked) {
		if a.number == 1 {
			a.fail(429, "Rate limit reached: Limit 6000, Used 5034, Requested 1443. Please try again in 4.77s.")
		} else {
			a.hello()
		}
	}
	bothWays(t, Options{}, saysWhen, func(t *testing.T, p *provider) {
		p.greets(t, 1, 0, 0)
		assert.InDelta(t, 5, p.waited.Seconds(), 0.2)
	})
}

func TestAFailureInsideAGoodStatusNamesItsCause(t *testing.T) {
	upstream := func(code any) object {
		return object{"code": code, "message": "Provider returned error", "metadata": object{"raw": `{"error": {"message": "no GPU is free"}}`}}
	}
	ended := func(choice object) []object { choice["finish_reason"] = "error"; return []object{choice} }
	for _, c := range []struct {
		answer func(asked)
		calls  int
		want   string
	}{
		{func(a asked) { a.send(object{"error": upstream(402)}) }, 1, "(HTTP 402): Provider returned error no GPU is free"},
		{func(a asked) { a.send(object{"error": upstream(502)}) }, 5, "no GPU is free"},
		{func(a asked) { a.send(object{"error": upstream("server_error"), "choices": ended(object{})}) }, 5, "no GPU is free"},
		{func(a asked) { a.send(object{"choices": ended(object{"error": upstream(403)})}) }, 1, "no GPU is free"},
		{func(a asked) { a.say(object{"content": "hel"}, "error") }, 5, "ended the reply with an error"},
		{func(a asked) { a.say(object{"refusal": "I cannot help."}, "stop") }, 1, "declined to answer: I cannot help."},
		{func(a asked) { a.say(object{"content": "hel"}, "content_filter") }, 1, "content filter"},
		{func(a asked) { a.fail(400, "The prompt triggered the content management policy.") }, 1, "content management policy"},
		{func(a asked) {
			a.fail(429, "You exceeded your current quota, please check your plan and billing details.")
		}, 1, "billing"},
	} {
		bothWays(t, Options{}, c.answer, func(t *testing.T, p *provider) {
			_, err := p.ask(t, 1)
			assert.ErrorContains(t, err, c.want)
			assert.Len(t, p.caps, c.calls, c.want)
		})
	}
}

func TestAzuresDeploymentURL(t *testing.T) {
	const deployment, version = "/openai/deployments/d", "?api-version=2024-10-21"
	azure := func(a asked) {
		if a.RequestURI != deployment+"/chat/completions"+version || a.Header.Get("Api-Key") != key {
			a.fail(404, "Resource not found")
		} else {
			a.hello()
		}
	}
	for _, path := range []string{deployment + version, deployment + "/chat/completions" + version} {
		bothWays(t, Options{BaseURL: path}, azure, func(t *testing.T, p *provider) { p.greets(t, 1, 0) })
	}
}

func TestTheServersListTellsContexts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"id": "a", "max_model_len": 8192}, {"id": "b", "context_length": 9000}, {"id": "c"}]}`)
	}))
	defer server.Close()
	listed, err := clientOf(server.URL, "").List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []Listed{{"a", 8192}, {"b", 9000}, {"c", 0}}, listed)
}
