package direct_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
)

const stallSQL = `
CREATE TABLE fruit (id int PRIMARY KEY, name text);
CREATE TABLE sale (id int PRIMARY KEY, fruit_id int REFERENCES fruit, day date, amount int, town text, till text, state text, receipt text);
CREATE TABLE label (sale_id int REFERENCES sale, word text);
INSERT INTO fruit VALUES (1, 'Apple'), (2, 'Pear'), (3, 'Quince');
INSERT INTO sale VALUES (1, 1, '2024-01-05', 10, 'Lyon', 'left', 'paid', 'r1'), (2, 2, '2024-02-05', 30, 'Nice', NULL, 'paid', 'r2'),
    (3, 1, '2024-02-06', 20, 'Lyon', 'left', 'paid', 'r3'), (4, 2, '2024-02-07', 99, 'Metz', 'left', 'void', 'r4');
INSERT INTO sale (id, state, receipt) SELECT n, 'void', 'r' || n FROM generate_series(5, 5100) n;
INSERT INTO sale (id, day, amount, town, till, state, receipt) VALUES (9000, '2023-01-01', 1, 'Toul', 'left', 'paid', 'Toul');
UPDATE sale SET receipt = 'A' || receipt WHERE id < 9000;
INSERT INTO label VALUES (1, 'gift'), (1, 'rush'), (2, 'gift')`

const stallKnowledge = `
metrics:
  - {name: takings, table: sale, sql: sum(sale.amount), filter: "sale.state = 'paid'", time: sale.day, format: "$,.0f"}
  - {name: sales, table: sale, sql: count(*), filter: "sale.state = 'paid'", time: sale.day}
dimensions:
  - {name: fruit, table: fruit, sql: fruit.name}
  - {name: town, table: sale, sql: sale.town}
  - {name: till, table: sale, sql: sale.till}
  - {name: state, table: sale, sql: sale.state}
  - {name: receipt, table: sale, sql: sale.receipt}
  - {name: label, table: label, sql: label.word}
verified:
  - {question: "How many fruits are there?", sql: SELECT count(*) FROM fruit}
  - {question: List the fruits, sql: "SELECT name, id FROM fruit ORDER BY 1"}
  - {question: Any mangoes, sql: "SELECT id FROM fruit WHERE name = 'Mango'"}
  - {question: "How many crates?", sql: SELECT count(*) FROM crate}
  - {question: "Sales last month?", sql: "SELECT count(*) FROM sale WHERE day >= '2024-02-01'"}
`

func aboutTheStall(t *testing.T) planner.Request {
	knowledge, err := planner.ParseKnowledge([]byte(stallKnowledge))
	require.NoError(t, err)
	return planner.Request{Sources: []planner.Source{openSource(t, pgtest.Database(t, stallSQL), knowledge)}, TryWithoutModel: true}
}

func TestAnswersRepeatAllThatWasUnderstood(t *testing.T) {
	request := aboutTheStall(t)
	request.OpenModel = func(context.Context) (*planner.Model, error) {
		t.Error("an answer waited for the model")
		return nil, errors.New("unwanted")
	}
	for question, want := range map[string]string{
		"takings":                                 "Takings for all dates came to $61.",
		"takings in lyon in 2024":                 "Takings in 2024 (town: Lyon) came to $30.",
		"takings in 2020":                         "There is no data on takings in 2020.",
		"takings by town in 2020":                 "There is no data on takings in 2020.",
		"takings in Feb 2024 vs Jan 2024":         "Takings in February 2024 came to $50, up from $10 in January 2024.",
		"takings in January 2024 vs Dec 2023":     "Takings in January 2024 came to $10, with no figure in December 2023.",
		"which town had the most sales":           "The town with the most sales for all dates was Lyon: 2. Next came Nice, with 1.",
		"which fruit had the highest takings":     "There is a tie for the highest takings for all dates, at $30. It includes Apple and Pear.",
		"top 2 months by takings":                 "The months with the highest takings were February 2024 ($50) and January 2024 ($10).",
		"sales by till in 2024":                   "By till, left had the most sales in 2024: 2. Next came (no till), with 1. The table has 2 rows.",
		"monthly takings in 2024":                 "Takings by month in 2024 went from $10 in January 2024 to $50 in February 2024. The table has 2 months.",
		"weekly takings in February 2024":         "Takings by week in February 2024: $50 in the week of 5 February 2024. A week at either end may be incomplete.",
		"takings by month in 2024 vs 2023":        "Takings by month in 2024 went from $10 in January 2024 to $50 in February 2024, with no figure a year earlier. The table has 2 months.",
		"how many fruits are there":               "It is 3.",
		"LIST THE FRUITS!":                        "The table has 3 rows. The first is: name Apple, id 1.",
		"Any mangoes?":                            "The query found no rows.",
		"Sales last month?":                       "Sales last month came to 0.",
		"takings in 2024 excluding the town Nice": "Takings in 2024 (town: all but Nice) came to $30.",
	} {
		outcome := ask(t, request, question)
		assert.Nil(t, outcome.Error, question)
		assert.Equal(t, want, outcome.Answer, question)
		assert.Equal(t, outcome.WithoutModel == "verified", outcome.Verified, question)
	}
}

func TestTheDefinitionsAndTheDataRaiseDoubts(t *testing.T) {
	request := aboutTheStall(t)
	for question, doubt := range map[string]string{
		"void sales":                         "counts only some values of state",
		"takings by label":                   "several values of label",
		"sales without gift":                 "several values of label",
		"takings except the left till":       "some rows may have no till",
		"which fruit had the fewest sales":   "a group that has no rows",
		"bottom 2 months by takings in 2024": "a group that has no rows",
		"takings in Toul":                    "may also be one of receipt",
	} {
		if failure := ask(t, request, question).Error; assert.NotNil(t, failure, question) {
			assert.Contains(t, failure.Message, doubt, question)
		}
	}
}

func TestAModelTakesOverWhereItWouldDoBetter(t *testing.T) {
	request, model := aboutTheStall(t), modeltest.New(t)
	for name, c := range map[string]struct {
		question string
		change   func(*planner.Request)
		alone    string // what comes of it with no model: a warning, a failure, or neither
	}{
		"overlapping counts":  {question: "sales by label", alone: "NO_MODEL"},
		"a guess at the year": {question: "takings in February", alone: "NO_MODEL"},
		"a follow-up": {question: "sales by month", alone: "NO_MODEL", change: func(r *planner.Request) {
			r.History = []planner.Exchange{{Question: "takings in Lyon", Status: planner.Succeeded}}
		}},
		"a broken pair":  {question: "How many crates?", alone: string(fault.SQLError)},
		"a vote":         {question: "takings", change: func(r *planner.Request) { r.Effort = planner.EffortThorough }},
		"an attachment":  {question: "takings", alone: string(fault.ModelError), change: func(r *planner.Request) { r.Attachments = []string{"new.csv"} }},
		"a library call": {question: "takings", alone: string(fault.ModelError), change: func(r *planner.Request) { r.TryWithoutModel = false }},
	} {
		changed := request
		if c.change != nil {
			c.change(&changed)
		}
		outcome, got := ask(t, changed, c.question), ""
		if outcome.Error != nil {
			got = string(outcome.Error.Class)
		} else if len(outcome.Warnings) > 0 {
			got = outcome.Warnings[0].Code
		}
		assert.Equal(t, c.alone, got, name)

		reply := planner.Plan{Steps: []planner.PlanStep{{Name: "s", Kind: "sql", Code: "SELECT 7 AS n"}}, Answer: "The model says {{s.n}}."}
		model.Script(reply, reply, reply, reply, reply)
		changed.Model = planner.NewModel(planner.ModelOptions{BaseURL: model.URL, Name: modeltest.Name})
		outcome = ask(t, changed, c.question)
		assert.Equal(t, "The model says 7.", outcome.Answer, name)
		assert.Empty(t, outcome.WithoutModel, name)
	}
}
