package demo

import (
	_ "embed"
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"quern/internal/store"
	"quern/planner"
)

//go:embed report.yaml
var reportYAML []byte

// ReadyReport is the shop's report, with the saved analyses that it shows by name.
type ReadyReport struct {
	Name     string
	Layout   store.Layout
	Analyses map[string]store.Definition
}

// Report returns the shop's report.
func Report() ReadyReport {
	var written struct {
		Name, Title, Description string
		Parameters               []store.Parameter
		Parts                    []struct {
			Name, Title string
			Width       int
			Plan        json.RawMessage
		}
	}
	var tree any
	must(yaml.Unmarshal(reportYAML, &tree))
	text, err := json.Marshal(tree)
	must(err)
	must(json.Unmarshal(text, &written))

	ready := ReadyReport{
		Name: written.Name, Layout: store.Layout{Title: written.Title, Description: written.Description}, Analyses: map[string]store.Definition{},
	}
	for _, part := range written.Parts {
		plan, err := planner.ParsePlan(part.Plan)
		must(err)
		ready.Layout.Items = append(ready.Layout.Items, store.ReportItem{Analysis: part.Name, Width: part.Width})
		ready.Analyses[part.Name] = store.Definition{Title: part.Title, Source: Name, Plan: plan, Parameters: written.Parameters}
	}
	return ready
}
