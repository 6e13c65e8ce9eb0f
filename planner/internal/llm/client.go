// Package llm asks an OpenAI-compatible server for one reply, and adapts to what that server accepts.
package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sashabaranov/go-openai"

	"quern/fault"
)

const (
	maxRetries     = 4
	firstBackOff   = 250 * time.Millisecond
	longestBackOff = 30 * time.Second
)

// ErrContextFull is in the chain of a failure that a shorter prompt would avoid.
var ErrContextFull = errors.New("the prompt does not fit the model's context")

// Options locate the model.
type Options struct {
	BaseURL, APIKey, Model string
	Timeout                time.Duration // for one HTTP call
	MaxTokens              int
}

// Message is one turn of a chat.
type Message struct {
	Role   string
	Text   string
	Images [][]byte // JPEG or PNG
}

// System makes the message that opens a chat.
func System(text string) Message { return Message{Role: openai.ChatMessageRoleSystem, Text: text} }

// User makes a message to the model.
func User(text string) Message { return Message{Role: openai.ChatMessageRoleUser, Text: text} }

// Assistant makes a message from the model.
func Assistant(text string) Message {
	return Message{Role: openai.ChatMessageRoleAssistant, Text: text}
}

// Request is one call.
type Request struct {
	Messages    []Message
	Schema      json.RawMessage // the reply's JSON schema; nil for free text
	Temperature float64
	MaxTokens   int // overrides the client's
	// OnText asks for the reply as a stream, and is given all its text so far. After a retry, the text starts anew.
	OnText func(soFar string)
}

// Reply is what the model said.
type Reply struct {
	Text                           string
	CutOff                         bool // it ended at the token limit
	Model                          string
	PromptTokens, CompletionTokens int
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	api     *openai.Client

	mu     sync.Mutex
	model  string
	quirks quirks
}

// New does no I/O.
func New(options Options) *Client {
	config := openai.DefaultConfig(options.APIKey)
	options.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(options.BaseURL, config.BaseURL), "/"), "/chat/completions")
	config.BaseURL = options.BaseURL
	config.HTTPClient = newTransport()
	return &Client{options: options, api: openai.NewClientWithConfig(config), model: options.Model}
}

// Complete returns a reply, ctx's error, or a MODEL_ERROR that holds no secret. It retries while the server is busy.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	c.mu.Lock()
	known := c.quirks
	c.mu.Unlock()
	tried := known
	for retries := 0; ; {
		reply, failed := c.attempt(ctx, request, tried)
		switch {
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case failed == nil:
			if request.OnText != nil && reply.PromptTokens == 0 { // Quotas need the count, which some servers leave out of streams.
				tried.noStream = true
			}
			if tried != known { // Only a fix that worked is remembered.
				c.mu.Lock()
				c.quirks = tried
				c.mu.Unlock()
			}
			return reply, nil
		case failed.contextFull():
			return Reply{}, errors.Join(c.explain(failed), ErrContextFull)
		case tried.adapt(failed, request):
		case failed.passing() && retries < maxRetries:
			pause(ctx, backOff(retries, failed.retryAfter))
			retries++
		default:
			return Reply{}, c.explain(failed)
		}
	}
}

func (c *Client) attempt(ctx context.Context, request Request, q quirks) (Reply, *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	ctx, call := withCall(ctx)
	model, err := c.modelName(ctx)
	if err != nil {
		return Reply{}, call.failure(err)
	}
	body := openai.ChatCompletionRequest{Model: model, Messages: chatMessages(request.Messages, q)}
	q.apply(&body, request.Schema, cmp.Or(request.MaxTokens, c.options.MaxTokens))
	if !q.noTemperature {
		call.temperature = &request.Temperature
	}
	var response openai.ChatCompletionResponse
	if q.streams(request) {
		response, err = c.stream(ctx, body, call, request.OnText)
	} else {
		response, err = c.api.CreateChatCompletion(ctx, body)
	}
	if err != nil {
		return Reply{}, call.failure(err)
	}
	if len(response.Choices) == 0 {
		return Reply{}, call.failure(errNoChoices)
	}
	choice := response.Choices[0]
	return Reply{
		Text: textOf(choice.Message), CutOff: choice.FinishReason == openai.FinishReasonLength,
		Model:        cmp.Or(response.Model, model),
		PromptTokens: response.Usage.PromptTokens, CompletionTokens: response.Usage.CompletionTokens,
	}, nil
}

// Name is the model's name, if it is known yet.
func (c *Client) Name() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.model
}

// modelName is the configured name, or else the first that the server lists.
func (c *Client) modelName(ctx context.Context) (string, error) {
	if name := c.Name(); name != "" {
		return name, nil
	}
	list, err := c.api.ListModels(ctx)
	if err != nil {
		return "", err
	}
	if len(list.Models) == 0 {
		return "", fault.New(fault.ModelError, "the server lists no model: set QUERN_MODEL")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.model = list.Models[0].ID
	return c.model, nil
}

// chatMessages joins neighbours of one role, as many chat templates insist that roles alternate.
func chatMessages(messages []Message, q quirks) []openai.ChatCompletionMessage {
	var joined []Message
	for _, message := range messages {
		if q.noSystemRole && message.Role == openai.ChatMessageRoleSystem {
			message.Role = openai.ChatMessageRoleUser
		}
		if last := len(joined) - 1; last >= 0 && joined[last].Role == message.Role {
			joined[last].Text += "\n\n" + message.Text
			joined[last].Images = append(joined[last].Images, message.Images...)
		} else {
			joined = append(joined, message)
		}
	}
	chat := make([]openai.ChatCompletionMessage, len(joined))
	for i, message := range joined {
		chat[i] = chatMessage(message)
	}
	return chat
}

func chatMessage(message Message) openai.ChatCompletionMessage {
	if len(message.Images) == 0 {
		return openai.ChatCompletionMessage{Role: message.Role, Content: cmp.Or(message.Text, "(nothing)")}
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: message.Text}}
	for _, image := range message.Images {
		url := "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: url}})
	}
	return openai.ChatCompletionMessage{Role: message.Role, MultiContent: parts}
}

func textOf(message openai.ChatCompletionMessage) string {
	text := message.Content
	for _, part := range message.MultiContent {
		text += part.Text
	}
	return cmp.Or(text, message.Refusal)
}

// backOff obeys the server's Retry-After. Otherwise it doubles, with jitter so that parallel runs do not return together.
func backOff(retries int, asked *time.Duration) time.Duration {
	if asked != nil {
		return min(*asked, longestBackOff)
	}
	wait := firstBackOff << retries
	return wait + rand.N(wait/2)
}

func pause(ctx context.Context, wait time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
