package mcp

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"quern/internal/service"
)

// analyzePrompt is what clients offer their user as a command.
var analyzePrompt = &sdk.Prompt{
	Name: "analyze", Title: "Analyze with Quern", Description: "Answer a question from one of Quern's sources.",
	Arguments: []*sdk.PromptArgument{
		{Name: "source", Description: "The source's name", Required: true},
		{Name: "question", Description: "What you want to know", Required: true},
	},
}

func analyze(_ context.Context, request *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	given := request.Params.Arguments
	text := fmt.Sprintf("Answer this from Quern's source %q. Read describe_source first, use its agreed metrics where they fit, "+
		"and give me the warnings and the link.\n\n%s", given["source"], given["question"])
	return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
}

// complete offers the names of sources, and never a stored value.
func (s *Server) complete(ctx context.Context, request *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	typed, names := request.Params.Argument, []string{}
	if typed.Name == "source" {
		page, err := firstSources(ctx)
		if err != nil { // Completions are only a help.
			s.log.Warn("could not complete a source's name", "cause", err)
		}
		for _, source := range page.Items {
			if strings.HasPrefix(strings.ToLower(source.Name), strings.ToLower(typed.Value)) {
				names = append(names, source.Name)
			}
		}
	}
	return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: names}}, nil
}

func firstSources(ctx context.Context) (service.List[service.SourceEntry], error) {
	visit, err := arrivalIn(ctx).visit(ctx)
	if err != nil {
		return service.List[service.SourceEntry]{}, err
	}
	return visit.Service.AgentSources(ctx, visit.Caller, "")
}
