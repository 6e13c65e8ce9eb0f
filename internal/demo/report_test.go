package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/planner"
	"quern/sqlstep"
)

func TestTheReportRunsForEveryoneForOneCountryAndForNone(t *testing.T) {
	sources := []planner.Source{{Name: Name, DB: openShop(t), Knowledge: Knowledge()}}
	ready := Report()
	require.Len(t, ready.Analyses, len(ready.Layout.Items))
	for _, item := range ready.Layout.Items {
		answers := map[any]string{}
		for _, country := range []any{nil, "Germany", "Atlantis"} {
			params := map[string]any{"from": sqlstep.Date("2025-10-01"), "until": sqlstep.Date("2026-01-01"), "country": country}
			outcome := planner.Run(t.Context(), planner.Request{Plan: new(ready.Analyses[item.Analysis].Plan), Source: Name, Sources: sources, Params: params})
			require.Nil(t, outcome.Error, "%s for %v", item.Analysis, country)
			answers[country] = outcome.Answer
			if country != "Atlantis" {
				assert.Empty(t, outcome.Warnings, item.Analysis)
			}
		}
		assert.Contains(t, answers[nil], "$")
		assert.NotEqual(t, answers[nil], answers["Germany"])
		assert.Equal(t, "Nothing was sold.", answers["Atlantis"])
	}
}
