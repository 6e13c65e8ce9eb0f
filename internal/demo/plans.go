package demo

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"quern/planner"
)

var (
	//go:embed plans.yaml
	plansYAML []byte
	//go:embed knowledge.yaml
	knowledgeYAML []byte
)

// Questions are model-labelled questions about the shop with their gold results, as JSON lines.
//
//go:embed questions.jsonl
var Questions []byte

// ReadyPlan is an analysis of the shop that was written ahead, and runs with no model.
type ReadyPlan struct {
	Name, Title, Question string
	Plan                  planner.Plan
}

// Plans returns the ready plans, simplest first.
func Plans() []ReadyPlan {
	var entries []struct {
		Name, Title, Question string
		Plan                  map[string]any
	}
	must(yaml.Unmarshal(plansYAML, &entries))
	plans := make([]ReadyPlan, len(entries))
	for i, entry := range entries {
		text, err := json.Marshal(entry.Plan)
		must(err)
		plan, err := planner.ParsePlan(text)
		must(err)
		plans[i] = ReadyPlan{Name: entry.Name, Title: entry.Title, Question: entry.Question, Plan: plan}
	}
	return plans
}

// Knowledge returns what a model is told about the shop.
func Knowledge() planner.Knowledge {
	knowledge, err := planner.ParseKnowledge(knowledgeYAML)
	must(err)
	return knowledge
}

// must is for the embedded files, which the tests load.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("demo: %w", err))
	}
}
