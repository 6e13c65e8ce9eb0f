package planner

import (
	"cmp"
	"context"
	"time"

	"quern/fault"
	"quern/planner/internal/briefing"
	"quern/planner/internal/executor"
	"quern/planner/internal/llm"
	"quern/planner/internal/model"
	"quern/planner/internal/strategy"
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
	// ReplyTokens caps a reply, thinking included. If zero, the cap follows the context, and grows for a model that thinks.
	ReplyTokens int
	// Small suits a model of a few billion parameters. It is asked for code alone, and Quern words the answer.
	Small bool
	// InputPrice and OutputPrice are for a million tokens, and give each Turn its Cost.
	InputPrice, OutputPrice float64
	// Label is the name under which these options are kept. Errors then point to it, and not to environment variables.
	Label string
}

// Model is a client that remembers which parameters its server takes. Share one between runs.
type Model struct {
	server *model.Server
}

// NewModel does no I/O.
func NewModel(options ModelOptions) *Model {
	address := llm.Options{
		BaseURL: options.BaseURL, APIKey: options.APIKey, Model: options.Name, Timeout: cmp.Or(options.Timeout, 10*time.Minute), Label: options.Label,
	}
	policy := model.PolicyFor(model.Traits{
		ContextChars: options.ContextChars, ReplyTokens: options.ReplyTokens, Vision: options.Vision, Small: options.Small,
	})
	return &Model{server: model.NewServer(address, policy, model.Prices{Input: options.InputPrice, Output: options.OutputPrice})}
}

// Check sends the request of a real question, with its rules, schema and reply cap. A failure is a MODEL_ERROR that says what to mend.
func (m *Model) Check(ctx context.Context) error {
	_, err := m.sound(ctx)
	return err
}

// Try is Check, and also fails if the reply is not a plan.
func (m *Model) Try(ctx context.Context) (Turn, error) {
	turn, err := m.sound(ctx)
	if err == nil && turn.Problem != "" {
		err = fault.New(fault.ModelError, "the model answers, but not with a plan or a query: %s", turn.Problem)
	}
	return turn, err
}

func (m *Model) sound(ctx context.Context) (turn Turn, err error) {
	x := executor.New(ctx, executor.Config{Question: "In one sentence, what can you do for me?", ByModel: true})
	defer x.Close()
	brief, err := briefing.New(ctx, x, m.server.Policy(), briefing.Occasion{})
	if err != nil {
		return turn, err
	}
	brief.Rehearse()
	keep := func(taken Turn) error {
		turn = taken
		return nil
	}
	err = strategy.Sound(ctx, x, strategy.Inquiry{Model: m.server, Briefing: brief, OnTurn: keep, OnNotice: func(string) {}})
	return turn, err
}

// ListedModel is a model that a server offers: its Name, and its ContextTokens if the server tells them.
type ListedModel = llm.Listed

// List asks the server which models it offers.
func (m *Model) List(ctx context.Context) ([]ListedModel, error) { return m.server.List(ctx) }

// Complete asks for one reply in free text, outside the loop. It is the baseline that the loop is measured against.
func (m *Model) Complete(ctx context.Context, system, user string) (string, Turn, error) {
	began := time.Now()
	got, err := m.server.Complete(ctx, llm.Request{Messages: []llm.Message{llm.System(system), llm.User(user)}})
	return got.Text, model.TurnOf(got, began), err
}

// Name is the model's name. If none was given, it is empty until the first call has asked the server.
func (m *Model) Name() string { return m.server.Name() }
