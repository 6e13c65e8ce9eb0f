package planner_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/planner"
)

func TestOneInstantReadsTheSameEverywhere(t *testing.T) {
	for _, want := range []struct{ zone, instant, clock, month, shown string }{
		{"Europe/Berlin", "2024-02-29 23:30Z", "2024-03-01 00:30 CET", "March", "2024-03-01T00:30:00+01:00"},
		{"America/Los_Angeles", "2024-03-01 03:00Z", "2024-02-29 19:00 PST", "February", "2024-02-29T19:00:00-08:00"},
		{"Asia/Kolkata", "2024-02-29 18:45Z", "2024-03-01 00:15 IST", "March", "2024-03-01T00:15:00+05:30"},
		{"Europe/Berlin", "2024-10-27 00:30Z", "2024-10-27 02:30 CEST", "October", "2024-10-27T02:30:00+02:00"},
		{"Europe/Berlin", "2024-10-27 01:30Z", "2024-10-27 02:30 CET", "October", "2024-10-27T02:30:00+01:00"},
	} {
		c := newChat(t)
		c.Sources[0].Knowledge.TimeZone = want.zone
		zone, err := time.LoadLocation(want.zone)
		require.NoError(t, err)
		query := sql("df", "SELECT at, date_trunc('month', at) AS month, 1 AS n FROM (SELECT TIMESTAMPTZ '"+want.instant+"' AS at) t")
		code := python("out", "df.assign(name=df.month.dt.month_name(), clock=df['at'].dt.strftime('%Y-%m-%d %H:%M %Z'))", "df")
		const template = "{{df.at}}, {{out.at}}, {{out.clock}}; {{df.month|%B}}, {{out.month|%B}}, {{out.name}}"
		answer := want.clock + ", " + want.clock + ", " + want.clock + "; " + want.month + ", " + want.month + ", " + want.month

		before := time.Now().In(zone)
		out := c.answers(answer, c.ask("When?", plan("", query, code), plan(template)))
		assert.Equal(t, want.zone, out.TimeZone)
		assert.Equal(t, want.zone, out.Steps[1].Result.TimeZone)
		assert.Contains(t, c.prompt(1), want.shown)
		today := "(" + before.Format(time.DateOnly) + "|" + time.Now().In(zone).Format(time.DateOnly) + ")"
		assert.Regexp(t, "time zone "+want.zone+", where today is "+today, c.prompt(0))
		assert.Regexp(t, `Today is \w+, `+today, c.prompt(0))

		c.answers(answer, c.ask("And from the stored tables?", plan(template, code)))
		assert.Contains(t, c.prompt(0), want.shown)
	}
}

func TestCodeFollowsTheZoneOfItsSource(t *testing.T) {
	c := newChat(t)
	c.Sources[0].Knowledge.TimeZone = "America/St_Johns"
	c.answers("-0330", c.run(plan("{{out.value}}", python("out", "import datetime\ndatetime.datetime(2024, 1, 1).astimezone().strftime('%z')"))))

	tokyo := c.Sources[0]
	tokyo.Name, tokyo.Knowledge = "tokyo", planner.Knowledge{TimeZone: "Asia/Tokyo", Locale: "ja-JP"}
	c.Sources = append(c.Sources, tokyo)
	month := planner.PlanStep{Name: "df", Source: "tokyo", Code: "SELECT date_trunc('month', TIMESTAMPTZ '2024-03-15 12:00Z') AS month"}
	out := c.answers("2024-03-01", c.run(plan("{{out.month}}", month, python("out", "df", "df"))))
	assert.Equal(t, []string{"Asia/Tokyo", "ja-JP"}, []string{out.TimeZone, out.Locale})
}

func TestLocale(t *testing.T) {
	c := newChat(t)
	c.Sources[0].Knowledge = planner.Knowledge{Locale: "de-DE", FiscalYearStart: 2}
	sale := plan("{{df.day|%B}}: {{df.total|€,.2f}} €, {{df.total}}, {{df.share|.1%}} %",
		sql("df", "SELECT DATE '2024-03-05' AS day, 9551.5 AS total, 0.125 AS share"))
	const german, english = "März: 9.551,50\u00a0€, 9.551,5, 12,5\u00a0%", "March: €9,551.50, 9,551.5, 12.5%"

	out := c.answers(german, c.ask("Wann?", sale))
	assert.Equal(t, "de-DE", out.Locale)
	assert.Empty(t, out.Plan.Locale, "a saved plan follows its source")
	assert.Contains(t, c.prompt(0), "The fiscal year starts on 1 February")
	assert.Contains(t, c.prompt(0), "Its locale is de-DE")

	assert.Empty(t, warnings(c.ask("Über 1.200,5?", plan("Ja: 9.551,50 ist mehr als 1.200,5."))))
	assert.Contains(t, c.ask("Wie viel?", plan("Es sind 48.213,7.")).Warnings[0].Message, "48.213,7")

	out = c.answers(english, c.ask("When?", planner.Plan{Steps: sale.Steps, Locale: "en-GB"}, plan(sale.Answer)))
	assert.Equal(t, []string{"en-GB", "en-GB"}, []string{out.Locale, out.Plan.Locale})
	c.answers(english, c.run(*out.Plan))

	sale.Locale = "in German"
	c.answers(german, c.ask("Wann?", sale))
	assert.Contains(t, c.fails(fault.PlanFailure, c.run(sale)).Error.Message, "not a language tag")
}

func TestAnswerAndTileRoundAlike(t *testing.T) {
	c := newChat(t)
	c.Chart = new(true)
	for value, want := range map[string]string{"58.995": "59", "58.995::float8": "59", "2.675::float8": "2.68"} {
		out := c.answers(want, c.run(plan("{{df.price}}", sql("df", "SELECT "+value+" AS price"))))
		assert.Contains(t, string(out.Chart), `"`+want+`"`)
	}
}
