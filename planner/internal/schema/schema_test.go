package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/planner/internal/clip"
	"quern/sqlstep"
)

// table takes "column" or "column>referenced_table".
func table(name string, columns ...string) sqlstep.Table {
	t := sqlstep.Table{Name: name, SQLName: name}
	for _, spec := range columns {
		column, target, refers := strings.Cut(spec, ">")
		t.Columns = append(t.Columns, sqlstep.Column{Name: column, Type: "integer"})
		if refers {
			t.ForeignKeys = append(t.ForeignKeys, sqlstep.ForeignKey{Columns: []string{column}, Table: target, References: []string{"id"}})
		}
	}
	return t
}

func filler(name string, width int) sqlstep.Table {
	columns := []string{"total"}
	for i := range width {
		columns = append(columns, fmt.Sprint("measure_", i))
	}
	return table(name, columns...)
}

func warehouse() View {
	var view View
	for i := range 600 {
		view.Tables = append(view.Tables, filler(fmt.Sprint("filler_", i), 25))
	}
	commented, wide := table("t_0042", "amt"), filler("sensors", 1500)
	commented.Comment = "Supplier invoices"
	wide.Columns[1400].Name = "humidity"
	view.Tables = append(view.Tables, table("categories", "id"), table("tagging", "a>categories", "b>wares"), table("wares", "id"),
		table("LineItems", "qty"), table("売上", "x"), table("ledger", "x"), table("weather", "rainfall"), commented, wide)
	view.Joins = [][2]string{{"ledger", "public.weather"}, {"Ledger", "wares"}}
	return view
}

func TestFindsTheTablesThatMatter(t *testing.T) {
	view := warehouse()
	for focus, wants := range map[Focus][]string{
		{Question: "Total by category?"}:             {"categories (", "tagging (", "wares ("},
		{Question: "Total of the line items"}:        {"LineItems ("},
		{Question: "今月の売上は?"}:                        {"売上 ("},
		{Question: "What was the total rainfall?"}:   {"weather ("},
		{Question: "Total invoiced by suppliers"}:    {"t_0042 ("},
		{Question: "Show the ledger"}:                {"ledger (", "wares ("},
		{Question: "Mean sensor humidity"}:           {"sensors (", "humidity integer", "more columns"},
		{Question: "And now?", Code: "FROM weather"}: {"weather ("},
	} {
		text, whole := view.Render(focus, 6000)
		assert.False(t, whole)
		for _, want := range wants {
			assert.Contains(t, text, want, focus)
		}
	}
}

func TestNeverExceedsItsBudget(t *testing.T) {
	view := warehouse()
	rapid.Check(t, func(t *rapid.T) {
		part := View{Tables: view.Tables[rapid.IntRange(540, len(view.Tables)).Draw(t, "from"):]}
		budget := rapid.IntRange(500, 90_000).Draw(t, "budget")
		question := rapid.SampledFrom([]string{"", "total", "sensors", "category measure"}).Draw(t, "question")
		text, _ := part.Render(Focus{Question: question}, budget)
		require.LessOrEqual(t, clip.Cost(text), budget)
		require.LessOrEqual(t, clip.Cost(part.Describe(question, budget)), budget)
	})
}

func TestPrivateViewHasNoValues(t *testing.T) {
	view := View{Tables: []sqlstep.Table{{SQLName: "t", Columns: []sqlstep.Column{{Name: "c", Type: "enum('red')", Samples: []string{"it's\nblue"}}}}}}
	text, _ := view.Render(Focus{}, 1000)
	assert.Equal(t, "CREATE TABLE t (\n c enum('red') -- e.g. 'it''s blue'\n);\n", text)
	view.Private = true
	text, _ = view.Render(Focus{}, 1000)
	assert.Equal(t, "CREATE TABLE t (\n c enum\n);\n", text)
}

func TestSamplesFillACommentWithWholeLiterals(t *testing.T) {
	assert.Equal(t, 20, strings.Count(sampleList(slices.Repeat([]string{"in_transit"}, 20)), "'in_transit'"))
	long := sampleList(slices.Repeat([]string{strings.Repeat("x", 50)}, 20))
	assert.LessOrEqual(t, len(long), maxCommentBytes)
	assert.Equal(t, 14, strings.Count(long, "'"))
}
