package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// stream gathers a streamed reply into the response that a plain call would have given.
func (c *Client) stream(ctx context.Context, body openai.ChatCompletionRequest, call *call, onText func(string)) (whole openai.ChatCompletionResponse, err error) {
	body.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	chunks, err := c.api.CreateChatCompletionStream(ctx, body)
	if err != nil {
		return whole, err
	}
	defer func() { _ = chunks.Close() }()
	if !call.streamed { // The server passed over the wish, and sent its reply in one piece.
		return whole, json.Unmarshal(call.body, &whole)
	}
	var text, refusal strings.Builder
	var finish openai.FinishReason
	for {
		chunk, err := chunks.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return whole, &brokenStream{err}
		}
		whole.Model = cmp.Or(chunk.Model, whole.Model)
		if chunk.Usage != nil {
			whole.Usage = *chunk.Usage
		}
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			text.WriteString(choice.Delta.Content)
			refusal.WriteString(choice.Delta.Refusal)
			finish = cmp.Or(choice.FinishReason, finish)
			onText(text.String())
		}
	}
	if finish == "" && whole.Usage.PromptTokens == 0 {
		return whole, &brokenStream{io.ErrUnexpectedEOF}
	}
	message := openai.ChatCompletionMessage{Content: text.String(), Refusal: refusal.String()}
	whole.Choices = []openai.ChatCompletionChoice{{Message: message, FinishReason: finish}}
	return whole, nil
}

// brokenStream is a reply that began and did not end. Half a reply is never used.
type brokenStream struct{ cause error }

func (b *brokenStream) Error() string { return "the reply broke off: " + b.cause.Error() }
func (b *brokenStream) Unwrap() error { return b.cause }
