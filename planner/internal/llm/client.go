// Package llm asks an OpenAI-compatible server for one reply, and adapts to what that server accepts.
package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sashabaranov/go-openai"

	"quern/fault"
)

// ErrContextFull is in the chain of a failure that a shorter prompt would avoid.
var ErrContextFull = errors.New("the prompt does not fit the model's context")

// Options locate the model.
type Options struct {
	BaseURL, APIKey, Model string
	Timeout                time.Duration // for one HTTP call
	MaxTokens              int
	// MostTokens is what MaxTokens may grow to for a model that thinks.
	MostTokens int
	// Label is the name under which these options are kept. Without one, errors point to environment variables.
	Label string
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
	// Stop ends the reply early, to save time. A server may not heed it.
	Stop string
	// OnText asks for the reply as a stream, and is given all its text so far. After a retry, the text starts anew.
	OnText func(soFar string)
}

// Reply is what the model said.
type Reply struct {
	Text                           string
	CutOff                         bool // it ended at the token limit
	Model                          string
	PromptTokens, CompletionTokens int
	Cost                           float64 // set by a caller who knows the prices
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	api     *openai.Client
	pause   func(context.Context, time.Duration)

	mu     sync.Mutex
	model  string
	quirks quirks
	tokens int // the cap that a reply starts with
}

// New does no I/O.
func New(options Options) *Client {
	config := openai.DefaultConfig(options.APIKey)
	options.BaseURL = cmp.Or(options.BaseURL, config.BaseURL)
	address, query, _ := strings.Cut(options.BaseURL, "?")
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(address, "/"), "/chat/completions")
	config.HTTPClient = newTransport(query, options.APIKey)
	return &Client{options: options, api: openai.NewClientWithConfig(config), pause: pause, model: options.Model, tokens: options.MaxTokens}
}

// Complete returns a reply, ctx's error, or a MODEL_ERROR that holds no secret. It retries while the server is busy.
// The Reply counts the tokens of every attempt, even beside an error.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	c.mu.Lock()
	known, room := c.quirks, allowance{tokens: c.tokens, ceiling: c.options.MostTokens}
	c.mu.Unlock()
	tried := known
	var reply Reply
	for retries := 0; ; {
		got, failed := c.attempt(ctx, request, tried, room.tokens)
		reply = got.reply().after(reply)
		switch {
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case failed == nil && !reply.CutOff && tried.stops(request) && got.onlyThought(): // It was stopped in a draft.
			tried.noStop = true
		case failed == nil && reply.CutOff && got.thought() && room.grow():
			c.mu.Lock()
			c.tokens = max(c.tokens, room.tokens)
			c.mu.Unlock()
		case failed == nil:
			if tried = tried.afterSuccess(request, got.usage.PromptTokens); tried != known { // Only a fix that worked is remembered.
				c.mu.Lock()
				c.quirks = tried
				c.mu.Unlock()
			}
			return reply, c.unusable(got, room.tokens)
		case room.lower(failed):
		case failed.contextFull():
			return reply, errors.Join(c.explain(failed, 1), ErrContextFull)
		case tried.adapt(failed, request):
		case retries < failed.retries():
			c.pause(ctx, backOff(retries, failed.retryAfter))
			retries++
		default:
			return reply, c.explain(failed, retries+1)
		}
	}
}

// after adds the tokens of the attempts before.
func (r Reply) after(earlier Reply) Reply {
	r.PromptTokens += earlier.PromptTokens
	r.CompletionTokens += earlier.CompletionTokens
	return r
}

func (c *Client) attempt(ctx context.Context, request Request, q quirks, tokens int) (*gathered, *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	ctx, call := withCall(ctx)
	model, err := c.modelName(ctx)
	got := &gathered{model: model}
	if err != nil {
		return got, call.failure(err)
	}
	body := openai.ChatCompletionRequest{Model: model, Messages: chatMessages(request.Messages, q)}
	q.apply(&body, request, tokens)
	if !q.noTemperature {
		call.temperature = &request.Temperature
	}
	call.status = 0 // It may be that of the list of models.
	if q.streams(request) {
		err = c.stream(ctx, body, call, got, request.OnText)
	} else if _, err = c.api.CreateChatCompletion(ctx, body); call.status == http.StatusOK {
		err = got.add(call.body, call)
	}
	if err == nil && !got.hasChoice {
		err = errNoChoices
	}
	if err != nil {
		return got, call.failure(err)
	}
	return got, nil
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
