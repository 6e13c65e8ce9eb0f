package mcp

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/service"
)

//go:embed tools.yaml
var toolsText []byte

// arguments are those of all tools. A tool's schema says which of them it takes.
type arguments struct {
	Source, Question, Name, Topic, Cursor string
	Plan, Query                           json.RawMessage
	Params                                map[string]json.RawMessage
	Chart                                 *bool
}

// call is one use of a tool.
type call struct {
	arguments
	Visit
	progress service.Progress
}

// tool is what a name in tools.yaml does.
type tool struct {
	result reflect.Type
	run    func(context.Context, call) (any, error)
}

func toolOf[Result any](run func(context.Context, call) (Result, error)) tool {
	return tool{result: reflect.TypeFor[Result](), run: func(ctx context.Context, c call) (any, error) { return run(ctx, c) }}
}

func tools() map[string]tool {
	return map[string]tool{
		"list_sources": toolOf(func(ctx context.Context, c call) (service.List[service.SourceEntry], error) {
			return c.Service.AgentSources(ctx, c.Caller, c.Cursor)
		}),
		"describe_source": toolOf(func(ctx context.Context, c call) (service.SourceBrief, error) {
			return c.Service.AgentSource(ctx, c.Caller, c.Source, c.Topic)
		}),
		"list_analyses": toolOf(func(ctx context.Context, c call) (service.List[service.AnalysisEntry], error) {
			return c.Service.AgentAnalyses(ctx, c.Caller, c.Cursor)
		}),
		"ask": toolOf(func(ctx context.Context, c call) (service.AgentResult, error) {
			return c.Service.AgentRun(ctx, c.Caller, service.RunRequest{Question: c.Question, Source: c.Source, Chart: c.Chart}, c.progress)
		}),
		"run_plan": toolOf(func(ctx context.Context, c call) (service.AgentResult, error) {
			asked := service.RunRequest{Plan: new(unquoted(c.Plan)), Asked: c.Question, Source: c.Source, Params: c.Params, Chart: c.Chart}
			return c.Service.AgentRun(ctx, c.Caller, asked, c.progress)
		}),
		"query_metrics": toolOf(func(ctx context.Context, c call) (service.AgentResult, error) {
			query, err := domain.ParseQuery(unquoted(c.Query))
			if err != nil {
				return service.AgentResult{}, refusal.New(refusal.Invalid, "%v.", err)
			}
			return c.Service.AgentQuery(ctx, c.Caller, c.Source, query, c.Chart, c.progress)
		}),
		"run_analysis": toolOf(func(ctx context.Context, c call) (service.AgentResult, error) {
			return c.Service.AgentRerun(ctx, c.Caller, c.Name, service.Rerun{Params: c.Params, Chart: c.Chart}, c.progress)
		}),
	}
}

// unquoted undoes the habit of some clients, which send an object as a string of JSON.
func unquoted(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" {
		return json.RawMessage(text)
	}
	return value
}

// description is an entry of tools.yaml.
type description struct {
	Name, Title, Description string
	InputSchema              *jsonschema.Schema
}

func readDescriptions() ([]description, error) {
	var document struct{ Tools any }
	if err := yaml.Unmarshal(toolsText, &document); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(document.Tools)
	if err != nil {
		return nil, err
	}
	escaped := func(text string) string {
		quoted, _ := json.Marshal(text) // Any string can be.
		return string(quoted[1 : len(quoted)-1])
	}
	guide := service.Guide()
	filled := strings.NewReplacer(
		"QUERY_GUIDE", escaped(guide.Queries), "CHART_GUIDE", escaped(guide.Charts), "LIBRARIES", escaped(strings.Join(guide.Libraries, ", ")),
	).Replace(string(encoded))
	var descriptions []description
	err = json.Unmarshal([]byte(filled), &descriptions)
	return descriptions, err
}

// addTools gives chartApp to the tools that start a run.
func (s *Server) addTools(chartApp sdk.Meta) error {
	descriptions, err := readDescriptions()
	if err != nil {
		return fmt.Errorf("read the descriptions of the MCP tools: %w", err)
	}
	for _, described := range descriptions {
		does := tools()[described.Name]
		output, err := jsonschema.ForType(does.result, nil)
		if err != nil {
			return fmt.Errorf("describe the result of MCP tool %s: %w", described.Name, err)
		}
		listed := &sdk.Tool{
			Name: described.Name, Title: described.Title, Description: described.Description, InputSchema: described.InputSchema, OutputSchema: output,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		}
		if does.result == reflect.TypeFor[service.AgentResult]() {
			listed.Meta = chartApp
		}
		s.protocol.AddTool(listed, s.handler(described, does))
	}
	return nil
}
