package notebook

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
)

func TestBlocksFollowTheAnswerAndCellsStayText(t *testing.T) {
	const cell = "<b>*é*</b>\n# [x](y)"
	run := runOf()
	run.Answer, run.Chart = "A review.", json.RawMessage(`{"mark":"bar"}`)
	run.Blocks = []domain.Block{
		{Kind: "tiles", Tiles: []domain.Tile{{Label: "Sales", Text: "$12", Change: &domain.Change{Text: "+20.0%"}}}},
		{Kind: "text", Text: "## Né\n- **Top**: " + cell + " ![a](b)", Figures: []domain.Figure{{Text: cell, Offset: 17}}},
		{Kind: "chart", Chart: run.Chart},
		{Kind: "table", Excerpt: &domain.Excerpt{Columns: []string{"a|b", "n"}, Numeric: []bool{false, true}, Rows: [][]string{{"x", "1"}}, RowCount: 2}},
	}
	exported, err := Export(Conversation{Runs: []Run{run}})
	require.NoError(t, err)
	var notebook struct{ Cells []struct{ Source string } }
	require.NoError(t, json.Unmarshal(exported, &notebook))
	var sources []string
	for _, c := range notebook.Cells[4:] {
		sources = append(sources, c.Source)
	}
	assert.Equal(t, []string{
		"A review.",
		"| Sales |\n|:--|\n| <span>$</span>12 (+20.0%) |\n",
		"### Né\n- **Top**: &lt;b>\\*é\\*&lt;/b> \\# \\[x](y) !\\[a](b)",
		"# The chart, as it was drawn then.\nChart(" + literal(string(run.Chart)) + ")",
		"| a\\|b | n |\n|:--|--:|\n| x | 1 |\n\nThe first 1 of 2 rows.",
	}, sources)
}
