package causes

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"quern/fault"
	"quern/frame"
)

// The values of a query's "view", beside the empty one for the causes.
const (
	viewSummary   = "summary"
	viewWaterfall = "waterfall"
	viewTable     = "table"
)

var views = map[string]func(*Explanation) []column{
	"": (*Explanation).causesView, viewSummary: (*Explanation).summaryView,
	viewWaterfall: (*Explanation).waterfallView, viewTable: (*Explanation).tableView,
}

func checkView(view string) error {
	if views[view] == nil {
		return fault.New(fault.SQLError, `"view" must be left out, or be %s, %s or %s, not %.40q`, viewSummary, viewWaterfall, viewTable, view)
	}
	return nil
}

type column struct {
	name   string
	kind   frame.Type
	values []any
}

// Table gives one view.
func (e *Explanation) Table(view string) (*frame.Frame, error) {
	if err := checkView(view); err != nil {
		return nil, err
	}
	columns := views[view](e)
	var heads []frame.Column
	rows := make([][]any, len(columns[0].values))
	for _, c := range columns {
		heads = append(heads, frame.Column{Name: c.name, Type: c.kind})
		for i, value := range c.values {
			rows[i] = append(rows[i], value)
		}
	}
	return frame.New(heads, rows)
}

// figure is a value of the metric as a cell.
func (e *Explanation) figure(value *big.Rat) any {
	if value == nil || e.figures == frame.Float {
		return float(value)
	}
	return value.FloatString(e.places)
}

func float(value *big.Rat) any {
	if value == nil {
		return nil
	}
	nearest, _ := value.Float64()
	return nearest
}

func (e *Explanation) column(name string, kind frame.Type, of func(row) any) column {
	c := column{name: name, kind: kind}
	for _, r := range e.rows {
		c.values = append(c.values, of(r))
	}
	return c
}

func (e *Explanation) causesView() []column {
	return []column{
		e.column("segment", frame.JSONValue, func(r row) any { return r.segment }),
		e.column("label", frame.Text, func(r row) any { return r.label }),
		e.column("before", e.figures, func(r row) any { return e.figure(r.before) }),
		e.column("after", e.figures, func(r row) any { return e.figure(r.after) }),
		e.column("effect", e.figures, func(r row) any { return e.figure(r.effect) }),
		e.column("mix", frame.Float, func(r row) any { return float(r.mix) }),
		e.column("rate", frame.Float, func(r row) any { return float(r.rate) }),
	}
}

// tableView is for reading. It has no JSON, and no empty column.
func (e *Explanation) tableView() []column {
	columns := e.causesView()[1:]
	columns[0].name = "segment"
	if e.isRatio {
		return columns
	}
	return append(columns[:4], e.column("growth", frame.Float, func(r row) any { return growth(r.line) }))
}

func growth(l line) any {
	if l.before == nil {
		return nil
	}
	return float(over(l.effect, absolute(l.before)))
}

func (e *Explanation) waterfallView() []column {
	labels, amounts := []any{"Before"}, []any{e.figure(e.whole.before)}
	for _, r := range e.rows {
		label := r.label
		if short := r.valuesAlone(); short != "" && !slices.Contains(labels, any(short)) {
			label = short
		}
		labels, amounts = append(labels, label), append(amounts, e.figure(r.effect))
	}
	return []column{{"segment", frame.Text, append(labels, "After")}, {"amount", e.figures, append(amounts, e.figure(e.whole.after))}}
}

// valuesAlone fits a segment of several fields under a bar. It is empty unless all its values are words.
func (r row) valuesAlone() string {
	var values []string
	for _, filter := range r.filters {
		text, _ := filter.Value.(string)
		if len(r.filters) == 1 || !strings.ContainsFunc(text, unicode.IsLetter) {
			return ""
		}
		values = append(values, text)
	}
	return strings.Join(values, ", ")
}

// summaryView is one row, with all that the report's words depend on.
func (e *Explanation) summaryView() []column {
	one := func(name string, kind frame.Type, value any) column { return column{name, kind, []any{value}} }
	figure := func(name string, value *big.Rat) column { return one(name, e.figures, e.figure(value)) }
	text := func(name, value string) column {
		if value == "" {
			return one(name, frame.Text, nil)
		}
		return one(name, frame.Text, value)
	}
	var unfinishedAt, daysSoFar, unfinishedShare, usualLow, usualHigh any
	if !e.unfinishedAt.IsZero() {
		unfinishedAt, daysSoFar = e.unfinishedAt, e.daysSoFar()
	}
	if e.beforeSoFar != nil {
		unfinishedShare = float(over(minus(e.beforeSoFar, e.whole.before), e.whole.effect))
	}
	if e.usual != nil {
		usualLow, usualHigh = e.usual.low, e.usual.high
	}
	var elsewhere line
	if e.Scan.Additive { // The rest of a distinct count lacks the values that are both in a cause and elsewhere.
		elsewhere = e.rest().line
	}
	now, before := e.Scan.Period, e.Scan.Before
	return []column{
		text("verdict", e.verdict),
		figure("before", e.whole.before),
		figure("after", e.whole.after),
		figure("change", e.whole.effect),
		one("growth", frame.Float, growth(e.whole)),
		one("mix", frame.Float, float(e.whole.mix)),
		one("rate", frame.Float, float(e.whole.rate)),
		one("segments", frame.Integer, len(e.causes())),
		one("share", frame.Float, e.share()),
		text("led_by", e.ledBy()),
		figure("rest_before", elsewhere.before),
		figure("rest_after", elsewhere.after),
		text("period", nameOf(now)),
		text("period_before", nameOf(before)),
		text("empty_period", e.emptyPeriod),
		one("days", frame.Integer, days(now.From, now.Until)),
		one("days_before", frame.Integer, days(before.From, before.Until)),
		one("unfinished_at", frame.Date, unfinishedAt),
		one("days_so_far", frame.Integer, daysSoFar),
		figure("before_so_far", e.beforeSoFar),
		one("unfinished_share", frame.Float, unfinishedShare),
		one("usual_low", frame.Float, usualLow),
		one("usual_high", frame.Float, usualHigh),
		text("fields", inWords(strings.Join(e.Scan.Fields, ", "))),
		text("filters", e.filters),
	}
}

// share is the causes' part of the change. The rest's mix counts for them, as it only mirrors the shift in their weight.
func (e *Explanation) share() any {
	if len(e.causes()) == 0 {
		return nil
	}
	return float(over(minus(e.whole.effect, cmp.Or(e.rest().rate, e.rest().effect)), e.whole.effect))
}

// ledBy says whether the largest cause of a ratio's change is more "mix" or more "rate".
func (e *Explanation) ledBy() string {
	switch first := e.rows[0]; {
	case len(e.causes()) == 0 || first.mix == nil:
		return ""
	case absolute(first.mix).Cmp(absolute(first.rate)) > 0:
		return "mix"
	}
	return "rate"
}
