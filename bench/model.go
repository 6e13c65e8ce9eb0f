package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

const (
	question    = "What is the revenue of each region?"
	questionSQL = "SELECT region, sum(revenue) AS value FROM recent GROUP BY region ORDER BY value DESC"
)

// model is an OpenAI-compatible server that at once gives Quern and Vanna the replies that each expects.
type model struct {
	*httptest.Server
	calls atomic.Int64
}

func startModel() *model {
	m := &model{}
	plan, _ := json.Marshal(object{
		"steps":  []object{{"name": "regions", "kind": "sql", "purpose": "Revenue by region", "code": questionSQL}},
		"chart":  object{"step": "regions", "mark": "bar", "x": "region", "y": "value"},
		"answer": "{{regions.region}} leads, with {{regions.value}}.",
	})
	routes := http.NewServeMux()
	routes.HandleFunc("POST /{caller}/v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		m.calls.Add(1)
		prompt, _ := io.ReadAll(r.Body)
		text := questionSQL + ";"
		switch {
		case r.PathValue("caller") == "quern":
			text = string(plan)
		case bytes.Contains(prompt, []byte("plotly")):
			text = "fig = px.bar(df, x='region', y='value')"
		case bytes.Contains(prompt, []byte("summarize")):
			text = "The regions are close."
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"choices": []object{{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": text}}},
		})
	})
	m.Server = httptest.NewServer(routes)
	return m
}
