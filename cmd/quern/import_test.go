package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/domain"
)

func TestImportUpdatesAKnowledgeFileWithWhatRunsOnTheSource(t *testing.T) {
	dir := t.TempDir()
	knowledge := writeFile(t, dir, "knowledge.yaml", "locale: de-DE")
	model := writeFile(t, dir, "model.yaml", `
datasets: [{name: sales, source: dev.sales}]
metrics: [{name: total, expression: sum(amount)}, {name: wrong, expression: sum(city)}]`)
	_, stderr, err := invoke(t, runImport, model, "--knowledge", knowledge, "--out", knowledge, "--schemas", "dev:",
		"--source", writeFile(t, dir, "sales.csv", "city,amount\nOslo,3\n"))
	require.NoError(t, err)
	require.Contains(t, stderr, "Skipped metric wrong: ")

	saved, err := parseFile(knowledge, domain.ParseKnowledge)
	require.NoError(t, err)
	require.Equal(t, domain.Knowledge{Locale: "de-DE", Metrics: []domain.Metric{{Name: "total", Table: "sales", SQL: "sum(sales.amount)"}}}, saved)

	_, _, err = invoke(t, runImport, knowledge)
	require.ErrorContains(t, err, "neither a dbt manifest")
}
