package eval

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/planner"
)

func TestTiedRowsMayComeInAnyOrder(t *testing.T) {
	model, _, options := petShop(t)
	options.Journal = ""
	const from = "SELECT name FROM (VALUES ('a', 3), ('b', 2), ('c', 2), ('d', 2), ('e', 1) ORDER BY 1) t (name, \"limit\")"
	question := Question{Question: "Which first?", Ordered: true, Gold: []string{from + ` ORDER BY abs("limit") DESC -- order by size` + "\nLIMIT 5;"}}
	for order, right := range map[string]bool{"abcde": true, "acdbe": true, "bacde": false, "abced": false} {
		model.Script(sqlPlan("SELECT regexp_split_to_table('" + order + "', '') AS name"))
		results, err := Run(t.Context(), []Question{question}, options)
		require.NoError(t, err)
		require.Equal(t, right, results[0].Correct, order)
	}
}

func TestAClarifyingQuestionIsNoRefusal(t *testing.T) {
	model, _, options := petShop(t)
	model.Script(json.RawMessage(`{"clarify": "Which book?"}`), planner.Plan{Answer: "The data does not say."})
	results, err := Run(t.Context(), []Question{{ID: "1", Question: "Who wrote it?"}, {ID: "2", Question: "Who read it?"}}, options)
	require.NoError(t, err)
	require.Equal(t, []bool{false, true}, verdicts(results))
}
