package planner

import (
	"cmp"
	"context"
	"time"

	"quern/planner/internal/llm"
	"quern/planner/internal/model"
)

// ModelOptions locate a model behind an OpenAI-compatible server.
type ModelOptions struct {
	BaseURL string // such as http://127.0.0.1:11434/v1; OpenAI's own if empty
	APIKey  string
	Name    string // the first model that the server lists if empty
	// ContextChars is the longest prompt, 100,000 if zero. The reply comes on top: for a context of N tokens,
	// 3×(N−2,048) is safe.
	ContextChars int
	Vision       bool          // the model takes images; otherwise it gets their text by OCR
	Timeout      time.Duration // for one reply; 10 minutes if zero
}

// Model is a client that remembers which parameters its server takes. Share one between runs.
type Model struct {
	server *model.Server
}

// NewModel does no I/O.
func NewModel(options ModelOptions) *Model {
	address := llm.Options{BaseURL: options.BaseURL, APIKey: options.APIKey, Model: options.Name, Timeout: cmp.Or(options.Timeout, 10*time.Minute)}
	return &Model{server: model.NewServer(address, model.PolicyFor(options.ContextChars, options.Vision))}
}

// Check asks the model for a few tokens. A failure is a MODEL_ERROR that says what to mend.
func (m *Model) Check(ctx context.Context) error {
	_, err := m.server.Complete(ctx, llm.Request{Messages: []llm.Message{llm.User("Reply with OK.")}, MaxTokens: 16})
	return err
}

// Complete asks for one reply in free text, outside the loop. It is the baseline that the loop is measured against.
func (m *Model) Complete(ctx context.Context, system, user string) (string, Turn, error) {
	began := time.Now()
	got, err := m.server.Complete(ctx, llm.Request{Messages: []llm.Message{llm.System(system), llm.User(user)}})
	return got.Text, model.TurnOf(got, began), err
}

// Name is the model's name. If none was given, it is empty until the first call has asked the server.
func (m *Model) Name() string { return m.server.Name() }
