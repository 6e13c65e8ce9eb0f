package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/planner"
)

var towns = sql("df", "SELECT * FROM (VALUES ('Graz', 0.5), ('Linz', 0.3), ('Wels', 0.2)) t (town, share)")

const review = `{"answer": "A review.", "show": [
	{"kind": "tiles", "step": "kpi", "tiles": [{"label": "Sales", "value": "sales", "before": "was", "format": "$,.0f"}]},
	{"kind": "text", "text": "## Towns\n- {{df.town[:2]}} lead."},
	{"kind": "chart", "step": "df", "mark": "pie"},
	{"kind": "table", "formats": {"share": ".1%"}}]}`

func kinds(out planner.Outcome) []string {
	return each(out.Blocks, func(b planner.Block) string { return b.Kind })
}

func TestBlocks(t *testing.T) {
	c := newChat(t)
	steps := plan("", sql("kpi", "SELECT 1200 AS sales, 1000 AS was"), towns)
	out := c.answers("A review.", c.ask("Review it.", steps, review))
	require.Equal(t, []string{"tiles", "text", "chart", "table"}, kinds(out))
	tile := out.Blocks[0].Tiles[0]
	assert.Equal(t, []string{"$1,200", "$1,000", "+20.0%", out.Steps[0].ID}, []string{tile.Text, tile.Before.Text, tile.Change.Text, tile.Figure.StepID})
	assert.Equal(t, "## Towns\n- Graz and Linz lead.", out.Blocks[1].Text)
	assert.Equal(t, "pie", markOf(t, out.Chart))
	assert.Equal(t, out.Blocks[2].Chart, out.Chart)
	assert.Equal(t, [][]string{{"Graz", "50.0%"}, {"Linz", "30.0%"}, {"Wels", "20.0%"}}, out.Blocks[3].Excerpt.Rows)
	assert.Equal(t, []string{"kpi", "df"}, working(out), "only a block names kpi")

	c.Chart = new(true)
	again := c.again(out)
	assert.Equal(t, out.Plan, again.Plan)
	assert.Equal(t, out.Chart, again.Chart)

	c.Chart = new(false)
	bare := c.again(out)
	assert.Equal(t, []string{"tiles", "text", "table"}, kinds(bare))
	assert.Len(t, bare.Plan.Show, 3)
	assert.Nil(t, bare.Chart)
}

func TestABrokenBlockIsNamedAndRepaired(t *testing.T) {
	c := newChat(t)
	for want, block := range map[string]planner.PlanBlock{
		`step "nowhere"`: {Kind: "table", ChartHint: planner.ChartHint{Step: "nowhere"}},
		"no such column": {Kind: "tiles", Tiles: []planner.PlanTile{{Value: "typo"}}},
		"has no {{end}}": {Kind: "text", Text: "{{if df.share > 0}}x"},
		"the format of":  {Kind: "table", Formats: map[string]string{"share": "round(2)"}},
	} {
		broken := planner.Plan{Steps: []planner.PlanStep{towns}, Answer: "Towns.", Show: []planner.PlanBlock{{Kind: "table"}, block}}
		message := c.fails(fault.PlanFailure, c.run(broken)).Error.Message
		assert.Contains(t, message, `item 2 of "show"`)
		assert.Contains(t, message, want)
		assert.Equal(t, []string{"table"}, kinds(c.answers("Towns.", c.ask("Towns?", broken, `{"show": [{"kind": "table"}]}`))))
	}
}

func TestBlocksOfAnEmptyTable(t *testing.T) {
	c := newChat(t)
	out := c.answers("None.", c.run(planner.Plan{
		Steps: []planner.PlanStep{sql("df", "SELECT 1 AS n WHERE false")}, Answer: "None.",
		Show: []planner.PlanBlock{{Kind: "tiles", Tiles: []planner.PlanTile{{Value: "n"}}}, {Kind: "chart"}, {Kind: "table"}},
	}))
	assert.Contains(t, out.Blocks[0].Note, "no rows")
	assert.Contains(t, out.Blocks[1].Note, "no rows")
	assert.Equal(t, []string{"n"}, out.Blocks[2].Excerpt.Columns)
}

func TestTheModelHearsOnceOfAHintThatCannotBeDrawn(t *testing.T) {
	c := newChat(t)
	c.Limits.RepairBudget = new(0)
	wrong := planner.Plan{Steps: []planner.PlanStep{towns}, Answer: "{{df.town}}", Chart: &planner.ChartHint{Mark: "bar", Y: "nowhere"}}
	out := c.answers("Graz", c.ask("A chart.", wrong, `{"chart": {"mark": "pie"}}`))
	assert.Equal(t, "pie", markOf(t, out.Chart))
	assert.Contains(t, c.prompt(1), "no column “nowhere”")
	assert.NotContains(t, c.prompt(1), `1: "Linz"`)

	for _, second := range []any{wrong, 401} {
		assert.Equal(t, "bar", markOf(t, c.answers("Graz", c.ask("A chart.", wrong, second)).Chart))
		assert.Len(t, c.model.Prompts(), 2)
	}

	c.History, c.Sources[0].Private = nil, true
	wrong.Steps = append(wrong.Steps, python("wide", "df.set_index('town').T", "df"))
	c.answers("Graz", c.ask("A chart.", wrong))
	assert.NotContains(t, c.prompt(1), "Linz (", "a pivot's column is a stored value")
}

func TestAFollowUpSeesTheChartsSoFarUnlessTheyMayNamePrivateValues(t *testing.T) {
	c := newChat(t)
	edited := planner.ChartHint{Step: "df", Mark: "bar", Y: "Zephyr"}
	earlier := []planner.Exchange{{Status: planner.Succeeded, Chart: &edited, Show: []planner.PlanBlock{{Kind: "chart", ChartHint: edited}}}}
	for private, mentions := range map[bool]int{false: 2, true: 0} {
		c.History, c.Sources[0].Private = earlier, private
		c.ask("Make it a line.", seven)
		assert.Equal(t, mentions, strings.Count(c.prompt(0), `"y":"Zephyr"`))
		assert.Equal(t, 2, strings.Count(c.prompt(0), `"step":"df","mark":"bar"`))
	}
	assert.Equal(t, "Zephyr", earlier[0].Show[0].Y)
}
