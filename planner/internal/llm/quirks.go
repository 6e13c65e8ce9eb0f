package llm

import (
	"context"
	"errors"
	"regexp"

	"github.com/sashabaranov/go-openai"
)

// quirks are the ways in which a server has refused the fullest form of a request. Each only ever steps down.
type quirks struct {
	format        formatLevel
	limit         limitParameter
	noTemperature bool
	noSystemRole  bool
	noStream      bool
	noStop        bool
	// brokenStreams counts the latest calls in a row whose stream broke off. It alone steps up again, as any network fails now and then.
	brokenStreams int
	justBroke     bool // in this call
}

const maxBrokenStreams = 3

func (q quirks) streams(request Request) bool {
	return request.OnText != nil && !q.noStream && !q.justBroke && q.brokenStreams < maxBrokenStreams
}

// afterSuccess gives what to remember of a call that worked in this form.
func (q quirks) afterSuccess(request Request, promptTokens int) quirks {
	switch {
	case q.justBroke:
		q.justBroke = false
		q.brokenStreams++
	case q.streams(request):
		q.brokenStreams = 0
		q.noStream = promptTokens == 0 // Quotas need the count, which some servers leave out of streams.
	}
	return q
}

func (q quirks) stops(request Request) bool { return request.Stop != "" && !q.noStop }

var blamesStream = regexp.MustCompile(`(?i)\bstream|include_usage`)

type formatLevel int

const (
	jsonSchema formatLevel = iota
	jsonObject
	promptAlone
)

type limitParameter int

const (
	maxTokens limitParameter = iota
	maxCompletionTokens
	noLimit
)

func (q quirks) apply(body *openai.ChatCompletionRequest, request Request, tokens int) {
	if q.stops(request) {
		body.Stop = []string{request.Stop}
	}
	switch q.limit {
	case maxTokens:
		body.MaxTokens = tokens //nolint:staticcheck // most servers know no other name
	case maxCompletionTokens:
		body.MaxCompletionTokens = tokens
	}
	switch {
	case request.Schema == nil:
	case q.format == jsonSchema:
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "plan", Schema: request.Schema},
		}
	case q.format == jsonObject:
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
}

// adapt changes the request in answer to a refusal, and reports whether there was anything left to change.
func (q *quirks) adapt(f *failure, request Request) bool {
	refused := f.refused()
	blamesFormat := f.mentions("response_format", "json_schema", "json_object", "grammar")
	_, brokeOff := errors.AsType[*brokenStream](f.err)
	switch {
	case f.mentions("content_filter", "content management policy") || refused && capTooLarge.MatchString(f.said): // The form is not at fault.
		return false
	case q.streams(request) && brokeOff && !errors.Is(f.err, context.DeadlineExceeded):
		q.justBroke = true
	case q.streams(request) && (refused || f.status >= 500) && blamesStream.MatchString(f.said):
		q.noStream = true
	case errors.Is(f.err, openai.ErrReasoningModelMaxTokensDeprecated) && q.limit < noLimit,
		refused && f.mentions("max_tokens", "max_completion_tokens", "max_output_tokens") && q.limit < noLimit:
		q.limit++
	case refused && f.mentions("temperature") && !q.noTemperature:
		q.noTemperature = true
	case refused && f.mentions("system role", "'system'", "system message", "developer instruction") && !q.noSystemRole:
		q.noSystemRole = true
	case refused && f.mentions("stop") && q.stops(request):
		q.noStop = true
	// Many servers refuse a format without naming it, and some answer a schema they cannot compile with a 500.
	case (refused || f.status >= 500 && blamesFormat) && request.Schema != nil && q.format < promptAlone:
		q.format++
	case refused && q.streams(request): // It named no cause, and the format was not it.
		q.noStream, q.format = true, jsonSchema
	default:
		return false
	}
	return true
}
