package chartspec

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return zone
}

func TestMonthsKeepTheirNamesInTheFramesZone(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Kiritimati"} {
		zone := zoneNamed(t, name)
		f := generate(t, "month:timestamptz,sales:float", 4, func(i int) row { return row{time.Date(2024, time.Month(1+i), 1, 0, 0, 0, 0, zone), i + 1} })
		for _, mark := range []string{"line", "bar"} {
			require.Equal(t, []string{"Jan 2024", "Feb 2024", "Mar 2024", "Apr 2024"}, render(t, f.In(zone), Hint{Mark: mark}).Text["x-label"], name)
		}
	}
}

func TestADayWithoutMidnightIsStillADay(t *testing.T) {
	f := table(t, "day:timestamptz,n:float", row{"2024-09-07 00:00-04", 1}, row{"2024-09-08 01:00-03", 2}, row{"2024-09-09 00:00-03", 3})
	require.Equal(t, []string{"7 Sep 2024", "8 Sep 2024", "9 Sep 2024"}, render(t, f.In(zoneNamed(t, "America/Santiago")), Hint{}).Text["x-label"])
}

func TestALineGoesForwardWhenClocksGoBack(t *testing.T) {
	start := time.Date(2024, 10, 26, 22, 0, 0, 0, time.UTC)
	f := generate(t, "at:timestamptz,load:float", 13, func(i int) row { return row{start.Add(time.Duration(i) * 30 * time.Minute), i} })
	p := render(t, f.In(zoneNamed(t, "Europe/Berlin")), Hint{})
	dots := p.shapes("symbol")
	for i := 1; i < len(dots); i++ {
		require.Greater(t, dots[i].X, dots[i-1].X, dots[i].Tooltip)
	}
	require.Equal(t, "27 Oct 2024 02:00 CEST", dots[4].Tooltip["At"])
	require.Equal(t, "27 Oct 2024 02:00 CET", dots[6].Tooltip["At"])
	require.Equal(t, "27 Oct 00:00", p.Text["x-label"][0])
	require.Equal(t, []string{"At (Europe/Berlin)"}, p.Text["x-title"])
}

func TestAChartReadsInItsLocale(t *testing.T) {
	f := table(t, "monat:date,umsatz:decimal", row{"2024-02-01", "1200"}, row{"2024-03-01", "9551.5"})
	p := renderWith(t, f, Hint{}, Options{Locale: "de-DE"})
	require.Equal(t, []string{"Feb. 2024", "März 2024"}, p.Text["x-label"])
	require.Contains(t, p.Text["y-label"], "8.000")
	require.Equal(t, map[string]string{"Monat": "März 2024", "Umsatz": "9.551,5"}, p.shapes("symbol")[1].Tooltip)

	p = renderWith(t, table(t, "n:integer", row{12345678}), Hint{}, Options{Locale: "en-IN"})
	require.Equal(t, "1,23,45,678", p.shapes("text")[0].Text)

	_, err := BuildWith(f, Hint{}, Options{Locale: "German"})
	require.ErrorContains(t, err, "not a known locale")
}

func TestATileRoundsAsAnAnswerDoes(t *testing.T) {
	p := render(t, table(t, "a:decimal,b:float,c:float,d:float", row{"58.995", 58.995, 2.675, 99.999}), Hint{})
	for i, want := range []string{"59", "59", "2.68", "99.999"} {
		require.Equal(t, want, p.shapes("text")[i].Text)
	}
}

func TestYearsAreKnownByTheirValues(t *testing.T) {
	for _, column := range []string{"season:integer", "cohort:decimal", "fy:integer", "jahrgang:float", "released:integer"} {
		p := render(t, table(t, column+",goals:integer", row{2020, 5}, row{2021, 9}, row{2022, 7}), Hint{})
		require.Equal(t, "line", p.Mark, column)
		require.Equal(t, []string{"2020", "2021", "2022"}, p.Text["x-label"], column)
	}
	p := render(t, table(t, "shop:text,orders:integer,staff:integer", row{"a", 1950, 5}, row{"b", 2040, 9}), Hint{})
	require.True(t, slices.Contains(p.Text["y-title"], "Orders"), "amounts of that size stay amounts")
}
