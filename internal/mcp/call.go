package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/service"
)

// handler answers every failure with a result, which the agent reads, rather than with an error of the protocol, which it may not.
func (s *Server) handler(described description, does tool) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(arrivalIn(ctx).left, cancel)()
		defer func() {
			if cause := recover(); cause != nil {
				result = s.failure(described.Name, fmt.Errorf("panic: %v", cause))
			}
		}()
		result, err := use(ctx, described, does, request)
		if err != nil {
			return s.failure(described.Name, err), nil
		}
		return result, nil
	}
}

func use(ctx context.Context, described description, does tool, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	given, err := decode(described, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	visit, err := arrivalIn(ctx).visit(ctx)
	if err != nil {
		return nil, err
	}
	value, err := does.run(ctx, call{arguments: given, Visit: visit, progress: progressOf(ctx, request)})
	if err != nil {
		return nil, err
	}
	return encode(value, visit)
}

// decode refuses an argument that the tool does not take, as a filter in the wrong place would otherwise give a wrong figure.
func decode(described description, text json.RawMessage) (given arguments, err error) {
	var byName map[string]json.RawMessage
	if len(text) > 0 {
		if json.Unmarshal(text, &byName) != nil {
			return given, refusal.New(refusal.Invalid, "The arguments must be a JSON object.")
		}
		if err := json.Unmarshal(text, &given); err != nil {
			return given, refusal.New(refusal.Invalid, "The arguments cannot be read: %v.", domain.ExplainJSON(err))
		}
	}
	known := slices.Sorted(maps.Keys(described.InputSchema.Properties))
	for name := range byName {
		if !slices.Contains(known, name) {
			return given, refusal.New(refusal.Invalid, "%s has no argument %.40q. It takes: %s.", described.Name, name, strings.Join(known, ", "))
		}
	}
	for _, name := range described.InputSchema.Required {
		if slices.Contains([]string{"", "null", `""`}, string(byName[name])) {
			return given, refusal.New(refusal.Invalid, "%s needs %q.", described.Name, name)
		}
	}
	return given, nil
}

// progressOf is nil unless the client asked for progress.
func progressOf(ctx context.Context, request *sdk.CallToolRequest) service.Progress {
	token, count := request.Params.GetProgressToken(), 0.0
	if token == nil {
		return nil
	}
	return func(doing string) {
		count++
		// A client that has gone ends ctx.
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: doing})
	}
}

// encode gives a value both as structured content and as text, since a client may show its model either.
func encode(value any, visit Visit) (*sdk.CallToolResult, error) {
	result := &sdk.CallToolResult{}
	if run, ok := value.(service.AgentResult); ok {
		if run.Link == "" && visit.BaseURL != "" {
			run.Link = visit.BaseURL + service.RunPage(run.Run)
		}
		if run.Image != nil {
			result.Content = []sdk.Content{&sdk.ImageContent{Data: run.Image, MIMEType: "image/png"}}
		}
		if len(run.Charts) > 0 {
			result.Meta = sdk.Meta{chartsKey: run.Charts}
		}
		value, result.IsError = run, run.Status != domain.Succeeded && run.Status != domain.NeedsInput
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("encode a result: %w", err)
	}
	result.StructuredContent = json.RawMessage(text.Bytes())
	result.Content = slices.Insert(result.Content, 0, sdk.Content(&sdk.TextContent{Text: text.String()}))
	return result, nil
}

func (s *Server) failure(tool string, err error) *sdk.CallToolResult {
	message := "Quern could not answer this call. The server's log has the cause."
	if refused := refusal.In(err); refused != nil {
		message = refused.Message
		if !refused.ResetsAt.IsZero() {
			message += " Do not call again before " + refused.ResetsAt.UTC().Format(time.RFC3339) + "."
		}
	} else if failure, ok := errors.AsType[*fault.Error](err); ok {
		message = failure.Error()
	} else if errors.Is(err, context.Canceled) {
		message = "The call was cancelled."
	} else {
		s.log.Error("an agent's call failed", "tool", tool, "cause", err)
	}
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: message}}}
}
