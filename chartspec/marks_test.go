package chartspec

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func texts(p picture) (all []string) {
	for _, s := range p.shapes("text") {
		all = append(all, s.Text)
	}
	return all
}

func TestACohortHeatMapShowsItsValues(t *testing.T) {
	asked := render(t, cohortTable(t), Hint{Mark: "heatmap", X: "months_since", Y: "cohort", Color: "retention"})
	require.Len(t, asked.shapes("rect"), 78)
	require.Equal(t, []string{"100%", "54%", "37%"}, texts(asked)[:3])
	require.Equal(t, "Jan 2024", asked.Text["y-label"][0])
	require.Equal(t, []string{"0", "1", "2"}, asked.Text["x-label"][:3])

	for _, hint := range []Hint{{}, {Mark: "heatmap", X: "months_since", Y: "retention", Color: "cohort"}, {Mark: "heatmap", X: "months_since", Y: "cohort"}} {
		require.Equal(t, asked.Marks, render(t, cohortTable(t), hint).Marks, hint)
	}
}

func TestAHeatMapTakesNumbersOnBothAxes(t *testing.T) {
	f := generate(t, "stars:integer,items:integer,orders:integer", 20, func(i int) row { return row{1 + i%5, 1 + i/5, 100 + 7*i} })
	p := render(t, f, Hint{Mark: "heatmap", X: "stars", Y: "items", Color: "orders"})
	require.Equal(t, []string{"1", "2", "3", "4"}, p.Text["y-label"])
	require.Equal(t, "107", texts(p)[1])
}

func TestABoxHasTheQuartilesOfEveryRow(t *testing.T) {
	f := generate(t, "team:text,days:integer", 20_002, func(i int) row {
		if i == 20_001 {
			return row{"b", 1_000_000}
		}
		return row{string(rune('a' + i%2)), i / 2}
	})
	chart, err := Build(f, Hint{Mark: "box"})
	require.NoError(t, err)
	require.Less(t, len(chart.Spec), 10_000)
	p := render(t, f, Hint{Mark: "box"})
	require.Equal(t, map[string]string{
		"Lower whisker": "0", "Lower quartile": "2,500", "Median": "5,000", "Upper quartile": "7,500", "Upper whisker": "10,000", "Rows": "10,001",
	}, p.shapes("rect")[0].Tooltip)
	require.Equal(t, "9,999", p.shapes("rect")[1].Tooltip["Upper whisker"])
	require.Equal(t, "1,000,000", p.shapes("symbol")[0].Tooltip["Days"])

	s := spreadOf([]float64{4, 1, 3, 2})
	require.Equal(t, []float64{1.75, 2.5, 3.25}, []float64{s.q1, s.median, s.q3})
}

func TestAWaterfallCountsATotalOnce(t *testing.T) {
	p := render(t, bridgeTable(t), Hint{Mark: "waterfall"})
	require.Equal(t, []string{"84,000", "+21,500", "+9,200", "-4,100", "-12,600", "98,000"}, texts(p))
	require.Empty(t, p.Note)

	p = render(t, table(t, "region:text,change:integer", row{"a", 10}, row{"b", 20}, row{"c", 30}), Hint{Mark: "waterfall"})
	require.Equal(t, []string{"+10", "+20", "+30", "60"}, texts(p), "30 is a change, though the others add up to it")

	p = render(t, table(t, "item:text,change:integer", row{"a", 10}, row{"b", -4}, row{"Total", 9}), Hint{Mark: "waterfall"})
	require.Equal(t, "The changes before “Total” add up to 6.", p.Note)
}

func TestAFunnelNarrowsAroundItsMiddle(t *testing.T) {
	for _, p := range []picture{
		render(t, table(t, "stage:text,users:integer", row{"Seen", 200}, row{"Paid", 50}), Hint{Mark: "funnel"}),
		render(t, table(t, "seen:integer,paid:integer", row{200, 50}), Hint{Mark: "funnel"}),
	} {
		bars := p.shapes("rect")
		require.Equal(t, []string{"Seen", "Paid"}, p.Text["y-label"])
		require.Equal(t, []string{"200 · 100%", "50 · 25%"}, texts(p))
		require.InDelta(t, 4, bars[0].Width/bars[1].Width, 1e-6)
		require.InDelta(t, bars[0].X+bars[0].Width/2, bars[1].X+bars[1].Width/2, 1e-6)
	}
}

func TestAPieAddsUpItsSmallestParts(t *testing.T) {
	p := render(t, generate(t, "shop:text,sales:integer", 14, func(i int) row { return row{fmt.Sprint("s", i), 14 - i} }), Hint{Mark: "pie"})
	arcs := p.shapes("arc")
	require.Len(t, arcs, 10)
	require.Equal(t, map[string]string{"Shop": "(other)", "Sales": "15", "Share of total": "14.3%"}, arcs[9].Tooltip)
}

func TestAHistogramCountsTheColumnItIsGiven(t *testing.T) {
	require.Equal(t, []string{"Fare"}, render(t, fareTable(t), Hint{Mark: "histogram", X: "fare", Y: "count"}).Text["x-title"])

	counted := table(t, "bucket:integer,orders:integer", row{0, 5}, row{10, 9}, row{20, 5})
	p := render(t, counted, Hint{Mark: "histogram", X: "bucket", Y: "orders"})
	require.Equal(t, "9", p.shapes("rect")[1].Tooltip["Orders"], "counts are not counted again")
}

func TestAnExplicitMarkIsFollowed(t *testing.T) {
	daily := generate(t, "day:date,orders:integer", 400, func(i int) row { return row{newYear.AddDate(0, 0, i), 1 + i%7} })
	bare := table(t, "n:float", row{3}, row{1}, row{2})
	for _, c := range []struct {
		exhibit
		kind   string
		shapes int
	}{
		{exhibit{"many days", daily, Hint{Mark: "bar"}, "bar"}, "rect", 400},
		{exhibit{"two amounts", table(t, "price:float,units:float", row{1.3, 5}, row{2.9, 4}, row{9.1, 1}), Hint{Mark: "bar"}, "bar"}, "rect", 3},
		{exhibit{"bare numbers", bare, Hint{Mark: "bar"}, "bar"}, "rect", 3},
		{exhibit{"bare numbers", bare, Hint{Mark: "line"}, "line"}, "line", 3},
		{exhibit{"categories", regions(t), Hint{Mark: "line"}, "line"}, "line", 3},
		{exhibit{"labels as color", regions(t), Hint{Mark: "pie", Y: "orders", Color: "region"}, "pie"}, "arc", 3},
		{exhibit{"one row", table(t, "new:integer,returning:integer", row{5, 900}), Hint{Mark: "pie"}, "pie"}, "arc", 2},
		{exhibit{"one figure", table(t, "n:integer", row{5}), Hint{Mark: "bar"}, "bar"}, "rect", 1},
	} {
		p := render(t, c.table, c.hint)
		require.Equal(t, c.mark, p.Mark, c.name)
		require.Len(t, p.shapes(c.kind), c.shapes, c.name)
		require.Empty(t, p.Objection, c.name)
	}
}

func TestARankedListIsNeverALine(t *testing.T) {
	for first, p := range map[string]picture{
		"9 Mar 2024": render(t, table(t, "day:date,sales:integer", row{"2024-03-09", 90}, row{"2024-01-02", 70}, row{"2024-11-20", 50}), Hint{}),
		"Fri":        render(t, table(t, "weekday:text,sales:integer", row{"Fri", 90}, row{"Tue", 70}, row{"Wed", 50}), Hint{}),
		"2021":       render(t, table(t, "year:integer,sales:integer", row{2021, 90}, row{2023, 70}, row{2022, 50}), Hint{X: "year", Y: "sales"}),
		"2023":       render(t, table(t, "rank:integer,year:integer,sales:integer", row{1, 2023, 90}, row{2, 2022, 70}, row{3, 2021, 50}), Hint{}),
		"Cy":         render(t, table(t, "name:text,joined:date,spent:integer", row{"Cy", "2024-03-09", 90}, row{"Al", "2024-01-02", 70}, row{"Bo", "2024-11-20", 50}), Hint{}),
		"desk":       render(t, table(t, "position:integer,product:text,sales:integer", row{1, "desk", 90}, row{2, "lamp", 70}, row{3, "pen", 50}), Hint{}),
	} {
		require.Equal(t, "bar", p.Mark, first)
		require.Equal(t, first, p.Text["x-label"][0])
	}
	falling := table(t, "month:text,sales:integer", row{"Nov", 90}, row{"Dec", 70}, row{"Jan", 50})
	require.Equal(t, "line", render(t, falling, Hint{}).Mark, "a series that happens to fall is still a series")
}

func TestFiveRatingsAreBars(t *testing.T) {
	counts := []int{12, 30, 95, 410, 388}
	for _, p := range []picture{
		render(t, generate(t, "rating:integer,reviews:integer", 5, func(i int) row { return row{i + 1, counts[i]} }), Hint{}),
		render(t, generate(t, "reviews:integer,stars:float", 5, func(i int) row { return row{counts[i], 5 - i} }), Hint{}),
	} {
		require.Equal(t, "bar", p.Mark)
		require.Equal(t, []string{"1", "2", "3", "4", "5"}, p.Text["x-label"])
	}
}

func TestAForecastJoinsItsHistory(t *testing.T) {
	wide := table(t, "month:date,actual:integer,forecast:float",
		row{"2024-01-01", 10, nil}, row{"2024-02-01", 12, nil}, row{"2024-03-01", nil, 13.5}, row{"2024-04-01", nil, 15.5})
	for history, p := range map[int]picture{22: render(t, forecastTable(t), Hint{}), 2: render(t, wide, Hint{})} {
		points := slices.DeleteFunc(p.shapes("line"), func(s shape) bool { return s.Gap })
		require.Equal(t, [2]float64{points[history-1].X, points[history-1].Y}, [2]float64{points[history].X, points[history].Y})
		require.Len(t, p.shapes("symbol"), len(points)-1, "the joint is no point of its own")
	}
	band := slices.DeleteFunc(render(t, forecastTable(t), Hint{}).shapes("area"), func(s shape) bool { return s.Gap })
	require.Len(t, band, 9)
	require.Equal(t, band[0].Y, band[0].Y2)

	successors := table(t, "month:date,model:text,sales:integer", row{"2024-01-01", "old", 1}, row{"2024-02-01", "old", 2}, row{"2024-03-01", "new", 3})
	require.Len(t, render(t, successors, Hint{Color: "model"}).shapes("line"), 3)
}

func TestErrorBarsSpanLowToHigh(t *testing.T) {
	p := render(t, table(t, "arm:text,rate:float,low:float,high:float", row{"a", 10, 5, 20}, row{"b", 4, 3, 5}), Hint{})
	first, whisker := p.shapes("rect")[0], p.shapes("rule")[0]
	require.InDelta(t, 1.5*first.Height, whisker.Y-whisker.Y2, 1e-6)
	require.InDelta(t, first.X+first.Width/2, whisker.X, 1e-6)

	priorities := table(t, "team:text,low:integer,medium:integer,high:integer", row{"a", 9, 5, 3}, row{"b", 4, 6, 5})
	require.Empty(t, render(t, priorities, Hint{}).shapes("rule"))
}

func TestATargetIsATickAtItsValue(t *testing.T) {
	p := render(t, table(t, "shop:text,sales:integer,plan:integer", row{"a", 10, 5}, row{"b", 5, 8}), Hint{Y: "sales", Target: "plan"})
	shapes := p.shapes("rect")
	require.InDelta(t, shapes[1].Y, shapes[2].Y+shapes[2].Height/2, 2, "a's target is as high as b's bar")
	require.Equal(t, []string{"Sales", "Plan"}, p.Text["legend-label"])
}

func TestSharesStayWhole(t *testing.T) {
	f := generate(t, "day:date,shop:text,sales:integer", 28, func(i int) row { return row{newYear.AddDate(0, 0, i/14), fmt.Sprint("s", i%14), 14 - i%14} })
	p := render(t, f, Hint{Mark: "bar", Stack: "share"})
	height := 0.0
	for _, part := range p.shapes("rect") {
		height += part.Height
	}
	require.InDelta(t, 2*fewBarsHeight, height, 1e-6)
	require.Equal(t, "(other)", p.Text["legend-label"][9])
	require.Contains(t, p.Text["y-label"], "100%")
	require.Equal(t, "13.3%", p.shapes("rect")[0].Tooltip["Share of total"], "14 of 105, with the small shops counted")
}

func TestAStackHasEverySeriesAtEveryX(t *testing.T) {
	f := generate(t, "at:timestamp,shop:text,sales:integer", 12_000, func(i int) row {
		return row{newYear.Add(time.Duration(i/2) * time.Hour), fmt.Sprint("s", i%2+i/2%2), 1 + i%13}
	})
	p := render(t, f, Hint{Mark: "area", Stack: "sum"})
	atX := map[float64]int{}
	for _, s := range p.shapes("area") {
		atX[s.X]++
	}
	for _, n := range atX {
		require.Equal(t, 3, n)
	}
	require.LessOrEqual(t, len(p.shapes("area")), maxPoints)
}

func TestAxesShowCurrencyAndPercent(t *testing.T) {
	hint := Hint{Mark: "bar", Y: "sales", Y2: "margin", Format: "€,.2f;.1%"}
	require.Subset(t, render(t, marginTable(t), hint).Text["y-label"], []string{"€40,000", "10%"})
	p := renderWith(t, marginTable(t), hint, Options{Locale: "de-DE"})
	require.Subset(t, p.Text["y-label"], []string{"40.000\u00a0€", "10\u00a0%"})
	require.Equal(t, "52.000,00\u00a0€", p.shapes("rect")[0].Tooltip["Sales"])

	labels := render(t, armTable(t), Hint{Mark: "point", X: "variant", Y: "conversion", Format: ".0%"}).Text["y-label"]
	require.Equal(t, labels, slices.Compact(slices.Clone(labels)), "a label repeats")
}

func TestSmallMultiplesKeepTheQuerysOrder(t *testing.T) {
	p := render(t, channelTable(t), Hint{Facet: "channel"})
	require.Equal(t, []string{"web", "app", "store", "phone", "Sales by month and channel"}, slices.DeleteFunc(p.Text["title-text"], func(s string) bool { return s == "" }))
	require.Len(t, p.shapes("line"), 48)
}

func TestSort(t *testing.T) {
	for sort, want := range map[string][]string{
		"x": {"east", "north", "south"}, "-x": {"south", "north", "east"}, "y": {"south", "east", "north"}, "descending": {"north", "east", "south"},
	} {
		require.Equal(t, want, render(t, regions(t), Hint{Sort: sort}).Text["x-label"], sort)
	}
}

func TestAnObjectionSaysWhy(t *testing.T) {
	for reason, hint := range map[string]Hint{
		"no column “nowhere”. A heat map needs": {Mark: "heatmap", X: "region", Y: "nowhere"},
		"The marks are line, area":              {Mark: "sankey"},
		"needs the raw rows":                    {Mark: "box", X: "region"},
		"Shares need color":                     {Stack: "share"},
		"“pie” cannot show stack":               {Mark: "pie", Stack: "sum"},
		"not a number, so it cannot be target":  {Target: "region"},
		"not a d3 number format":                {Format: "dollars"},
	} {
		chart, err := Build(regions(t), hint)
		require.NoError(t, err)
		require.NotNil(t, chart.Spec)
		require.Contains(t, chart.PrivateObjection, reason)
		require.NotContains(t, chart.PrivateObjection, "orders")
		require.Contains(t, chart.Objection, "region (text), orders (integer)")
	}
	require.Empty(t, render(t, regions(t), Hint{Mark: "bar", Color: "none", Stack: "false", Facet: "null"}).Objection)

	empty, err := Build(table(t, "a:text,n:integer"), Hint{Mark: "bar"})
	require.NoError(t, err)
	require.Empty(t, empty.Objection, "an empty result is no fault of the hint")
}

func TestAnEditorGetsWhatItNeeds(t *testing.T) {
	editor := render(t, channelTable(t), Hint{Mark: "stacked column"}).Editor
	require.Equal(t, Hint{Mark: "bar", X: "month", Y: "sales", Color: "channel", Stack: "sum"}, editor.Hint)
	require.Equal(t, editorColumn{"month", "Month", "date", "time"}, editor.Columns[0])
	require.Contains(t, editor.Keys, "sort")
	require.Contains(t, editor.Drawable, "heatmap")
	require.NotContains(t, editor.Drawable, "number")
}

func TestTheGuideIsShort(t *testing.T) {
	require.Contains(t, Guide(), "waterfall (")
	require.Less(t, len(Guide()), 750)
}
