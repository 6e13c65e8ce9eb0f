package planner_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/planner"
)

// visitsSQL has 60 visits a month in each of 12 cells, from January 2023 to June 2024, and one of each fifth buys. Each
// column beyond those has a change of its own in June.
const visitsSQL = `
CREATE TABLE visit AS
SELECT row_number() OVER () AS id, (month + n % 28 * INTERVAL '1 day')::date AS day, region, device, n,
	dense_rank() OVER (ORDER BY region) * 100 + n AS person,
	CASE WHEN june AND region = 'east' AND device = 'app' THEN 4.25 ELSE 10.25 END AS local,
	CASE WHEN june THEN 8 ELSE 10 END AS even,
	100 + 7 * (extract(month FROM month)::int % 3) AS seasonal,
	(n % 5 = 0 AND NOT (june AND region IS NULL))::int AS bought,
	NOT june OR n % 28 < 14 AS early, NOT (june AND region IS NOT DISTINCT FROM 'north' AND n > 15) AS stayed,
	device <> 'till' OR june OR n <= 15 AS grown
FROM generate_series(DATE '2023-01-01', '2024-06-01', '1 month') month, LATERAL (SELECT month = '2024-06-01' AS june) later,
	unnest(ARRAY['north', 'south', 'east', NULL]) region, unnest(ARRAY['app', 'web', 'till']) device, generate_series(1, 60) n;
ALTER TABLE visit ADD PRIMARY KEY (id);
CREATE TABLE tag (visit_id bigint REFERENCES visit, name text);
ANALYZE`

const visitMetrics = `
metrics:
  - {name: takings, table: visit, sql: sum(local), time: day, format: "$,.0f"}
  - {name: even, table: visit, sql: sum(even), time: day}
  - {name: seasonal, table: visit, sql: sum(seasonal), time: day}
  - {name: early, table: visit, sql: count(*), filter: early, time: day}
  - {name: people, table: visit, sql: count(DISTINCT person), filter: stayed, time: day}
  - {name: orders, table: visit, sql: sum(bought), time: day}
  - {name: visits, table: visit, sql: count(*), time: day}
  - {name: conversion, formula: orders / visits, format: .1%}
  - {name: bounce_rate, formula: 1 - conversion, format: .1%}
  - {name: basket, table: visit, sql: "avg(CASE device WHEN 'till' THEN 50 ELSE 10 END)", filter: grown, time: day, format: .2f}
  - {name: largest, table: visit, sql: max(local), time: day}
dimensions:
  - {name: region, table: visit, sql: region}
  - {name: device, table: visit, sql: device}
  - {name: tag, table: tag, sql: name}`

var visitsURL string

func chatOnVisits(t *testing.T) *chat {
	if visitsURL == "" {
		visitsURL = pgtest.Database(t, visitsSQL)
	}
	c := newChat(t)
	c.Sources[0] = openSource(t, "shop", visitsURL)
	var err error
	c.Sources[0].Knowledge, err = planner.ParseKnowledge([]byte(visitMetrics))
	require.NoError(t, err)
	return c
}

// whyPlan takes more of the query's keys, which replace those before them.
func whyPlan(metric string, more ...string) string {
	keys := append([]string{fmt.Sprintf(`"metrics": [%q], "during": "2024-06"`, metric)}, more...)
	return `{"answer": "report", "steps": [{"name": "why", "kind": "explain", "query": {` + strings.Join(keys, ", ") + `}}]}`
}

const takingsFell = "Takings fell 4.9%, from $7,380 (May 2024) to $7,020 (June 2024). The change lies in one segment (region: east, device: app). " +
	"There the figure went from $615 to $255, while elsewhere it held at $6,765."

func TestAReportsWordsFollowTheFinding(t *testing.T) {
	c := chatOnVisits(t)
	for plan, want := range map[string]string{
		whyPlan("takings"):  takingsFell,
		whyPlan("even"):     "Even fell 20.0%, from 7,200 (May 2024) to 5,760 (June 2024). The change is spread evenly: no segment stands out.",
		whyPlan("seasonal"): "(June 2024). That is within the usual variation, and no segment stands out.",
		whyPlan("visits"):   "Visits held at 720 from May 2024 to June 2024. No segment stands out.",
		whyPlan("early"): "That comes mostly from an unfinished period: it counts only up to 14 June, and by the same day the earlier one had 384. " +
			"No segment stands out.",
		whyPlan("people"): "from 240 (May 2024) to 195 (June 2024). The change lies in one segment (region: north). " +
			"There the figure went from 60 to 15.",
		whyPlan("conversion"):  "Conversion fell from 20.0% (May 2024) to 15.0% (June 2024). The change lies in one segment (region: (none)).",
		whyPlan("bounce_rate"): "There the figure went from 80.0% to 100.0%, while elsewhere it held at 80.0%.",
		whyPlan("basket"):      "The change lies in one segment (device: till). Its weight in the whole has shifted, and it stands at 50.00",

		whyPlan("takings", `"during": "2024-07"`):                                                           "Takings cannot be compared, as there are no rows for July 2024.",
		whyPlan("conversion", `"during": "2023-Q1"`):                                                        "as there are no rows for Q4 2022.",
		whyPlan("takings", `"compare": "previous_year"`):                                                    "from $7,380 (June 2023) to $7,020 (June 2024). The change lies in one segment",
		whyPlan("takings", `"where": [{"field": "device", "op": "in", "value": ["app", "{{why.after}}"]}]`): "Takings where device is one of app, {{why.after}} fell 14.6%",
	} {
		out := c.run(parsePlan(t, plan))
		if assert.Nil(t, out.Error, plan) {
			assert.Contains(t, out.Answer, want)
		}
	}
	assert.Equal(t, []string{"UNFINISHED_PERIOD"}, warnings(c.run(parsePlan(t, whyPlan("early")))))
}

func TestAReportHasAWaterfallAndRunsAgain(t *testing.T) {
	c := chatOnVisits(t)
	out := c.answers(takingsFell, c.run(parsePlan(t, whyPlan("takings"))))
	assert.Empty(t, out.Warnings)
	assert.Equal(t, out.Steps[0].ID, out.AnswerStepID)
	assert.Equal(t, "-360.00", out.Steps[0].Table.Text(0, out.Steps[0].Table.Index("effect")))
	require.Len(t, out.Blocks, 4)
	assert.Equal(t, "-$360", out.Blocks[0].Tiles[1].Text)
	assert.Contains(t, string(out.Blocks[1].Chart), `"-$360"`)
	assert.Contains(t, string(out.Blocks[1].Chart), `"east, app"`)
	assert.Empty(t, out.Blocks[1].Note)
	assert.Equal(t, []string{"region: east, device: app", "$615", "$255", "-$360", "-58.5%"}, out.Blocks[2].Excerpt.Rows[0])
	assert.Contains(t, out.Blocks[3].Text, "Fields looked at: region, device. This shows where the change lies, not what caused it.")

	c.Sources[0].Knowledge.Metrics[0].SQL = "sum(20 - even)"
	assert.Contains(t, c.run(*out.Plan).Answer, "Takings rose 20.0%, from $7,200 (May 2024) to $8,640 (June 2024). The change is spread evenly")
}

func TestAPeriodThatHoldsTodayIsUnfinished(t *testing.T) {
	c := chatOnVisits(t)
	c.Sources[0].Knowledge.Metrics[6].Time = fmt.Sprintf("day + %d", time.Now().UTC().Sub(time.Date(2024, 6, 28, 0, 0, 0, 0, time.UTC))/(24*time.Hour))
	out := c.run(parsePlan(t, whyPlan("visits", `"during": "", "from": "today-9d", "until": "today+11d"`)))
	require.Nil(t, out.Error)
	assert.Contains(t, out.Answer, "That comes mostly from an unfinished period")
}

func TestAModelAsksForTheReportOfPrivateData(t *testing.T) {
	c := chatOnVisits(t)
	c.Sources[0].Private = true
	out := c.answers(takingsFell, c.ask("What happened to takings?", strings.Replace(whyPlan("takings"), `"report"`, "null", 1), `{"answer": "report"}`))
	assert.Empty(t, out.Warnings)
	assert.Len(t, out.Blocks, 4)
	assert.Contains(t, c.prompt(0), `kind "explain"`)
	assert.NotContains(t, c.prompt(1), "east")

	own := c.ask("Und auf Deutsch?", strings.Replace(whyPlan("takings"), `"report"`, `"Vor allem {{why.label}}."`, 1))
	assert.Len(t, c.answers("Vor allem region: east, device: app.", own).Blocks, 3)
	assert.Empty(t, c.ask("Thanks!", `{"answer": "You are welcome."}`).Blocks)
}

func TestAChangeThatCannotBeExplainedSaysWhy(t *testing.T) {
	c := chatOnVisits(t)
	for plan, want := range map[string]string{
		whyPlan("largest"):                                   "only that of a sum, a count, an average or a ratio",
		whyPlan("takings", `"by": ["tag"]`):                  "can have several values of tag",
		whyPlan("takings", `"during": ""`):                   "needs a period",
		whyPlan("takings", `"metrics": ["takings", "even"]`): "exactly one metric",
		whyPlan("taking"):                                    "the metrics are: takings",
	} {
		assert.Contains(t, c.fails(fault.SQLError, c.run(parsePlan(t, plan))).Error.Message, want)
	}
}

func TestADimensionWithTooManyValuesIsLeftOutUnlessItWasChosen(t *testing.T) {
	c := chatOnVisits(t)
	c.Limits.MaxRows = 100
	knowledge := &c.Sources[0].Knowledge
	knowledge.Dimensions[2].Name, knowledge.Dimensions[2].Table, knowledge.Dimensions[2].SQL = "person", "visit", "person"
	out := c.answers(takingsFell, c.run(parsePlan(t, whyPlan("takings"))))
	assert.Contains(t, out.Blocks[3].Text, "Fields looked at: region, device.")
	c.fails(fault.RowLimit, c.run(parsePlan(t, whyPlan("takings", `"by": ["person"]`))))
}
