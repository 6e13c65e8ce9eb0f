package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

var errInReply = errors.New("the server reported an error in its reply")

// completion is a reply, or one event of a streamed one. go-openai's own type drops the errors and the reasoning in it.
type completion struct {
	Model   string
	Usage   *openai.Usage
	Error   any
	Choices []struct {
		Message, Delta said
		FinishReason   openai.FinishReason `json:"finish_reason"`
		Error          any
	}
}

type said struct {
	Content, Refusal, Reasoning anyText
	ReasoningContent            anyText `json:"reasoning_content"`
}

// anyText is a string, or the text in a list of parts.
type anyText string

func (t *anyText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, (*string)(t)) != nil && json.Unmarshal(data, &parts) == nil {
		for _, part := range parts {
			*t += anyText(part.Text)
		}
	}
	return nil
}

// gathered is what has come of a reply so far.
type gathered struct {
	model                    string
	usage                    openai.Usage
	text, reasoning, refusal strings.Builder
	finish                   openai.FinishReason
	hasChoice                bool
}

// add takes in a reply or an event. An error in it becomes the call's, with the status that it would have had in a header.
func (g *gathered) add(data []byte, call *call) error {
	var part completion
	if err := json.Unmarshal(data, &part); err != nil {
		return err
	}
	g.model = cmp.Or(part.Model, g.model)
	if part.Usage != nil {
		g.usage = *part.Usage
	}
	if len(part.Choices) > 0 {
		choice := part.Choices[0]
		for _, words := range []said{choice.Message, choice.Delta} {
			g.text.WriteString(string(words.Content))
			g.refusal.WriteString(string(words.Refusal))
			g.reasoning.WriteString(string(cmp.Or(words.ReasoningContent, words.Reasoning)))
		}
		g.finish, g.hasChoice = cmp.Or(choice.FinishReason, g.finish), true
		if choice.Error != nil {
			part.Error = choice.Error
		}
	}
	if g.finish == "error" {
		call.status, call.body = http.StatusBadGateway, []byte("the provider ended the reply with an error")
	} else if part.Error == nil {
		return nil
	}
	if part.Error != nil {
		call.body, _ = json.Marshal(part.Error) // It came from JSON.
		details, _ := part.Error.(map[string]any)
		if code, _ := details["code"].(float64); code >= 400 && code < 600 {
			call.status = int(code)
		}
	}
	return errInReply
}

// reply falls back on the reasoning of a reply that ended with no text, as that is where LM Studio puts JSON that follows a schema.
func (g *gathered) reply() Reply {
	reply := Reply{
		Text: g.text.String(), CutOff: g.finish == openai.FinishReasonLength, Model: g.model,
		PromptTokens: g.usage.PromptTokens, CompletionTokens: g.usage.CompletionTokens,
	}
	if !reply.CutOff && strings.TrimSpace(reply.Text) == "" {
		reply.Text = g.reasoning.String()
	}
	return reply
}

// thought reports whether some of the reply's tokens went on thinking, which a server may show apart, inline or not at all.
func (g *gathered) thought() bool {
	details := g.usage.CompletionTokensDetails
	return g.reasoning.Len() > 0 || details != nil && details.ReasoningTokens > 0 || g.onlyThought() || strings.Contains(g.text.String(), "</think>")
}

func (g *gathered) onlyThought() bool {
	text := strings.TrimSpace(g.text.String())
	return text == "" || strings.HasPrefix(text, "<think>") && !strings.Contains(text, "</think>")
}
