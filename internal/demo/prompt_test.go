package demo

import (
	"os"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	embedded "github.com/pkoukk/tiktoken-go-loader"
	"github.com/stretchr/testify/require"

	"quern/internal/modeltest"
	"quern/planner"
	"quern/pyexec"
)

// The prompt of the first release, for the same question about the same shop, is kept in testdata. It shows no verified
// example, so none is offered here: those come with a source's knowledge, and either release shows one that is close.
func TestALookupTakesOneCallAndItsPromptStaysShort(t *testing.T) {
	knowledge := Knowledge()
	knowledge.Verified = nil
	model := modeltest.New(t)
	model.Script(`{"steps": [{"name": "s", "code": "SELECT count(*) AS n FROM orders WHERE extract(year FROM ordered_at) = 2024"}], "answer": "{{s.n}}."}`)
	outcome := planner.Run(t.Context(), planner.Request{
		Question: "How many orders were placed in 2024?", Model: planner.NewModel(planner.ModelOptions{BaseURL: model.URL}),
		Source: Name, Sources: []planner.Source{{Name: Name, DB: openShop(t), Knowledge: knowledge}},
		Sandbox: new(pyexec.Session), // It is described to the model, and never used.
	})
	require.Equal(t, planner.Succeeded, outcome.Status, outcome.Error)
	require.Len(t, model.Prompts(), 1)
	prompt := model.Prompts()[0]
	for _, taught := range []string{"{{if ", `"show"`, "heatmap", "facet", `"metrics"`, "gross_margin"} {
		require.Contains(t, prompt, taught)
	}

	first, err := os.ReadFile("testdata/first_release_prompt.txt")
	require.NoError(t, err)
	tiktoken.SetBpeLoader(embedded.NewOfflineLoader())
	encoding, err := tiktoken.GetEncoding("o200k_base")
	require.NoError(t, err)
	then, now := len(encoding.EncodeOrdinary(string(first))), len(encoding.EncodeOrdinary(prompt))
	t.Logf("%d tokens, and %d in the first release", now, then)
	require.LessOrEqual(t, now-then, 800)
}

func TestADefinitionThatThePromptLeavesOutCanBeAskedFor(t *testing.T) {
	model := modeltest.New(t)
	model.Script(`{"describe": ["gross_profit"]}`, `{"answer": "It is revenue less the cost of the goods."}`)
	planner.Run(t.Context(), planner.Request{
		Question: "What do we earn?", Model: planner.NewModel(planner.ModelOptions{BaseURL: model.URL}),
		Source: Name, Sources: []planner.Source{{Name: Name, DB: openShop(t), Knowledge: Knowledge()}},
	})
	require.NotContains(t, model.Prompts()[0], "Metric gross_profit =")
	require.Contains(t, model.Prompts()[1], "Metric gross_profit =")
}
