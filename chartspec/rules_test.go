package chartspec

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
)

var newYear = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func monthly(t testing.TB) *frame.Frame {
	return generate(t, "sold_month:date,total_revenue_usd:decimal,orders:integer", 12, func(i int) row {
		return row{newYear.AddDate(0, i, 0), 100_000 + 3700*i, 10 + i}
	})
}

func regions(t testing.TB) *frame.Frame {
	return table(t, "region:text,orders:integer", row{"south", 50}, row{"north", 100}, row{"east", 75})
}

func TestTimeGivesALine(t *testing.T) {
	p := render(t, monthly(t), Hint{})
	require.Len(t, p.shapes("line"), 12)
	require.Equal(t, []string{"Total revenue USD by sold month"}, p.Text["title-text"])
	require.Equal(t, "Jan 2024", p.Text["x-label"][0])
	require.Contains(t, p.Text["y-label"], "120k")
	require.Equal(t, map[string]string{"Sold month": "Jan 2024", "Total revenue USD": "100,000", "Orders": "10"}, p.shapes("symbol")[0].Tooltip)
	require.Equal(t, []string{"line", "area", "bar", "point"}, p.Suitable)
	require.Empty(t, p.Note)
}

func TestLinesStopAtTenSeries(t *testing.T) {
	p := render(t, generate(t, "day:date,shop:text,sales:integer", 36, func(i int) row {
		return row{newYear.AddDate(0, 0, i/12), fmt.Sprint("s", i%12), i % 12}
	}), Hint{})
	require.Equal(t, []string{"s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11"}, p.Text["legend-label"])
	require.Equal(t, "Shop: showing the top 10 of 12 by sales.", p.Note)
}

func TestSimilarMeasuresShareTheAxis(t *testing.T) {
	p := render(t, table(t, "month:text,actual:float,forecast:float", row{"2024-01", 10, nil}, row{"2024-02", 12, 12}, row{"2024-03", nil, 14}), Hint{})
	require.Equal(t, []string{"Actual", "Forecast"}, p.Text["legend-label"])
	require.Equal(t, []string{"Jan 2024", "Feb 2024", "Mar 2024"}, p.Text["x-label"])
	require.Len(t, p.shapes("symbol"), 4)
}

func TestCategoriesGiveBarsFromZero(t *testing.T) {
	p := render(t, regions(t), Hint{})
	bars := p.shapes("rect")
	require.Equal(t, []string{"south", "north", "east"}, p.Text["x-label"])
	require.InDelta(t, 2, bars[1].Height/bars[0].Height, 1e-6)
}

func TestARankIsNotTheMeasure(t *testing.T) {
	p := render(t, table(t, "rank:integer,product:text,revenue:float", row{1, "desk", 90}, row{2, "lamp", 40}), Hint{})
	require.Equal(t, []string{"Revenue by product"}, p.Text["title-text"])
}

func TestManyOrLongCategoriesLieDown(t *testing.T) {
	p := render(t, generate(t, "product:text,units:integer", 50, func(i int) row { return row{fmt.Sprint("p", i), i} }), Hint{})
	require.Len(t, p.shapes("rect"), 30)
	require.Len(t, p.Text["y-label"], 30)
	require.Equal(t, "p20", p.Text["y-label"][0])
	require.Equal(t, "Product: showing the top 30 of 50 by units.", p.Note)

	long := "a rather long name of a product"
	require.Contains(t, render(t, table(t, "product:text,units:integer", row{long, 1}, row{"b", 2}), Hint{}).Text["y-label"], long)
}

func TestTwoCategories(t *testing.T) {
	grid := func(a, b int) *frame.Frame {
		return generate(t, "region:text,channel:text,sales:float", a*b, func(i int) row { return row{fmt.Sprint("r", i/b), fmt.Sprint("c", i%b), i + 1} })
	}
	bars := render(t, grid(3, 2), Hint{}).shapes("rect")
	require.Len(t, bars, 6)
	require.GreaterOrEqual(t, bars[1].X+1e-6, bars[0].X+bars[0].Width, "bars of a group stand side by side")

	p := render(t, grid(12, 12), Hint{})
	require.Equal(t, "heatmap", p.Mark)
	require.Len(t, p.shapes("rect"), 144)
}

func TestYearAndMonthGiveALineAYear(t *testing.T) {
	p := render(t, generate(t, "year:decimal,month:decimal,sales:float", 24, func(i int) row { return row{2023 + i/12, 1 + i%12, i} }), Hint{})
	require.Equal(t, []string{"2023", "2024"}, p.Text["legend-label"])
	require.Equal(t, []string{"Month"}, p.Text["x-title"])
}

func TestScatterIsSampledButKeepsItsOutlier(t *testing.T) {
	f := generate(t, "price:float,units:float", 20_000, func(i int) row { return row{i % 997, map[bool]int{true: 9999, false: i % 89}[i == 12_345]} })
	p := render(t, f, Hint{})
	require.Len(t, p.shapes("symbol"), maxPoints)
	require.Contains(t, fmt.Sprint(p.Marks), "Units:9,999")
	require.Contains(t, p.Note, "5,000 of 20,000")
}

func TestLongLineKeepsItsSpike(t *testing.T) {
	p := render(t, generate(t, "at:timestamp,load:float", 10_100, func(i int) row {
		return row{newYear.Add(time.Duration(i) * time.Minute), map[bool]int{true: 777, false: i % 7}[i == 4321]}
	}), Hint{})
	require.LessOrEqual(t, len(p.shapes("line")), maxPoints)
	require.Contains(t, fmt.Sprint(p.Marks), "Load:777")
	require.Contains(t, p.Note, "Thinned from 10,100")
}

func TestOneMeasureGivesAHistogramOfEveryRow(t *testing.T) {
	p := render(t, generate(t, "share:float", 6000, func(i int) row { return row{float64(i%1000) / 1000} }), Hint{})
	require.Len(t, p.shapes("rect"), 20)
	for _, bin := range p.shapes("rect") {
		require.Greater(t, bin.Width, 20.0)
		require.Equal(t, "300", bin.Tooltip["Number of rows"], bin.Tooltip)
	}
	require.Equal(t, "6,000 rows are counted in 20 bins.", p.Note)
}

func TestOneRowGivesNumbers(t *testing.T) {
	p := render(t, table(t, "revenue:decimal,p_value:float,wait:interval", row{"1234567.891", 0.0123456, "PT5H30M"}), Hint{})
	require.Equal(t, []string{"Revenue", "P value", "Wait (hours)"}, p.Text["y-label"])
	for i, want := range []string{"1,234,567.89", "0.01235", "5.5"} {
		require.Equal(t, want, p.shapes("text")[i].Text)
	}
}

func TestNoChartHasAReason(t *testing.T) {
	for reason, tables := range map[string][]*frame.Frame{
		"no table":   {nil},
		"no rows":    {table(t, "a:text,n:integer")},
		"no numbers": {table(t, "name:text,customer_id:integer", row{"a", 1}, row{"b", 2}), table(t, "a:text,n:float", row{"a", nil}, row{"b", "NaN"})},
		"No row has": {table(t, "a:float,b:float", row{1, nil}, row{nil, 2})},
	} {
		for _, f := range tables {
			chart, err := Build(f, Hint{})
			require.NoError(t, err)
			require.Nil(t, chart.Spec)
			require.Contains(t, chart.Note, reason)
		}
	}
}

func TestTruncatedTableIsRefused(t *testing.T) {
	cut, err := frame.NewBuilder([]frame.Column{{Name: "n", Type: frame.Integer}}).Frame(true)
	require.NoError(t, err)
	_, err = Build(cut, Hint{})
	require.Equal(t, fault.RowLimit, fault.From(err, fault.CodeError).Class)
}

func TestHintsAreFollowed(t *testing.T) {
	p := render(t, monthly(t), Hint{Mark: "Column chart", X: "Sold Month", Y: "orders", Title: "Orders grew"})
	require.Len(t, p.shapes("rect"), 12)
	require.Equal(t, []string{"Orders"}, p.Text["y-title"])
	require.Equal(t, []string{"Orders grew"}, p.Text["title-text"])
	require.Empty(t, p.Note)

	require.Equal(t, []string{"Orders", "Total revenue USD"}, render(t, monthly(t), Hint{Y: "orders, total_revenue_usd"}).Text["legend-label"])
	swapped := render(t, regions(t), Hint{X: "orders", Y: "region", Color: "region"})
	require.Equal(t, render(t, regions(t), Hint{}).Marks, swapped.Marks)
	require.Empty(t, swapped.Objection)
	require.Len(t, render(t, regions(t), Hint{Mark: "pie"}).shapes("arc"), 3)
}

func TestBadHintsFallBackToTheRules(t *testing.T) {
	want := render(t, monthly(t), Hint{})
	for _, hint := range []Hint{{Mark: "number"}, {Mark: "sankey"}, {X: "nope"}, {Y: "sold_month"}, {Y: "datum.x + 1"}, {Color: "orders"}} {
		got := render(t, monthly(t), hint)
		require.NotEmpty(t, got.Note, hint)
		require.NotEmpty(t, got.Objection, hint)
		require.Equal(t, want.Marks, got.Marks, hint)
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, rows := range []int{12, 100_000, 1_000_000} {
		f := generate(b, "at:timestamp,shop:text,sales:float", rows, func(i int) row {
			return row{newYear.Add(time.Duration(i/4) * time.Hour), fmt.Sprint("s", i%4), i % 101}
		})
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				_, err := Build(f, Hint{})
				require.NoError(b, err)
			}
		})
	}
}
