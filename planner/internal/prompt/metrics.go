package prompt

import (
	"math"
	"slices"

	"quern/internal/period"
	"quern/planner/internal/clip"
	"quern/planner/internal/schema"
)

// Metrics is what a source offers to steps of kind metrics. Its zero value offers nothing.
type Metrics struct {
	Definitions []schema.Fact // a line for each metric and dimension
	Names       string        // all of them, without their definitions
	Example     string        // a step that asks for one of them
}

// QueryGuide teaches all of a query but its "metrics".
const QueryGuide = `A query's other keys are optional:
- "by": dimensions, any table.column, or day, week, month, quarter, year, fiscal_quarter, fiscal_year.
- "where": [{"field", "op", "value"}]; op is =, !=, <, <=, >, >=, in, not in, contains, is null or is not null.
- "during" (2024, 2024-Q1, 2024-03, last_month, last_30_days, year_to_date), or "from" and "until" (dates; until is left out).
- "compare": previous_period or previous_year adds a column NAME_before for each metric.
- "order": ["-NAME"] puts the largest first. "limit".
Its columns are "by" (table.column as table_column), then the metrics, which placeholders format by themselves.
For why a metric changed: kind "explain", with one metric and the later period, and "answer": "report", which is then written for you.`

// Text is empty if there are no metrics. The guide is never cut, as half of it would mislead.
func (m Metrics) Text(room int) string {
	if len(m.Definitions) == 0 {
		return ""
	}
	guide := "\nWhenever this source's agreed metrics can give a figure, use a step of kind \"metrics\". " +
		"For the rest, write SQL that follows them.\n" + m.Example + "\n" + QueryGuide + "\n"
	return guide + m.catalog(max(room-clip.Cost(guide), room/2))
}

// shortCatalog is the most that definitions may cost when the question does not name them.
const shortCatalog = 800

// catalog defines all of a few. Of many it names all, which is enough for a step, and defines those that the question names.
func (m Metrics) catalog(room int) string {
	if clip.Cost(schema.Facts(m.Definitions, math.MaxInt)) <= shortCatalog {
		return schema.Facts(m.Definitions, room)
	}
	names := clip.Middle(m.Names, room/2) + "\n" + `{"describe": ["NAME"]} gives a definition.` + "\n"
	return names + schema.Facts(m.Relevant(), room-clip.Cost(names))
}

// Relevant are the definitions that the question names.
func (m Metrics) Relevant() []schema.Fact {
	return slices.DeleteFunc(slices.Clone(m.Definitions), func(fact schema.Fact) bool { return !fact.Relevant })
}

func querySchema() string {
	value := anyOf(text, `{"type":"number"}`, `{"type":"boolean"}`)
	condition := object(2, "field", text, "op", oneOf("=", "!=", "<", "<=", ">", ">=", "in", "not in", "contains", "is null", "is not null"),
		"value", anyOf(value, listOf(value, 3*maxItems)))
	return object(1, "metrics", listOf(text, maxItems), "by", listOf(text, maxItems), "where", listOf(condition, maxItems),
		"during", text, "from", text, "until", text, "compare", oneOf(period.PreviousPeriod, period.PreviousYear),
		"order", listOf(text, maxItems), "limit", integer)
}
