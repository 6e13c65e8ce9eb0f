package metrics_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

const airline = `
CREATE SCHEMA crew;
CREATE TABLE crew."Pilot" (id int PRIMARY KEY, "Full Name" text, boss int REFERENCES crew."Pilot");
CREATE TABLE airport (code text PRIMARY KEY, city text);
CREATE TABLE flight (id int PRIMARY KEY, origin text REFERENCES airport, destination text REFERENCES airport,
	pilot int REFERENCES crew."Pilot", date date, year int, "end" int, km int);
CREATE TABLE ticket (flight int REFERENCES flight, class text, fare numeric);
CREATE VIEW plane AS SELECT 1 AS flight, 100 AS seats;
CREATE TABLE weather (day date);
CREATE TABLE owner (id int PRIMARY KEY);
CREATE TABLE region (id int PRIMARY KEY, name text, owner int REFERENCES owner);
CREATE TABLE shop (id int PRIMARY KEY, region int REFERENCES region);
CREATE TABLE till (id int PRIMARY KEY, shop int REFERENCES shop);
CREATE TABLE sale (till int REFERENCES till, owner int REFERENCES owner, at timestamp);
INSERT INTO owner VALUES (1);
INSERT INTO region VALUES (1, 'north', 1), (2, 'south', 1);
INSERT INTO shop VALUES (1, 1);
INSERT INTO till VALUES (1, 1);
INSERT INTO sale VALUES (1, 1, '2024-03-30 09:00'), (1, 1, '2024-03-31 18:00'), (1, 1, '2024-04-01 00:00');
INSERT INTO crew."Pilot" VALUES (1, 'Ada', NULL), (2, 'Ben', 1);
INSERT INTO airport VALUES ('OSL', 'Oslo'), ('LIS', 'Lisbon');
INSERT INTO flight VALUES (1, 'OSL', 'LIS', 2, '2024-01-31', 1999, 5, 2700), (2, 'OSL', 'OSL', 1, '2024-02-29', 1999, 7, 100);
INSERT INTO ticket VALUES (1, 'economy', 100), (1, 'economy', 150), (1, 'first_100%', 900)`

const definitions = `
metrics:
  - {name: km, table: flight, sql: sum(km), time: date}
  - {name: flights, table: flight, sql: count(*), time: date}
  - {name: fares, table: ticket, sql: sum(fare), time: flight.date}
  - {name: fare_per_km, formula: 100 * fares / km}
  - {name: cities, table: airport, sql: count(*)}
  - {name: x, %s}
dimensions:
  - {name: to_city, table: airport, sql: city, via: flight.destination}
  - {name: from_city, table: airport, sql: city, via: flight.origin}
  - {name: boss, table: crew.Pilot, sql: '"Full Name"', via: Pilot.boss}
%s`

const sales = "table: sale, sql: count(*), time: at"

// example is a query on the airline, with one more metric called x and any more knowledge.
type example struct{ x, more, query, want string }

func (e example) model(t testing.TB, source *sqlstep.Source) (*metrics.Model, domain.Query) {
	if e.x == "" {
		e.x = "formula: km"
	}
	if e.query == "" {
		e.query = `{"metrics": ["x"]}`
	}
	knowledge, err := domain.ParseKnowledge(fmt.Appendf(nil, definitions, e.x, e.more))
	require.NoError(t, err)
	query, err := domain.ParseQuery([]byte(e.query))
	require.NoError(t, err)
	catalog, err := source.Catalog(t.Context(), "")
	require.NoError(t, err)
	return metrics.NewModel(knowledge, catalog, source.Engine()), query
}

func rows(t *testing.T, source *sqlstep.Source, statement metrics.Statement) string {
	result, err := source.Query(t.Context(), sqlstep.Query{SQL: statement.SQL, Params: statement.Values})
	require.NoError(t, err, statement.SQL)
	text, err := json.Marshal(result.Head(100).Rows)
	require.NoError(t, err)
	return string(text)
}

func TestGivesTheRightFigures(t *testing.T) {
	source := open(t, airline)
	const planes = "joins: [{left: flight, right: plane, on: flight.id = plane.flight%s}]"
	for name, e := range map[string]example{
		"two roles of a table": {query: `{"metrics": ["km"], "by": ["from_city", "to_city"]}`, want: `[["Oslo","Lisbon",2700],["Oslo","Oslo",100]]`},
		"a table's own parent": {query: `{"metrics": ["km"], "by": ["crew.Pilot.Full Name", "boss"]}`, want: `[["Ada",null,100],["Ben","Ada",2700]]`},
		"a preferred join": {
			more:  "joins: [{left: airport, right: flight, on: airport.code = flight.origin, preferred: true}]",
			query: `{"metrics": ["km"], "by": ["airport.city"]}`, want: `[["Oslo",2800]]`,
		},
		"columns named like keywords": {
			x:    `table: flight, sql: "sum(CASE WHEN date > date '2024-02-01' THEN extract(year FROM date) - year ELSE \"end\" END) -- years"`,
			want: `[[30]]`,
		},
		"a subquery":          {x: `table: flight, sql: count(*), filter: "EXISTS (SELECT 1 FROM ticket WHERE ticket.flight = flight.id AND fare > 500)"`, want: `[[1]]`},
		"a filter with OR":    {x: `table: flight, sql: count(*), filter: "km > 0 OR km < 0", time: date`, query: `{"metrics": ["x"], "during": "2024-02"}`, want: `[[1]]`},
		"no child":            {x: `table: flight, sql: sum(km), filter: ticket.fare IS NULL`, want: `[[100]]`},
		"a formula's filter":  {x: `formula: fares / flights, filter: "flight.km > 1000"`, want: `[[1150]]`},
		"a missing total":     {x: `formula: -(fares - km)`, query: `{"metrics": ["x"], "by": ["month"]}`, want: `[["2024-01-01",1550],["2024-02-01",100]]`},
		"a line in a string":  {x: `table: flight, sql: "max(length('a\nb'))"`, query: `{"metrics": ["x", "cities"]}`, want: `[[3,2]]`},
		"a declared key":      {x: `table: flight, sql: sum(plane.seats)`, more: fmt.Sprintf(planes, "") + "\ntables: [{name: plane, primary_key: [flight]}]", want: `[[100]]`},
		"a declared to-one":   {x: `table: flight, sql: sum(plane.seats)`, more: fmt.Sprintf(planes, ", cardinality: one_to_one"), want: `[[100]]`},
		"no wildcards":        {query: `{"metrics": ["fares"], "where": [{"field": "ticket.class", "op": "contains", "value": "T_100%"}]}`, want: `[[900]]`},
		"a number as text":    {query: `{"metrics": ["km"], "where": [{"field": "flight.id", "op": "not in", "value": ["1", 7]}]}`, want: `[[100]]`},
		"the top, nulls last": {query: `{"metrics": ["fares", "km"], "by": ["to_city"], "order": ["-fares"], "limit": 1}`, want: `[["Lisbon",1150,2700]]`},
		"a longer way that is preferred": {
			x: sales, more: "joins: [{left: sale, right: till, on: sale.till = till.id, preferred: true}]",
			query: `{"metrics": ["x"], "by": ["region.name"]}`, want: `[["north",3]]`,
		},
		"up to a day's end":   {x: sales, query: `{"metrics": ["x"], "where": [{"field": "sale.at", "op": "<=", "value": "2024-03-31"}]}`, want: `[[2]]`},
		"on some days":        {x: sales, query: `{"metrics": ["x"], "where": [{"field": "sale.at", "op": "in", "value": ["2024-03-30", "2024-03-31"]}]}`, want: `[[2]]`},
		"after a time of day": {x: sales, query: `{"metrics": ["x"], "where": [{"field": "sale.at", "op": ">", "value": "2024-03-31 12:00"}]}`, want: `[[2]]`},
		"a null parameter":    {query: `{"metrics": ["km"], "from": ":any", "where": [{"field": "to_city", "op": "=", "value": ":any"}]}`, want: `[[2800]]`},
		"two periods at once": {query: `{"metrics": ["km"], "by": ["year", "month"], "compare": "previous_period", "from": "2024-02-01"}`, want: `[["2024-01-01","2024-02-01",100,2700]]`},
		"a total with no rows": {
			x: "formula: km, window: all", query: `{"metrics": ["x"], "by": ["month"], "from": "2024-02-01", "until": "2024-04-01"}`,
			want: `[["2024-02-01",2800],["2024-03-01",2800]]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			model, query := e.model(t, source)
			today, err := period.Calendar{}.Date("2025-01-01")
			require.NoError(t, err)
			statement, err := model.Compile(query, metrics.Options{Calendar: period.Calendar{Today: today}, Params: map[string]any{"any": nil}})
			require.NoError(t, err)
			assert.JSONEq(t, e.want, rows(t, source, statement), statement.SQL)
		})
	}
}

func TestRefusesAndSaysWhatToDo(t *testing.T) {
	source := open(t, airline)
	for _, e := range []example{
		{query: `{"metrics": ["kms"]}`, want: "the metrics are: km, flights, fares"},
		{query: `{"metrics": ["km"], "by": ["city"]}`, want: "the dimensions are: to_city, from_city, boss"},
		{query: `{"metrics": ["km"], "by": ["airport.town"]}`, want: "its columns are: code, city"},
		{query: `{"metrics": ["km"], "by": ["airport.city"]}`, want: "airport.code = flight.destination"},
		{query: `{"metrics": ["km"], "by": ["airport.city"]}`, want: "airport.code = flight.origin"},
		{x: sales, query: `{"metrics": ["x"], "by": ["region.name"]}`, want: "region.id = shop.region; (2) owner.id = sale.owner"},
		{query: `{"metrics": ["km"], "by": ["weather.day"]}`, want: "declare one under joins"},
		{query: `{"metrics": ["km"], "by": ["weather.day"]}`, more: "joins: [{left: flight, right: weather, on: f.date = w.day}]", want: "the join of flight and weather cannot be used"},
		{query: `{"metrics": ["cities"], "by": ["month"]}`, want: "declare its time"},
		{query: `{"metrics": ["km", "KM"]}`, want: "two columns called km"},
		{query: `{"metrics": ["km"], "order": ["fares"]}`, want: "its columns are: km"},
		{query: `{"metrics": ["km"], "compare": "previous_period"}`, want: "compare needs a period"},
		{query: `{"metrics": ["km"], "where": [{"field": "boss", "op": "=", "value": null}]}`, want: `"is null"`},
		{query: `{"metrics": ["km"], "where": [{"field": "boss", "op": "like", "value": "a"}]}`, want: "op must be one of"},
		{query: `{"metrics": ["km"], "where": [{"field": "flight.id", "op": "=", "value": "one"}]}`, want: "it holds numbers"},
		{x: "table: flight, sql: sum(ticket.fare)", want: "declare the primary_key of ticket"},
		{x: "table: flight, sql: 'count(*)) FROM airport, (SELECT (1'", want: "parentheses"},
		{x: "table: flight, sql: SELECT count(*) FROM flight", want: "not a statement"},
		{x: "table: ticket, sql: sum(km), time: flight.date", query: `{"metrics": ["x"], "by": ["year"]}`, want: "if flight.km is meant, write that"},
		{x: "formula: x + 1", want: "leads back to itself"},
		{x: "formula: km km", want: `cannot be read at "km"`},
		{x: "formula: sum(km)", want: `cannot be read at "sum"`},
		{x: "formula: km, window: forever", want: "window must be"},
		{x: "formula: km, offset: 1 month", want: "it has an offset"},
	} {
		model, query := e.model(t, source)
		_, err := model.Compile(query, metrics.Options{})
		require.ErrorContains(t, err, e.want)
		assert.Equal(t, fault.SQLError, fault.From(err, "").Class)
	}
}

func TestASimpleQueryIsAsOneWouldWriteIt(t *testing.T) {
	model, query := example{query: `{"metrics": ["km", "flights"], "by": ["month"], "during": "2024",
		"where": [{"field": "to_city", "op": "=", "value": "Oslo"}]}`}.model(t, open(t, airline))
	statement, err := model.Compile(query, metrics.Options{})
	require.NoError(t, err)
	assert.Equal(t, `SELECT
  CAST(date_trunc('month', flight.date) AS date) AS "month",
  sum(flight.km) AS "km",
  count(*) AS "flights"
FROM flight
LEFT JOIN airport ON airport.code = flight.destination
WHERE airport.city = :to_city
  AND flight.date >= DATE '2024-01-01'
  AND flight.date < DATE '2025-01-01'
GROUP BY 1
ORDER BY "month"`, statement.SQL)
	assert.Equal(t, domain.Values{"to_city": "Oslo"}, statement.Values)
	assert.ElementsMatch(t, []string{"flight", "airport"}, model.Tables(query))
}

func TestSplitsAMetricIntoParts(t *testing.T) {
	source := open(t, airline)
	for x, want := range map[string]string{
		"formula: km":                             "[[100,2700]] true",
		"formula: fare_per_km":                    "[[0,115000,100,2700]] true",
		"formula: km / flights * 2":               "[[200,5400,1,1]] true",
		"formula: km * flights":                   "[[100,2700]] false",
		"table: flight, time: date, sql: avg(km)": "[[100,2700,1,1]] true",
		`table: flight, time: date, sql: "1.0 * sum(km) / nullif(count(*), 0)"`:    "[[100,2700,1,1]] true",
		`table: flight, time: date, sql: "sum(km) / count(DISTINCT flight.pilot)"`: "[[100,2700,1,1]] false",
	} {
		model, query := example{x: x, query: `{"metrics": ["x"], "during": "2024-02", "compare": "previous_period"}`}.model(t, source)
		statement, err := model.CompileParts(query, metrics.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(rows(t, source, statement), " ", statement.Additive), x)
	}
}

func probe(t *testing.T, source *sqlstep.Source) metrics.Probe {
	return func(sql string) *frame.Frame {
		result, err := source.Query(t.Context(), sqlstep.Query{SQL: sql})
		require.NoError(t, err, sql)
		return result
	}
}

func TestDoubtsWhatOnlyTheDataCanShow(t *testing.T) {
	source := open(t, airline)
	const compared = `{"metrics": ["x"], "compare": "previous_period", "during": %q}`
	const dearTickets = "joins: [{left: flight, right: ticket, on: flight.id = ticket.flight AND ticket.fare > %d, cardinality: one_to_one}]"
	calendar := period.At(time.Date(2024, time.June, 10, 12, 0, 0, 0, time.UTC), time.UTC, 0)
	for _, e := range []example{
		{x: sales, query: fmt.Sprintf(compared, "this_month"), want: "The period from 2024-06-01 is incomplete: it is not over yet"},
		{x: sales, query: fmt.Sprintf(compared, "2024-04"), want: "the data ends on 2024-04-01"},
		{x: sales, query: fmt.Sprintf(compared, "2024-03")},
		{query: fmt.Sprintf(compared, "2024-Q1")}, // Flights are a month apart, so a month without one means nothing.
		{x: "table: flight, sql: sum(ticket.fare)", more: fmt.Sprintf(dearTickets, 120), want: "at most one row of ticket, but some have several"},
		{x: "table: flight, sql: sum(ticket.fare)", more: fmt.Sprintf(dearTickets, 500)},
	} {
		model, query := e.model(t, source)
		statement, err := model.Compile(query, metrics.Options{Calendar: calendar})
		require.NoError(t, err)
		doubts := statement.Doubts(probe(t, source))
		if e.want == "" {
			assert.Empty(t, doubts, e)
		} else if assert.Len(t, doubts, 1, e) {
			assert.Contains(t, doubts[0].Message, e.want)
			assert.NotContains(t, doubts[0].PrivateMessage, "the data ends")
		}
	}
}

func FuzzDefinitions(f *testing.F) {
	catalog := &sqlstep.Catalog{Tables: []sqlstep.Table{{Name: "t", SQLName: "t", Columns: []sqlstep.Column{{Name: "a", SQLName: "a"}}}}}
	for _, seed := range []string{"sum(t.a)", "avg()", "avg(", "t.", "a / nullif()", "(SELECT t.a", "t.a = t.a AND", `"`, "coalesce(m,", "/", "-m * 1e3", "a.b.c.d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		model := metrics.NewModel(domain.Knowledge{
			Metrics: []domain.Metric{
				{Name: "m", Table: "t", SQL: text}, {Name: "f", Formula: text}, {Name: "n", Table: "t", SQL: "count(*)", Filter: text, Time: text},
			},
			Dimensions: []domain.Dimension{{Name: "d", Table: text, SQL: text}, {Name: "v", Table: "t", SQL: "a", Via: text}},
			Joins:      []domain.Join{{Left: "t", Right: "t", On: text}},
		}, catalog, "postgres")
		trials, problems := model.Trials(period.Calendar{})
		assert.Equal(t, 5, len(trials)+len(problems))
		for _, name := range []string{"m", "f"} {
			statement, err := model.CompileParts(domain.Query{Metrics: []string{name}}, metrics.Options{})
			assert.NotEqual(t, err == nil, statement.SQL == "")
		}
	})
}

func TestOnlyATotalIsZeroWithoutRows(t *testing.T) {
	definitions := []domain.Metric{
		{Name: "gross", Table: "sale", SQL: "sum(cents) / 100.0"}, {Name: "sales", Table: "sale", SQL: "count(*)"},
		{Name: "mean", Table: "sale", SQL: "avg(cents)"}, {Name: "stock", Table: "shelf", SQL: "sum(units)", Balance: "last"},
		{Name: "net", Formula: "gross / 1.2 - 2 * sales"}, {Name: "each", Formula: "gross / sales"}, {Name: "twice", Formula: "2 * mean"},
	}
	for name, want := range map[string]bool{"gross": true, "sales": true, "net": true, "mean": false, "stock": false, "each": false, "twice": false, "none": false} {
		assert.Equal(t, want, metrics.IsTotal(definitions, name), name)
	}
}
