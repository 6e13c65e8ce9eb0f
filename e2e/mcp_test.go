package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local"
	"quern/internal/local/pgtest"
)

const (
	salesFile      = "town,total\nLinz,70\nGraz,5\n"
	salesKnowledge = `{"metrics": [{"name": "revenue", "table": "sales", "sql": "sum(sales.total)"}],
		"dimensions": [{"name": "town", "table": "sales", "sql": "sales.town"}]}`
)

func TestThePythonClientUsesEachToolOverHTTP(t *testing.T) {
	q := newQuern(t, "QUERN_DATABASE_URL="+pgtest.Database(t, "")).start()
	upload(q.Client, "/v1/sources/data/files", "sales.csv", salesFile).OK()
	q.Do(http.MethodPut, "/v1/sources/data/knowledge", json.RawMessage(salesKnowledge)).OK()
	q.servesAgent(q.BaseURL+"/mcp", operatorKey)
}

func TestThePythonClientUsesEachToolOverStandardInput(t *testing.T) {
	q := newQuern(t)
	require.NoError(t, os.WriteFile(q.path("sales.csv"), []byte(salesFile), 0o600))
	require.NoError(t, os.WriteFile(q.path("knowledge.yaml"), []byte(salesKnowledge), 0o600))
	q.servesAgent(q.program, "mcp", "--source", q.path("sales.csv"), "--knowledge", q.path("knowledge.yaml"))
	assert.NoDirExists(t, q.path("data"), "a server's own store is left alone")
}

func (q *quern) servesAgent(args ...string) {
	t := q.t
	dir, err := local.Install(t.Context(), local.MCP, os.Stderr)
	require.NoError(t, err)
	agent := exec.CommandContext(t.Context(), filepath.Join(dir, "bin", "python"), append([]string{"-I", "testdata/mcp/agent.py"}, args...)...)
	agent.Env, agent.Stderr = q.env, t.Output()
	output, err := agent.Output()
	require.NoError(t, err)
	var got struct {
		Tools, Progress []string
		App             string
		Results         map[string]struct {
			Failed bool
			Text   string
			Kinds  []string
		}
	}
	require.NoError(t, json.Unmarshal(output, &got))
	says := map[string]string{
		"list_sources": `"has_metrics":true`, "describe_source": "CREATE TABLE sales", "run_plan": "Linz leads, with 70 of 75.",
		"query_metrics": `["Graz",5]`, "ask": "75", "list_analyses": `"items":[]`, "run_analysis": "absent",
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(says)), got.Tools)
	for tool, text := range says {
		assert.Contains(t, got.Results[tool].Text, text, tool)
		assert.Equal(t, tool == "run_analysis", got.Results[tool].Failed, tool)
	}
	assert.Equal(t, []string{"text", "image"}, got.Results["query_metrics"].Kinds)
	assert.NotEmpty(t, got.Progress)
	assert.Equal(t, "text/html;profile=mcp-app", got.App)
}
