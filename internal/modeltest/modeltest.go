// Package modeltest is a scripted OpenAI-compatible server for tests.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Name is the one model that the server lists.
const Name = "scripted"

// Block is a reply that never comes: the call waits until its client gives up.
type Block struct{}

// CutOff is a reply whose text ended at the token limit.
type CutOff string

// Events is a reply whose body is these server-sent events.
type Events string

// Failure is an HTTP error with a body of the test's choice.
type Failure struct {
	Status     int
	Body       string
	RetryAfter string
}

// Server plays back replies in order and repeats the last.
type Server struct {
	URL string // the base URL, ending in /v1

	closing chan struct{}
	mu      sync.Mutex
	replies []any
	bodies  [][]byte
}

// New starts a server on loopback that ends with the test. Until scripted, it answers 500.
func New(t testing.TB) *Server {
	s := &Server{closing: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}]}`, Name)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Script sets the replies and forgets earlier calls. A reply is a string (the message's text), an int (an HTTP
// status to fail with), a Block, a CutOff, Events, a Failure, or any other value, which is sent as JSON.
func (s *Server) Script(replies ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies, s.bodies = replies, nil
}

// Bodies returns each call's raw request since the last Script.
func (s *Server) Bodies() [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

// Prompts returns each call's messages since the last Script, as "role: content" paragraphs.
func (s *Server) Prompts() []string {
	var prompts []string
	for _, body := range s.Bodies() {
		var request struct {
			Messages []struct {
				Role    string
				Content any
			}
		}
		_ = json.Unmarshal(body, &request) // a malformed request shows as an empty prompt
		var prompt strings.Builder
		for _, message := range request.Messages {
			fmt.Fprintf(&prompt, "%s: %v\n\n", message.Role, message.Content)
		}
		prompts = append(prompts, prompt.String())
	}
	return prompts
}

func (s *Server) next(body []byte) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bodies = append(s.bodies, body)
	if len(s.replies) == 0 {
		return http.StatusInternalServerError
	}
	return s.replies[min(len(s.bodies), len(s.replies))-1]
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	say := sayWhole
	if WantsStream(body) {
		say = sayWordByWord
	}
	switch reply := s.next(body).(type) {
	case Events:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, string(reply))
	case Block:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	case int:
		fail(w, Failure{Status: reply, Body: fmt.Sprintf(`{"error":{"message":"scripted %d"}}`, reply), RetryAfter: "0"})
	case Failure:
		fail(w, reply)
	case CutOff:
		say(w, string(reply), "length")
	case string:
		say(w, reply, "stop")
	default:
		text, err := json.Marshal(reply)
		if err != nil {
			fail(w, Failure{Status: http.StatusTeapot, Body: err.Error()})
			return
		}
		say(w, string(text), "stop")
	}
}

func fail(w http.ResponseWriter, failure Failure) {
	if failure.RetryAfter != "" {
		w.Header().Set("Retry-After", failure.RetryAfter)
	}
	w.WriteHeader(failure.Status)
	_, _ = io.WriteString(w, failure.Body)
}

// WantsStream reports whether a call asked for its reply as a stream.
func WantsStream(body []byte) bool {
	var request struct{ Stream bool }
	return json.Unmarshal(body, &request) == nil && request.Stream
}

type object = map[string]any

var usage = object{"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}

func sayWhole(w http.ResponseWriter, text, finish string) {
	_ = json.NewEncoder(w).Encode(object{
		"id": Name, "model": Name, "object": "chat.completion", "usage": usage,
		"choices": []object{{"index": 0, "finish_reason": finish, "message": object{"role": "assistant", "content": text}}},
	})
}

func sayWordByWord(w http.ResponseWriter, text, finish string) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(usage object, choices ...object) {
		chunk, _ := json.Marshal(object{"id": Name, "model": Name, "object": "chat.completion.chunk", "choices": choices, "usage": usage})
		_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
	}
	for word := range strings.SplitAfterSeq(text, " ") {
		send(nil, object{"delta": object{"content": word}})
	}
	send(nil, object{"delta": object{}, "finish_reason": finish})
	send(usage)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
