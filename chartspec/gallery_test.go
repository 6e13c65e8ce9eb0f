package chartspec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/frame"
)

// Tables of the kinds that analysts chart.

func forecastTable(t testing.TB) *frame.Frame {
	return generate(t, "month:date,revenue:float,series:text,low:float,high:float", 30, func(i int) row {
		revenue := 100_000 + 2500*float64(i) + 9000*math.Sin(float64(i))
		if i < 22 {
			return row{newYear.AddDate(0, i, 0), revenue, "actual", nil, nil}
		}
		reach := 3000 * float64(i-19)
		return row{newYear.AddDate(0, i, 0), revenue, "forecast", revenue - reach, revenue + reach}
	})
}

func cohortTable(t testing.TB) *frame.Frame {
	var rows []row
	for cohort := range 12 {
		for age := range 12 - cohort {
			retention := math.Pow(float64(age+1), -0.9+0.02*float64(cohort))
			rows = append(rows, row{newYear.AddDate(0, cohort, 0), age, 900 + cohort, int(900 * retention), retention})
		}
	}
	return table(t, "cohort:date,months_since:integer,joined:integer,active:integer,retention:float", rows...)
}

func channelTable(t testing.TB) *frame.Frame {
	channels := []string{"web", "app", "store", "phone"}
	return generate(t, "month:date,channel:text,sales:integer", 48, func(i int) row {
		month, channel := i/4, i%4
		return row{newYear.AddDate(0, month, 0), channels[channel], []int{5200 + 60*month, 1500 + 420*month, 3800 - 90*month, 900}[channel] + 37*i%400}
	})
}

func marginTable(t testing.TB) *frame.Frame {
	return generate(t, "month:date,sales:integer,margin:float,target:integer", 12, func(i int) row {
		return row{newYear.AddDate(0, i, 0), 52_000 + 2100*i + 7919*i%9000, 0.18 + 0.006*float64(i) + 0.01*math.Sin(float64(i)), 56_000 + 2000*i}
	})
}

func armTable(t testing.TB) *frame.Frame {
	return table(t, "variant:text,conversion:float,ci_low:float,ci_high:float", row{"control", 0.102, 0.093, 0.111}, row{"new checkout", 0.124, 0.114, 0.134})
}

func fareTable(t testing.TB) *frame.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	return generate(t, "km:float,fare:float,fitted:float", 300, func(int) row {
		km := 1 + 30*random.Float64()
		return row{km, 12 + 2*km + 5*random.NormFloat64(), 12 + 2*km}
	})
}

func ticketTable(t testing.TB, rows int) *frame.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	return generate(t, "team:text,days:float", rows, func(i int) row {
		return row{[]string{"billing", "shipping", "returns", "accounts"}[i%4], math.Exp(1.5 + 0.15*float64(i%4) + 0.35*random.NormFloat64())}
	})
}

func bridgeTable(t testing.TB) *frame.Frame {
	return table(t, "item:text,mrr:integer", row{"Opening", 84_000}, row{"New", 21_500}, row{"Expansion", 9200}, row{"Downgrade", -4100}, row{"Churn", -12_600}, row{"Closing", 98_000})
}

func quotaTable(t testing.TB) *frame.Frame {
	return table(t, "region:text,actual:integer,target:integer",
		row{"North America", 412_000, 380_000}, row{"Western Europe", 295_000, 330_000}, row{"Asia Pacific", 221_000, 200_000},
		row{"Latin America", 98_000, 120_000}, row{"Middle East and Africa", 61_000, 55_000})
}

type exhibit struct {
	name  string
	table *frame.Frame
	hint  Hint
	mark  string
}

func gallery(t testing.TB) []exhibit {
	stages := table(t, "visited:integer,viewed_product:integer,added_to_cart:integer,checked_out:integer,paid:integer", row{48_200, 31_050, 9400, 5210, 4630})
	daily := generate(t, "day:date,orders:integer", 365, func(i int) row { return row{newYear.AddDate(0, 0, i), 80 + i/5 + 31*i%47} })
	return []exhibit{
		{"forecast", forecastTable(t), Hint{Mark: "line", X: "month", Y: "revenue", Color: "series", Low: "low", High: "high", Format: "$,.0f"}, "line"},
		{"cohorts", cohortTable(t), Hint{Mark: "heatmap", X: "months_since", Y: "cohort", Color: "retention"}, "heatmap"},
		{"regression", fareTable(t), Hint{X: "km", Y: "fare", Fit: "fitted", Format: "€,.2f"}, "point"},
		{"experiment", armTable(t), Hint{Mark: "bar", Low: "ci_low", High: "ci_high", Format: ".1%"}, "bar"},
		{"quota", quotaTable(t), Hint{Format: "$,.0f"}, "bar"},
		{"shares", channelTable(t), Hint{Stack: "share"}, "area"},
		{"stacked bars", channelTable(t), Hint{Mark: "stacked bar"}, "bar"},
		{"boxes", ticketTable(t, 2000), Hint{}, "box"},
		{"second axis", marginTable(t), Hint{Mark: "bar", Y: "sales", Y2: "margin", Format: "$,.0f;.1%"}, "bar"},
		{"small multiples", channelTable(t), Hint{Facet: "channel"}, "line"},
		{"waterfall", bridgeTable(t), Hint{Mark: "waterfall", Format: "$,.0f"}, "waterfall"},
		{"funnel", stages, Hint{Mark: "funnel"}, "funnel"},
		{"pie", quotaTable(t), Hint{Mark: "pie"}, "pie"},
		{"histogram", fareTable(t), Hint{Mark: "histogram", X: "fare"}, "histogram"},
		{"target line", marginTable(t), Hint{Mark: "line", Y: "sales", Target: "target"}, "line"},
		{"target ticks", marginTable(t), Hint{Mark: "bar", Y: "sales", Target: "target"}, "bar"},
		{"a year of bars", daily, Hint{Mark: "bar"}, "bar"},
		{"histograms", ticketTable(t, 2000), Hint{Mark: "histogram", X: "days", Color: "team"}, "histogram"},
		{"intervals", armTable(t), Hint{Mark: "point", X: "variant", Format: ".1%"}, "point"},
		{"correlations", generate(t, "name:text,price:float,units:float,rating:float", 3, func(i int) row {
			return []row{{"price", 1, -0.62, 0.18}, {"units", -0.62, 1, 0.41}, {"rating", 0.18, 0.41, 1}}[i]
		}), Hint{Mark: "heatmap"}, "heatmap"},
	}
}

func TestTheGalleryDrawsAsAsked(t *testing.T) {
	for _, e := range gallery(t) {
		t.Run(e.name, func(t *testing.T) {
			p := render(t, e.table, e.hint)
			require.Empty(t, p.Objection)
			require.Equal(t, e.mark, p.Mark)

			again := render(t, e.table, p.Editor.Hint)
			require.Empty(t, again.Objection)
			require.Equal(t, fmt.Sprint(p.Marks), fmt.Sprint(again.Marks), "the resolved hint gives the same chart")
		})
	}
}
