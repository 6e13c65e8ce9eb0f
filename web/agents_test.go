package web_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
)

// agent speaks MCP as a client of its version of June 2025 does.
type agent struct{ apitest.Client }

func agentOf(client apitest.Client) agent {
	return agent{client.With("Content-Type", "application/json").With("Accept", "application/json, text/event-stream").With("Mcp-Protocol-Version", "2025-06-18")}
}

func toolCall(tool string, arguments object) object {
	return object{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": object{"name": tool, "arguments": arguments, "_meta": object{"progressToken": "p"}}}
}

type toolResult struct {
	// stream is all that the agent was sent, progress included.
	stream  string
	IsError bool
	Content []struct {
		Text string
		Data []byte
	}
	StructuredContent struct {
		Run, Link, Answer, Template string
		Warnings                    []struct{ Code string }
		Steps                       []struct {
			Rows     [][]any
			RowCount int `json:"row_count"`
		}
	}
}

func (a agent) call(tool string, arguments object) toolResult {
	a.T.Helper()
	stream := strings.TrimSpace(string(a.Do(post, "/mcp", toolCall(tool, arguments)).OK().Body))
	var message struct{ Result toolResult }
	require.NoError(a.T, json.Unmarshal([]byte(stream[strings.LastIndex(stream, "\ndata: ")+len("\ndata: "):]), &message), stream)
	require.NotEmpty(a.T, message.Result.Content, stream)
	message.Result.stream = stream
	return message.Result
}

func (a agent) fails(tool string, arguments object, cause string) {
	a.T.Helper()
	result := a.call(tool, arguments)
	assert.True(a.T, result.IsError, result.stream)
	assert.Contains(a.T, result.Content[0].Text, cause)
}

func worded(answer string, steps ...object) object {
	return object{"plan": object{"steps": steps, "answer": answer}}
}

const agentTables = `CREATE TYPE tier AS ENUM ('Zebulon tier');
	CREATE TABLE sales (id int PRIMARY KEY, town text, total int, day date, tier tier);
	INSERT INTO sales VALUES (1, 'Zebulon', 731731, '2024-01-05'), (2, 'Zebulon', 10, '2024-02-05'), (3, 'Zebulon East', 5, '2024-02-06');
	ANALYZE sales`

var byTown = sql("s", "SELECT town, sum(total) AS total FROM sales GROUP BY town ORDER BY total DESC")

func salesServer(t *testing.T, adjust ...func(*setup)) *server {
	s := newServer(t, adjust...)
	database(t, s.Client, agentTables)
	s.Do(put, "/v1/sources/db/knowledge", object{
		"metrics":    []object{{"name": "revenue", "table": "sales", "sql": "sum(sales.total)", "time": "sales.day"}},
		"dimensions": []object{{"name": "town", "table": "sales", "sql": "sales.town"}},
	}).OK()
	return s
}

func TestAnAgentGetsACheckedAnswerWithItsChartAndLink(t *testing.T) {
	s := salesServer(t, func(options *setup) { options.service.PublicURL = "https://quern.example.com" })
	a := agentOf(s.Client)
	assert.Contains(t, a.call("describe_source", object{"source": "db"}).stream, "Zebulon")

	asked := worded("{{s.town}} leads with {{s.total|,}}, of 4242.", byTown)
	asked["chart"] = true
	result := a.call("run_plan", asked)
	run := result.StructuredContent
	assert.Equal(t, "Zebulon leads with 731,741, of 4242.", run.Answer)
	assert.Contains(t, run.Warnings, struct{ Code string }{"UNGROUNDED_FIGURE"})
	assert.Equal(t, "https://quern.example.com/runs/"+run.Run, run.Link)
	assert.Contains(t, result.stream, "notifications/progress")
	require.Len(t, result.Content, 2, result.stream)
	_, err := png.Decode(bytes.NewReader(result.Content[1].Data))
	require.NoError(t, err)
	assert.Equal(t, "/v1/runs/"+run.Run, s.Get("/v1/audit").Items()[0]["target"])

	large := a.call("run_plan", plan(nil, sql("a", "SELECT repeat('x', 900) FROM generate_series(1, 5000)"), python("b", "print('y' * 99999)")))
	assert.Less(t, len(large.Content[0].Text), 50_000)
	assert.Equal(t, 5000, large.StructuredContent.Steps[0].RowCount)
	assert.NotEmpty(t, large.StructuredContent.Steps[0].Rows)
	assert.Empty(t, s.model.Prompts())
}

func TestAnAgentIsToldHowToMendItsCall(t *testing.T) {
	a := agentOf(salesServer(t).Client)
	a.fails("run_plan", worded("{{s.city}}", byTown), "it has town, total")
	a.fails("run_plan", plan(nil, byTown, sql("t", "SELECT * FROM s")), "use WITH")
	a.fails("run_plan", object{}, `needs "plan"`)
	a.fails("query_metrics", object{"query": object{"metrics": []string{"sales"}}}, "revenue")
	a.fails("query_metrics", object{"query": object{"metrics": []string{"revenue"}}, "during": "2024"}, "It takes: chart, query, source")
	a.fails("run_analysis", object{"name": "none"}, "none")
	a.With("Origin", "https://elsewhere.example").Do(post, "/mcp", object{}).Refused(403, "QUERN_CORS_ORIGINS")
}

func TestRolesAndQuotasHoldForAgents(t *testing.T) {
	s := salesServer(t)
	viewer := agentOf(s.Key(object{"role": "viewer", "scope": "saved"}))
	viewer.fails("run_plan", plan(nil, byTown), "needs the role analyst")
	viewer.fails("query_metrics", object{"query": object{"metrics": []string{"revenue"}, "by": []string{"sales.id"}}}, "declared dimensions")
	assert.NotContains(t, viewer.call("describe_source", object{"source": "db"}).stream, "Zebulon")
	assert.Contains(t, viewer.call("query_metrics", object{"query": object{"metrics": []string{"revenue"}}}).stream, "731746")

	_, other := s.Tenant(object{"requests_per_minute": 1})
	agentOf(other).fails("describe_source", object{"source": "db"}, "no source")
	assert.False(t, agentOf(other).call("run_plan", worded("Hello.")).IsError)
	agentOf(other).fails("run_plan", worded("Hello."), "Do not call again before")
}

func TestNoValueOfAPrivateSourceReachesAnAgent(t *testing.T) {
	s := salesServer(t)
	saved := worded("{{s.town}}", sql("s", "SELECT town FROM sales WHERE town IN (:town, 'Zebulon East')"))
	saved["parameters"] = []object{{"name": "town", "type": "text", "default": "Zebulon"}}
	s.Do(put, "/v1/analyses/towns", saved).OK()
	s.Do(patch, "/v1/sources/db", object{"private": true}).OK()
	s.model.Script(object{"steps": []object{byTown}, "answer": "{{s.town}} leads."})
	rich := object{"plan": object{
		"steps": []object{byTown}, "answer": "{{if s.total > 0}}{{s.town}}{{end}}", "chart": object{"mark": "bar", "x": "total", "y": "town", "low": "town"},
		"show": []object{{"kind": "table", "step": "s"}, {"kind": "text", "text": "{{s.town[:]}}"}, {"kind": "tiles", "step": "s", "tiles": []object{{"value": "total"}}}},
	}}
	why := object{"name": "why", "kind": "explain", "query": object{"metrics": []string{"revenue"}, "during": "2024-02", "compare": "previous_period"}}
	pivot := python("p", "print(s)\nresult = s.pivot(columns='town', values='total')", "s")
	for _, c := range []struct {
		tool      string
		arguments object
		fails     bool
		says      string
	}{
		{"list_sources", nil, false, `"private":true`},
		{"describe_source", object{"source": "db", "topic": "zeb"}, false, "revenue"},
		{"list_analyses", nil, false, "towns"},
		{"run_analysis", object{"name": "towns"}, false, "several rows"},
		{"ask", object{"question": "Which one leads?"}, false, "{{s.town}} leads."},
		{"ask", object{"question": "revenue by town"}, false, "withheld"},
		{"query_metrics", object{"query": object{"metrics": []string{"revenue"}, "by": []string{"town"}}}, false, "/runs/"},
		{"run_plan", rich, false, "withheld"},
		{"run_plan", worded("report", why), false, "withheld"},
		{"run_plan", plan(nil, byTown, pivot), false, "withheld"},
		{"run_plan", plan(nil, sql("s", "SELECT town FROM sales WHERE town = 'zebul' || 'on'")), false, "0 rows"},
		{"run_plan", worded("{{p.none}}", byTown, pivot), true, "no such column"},
		{"run_plan", worded("{{s.town|.2f}} {{if s.town > 1}}a{{end}}", byTown), true, "PLAN_FAILURE"},
		{"run_plan", plan(nil, sql("s", "SELECT town::int FROM sales")), true, "SQL_ERROR"},
		{"run_plan", plan(nil, byTown, python("p", "raise KeyError(s.town[0], s.total[0])", "s")), true, "KeyError"},
	} {
		result, call := agentOf(s.Client).call(c.tool, c.arguments), fmt.Sprint(c.tool, c.arguments)
		text := strings.ReplaceAll(result.stream, result.StructuredContent.Run, "")
		assert.Equal(t, c.fails, result.IsError, "%s: %s", call, text)
		assert.Contains(t, result.Content[0].Text, c.says, call)
		assert.NotRegexp(t, `Zebulon|731`, text, call)
		assert.Len(t, result.Content, 1, call)
	}
	run := agentOf(s.Client).call("run_plan", rich).StructuredContent.Run
	assert.Equal(t, "Zebulon", s.Get("/v1/runs/"+run).Run().Answer, "the person at the link sees it all")
}

func TestAnAgentCancelsByHangingUpOrBySayingSo(t *testing.T) {
	s := newServer(t)
	a := agentOf(s.With("Mcp-Session-Id", "mine"))
	cancelled := object{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": object{"requestId": 7}}
	for _, hangsUp := range []bool{true, false} {
		response, err := a.Open(post, "/mcp", toolCall("run_plan", plan(nil, spin)))
		require.NoError(t, err)
		for lines := bufio.NewScanner(response.Body); !strings.Contains(lines.Text(), "Step spin (python): running"); {
			require.True(t, lines.Scan(), "progress comes while the step runs")
		}
		if hangsUp {
			require.NoError(t, response.Body.Close())
		} else {
			a.Do(post, "/mcp", cancelled).OK()
		}
		run := s.Await(apitest.Run{ID: s.Get("/v1/runs").Items()[0]["id"].(string)})
		assert.Equal(t, "cancelled", run.Status)
		_ = response.Body.Close()
	}
}
