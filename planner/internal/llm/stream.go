package llm

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

// stream gathers a streamed reply. It reads the events itself: go-openai loses the cause of an error among them, and gives
// up on a server that sends many keep-alive comments.
func (c *Client) stream(ctx context.Context, body openai.ChatCompletionRequest, call *call, got *gathered, onText func(string)) error {
	body.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	opened, err := c.api.CreateChatCompletionStream(ctx, body)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	if call.events == nil { // The server passed over the wish, and sent its reply in one piece.
		return got.add(call.body, call)
	}
	lines := bufio.NewScanner(call.events)
	lines.Buffer(nil, maxResponseBytes)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if data = bytes.TrimSpace(data); !isData || len(data) == 0 {
			continue
		}
		if string(data) == "[DONE]" {
			break
		}
		if err := got.add(data, call); err != nil && call.status != http.StatusOK {
			return err
		} else if err != nil {
			return &brokenStream{err}
		}
		onText(got.text.String())
	}
	if err := lines.Err(); err != nil {
		return &brokenStream{err}
	}
	if got.finish == "" && got.usage.PromptTokens == 0 {
		return &brokenStream{io.ErrUnexpectedEOF}
	}
	return nil
}

// brokenStream is a reply that began and did not end. Half a reply is never used.
type brokenStream struct{ cause error }

func (b *brokenStream) Error() string { return "the reply broke off: " + b.cause.Error() }
func (b *brokenStream) Unwrap() error { return b.cause }
